"""Handing out counterbalancing slots so that the finished sample is balanced.

A newcomer gets the lowest slot that is neither filled by a finisher nor held by someone at work.
Every function that writes expects the study's row to be locked.
"""

import sqlalchemy as sa

from blick.participation.records import Participant, read_participants
from blick.storage.tables import participants, slots
from blick.study.definition import Study


def quiet_before_ms(study: Study, now_ms: int) -> int:
    """An unfinished participant last seen before this time has dropped out."""
    return now_ms - round(study.settings.recruitment.quiet_minutes * 60_000)


def is_quiet(study: Study, now_ms: int) -> sa.ColumnElement[bool]:
    return participants.c.last_seen_ms < quiet_before_ms(study, now_ms)


def lowest_free(connection: sa.Connection, study: Study, now_ms: int) -> int:
    freed = (
        sa.select(slots.c.number)
        .outerjoin(participants, participants.c.id == slots.c.participant)
        .where(slots.c.study == study.name, slots.c.filled == sa.false())
        .where(slots.c.participant.is_(None) | is_quiet(study, now_ms))
        .order_by(slots.c.number)
        .limit(1)
    )
    unused = sa.select(sa.func.max(slots.c.number) + 1).filter_by(study=study.name)
    lowest = sa.func.coalesce(freed.scalar_subquery(), unused.scalar_subquery(), 0)
    return int(connection.execute(sa.select(lowest)).scalar_one())


def hold(connection: sa.Connection, study: str, number: int, participant: int) -> None:
    again = slots.update().filter_by(study=study, number=number).values(participant=participant)
    if not connection.execute(again).rowcount:
        connection.execute(
            slots.insert().values(study=study, number=number, participant=participant, filled=False)
        )


def claim(connection: sa.Connection, person: Participant) -> None:
    """A finisher fills the slot, or is surplus if another did so first."""
    fill = slots.update().filter_by(study=person.study, number=person.slot, filled=False)
    first = connection.execute(fill.values(participant=person.id, filled=True)).rowcount
    connection.execute(participants.update().filter_by(id=person.id).values(surplus=not first))


def hold_again(connection: sa.Connection, person: Participant) -> None:
    """An unfinished person who is no longer excluded gets the slot back, if nobody has it."""
    free = slots.update().filter_by(study=person.study, number=person.slot, participant=None)
    connection.execute(free.values(participant=person.id))


def release(connection: sa.Connection, person: Participant) -> None:
    """Free the person's slot. Its earliest surplus finisher, if there is one, takes it over."""
    connection.execute(participants.update().filter_by(id=person.id).values(surplus=False))
    free = slots.update().filter_by(participant=person.id).values(participant=None, filled=False)
    if connection.execute(free).rowcount and person.finished_ms is not None:
        waiting = participants.select().filter_by(
            study=person.study, slot=person.slot, surplus=True
        )
        earliest = waiting.order_by(participants.c.finished_ms).limit(1)
        for heir in read_participants(connection, earliest):
            claim(connection, heir)
