"""Slots to conditions and orders.

Consecutive slots go through every cell of the crossed factors. Each pass is a *round*, and orders
rotate with the round, so every cell meets every order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from blick.study.cells import cells
from blick.study.definition import Study

Member = TypeVar("Member")


@dataclass(frozen=True)
class Assignment:
    conditions: dict[str, str]
    round: int
    # How many earlier slots have the same level of `ratings`.
    rater_rank: int


def assignment(study: Study, slot: int) -> Assignment:
    all_cells = cells(study)
    round_, cell = divmod(slot, len(all_cells))
    alike = [each.get("ratings") == all_cells[cell].get("ratings") for each in all_cells]
    return Assignment(dict(all_cells[cell]), round_, round_ * sum(alike) + sum(alike[:cell]))


def williams_rows(size: int) -> int:
    return 2 * size if size % 2 else size


def williams(members: Sequence[Member], row: int) -> list[Member]:
    """A row of a Williams square: over all rows, each member stands equally often in each
    position, and equally often straight after each other member."""
    size = len(members)
    if not size:
        return []
    mirrored, shift = divmod(row % williams_rows(size), size)
    zigzag = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(size)]
    order = [members[(index + shift) % size] for index in zigzag]
    return order[::-1] if mirrored else order


def drifting_williams(members: Sequence[Member], round_: int) -> list[Member]:
    """As `williams`, but one row further after each full square, so that it does not stay in
    step with another rotation by the same round."""
    return williams(members, round_ + round_ // williams_rows(len(members) or 1))


def shuffled(members: Sequence[Member], rng: Random) -> list[Member]:
    return rng.sample(members, len(members))
