"""What an experimenter does to a study. Each change is stored together with its log entry, and an
action that changes nothing leaves none."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from blick.participation import status_changes
from blick.participation.records import Participant
from blick.participation.refusals import RefusalError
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
        self._set(studies.c.state, state, STATES[state])

    def set_target(self, target: int | None) -> None:
        if target is not None and not 1 <= target <= MAX_TARGET:
            raise InputError(f"The target is a whole number from 1 to {MAX_TARGET:,}, or empty.")
        action = f"set the target to {target}" if target else "removed the target"
        self._set(studies.c.target, target, action)

    def exclude(self, person: Participant, reason: str) -> None:
        if not 0 < len(reason := reason.strip()) <= MAX_REASON_LENGTH:
            raise InputError(f"Give a reason, of at most {MAX_REASON_LENGTH} characters.")
        first_reason = sa.select(participants.c.exclusion_reason).filter_by(id=person.id)
        with self.store.database.write() as connection:
            if status_changes.exclude(self.store, connection, person.id, reason):
                entry = self.log(connection, EXCLUSION, person)
                row = {"action": entry, "participant": person.id, "reason": reason}
                connection.execute(action_reasons.insert(), row)
            elif connection.scalar(first_reason) != reason:
                raise InputError(
                    f"{person.code} was excluded already, and the first reason stands. "
                    "To give another, undo the exclusion first."
                )

    def include(self, person: Participant) -> None:
        with self.store.database.write() as connection:
            if status_changes.include(self.store, connection, person.id):
                self.log(connection, INCLUSION, person)

    def issue_resume_token(self, person: Participant, token: str) -> None:
        with self.store.database.write() as connection:
            if status_changes.add_token(connection, person.id, token):
                self.log(connection, "issued a resume link for", person)

    def delete(self, person: Participant) -> None:
        self._erase([person], "deleted", "deleted")

    def delete_returned(self, people: Iterable[Participant]) -> int:
        """Returning a submission is withdrawing."""
        return self._erase(people, "withdrawn", "deleted the returned submission of")

    def free_slots(self, people: Iterable[Participant]) -> int:
        freed = 0
        for person in people:
            with suppress(RefusalError), self.store.database.write() as connection:
                if status_changes.free_slot(self.store, connection, person.id):
                    self.log(connection, "freed the slot of", person)
                    freed += 1
        return freed

    def note(self, action: str) -> None:
        with self.store.database.write() as connection:
            self.log(connection, action)

    def _erase(
        self, people: Iterable[Participant], why: Literal["withdrawn", "deleted"], action: str
    ) -> int:
        """A transaction for each, so that saves pass between them. Some may be gone already."""
        erased = 0
        try:
            for person in people:
                with suppress(RefusalError), self.store.database.write() as connection:
                    status_changes.erase(self.store, connection, person.id, why)
                    self.log(connection, action, person)
                    erased += 1
        finally:
            self.store.database.erase_log()
        return erased

    def _set(self, column: sa.Column[Any], value: object, action: str) -> None:
        change = studies.update().filter_by(name=self.study).values({column: value})
        with self.store.database.write() as connection:
            if connection.execute(change.where(column.is_distinct_from(value))).rowcount:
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
