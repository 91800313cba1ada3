"""Handing out counterbalancing slots so that the finished sample is balanced.

Each design of a study has slots of its own. A newcomer gets the current design's lowest slot that
is neither filled by a finisher nor held by someone at work. Every function that writes expects the
study's row to be locked.
"""

from typing import Any

import sqlalchemy as sa

from blick.participation.records import Participant, read_participants
from blick.storage.statements import insert
from blick.storage.tables import participants, slots, studies, versions
from blick.study.definition import Study

# An open page shows a sign of life every minute, so this much silence means that it is closed.
SILENCE_MS = 3 * 60_000

_HOLDER = participants.c.id == slots.c.participant


def has_dropped(person: Participant, study: Study, now_ms: int) -> bool:
    """`is_quiet`, for an unfinished person who has been read."""
    return now_ms - person.last_seen_ms > _patience_ms(study, answered=person.steps_saved > 0)


def is_quiet(study: Study, now_ms: int) -> sa.ColumnElement[bool]:
    """Whether an unfinished participant has dropped out."""
    seen = participants.c.last_seen_ms
    return (seen < now_ms - _patience_ms(study, answered=True)) | (
        (participants.c.steps_saved == 0) & (seen < now_ms - _patience_ms(study, answered=False))
    )


def current_design(name: str) -> sa.ScalarSelect[int]:
    return _design_of(name, sa.select(studies.c.version).filter_by(name=name).scalar_subquery())


def of_current_design(name: str) -> sa.ColumnElement[bool]:
    """A condition on `slots`."""
    return (slots.c.study == name) & (slots.c.design == current_design(name))


def in_current_design(name: str) -> sa.ColumnElement[bool]:
    """A condition on `participants`."""
    return _in_design(name, current_design(name))


def finishers(connection: sa.Connection, name: str) -> int:
    """How many of the current design count towards the target: surplus people are paid too."""
    filled = sa.select(sa.func.count()).where(of_current_design(name), slots.c.filled == sa.true())
    surplus = sa.select(sa.func.count()).where(
        in_current_design(name), participants.c.surplus == sa.true()
    )
    both = sa.select(filled.scalar_subquery() + surplus.scalar_subquery())
    return int(connection.execute(both).scalar_one())


def next_slot(
    connection: sa.Connection, study: Study, target: int | None, now_ms: int, after_outage: bool
) -> int | None:
    """The slot for a newcomer, or None if the study is full.

    Just after an outage, the quiet may only have been cut off, and keep their slots.
    """
    held_since = sa.case((~is_quiet(study, now_ms), participants.c.last_seen_ms))
    unfilled = connection.execute(
        sa.select(slots.c.number, slots.c.participant, held_since)
        .outerjoin(participants, _HOLDER)
        .where(of_current_design(study.name), slots.c.filled == sa.false())
    ).all()
    held = [(seen_ms, number) for number, _, seen_ms in unfilled if seen_ms is not None]
    places = None if target is None else target - finishers(connection, study.name)
    if places is None or len(held) < places:
        freed = [
            number
            for number, holder, seen_ms in unfilled
            if holder is None or (seen_ms is None and not after_outage)
        ]
        return int(min(freed)) if freed else slots_used(connection, study.name)
    if held and len(held) == places and study.settings.recruitment.replaces_dropouts:
        seen_ms, number = min(held)
        if now_ms - seen_ms > SILENCE_MS:
            return int(number)
    return None


def slots_used(connection: sa.Connection, name: str) -> int:
    last = connection.scalar(sa.select(sa.func.max(slots.c.number)).where(of_current_design(name)))
    return 0 if last is None else int(last) + 1


def hold(connection: sa.Connection, name: str, design: int, number: int, participant: int) -> None:
    new = insert(connection, slots).values(
        study=name, design=design, number=number, participant=participant, filled=False
    )
    taken_over = {"participant": participant}
    connection.execute(
        new.on_conflict_do_update(index_elements=list(slots.primary_key), set_=taken_over)
    )


def claim(connection: sa.Connection, person: Participant) -> None:
    """A finisher fills the slot, or is surplus if another did so first."""
    fill = _slot_of(person).filter_by(filled=False).values(participant=person.id, filled=True)
    first = connection.execute(fill).rowcount
    connection.execute(participants.update().filter_by(id=person.id).values(surplus=not first))


def hold_again(connection: sa.Connection, person: Participant) -> None:
    """An unfinished person who is no longer excluded gets the slot back, if nobody has it."""
    connection.execute(_slot_of(person).filter_by(participant=None).values(participant=person.id))


def release(connection: sa.Connection, person: Participant) -> bool:
    """Free the person's slot, if they have it. Its earliest surplus finisher takes it over."""
    connection.execute(participants.update().filter_by(id=person.id).values(surplus=False))
    free = slots.update().filter_by(participant=person.id).values(participant=None, filled=False)
    freed = bool(connection.execute(free).rowcount)
    if freed and person.finished_ms is not None:
        waiting = (
            participants.select()
            .where(_in_design(person.study, _design_of(person.study, person.version)))
            .filter_by(slot=person.slot, surplus=True)
        )
        earliest = waiting.order_by(participants.c.finished_ms).limit(1)
        for heir in read_participants(connection, earliest):
            claim(connection, heir)
    return freed


def _patience_ms(study: Study, *, answered: bool) -> int:
    quiet_ms = round(study.settings.recruitment.quiet_minutes * 60_000)
    return quiet_ms if answered else min(quiet_ms, SILENCE_MS)


def _slot_of(person: Participant) -> sa.Update:
    design = _design_of(person.study, person.version)
    return slots.update().filter_by(study=person.study, design=design, number=person.slot)


def _design_of(name: str, number: Any) -> sa.ScalarSelect[int]:
    design = sa.select(versions.c.design).filter_by(study=name, number=number)
    return design.correlate(None).scalar_subquery()


def _in_design(name: str, design: sa.ScalarSelect[int]) -> sa.ColumnElement[bool]:
    numbers = sa.select(versions.c.number).filter_by(study=name, design=design)
    return (participants.c.study == name) & participants.c.version.in_(numbers)
