"""Exports and reports that were asked for. They are kept in the database, where every server
finds them and where a withdrawal deletes them."""

import secrets
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

import sqlalchemy as sa

from blick.monitoring.freshness import fingerprint
from blick.monitoring.report_options import ReportOptions
from blick.participation.catalogue import study_row
from blick.storage.dashboard_tables import job_parts, jobs
from blick.storage.database import Database

# A running job that has been silent for this long has lost its server.
SILENT_SECONDS = 30
WAITING = "Waiting for its turn"
# The server queues pieces for a slow reader by their number, so each is small.
PIECE_BYTES = 16_000


@dataclass(frozen=True)
class Kind:
    title: str
    # What `blick export` is asked for.
    form: str
    # The last is the one to download.
    files: tuple[str, ...]


KINDS = {
    "report": Kind("report", "csv", ("report.html", "report.zip")),
    "dataset": Kind("data set", "csv", ("data.zip",)),
    "psych-ds": Kind("Psych-DS data set", "psych-ds", ("psych-ds.zip",)),
    "excel": Kind("Excel workbook", "excel", ("data.xlsx",)),
    "payments": Kind("payment list", "payments", ("payments.csv",)),
}


@dataclass(frozen=True)
class Order:
    """What was asked for."""

    study: str
    kind: str
    options: ReportOptions = field(default_factory=ReportOptions)

    @property
    def studies(self) -> list[str]:
        """Those whose data it draws on."""
        return [self.study, *filter(None, [self.options.ratings])]


@dataclass(frozen=True)
class Job:
    id: str
    order: Order
    state: str
    message: str
    started_ms: int
    # The bytes in each file, once the job is ready.
    sizes: dict[str, int]
    out_of_date: bool


def place_order(database: Database, order: Order) -> str | None:
    """Replace the study's job of this kind, and give the new one's id. None if it is under way."""
    with database.write() as connection:
        study_row(connection, order.study, lock=True)
        now_ms, place = database.now_ms(), {"study": order.study, "kind": order.kind}
        running = jobs.select().filter_by(**place, state="running")
        row = connection.execute(running.where(jobs.c.last_seen_ms >= _alive_from(now_ms))).first()
        if row and _order_of(row) == order:
            return None
        connection.execute(jobs.delete().filter_by(**place))
        job = secrets.token_hex(8)
        connection.execute(
            jobs.insert().values(
                **place,
                id=job,
                state="running",
                message=WAITING,
                started_ms=now_ms,
                last_seen_ms=now_ms,
                options=asdict(order.options),
                other_study=order.options.ratings,
            )
        )
    return job


def read_jobs(connection: sa.Connection, study: str, now_ms: int, **where: str) -> dict[str, Job]:
    """The study's latest job of each kind."""
    found, fingerprint_now = {}, cache(lambda *studies: fingerprint(connection, studies))
    for row in connection.execute(jobs.select().filter_by(study=study, **where)).all():
        order, state, message, ready = _order_of(row), row.state, row.message, row.state == "ready"
        if state == "running" and row.last_seen_ms < _alive_from(now_ms):
            state, message = "failed", "The server stopped before it was done."
        sizes = _sizes(connection, row.id) if ready else {}
        changed = ready and row.fingerprint != fingerprint_now(*order.studies)
        found[row.kind] = Job(row.id, order, state, message, row.started_ms, sizes, changed)
    return found


def read_file(database: Database, job: Job, file: str) -> Iterator[bytes]:
    """A part at a time, holding no connection while a slow reader waits."""
    sent = number = 0
    while sent < job.sizes[file]:
        query = sa.select(job_parts.c.data).filter_by(job=job.id, file=file, number=number)
        with database.read() as connection:
            part = connection.scalar(query)
        if part is None:
            return  # Discarded meanwhile. The browser misses the rest and fails the download.
        yield from (part[at : at + PIECE_BYTES] for at in range(0, len(part), PIECE_BYTES))
        sent, number = sent + len(part), number + 1


def _alive_from(now_ms: int) -> int:
    return now_ms - SILENT_SECONDS * 1000


def _sizes(connection: sa.Connection, job: str) -> dict[str, int]:
    query = sa.select(job_parts.c.file, sa.func.sum(sa.func.length(job_parts.c.data)))
    rows = connection.execute(query.filter_by(job=job).group_by(job_parts.c.file))
    return {file: int(size) for file, size in rows}


def _order_of(row: sa.Row[Any]) -> Order:
    return Order(row.study, row.kind, ReportOptions(**row.options or {}))
