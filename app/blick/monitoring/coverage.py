"""How often the finishers have rated each pair of objects."""

from collections import Counter
from dataclasses import dataclass
from math import ceil, comb

import sqlalchemy as sa

from blick.monitoring.census import middle_two
from blick.participation.tally import read_pair_counts
from blick.schedule.ratings import anyone_rates
from blick.study.definition import Study
from blick_analysis.formats.taxonomy import Item

# Pairs grow with the square of the objects. Beyond this many, neighbours share a square of the map.
MAP_OBJECTS = 64


@dataclass(frozen=True)
class Coverage:
    # For pairs within and across domains: how many have each number of ratings.
    groups: dict[str, Counter[int]]
    # The lower triangle of the objects' matrix, by domain: each square's mean number of ratings.
    squares: dict[tuple[int, int], float]
    side: int
    objects_per_side: int

    @property
    def total(self) -> int:
        return sum(group.total() for group in self.groups.values())

    @property
    def rated(self) -> int:
        return self.total - sum(group[0] for group in self.groups.values())

    @property
    def spread(self) -> dict[str, tuple[int, float, int]]:
        return {
            name: (min(group), sum(middle_two(group)) / 2, max(group))
            for name, group in self.groups.items()
            if group
        }


def rated_objects(study: Study) -> list[Item]:
    """Empty if nobody rates pairs."""
    rated = [item for item in study.objects.values() if not item.rated_as]
    return rated if len(rated) > 1 and anyone_rates(study) else []


def read_coverage(connection: sa.Connection, study: Study) -> Coverage:
    """Takes time in proportion to the pairs that have been rated."""
    items = sorted(rated_objects(study), key=lambda o: (o.superordinate, o.basic, o.subordinate))
    place = {item.name: number for number, item in enumerate(items)}
    domains, length = [item.superordinate for item in items], len(items) - 1
    step = ceil(length / MAP_OBJECTS)
    within: Counter[int] = Counter()
    across: Counter[int] = Counter()
    ratings: Counter[tuple[int, int]] = Counter()
    for (a, b), times in read_pair_counts(connection, study.name).items():
        if a in place and b in place:
            low, high = sorted((place[a], place[b]))
            (within if domains[low] and domains[low] == domains[high] else across)[times] += 1
            ratings[(high - 1) // step, low // step] += times
    pairs_within = sum(comb(size, 2) for size in Counter(filter(None, domains)).values())
    within[0] += pairs_within - within.total()
    across[0] += comb(len(items), 2) - pairs_within - across.total()

    side, squares = ceil(length / step), {}
    for row in range(side):
        height = min(step, length - row * step)
        for column in range(row + 1):
            pairs = comb(height + 1, 2) if column == row else height * step
            squares[row, column] = ratings[row, column] / pairs
    return Coverage({"Within a domain": +within, "Across domains": +across}, squares, side, step)
