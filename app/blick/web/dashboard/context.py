"""What the dashboard's views share: the server's parts, and the study that a request is about."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import sqlalchemy as sa
from flask import abort, current_app, flash, g, request
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from blick.monitoring.actions import Experimenter
from blick.monitoring.census import has_simulated
from blick.monitoring.dropouts import Phases
from blick.participation.catalogue import Version, is_served, study_row
from blick.participation.enrolment import admission
from blick.participation.runs import Store
from blick.study.definition import Study
from blick.web.config import ServerConfig
from blick_analysis.formats.errors import InputError

MAX_ID = 2**31 - 1


@dataclass(frozen=True)
class Services:
    config: ServerConfig
    store: Store
    phases: Phases = field(default_factory=Phases)
    limiter: FixedWindowRateLimiter = field(
        default_factory=lambda: FixedWindowRateLimiter(MemoryStorage())
    )


@dataclass(frozen=True)
class Subject:
    """A study as it stands at this request."""

    version: Version
    # As it was set, and as a newcomer meets it, which can also be `full`.
    state: str
    admission: str
    target: int | None
    served: bool
    archived: bool
    simulated: bool
    now_ms: int

    @property
    def study(self) -> Study:
        return self.version.study

    @property
    def name(self) -> str:
        return self.study.name

    @property
    def status(self) -> str:
        return self.admission if self.served else "archived" if self.archived else "not served"


def services() -> Services:
    own: Services = current_app.extensions["blick"]
    return own


def account() -> str:
    """The name of whoever is logged in."""
    return str(g.account)


def read_subject(connection: sa.Connection, name: str) -> Subject:
    store = services().store
    row = study_row(connection, name) or abort(404, "There is no study of this name.")
    version, now_ms = (
        store.catalogue.version(connection, name, row.version),
        store.database.now_ms(),
    )
    return Subject(
        version,
        row.state,
        admission(connection, row, version.study, now_ms)[0],
        row.target,
        served=is_served(row, services().config.studies),
        archived=row.archived,
        simulated=has_simulated(connection, version.study),
        now_ms=now_ms,
    )


@contextmanager
def looking_at(name: str) -> Iterator[tuple[sa.Connection, Subject]]:
    with services().store.database.snapshot() as connection:
        yield connection, read_subject(connection, name)


@contextmanager
def acting_on(name: str) -> Iterator[Experimenter]:
    """Bad input ends the block, and becomes a message on the next page."""
    store = services().store
    with store.database.read() as connection:
        read_subject(connection, name)
    try:
        yield Experimenter(store, account(), name)
    except InputError as error:
        flash(str(error), "problem")


def page_cursor() -> int | None:
    before = request.args.get("before", type=int)
    return None if before is None else max(0, min(before, MAX_ID))
