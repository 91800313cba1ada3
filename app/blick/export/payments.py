"""The private list that links recruiters' ids to participants."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa

from blick.export.dataset import csv_file
from blick.export.rows import escaped, summary
from blick.participation.catalogue import Catalogue
from blick.participation.flags import flags_of
from blick.participation.records import Participant, read_record
from blick.study.recruitment import SESSION_PARAMETERS

COLUMNS = (
    *("recruiter_id", "participant", "status", "started_utc", "finished_utc", "duration_s"),
    *("steps_saved", "steps_total", "surplus", "flags", *SESSION_PARAMETERS),
)


def write_payment_list(connection: sa.Connection, people: Iterable[Participant], out: Path) -> int:
    catalogue = Catalogue()

    def with_flags(person: Participant) -> Participant:
        """Only a finisher's are stored."""
        if person.finished_ms is not None:
            return person
        study = catalogue.version(connection, person.study, person.version).study
        return replace(person, flags="|".join(flags_of(read_record(connection, person), study)))

    recruited = (with_flags(person) for person in people if person.recruiter_id is not None)
    cells = [summary(person) | person.recruiter_details for person in recruited]
    out.touch(mode=0o600)
    with csv_file(out, COLUMNS) as write_rows:
        write_rows(escaped([row.get(column) for column in COLUMNS]) for row in cells)
    return len(cells)
