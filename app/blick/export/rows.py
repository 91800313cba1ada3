"""A participant's row of participants.csv. The other files' rows come from the steps."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from blick.export.codebook import CHECKS
from blick.participation.flags import flags_of
from blick.participation.records import Participant, Record
from blick.schedule.steps import Step
from blick.schedule.steps.columns import Column
from blick.schedule.steps.transcript import Stretch
from blick.study.definition import Study
from blick.study.reserved import PARTICIPANT_COLUMNS
from blick_analysis.formats.spreadsheet import escape

Row = Sequence[Any]


def utc(milliseconds: int | None) -> str:
    if milliseconds is None:
        return ""
    return datetime.fromtimestamp(milliseconds // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def escaped(row: Row) -> Row:
    return [escape(cell) if isinstance(cell, str) else cell for cell in row]


def summary(person: Participant) -> dict[str, Any]:
    finished_ms = person.last_seen_ms if person.steps_saved == person.steps_total else None
    finished_ms = person.finished_ms or finished_ms
    # The server's clock may have been set back during the run.
    finished_ms = finished_ms and max(finished_ms, person.started_ms)
    return vars(person) | {
        "participant": person.code,
        "status": person.status,
        "surplus": int(person.surplus),
        "simulated": int(person.simulated),
        "started_utc": utc(person.started_ms),
        "finished_utc": utc(finished_ms),
        "duration_s": finished_ms and round((finished_ms - person.started_ms) / 1000, 1),
    }


def participant_row(
    record: Record, study: Study, stretches: list[Stretch[Step]], columns: Sequence[Column]
) -> Row:
    person = record.participant
    known = summary(person)
    if person.finished_ms is None:
        known["flags"] = "|".join(flags_of(record, study))
    # Only the codebook's own columns: a question may be called `id` or `recruiter_id`.
    cells = {name: known[name] for name in PARTICIPANT_COLUMNS if name in known}
    if any(column in CHECKS for column in columns[-len(CHECKS) :]):
        checks = record.checks()
        counts = zip(CHECKS, (sum(checks), len(checks) - sum(checks)), strict=True)
        cells |= {column.name: number for column, number in counts if column in columns}
    cells |= person.conditions | person.covariates
    for stretch in stretches:
        cells |= stretch.steps[0].about_the_person(stretch)
    by_column = {name.lower(): cell for name, cell in cells.items()}
    return escaped([by_column.get(column.name.lower()) for column in columns])
