"""From a browser's token to the participant's run."""

import re
import threading
from dataclasses import dataclass
from hashlib import sha256

import sqlalchemy as sa

from blick.participation.catalogue import Catalogue, Version
from blick.participation.records import PackedPlan
from blick.participation.refusals import RefusalError
from blick.storage.database import Database
from blick.storage.statements import insert
from blick.storage.tables import participants, plans, tokens
from blick.study.definition import Study

RUNS_IN_MEMORY = 1500

_TOKEN = re.compile(r"[0-9a-fA-F]{32}")
_RUN = (
    sa.select(
        *participants.c["id", "study", "version", "conditions", "preview", "recruiter_id"],
        plans.c.steps,
    )
    .select_from(tokens.outerjoin(participants).outerjoin(plans))
    .where(tokens.c.hash == sa.bindparam("hash"))
)


def token_hash(token: str) -> str:
    if not _TOKEN.fullmatch(token):
        raise RefusalError("bad_token")
    return sha256(token.lower().encode()).hexdigest()


def store_token(connection: sa.Connection, token: str, participant: int | None) -> bool:
    """Whether the token was new. One without a participant is spent."""
    add = insert(connection, tokens).values(hash=token_hash(token), participant=participant)
    return bool(connection.scalar(add.on_conflict_do_nothing().returning(tokens.c.hash)))


@dataclass(frozen=True)
class Run:
    """What never changes about a participant, and so may be remembered between requests."""

    id: int
    version: Version
    plan: PackedPlan
    conditions: dict[str, str]
    preview: bool
    recruiter_id: str | None

    @property
    def study(self) -> Study:
        """With the texts and settings of this participant's conditions."""
        return self.version.study.at(self.conditions)


class Store:
    """A database, with what a server remembers of it."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.catalogue = Catalogue()
        self._runs: dict[str, Run] = {}
        self._remembering = threading.Lock()

    def run_in_memory(self, hashed: str) -> Run | None:
        return self._runs.get(hashed)

    def remembered_run(self, hashed: str) -> Run:
        if run := self.run_in_memory(hashed):
            return run
        with self.database.read() as connection:
            run = self.find_run(connection, hashed)
        if run is None:
            raise RefusalError("unknown_token")
        with self._remembering:
            self._runs[hashed] = run
            if len(self._runs) > RUNS_IN_MEMORY:
                del self._runs[next(iter(self._runs))]
        return run

    def find_run(self, connection: sa.Connection, hashed: str) -> Run | None:
        row = connection.execute(_RUN, {"hash": hashed}).first()
        if row is None:
            return None
        if row.id is None:
            raise RefusalError("gone")
        version = self.catalogue.version(connection, row.study, row.version)
        plan = PackedPlan(row.steps)
        return Run(row.id, version, plan, row.conditions, row.preview, row.recruiter_id)
