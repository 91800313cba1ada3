"""The t test of the suspicious-coincidence effect, or of its difference between conditions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.stats.cells import ratio
from blick_analysis.stats.effects import p_values

_RUNS_AT_ONCE = 250  # bounds memory
# An effect within this many standard errors of zero, in the whole pool, counts as none.
_CLEAR_Z = 4


class Group(NamedTuple):
    """People whose mean score enters a contrast. `scores` is by slot and person in the pool."""

    sign: int
    slots: Booleans
    scores: Floats


Contrast = list[Group]


def is_within(rates: Floats) -> bool:
    return bool((~np.isnan(rates)).all(axis=2).any())


def effect_contrast(rates: Floats, slots: Booleans | None = None, sign: int = 1) -> Contrast:
    """Paired where people have both kinds of trial, and otherwise two independent groups."""
    one, three = rates[..., 0], rates[..., 1]
    terms = [(sign, one - three)] if is_within(rates) else [(sign, one), (-sign, three)]
    wanted = np.ones(len(rates), dtype=bool) if slots is None else slots
    return [Group(own, wanted & ~np.isnan(scores[:, 0]), scores) for own, scores in terms]


def difference_contrast(rates: Floats, first: Booleans, second: Booleans) -> Contrast:
    return effect_contrast(rates, first) + effect_contrast(rates, second, sign=-1)


def rejection_rates(
    contrast: Contrast, sizes: Integers, alpha: float, runs: int, rng: np.random.Generator
) -> Floats:
    """The share of experiments of each size in which the test is significant."""
    significant = np.zeros(len(sizes))
    for start in range(0, runs, _RUNS_AT_ONCE):
        batch = min(_RUNS_AT_ONCE, runs - start)
        moments = np.array([_moments(group, sizes, batch, rng) for group in contrast])
        significant += (p_values(*moments.swapaxes(0, 1)) < alpha).sum(axis=0)
    return significant / runs


def _moments(
    group: Group, sizes: Integers, runs: int, rng: np.random.Generator
) -> Sequence[Floats]:
    """A group's signed mean, variance and count in each run, as recruitment passes each size."""
    slots = np.arange(sizes[-1]) % len(group.slots)
    counts = group.slots[slots].cumsum()[sizes - 1]
    own = slots[group.slots[slots]]
    scores = np.zeros((runs, 1 + len(own)))
    scores[:, 1:] = group.scores[own, rng.integers(group.scores.shape[1], size=(runs, len(own)))]
    people = np.broadcast_to(counts.astype(float), (runs, len(sizes)))
    mean, square = (ratio(x.cumsum(axis=1)[:, counts], people) for x in (scores, scores**2))
    return group.sign * mean, ratio((square - mean**2) * people, people - 1), people


def rough_size(contrast: Contrast, alpha: float, power: float) -> float:
    """The participants needed, by the normal approximation. Infinite if there is no effect."""
    effect = abs(sum(group.sign * group.scores[group.slots].mean() for group in contrast))
    variance = sum(group.scores[group.slots].var() / group.slots.mean() for group in contrast)
    if effect <= _CLEAR_Z * np.sqrt(variance / contrast[0].scores.size):
        return np.inf
    return float((ndtri(1 - alpha / 2) + ndtri(power)) ** 2 * variance / effect**2)
