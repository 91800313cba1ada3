"""Resample people with replacement, and read intervals from the draws."""

from collections.abc import Iterable, Iterator

import numpy as np
from tqdm import trange

from blick_analysis.arrays import Floats

DRAWS = 2000
_AT_ONCE = 250  # bounds memory


def resamples(
    people: int, draws: int, random: np.random.Generator, progress: bool = False
) -> Iterator[Floats]:
    """Batches of draws. Each row says how many times each person was drawn."""
    for start in trange(0, draws, _AT_ONCE, desc="Bootstrap", leave=False, disable=not progress):
        drawn = random.integers(people, size=(min(_AT_ONCE, draws - start), people))
        yield np.array([np.bincount(row, minlength=people) for row in drawn], dtype=float)


def interval(draws: Floats) -> tuple[float, float]:
    """The middle 95% of the draws in which the estimate is defined, if most are."""
    defined = draws[~np.isnan(draws)]
    if 2 * len(defined) <= len(draws):
        return np.nan, np.nan
    low, high = np.percentile(defined, [2.5, 97.5])
    return float(low), float(high)


def interval_over_trees(
    estimate: float, draws: Floats, margins: Iterable[float] = (0, 0)
) -> tuple[float, float]:
    """`interval`, stretched for the bias of an estimate that noise in the tree pulls down.

    Noise in ratings does not average out of a tree: it adds clusters, and shortens the real ones'
    branches. A resample has √2 times the noise, so draws that lie below the estimate have drifted
    (√2 − 1) times as far as the estimate has from the truth. Draws that lie above it have lost
    pairs that the estimate had, and are only moved back. `margins` are further, independent
    errors below and above.
    """
    low, high = interval(draws)
    if np.isnan(low):
        return low, high
    middle = float(np.nanmedian(draws))
    below, above = margins
    low, high = middle - np.hypot(middle - low, below), middle + np.hypot(high - middle, above)
    drift = middle - estimate
    return low - max(drift, 0), high + max(-drift, 0) * (1 + 1 / (np.sqrt(2) - 1))
