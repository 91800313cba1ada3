"""The private list that links recruiters' ids to participants."""

from collections.abc import Iterable
from pathlib import Path

from blick.export.dataset import csv_file
from blick.export.rows import escaped, summary
from blick.participation.records import Participant
from blick.study.recruitment import SESSION_PARAMETERS

COLUMNS = (
    *("recruiter_id", "participant", "status", "started_utc", "finished_utc", "duration_s"),
    *("steps_saved", "steps_total", "surplus", "flags", *SESSION_PARAMETERS),
)


def write_payments(people: Iterable[Participant], out: Path) -> int:
    cells = [summary(p) | p.recruiter_details for p in people if p.recruiter_id is not None]
    out.touch(mode=0o600)
    with csv_file(out, COLUMNS) as write_rows:
        write_rows(escaped([row.get(column) for column in COLUMNS]) for row in cells)
    return len(cells)
