"""The coverage of rating pairs as a few SVG paths, one for each shade."""

from dataclasses import dataclass, field
from math import ceil

from blick.monitoring.coverage import Coverage

SHADES = 4


@dataclass
class Shade:
    # From 0, which is kept for pairs that nobody has rated.
    number: int
    fewest: float
    most: float
    path: str = field(default="", repr=False)


def heatmap(coverage: Coverage) -> list[Shade]:
    """In squares of one unit."""
    top = max(coverage.squares.values())
    shades: dict[int, Shade] = {}
    for (row, column), times in sorted(coverage.squares.items(), key=lambda square: square[1]):
        number = ceil(SHADES * (times / top)) if times else 0
        shade = shades.setdefault(number, Shade(number, times, times))
        shade.most = times
        shade.path += f"M{column} {row}h.9v.9h-.9"
    return list(shades.values())
