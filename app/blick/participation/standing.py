"""Changes in a participant's standing, and what each does to the slots and the tally.

Those that take a connection run in the caller's write transaction, so that an experimenter's
action and its entry in the log are stored together or not at all.
"""

import secrets
from dataclasses import replace
from typing import Any, Literal

import sqlalchemy as sa

from blick.participation import slots
from blick.participation.catalogue import study_row
from blick.participation.flags import flags_of
from blick.participation.records import Participant, read_participant, read_record
from blick.participation.refusals import RefusalError
from blick.participation.runs import Store, token_hash
from blick.participation.tally import add_to_tally, contribution
from blick.storage.dashboard_tables import discard_copies
from blick.storage.tables import participants, tokens


def finish(store: Store, participant_id: int) -> None:
    """Settle a participant whose every step is saved. Safe to repeat."""
    with store.database.write() as connection:
        person = _locked(connection, participant_id)
        if person.finished_ms is not None:
            return
        study = store.catalogue.version(connection, person.study, person.version).study
        flags = "|".join(flags_of(read_record(connection, person), study))
        person = _change(connection, person, finished_ms=person.last_seen_ms, flags=flags)
        _enter_sample(store, connection, person)


def finish_interrupted(store: Store) -> None:
    """Settle those whose last response was stored just before a server died."""
    whole = participants.c.steps_saved == participants.c.steps_total
    with store.database.read() as connection:
        query = sa.select(participants.c.id).filter_by(finished_ms=None).where(whole)
        interrupted = connection.scalars(query).all()
    for participant_id in interrupted:
        finish(store, participant_id)


def exclude(store: Store, connection: sa.Connection, participant_id: int, reason: str) -> None:
    person = _locked(connection, participant_id)
    _leave_sample(store, connection, person)
    _change(connection, person, exclusion_reason=reason)


def include(store: Store, connection: sa.Connection, participant_id: int) -> None:
    person = _locked(connection, participant_id)
    if person.exclusion_reason is not None:
        person = _change(connection, person, exclusion_reason=None)
        _enter_sample(store, connection, person)
        if not (person.in_sample or person.preview):
            slots.hold_again(connection, person)


def erase(
    store: Store,
    connection: sa.Connection,
    participant_id: int,
    why: Literal["withdrawn", "deleted"],
) -> None:
    """Delete all but the hashes of the person's tokens. Follow with `Database.erase_log`."""
    person = _locked(connection, participant_id)
    _leave_sample(store, connection, person)
    connection.execute(participants.delete().filter_by(id=person.id))
    if not person.preview:
        add_to_tally(connection, person.study, {why: 1})
        discard_copies(connection, person.study, person.id)


def withdraw(store: Store, participant_id: int) -> None:
    with store.database.write() as connection:
        erase(store, connection, participant_id, "withdrawn")
    store.database.erase_log()


def issue_resume_token(connection: sa.Connection, participant_id: int) -> str:
    """A further token for the same run. The old device's unsent answers can still arrive."""
    token = secrets.token_hex(16)
    person = _locked(connection, participant_id)
    connection.execute(tokens.insert().values(hash=token_hash(token), participant=person.id))
    return token


def _locked(connection: sa.Connection, participant_id: int) -> Participant:
    study = connection.scalar(sa.select(participants.c.study).filter_by(id=participant_id))
    if study is not None:
        study_row(connection, study, lock=True)
        # Read after the lock: another server may have changed the person while we waited.
        if person := read_participant(connection, id=participant_id):
            return person
    raise RefusalError("gone")


def _change(connection: sa.Connection, person: Participant, **columns: Any) -> Participant:
    connection.execute(participants.update().filter_by(id=person.id).values(**columns))
    return replace(person, **columns)


def _enter_sample(store: Store, connection: sa.Connection, person: Participant) -> None:
    if person.in_sample:
        slots.claim(connection, person)
        _count(store, connection, person, +1)


def _leave_sample(store: Store, connection: sa.Connection, person: Participant) -> None:
    slots.release(connection, person)
    if person.in_sample:
        _count(store, connection, person, -1)


def _count(store: Store, connection: sa.Connection, person: Participant, sign: int) -> None:
    study = store.catalogue.version(connection, person.study, person.version).study
    amounts = contribution(read_record(connection, person), study)
    add_to_tally(connection, person.study, amounts, sign)
