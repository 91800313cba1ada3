"""The results so far, from the running tally."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import sqrt
from statistics import median

from blick.schedule.ratings import all_pairs
from blick.study.definition import Study
from blick_analysis.formats.taxonomy import KINDS, MATCHES, MIXED


@dataclass(frozen=True)
class Cell:
    people: int
    mean: float
    standard_error: float | None


@dataclass(frozen=True)
class Coverage:
    # The rated objects, grouped by domain.
    objects: list[str]
    # For each number of ratings, the pairs that have it, as places in `objects`.
    pairs: dict[int, list[tuple[int, int]]]
    within: list[int]
    across: list[int]

    @property
    def rated(self) -> int:
        return self.total - len(self.pairs.get(0, ()))

    @property
    def total(self) -> int:
        return len(self.within) + len(self.across)

    @property
    def spread(self) -> dict[str, tuple[int, float, int]]:
        groups = {"Within a domain": self.within, "Across domains": self.across}
        return {name: (min(own), median(own), max(own)) for name, own in groups.items() if own}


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


def coverage(study: Study, tally: Mapping[str, float]) -> Coverage | None:
    """None for a study in which nobody rates pairs."""
    if study.settings.task != "pictures" or study.settings.factors.ratings == ["nobody"]:
        return None
    rated = [item for item in study.objects.values() if not item.rated_as]
    rated.sort(key=lambda item: (item.superordinate, item.basic, item.subordinate))
    place = {item.name: number for number, item in enumerate(rated)}
    within, across, _ = all_pairs(study)
    counts = {(a, b): round(tally.get(f"pair|{a}|{b}", 0)) for a, b in within + across}
    pairs = defaultdict(list)
    for (a, b), count in counts.items():
        pairs[count].append((max(place[a], place[b]), min(place[a], place[b])))
    return Coverage(
        list(place), dict(pairs), [counts[pair] for pair in within], [counts[p] for p in across]
    )
