"""Handing out counterbalancing slots so that the finished sample is balanced.

Each design of a study has slots of its own. A newcomer gets the current design's lowest slot that
is neither filled by a finisher nor held by someone at work. Every function that writes expects the
study's row to be locked.
"""

from collections.abc import Container
from typing import Any

import sqlalchemy as sa

from blick.participation.records import Participant, read_participants
from blick.storage.statements import insert
from blick.storage.tables import participants, slots, studies, versions
from blick.study.definition import Study

# An open page shows a sign of life every minute, so this much silence means that it is closed.
SILENCE_MS = 3 * 60_000
# For this long, a quiet person's answers may be waiting on a tablet that is cut off or asleep.
UNSENT_MS = 24 * 60 * 60_000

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
    return _of_design(name, current_design(name))


def in_current_design(name: str) -> sa.ColumnElement[bool]:
    """A condition on `participants`."""
    return _in_design(name, current_design(name))


def finishers(connection: sa.Connection, name: str, design: Any = None) -> int:
    """How many of a design, by default the current one, count towards the target.

    Surplus people do, since they are paid too.
    """
    design = current_design(name) if design is None else design
    count = sa.select(sa.func.count())
    filled = count.where(_of_design(name, design), slots.c.filled == sa.true())
    surplus = count.where(_in_design(name, design), participants.c.surplus == sa.true())
    both = sa.select(filled.scalar_subquery() + surplus.scalar_subquery())
    return int(connection.execute(both).scalar_one())


def is_full(connection: sa.Connection, study: Study, target: int | None, now_ms: int) -> bool:
    """Whether those who have finished and those at work add up to the target."""
    if target is None:
        return False
    at_work = sum(slot.is_held for slot in _unfilled(connection, study, now_ms))
    return finishers(connection, study.name) + at_work >= target


def next_slot(
    connection: sa.Connection,
    study: Study,
    target: int | None,
    now_ms: int,
    left_device: Container[int] | None = None,
) -> int | None:
    """The slot for a newcomer, or None if the study is full.

    At a shared device, `left_device` has the people who are known to have left it for good. Others
    who are quiet may have finished on a device that is cut off, so their slots go last.
    """
    unfilled = _unfilled(connection, study, now_ms)
    held = [slot for slot in unfilled if slot.is_held]
    places = None if target is None else target - finishers(connection, study.name)
    if places is not None and len(held) >= places:
        return _to_replace(held, study, now_ms) if len(held) == places else None
    fresh = slots_used(connection, study.name)
    freed = [slot for slot in unfilled if not slot.is_held]
    if left_device is not None:
        surely = [
            slot
            for slot in freed
            if slot.holder is None or slot.holder in left_device or now_ms - slot.seen > UNSENT_MS
        ]
        if surely or target is None or fresh < target:
            freed = surely
    return min((int(slot.number) for slot in freed), default=fresh)


def _unfilled(connection: sa.Connection, study: Study, now_ms: int) -> list[Any]:
    query = sa.select(
        slots.c.number,
        slots.c.participant.label("holder"),
        participants.c.last_seen_ms.label("seen"),
        (slots.c.participant.is_not(None) & ~is_quiet(study, now_ms)).label("is_held"),
    ).outerjoin(participants, _HOLDER)
    return list(
        connection.execute(query.where(of_current_design(study.name), slots.c.filled == sa.false()))
    )


def _to_replace(held: list[Any], study: Study, now_ms: int) -> int | None:
    """A service that counts places sends nobody to a full study unless someone has given up."""
    if not study.settings.recruitment.replaces_dropouts:
        return None
    silent = [(slot.seen, int(slot.number)) for slot in held if now_ms - slot.seen > SILENCE_MS]
    return min(silent)[1] if silent else None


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


def _of_design(name: str, design: sa.ScalarSelect[int]) -> sa.ColumnElement[bool]:
    return (slots.c.study == name) & (slots.c.design == design)


def _in_design(name: str, design: sa.ScalarSelect[int]) -> sa.ColumnElement[bool]:
    numbers = sa.select(versions.c.number).filter_by(study=name, design=design)
    return (participants.c.study == name) & participants.c.version.in_(numbers)
