"""Telling whether a study's data have changed, without reading them."""

from collections.abc import Iterable
from importlib.metadata import version

import sqlalchemy as sa

from blick.monitoring.actions import EXCLUSION, INCLUSION
from blick.monitoring.census import PREVIEW
from blick.participation.catalogue import study_row
from blick.participation.tally import read_tally
from blick.storage.dashboard_tables import actions
from blick.storage.tables import participants

# A later blick may make other files from the same data.
_RELEASE = version("blick")


def fingerprint(connection: sa.Connection, studies: Iterable[str]) -> str:
    """It changes with each start, answer, finish, exclusion, withdrawal, deletion and version."""
    counters = (str(int(n or 0)) for study in studies for n in _counters(connection, study))
    return " ".join([_RELEASE, *counters])


def _counters(connection: sa.Connection, study: str) -> tuple[float | None, ...]:
    person, tally = participants.c, read_tally(connection, study)
    real = (person.study == study) & ~PREVIEW
    newest = sa.select(person.id).where(real).order_by(person.id.desc()).limit(1)
    # Only the unfinished can still answer.
    progress = sa.select(sa.func.count(), sa.func.sum(person.steps_saved))
    exclusion = sa.select(sa.func.max(actions.c.id)).filter_by(study=study)
    return (
        study_row(connection, study).version,
        connection.scalar(newest),
        *connection.execute(progress.where(real, person.finished_ms.is_(None))).one(),
        connection.scalar(exclusion.where(actions.c.action.in_([EXCLUSION, INCLUSION]))),
        tally.get("withdrawn"),
        tally.get("deleted"),
    )
