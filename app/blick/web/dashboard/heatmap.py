"""The coverage of rating pairs as a few SVG paths, one for each shade."""

from dataclasses import dataclass, field
from math import ceil

from blick.monitoring.findings import Coverage

SHADES = 4


@dataclass
class Shade:
    # From 0, which is kept for pairs that nobody has rated.
    number: int
    fewest: int
    most: int
    path: str = field(default="", repr=False)


def heatmap(coverage: Coverage) -> list[Shade]:
    """The lower triangle of the objects' matrix, in squares of one unit."""
    top = max(coverage.pairs, default=0)
    shades: dict[int, Shade] = {}
    for count, pairs in sorted(coverage.pairs.items()):
        number = count and ceil(SHADES * count / top)
        shade = shades.setdefault(number, Shade(number, count, count))
        shade.most = count
        shade.path += "".join(f"M{column} {row - 1}h.9v.9h-.9" for row, column in pairs)
    return list(shades.values())
