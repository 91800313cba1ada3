"""The results so far, from the running tally."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import sqrt

from blick_analysis.formats.taxonomy import KINDS, MATCHES, MIXED


@dataclass(frozen=True)
class Cell:
    people: int
    mean: float
    standard_error: float | None


def generalization(tally: Mapping[str, float]) -> dict[str, dict[str, Cell]]:
    """For each kind of example set that anyone has met, its cells by match."""
    plot: dict[str, dict[str, Cell]] = defaultdict(dict)
    for kind in (*KINDS, MIXED):
        for match in MATCHES:
            people, total, squares = (
                tally.get(f"{part}|{kind}|{match}", 0) for part in ("people", "sum", "squares")
            )
            if people:
                spread = max(0, squares - total**2 / people)
                error = sqrt(spread / (people - 1) / people) if people > 1 else None
                plot[kind][match] = Cell(round(people), total / people, error)
    return dict(plot)
