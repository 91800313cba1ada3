"""Changes in a participant's status, and what each does to the slots and the tally.

Those that take a connection run in the caller's write transaction, so that an experimenter's
action and its entry in the log are stored together or not at all.
"""

from dataclasses import replace
from hashlib import sha256
from typing import Any, Literal

import sqlalchemy as sa

from blick.participation import slots
from blick.participation.catalogue import study_row
from blick.participation.flags import FLAGS, flags_of
from blick.participation.records import Participant, read_participant, read_record
from blick.participation.refusals import RefusalError
from blick.participation.runs import Store, store_token, token_hash
from blick.participation.tally import add_to_tally, count_finisher
from blick.storage.dashboard_tables import discard_copies
from blick.storage.tables import erased, participants, tokens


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


def exclude(store: Store, connection: sa.Connection, participant_id: int, reason: str) -> bool:
    """Whether that changed anything. The first reason stands."""
    person = _locked(connection, participant_id)
    if person.exclusion_reason is not None:
        return False
    _leave_sample(store, connection, person)
    _change(connection, person, exclusion_reason=reason)
    return True


def include(store: Store, connection: sa.Connection, participant_id: int) -> bool:
    """Whether that changed anything."""
    person = _locked(connection, participant_id)
    if person.exclusion_reason is None:
        return False
    person = _change(connection, person, exclusion_reason=None)
    _enter_sample(store, connection, person)
    if not (person.in_sample or person.preview):
        slots.hold_again(connection, person)
    return True


def free_slot(store: Store, connection: sa.Connection, participant_id: int) -> bool:
    """Give up an unfinished person's slot and keep their answers. Whether they had one."""
    person = _locked(connection, participant_id)
    return person.finished_ms is None and slots.release(connection, person)


def raise_flag(store: Store, participant_id: int, flag: str) -> None:
    with store.database.write() as connection:
        person = _locked(connection, participant_id)
        raised = {flag, *person.flags.split("|")}
        flagged = _change(connection, person, flags="|".join(f for f in FLAGS if f in raised))
        if person.in_sample:
            _count(store, connection, person, -1)
            _count(store, connection, flagged, +1)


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
        code_hash = sha256(person.code.encode()).hexdigest()
        connection.execute(erased.insert().values(code_hash=code_hash, study=person.study))
        add_to_tally(connection, person.study, {why: 1})
        discard_copies(connection, person.study, person.id)


def withdraw(store: Store, token: str) -> None:
    """A token that has not enrolled is spent too, since its enrolment may be on its way."""
    with store.database.write() as connection:
        if not (unknown := store_token(connection, token, None)):
            owner = sa.select(tokens.c.participant).filter_by(hash=token_hash(token))
            erase(store, connection, connection.execute(owner).scalar_one(), "withdrawn")
    if unknown:
        raise RefusalError("unknown_token")
    store.database.erase_log()


def add_token(connection: sa.Connection, participant_id: int, token: str) -> bool:
    """A further token for the same run, unless it is known. The old ones can still deliver."""
    return store_token(connection, token, _locked(connection, participant_id).id)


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
    version = store.catalogue.version(connection, person.study, person.version)
    count_finisher(connection, read_record(connection, person), version, sign)
