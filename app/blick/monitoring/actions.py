"""What an experimenter does to a study. Each action is stored together with its log entry."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from blick.participation import standing
from blick.participation.records import Participant
from blick.participation.runs import Store
from blick.storage.dashboard_tables import action_reasons, actions
from blick.storage.tables import participants, studies
from blick_analysis.formats.errors import InputError

STATES = {"open": "opened the study", "paused": "paused the study", "closed": "closed the study"}
EXCLUSION = "excluded"
INCLUSION = "undid the exclusion of"
MAX_TARGET = 1_000_000
MAX_REASON_LENGTH = 500
LOG_PAGE_SIZE = 100


@dataclass(frozen=True)
class Experimenter:
    """An account at work on one study."""

    store: Store
    account: str
    study: str

    def set_state(self, state: str) -> None:
        if state not in STATES:
            raise InputError("A study is open, paused or closed.")
        self._set(STATES[state], state=state)

    def set_target(self, target: int | None) -> None:
        if target is not None and not 1 <= target <= MAX_TARGET:
            raise InputError(f"The target is a whole number from 1 to {MAX_TARGET:,}, or empty.")
        self._set(f"set the target to {target}" if target else "removed the target", target=target)

    def exclude(self, person: Participant, reason: str) -> None:
        if not 0 < len(reason := reason.strip()) <= MAX_REASON_LENGTH:
            raise InputError(f"Give a reason, of at most {MAX_REASON_LENGTH} characters.")
        with self.store.database.write() as connection:
            standing.exclude(self.store, connection, person.id, reason)
            entry = self.log(connection, EXCLUSION, person)
            row = {"action": entry, "participant": person.id, "reason": reason}
            connection.execute(action_reasons.insert(), row)

    def include(self, person: Participant) -> None:
        with self.store.database.write() as connection:
            standing.include(self.store, connection, person.id)
            self.log(connection, INCLUSION, person)

    def issue_resume_token(self, person: Participant) -> str:
        with self.store.database.write() as connection:
            token = standing.issue_resume_token(connection, person.id)
            self.log(connection, "issued a resume link for", person)
        return token

    def delete(self, person: Participant) -> None:
        with self.store.database.write() as connection:
            standing.erase(self.store, connection, person.id, "deleted")
            self.log(connection, "deleted", person)
        self.store.database.erase_log()

    def note(self, action: str) -> None:
        with self.store.database.write() as connection:
            self.log(connection, action)

    def _set(self, action: str, **columns: object) -> None:
        with self.store.database.write() as connection:
            connection.execute(studies.update().filter_by(name=self.study).values(**columns))
            self.log(connection, action)

    def log(self, connection: sa.Connection, action: str, of: Participant | None = None) -> int:
        """Add an entry, in the transaction of the action itself."""
        entry = actions.insert().values(
            study=self.study,
            at_ms=self.store.database.now_ms(),
            account=self.account,
            action=action,
            code=of and of.code,
        )
        return int(connection.execute(entry.returning(actions.c.id)).scalar_one())


def read_log(
    connection: sa.Connection, before: int | None = None, **where: str
) -> Sequence[sa.Row[Any]]:
    """Newest first. `simulated` is None where the participant is no longer there."""
    query = (
        sa.select(actions, action_reasons.c.reason, participants.c.simulated)
        .select_from(actions.outerjoin(action_reasons))
        .outerjoin(participants, participants.c.code == actions.c.code)
        .where(*(actions.c[column] == value for column, value in where.items()))
    )
    if before is not None:
        query = query.where(actions.c.id < before)
    return connection.execute(query.order_by(actions.c.id.desc()).limit(LOG_PAGE_SIZE)).all()
