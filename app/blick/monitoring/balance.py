"""How evenly the conditions and the counterbalancing slots of the current design are filled."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from blick.monitoring.census import SURPLUS, Census, among
from blick.participation.slots import (
    current_design,
    in_current_design,
    is_quiet,
    of_current_design,
    slots_used,
)
from blick.storage.tables import participants, slots
from blick.study.cells import cells
from blick.study.definition import Study

SLOTS_SHOWN = 120

Condition = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class ConditionRow:
    levels: list[str]
    # Finishers who were the first in their slot.
    filled: int
    held: int
    surplus: int


@dataclass(frozen=True)
class Balance:
    # Those that differ between the rows.
    factors: list[str]
    rows: list[ConditionRow]
    # The states (filled, held or free) of some slots in a row. All before them are filled.
    first_slot: int
    slots: list[str]
    slot_counts: Counter[str]
    # Finishers of other designs.
    earlier: int


def read_balance(
    connection: sa.Connection, study: Study, census: Census, target: int | None, now_ms: int
) -> Balance:
    # Newcomers take the lowest free slot, so few are unfilled however many people have come.
    holder = participants.c.id == slots.c.participant
    unfilled = connection.execute(
        sa.select(slots.c.number, participants.c.conditions)
        .outerjoin(participants, holder & ~is_quiet(study, now_ms))
        .where(of_current_design(study.name), slots.c.filled == sa.false())
    ).all()
    used = slots_used(connection, study.name)
    total = max(used, target or 0)
    states = {number: "free" if levels is None else "held" for number, levels in unfilled}
    first = max(0, min(min(states, default=used), total - SLOTS_SHOWN))
    shown = range(first, min(total, first + SLOTS_SHOWN))

    held = Counter(_condition(levels) for _, levels in unfilled if levels is not None)
    conditions = among(study, participants.c.conditions).where(in_current_design(study.name))
    late = Counter(map(_condition, connection.scalars(conditions.where(SURPLUS))))
    finished = census.under(f"condition|{connection.scalar(sa.select(current_design(study.name)))}")
    factors, rows = _rows(study, finished, held, late)
    filled = used - len(unfilled)
    return Balance(
        factors,
        rows,
        first_slot=first,
        slots=[states.get(number, "filled" if number < used else "free") for number in shown],
        slot_counts=Counter(filled=filled, held=held.total(), free=total - filled - held.total()),
        earlier=census.finished - finished.total(),
    )


def varying_factors(conditions: list[dict[str, str]]) -> list[str]:
    factors = dict.fromkeys(factor for levels in conditions for factor in levels)
    return [factor for factor in factors if len({each.get(factor) for each in conditions}) > 1]


def _rows(
    study: Study, by_levels: Counter[str], held: Counter[Condition], surplus: Counter[Condition]
) -> tuple[list[str], list[ConditionRow]]:
    finished = {
        _condition(dict(pair.split("=") for pair in key.split("|") if pair)): people
        for key, people in by_levels.items()
    }
    # Versions stored by blick 0.1.0 are one design, whatever their conditions.
    every = list(dict.fromkeys([*map(_condition, cells(study)), *finished, *held]))
    factors = varying_factors([dict(each) for each in every])
    return factors, [
        ConditionRow(
            [dict(each).get(factor, "") for factor in factors],
            finished.get(each, 0) - surplus[each],
            held[each],
            surplus[each],
        )
        for each in every
    ]


def _condition(levels: Mapping[str, str]) -> Condition:
    return tuple(sorted(levels.items()))
