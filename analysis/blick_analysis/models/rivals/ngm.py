"""Caplan's (2025) Naïve Generalization Model, which weighs no hypotheses.

An example has a feature for its category at each level, and each strikes the learner with a random
salience. Examples that are seen together add their saliences up, while an example that comes
later and fits changes nothing. Features on which the examples disagree are dropped. The word
applies to an object if the features that it lacks have little salience in all.
"""

from functools import lru_cache

import numpy as np
from scipy.special import ndtr

from blick_analysis.arrays import Floats, Integers
from blick_analysis.formats.evidence import Evidence
from blick_analysis.formats.taxonomy import LEVELS
from blick_analysis.models.geometry import columns, ruling_out
from blick_analysis.models.model import Model
from blick_analysis.tree.hierarchy import Tree

THRESHOLD = 0.4
"""The most salience that an object may lack. It only sets the scale of the other parameters."""
_STEPS = 32  # Saliences up to the threshold are summed on a grid.


def ngm(
    tree: Tree, trial: Evidence, salience: float, basic_salience: float, spread: float
) -> Floats:
    """Saliences are normal, with one mean for the basic level and one for the other two."""
    dropped, lacking = _features(tree, trial.examples)
    seen = len(trial.examples)
    if seen > 1 and trial.conditions.get("timing") == "sequential":
        seen = 1
    means = tuple(basic_salience if level == "basic" else salience for level in LEVELS[dropped:])
    return ruling_out(
        tree, _within_threshold(means, spread, seen)[lacking], trial.negative_examples
    )


@lru_cache(maxsize=4096)
def _features(tree: Tree, examples: tuple[str, ...]) -> tuple[int, Integers]:
    """On how many levels the examples disagree, and how many of the others each object lacks."""
    at = np.sort(columns(tree, examples))
    has = np.zeros((len(LEVELS), len(tree.objects)), dtype=bool)
    has[:, at[0]] = True
    for level, _, node, _ in tree.categories:
        if tree.members[node, at[0]]:
            has[LEVELS.index(level) :] |= tree.members[node]
    shared = has[:, at].all(axis=1)
    return int((~shared).sum()), (~has[shared]).sum(axis=0)


@lru_cache(maxsize=64)
def _within_threshold(means: tuple[float, ...], spread: float, seen: int) -> Floats:
    """The chance that the first 0, 1, 2… of these features sum to no more than the threshold."""
    upper_edges = THRESHOLD * (np.arange(_STEPS) + 0.5) / (_STEPS - 0.5)
    total, chances = np.ones(1), [1.0]
    for mean in means:
        one = ndtr((upper_edges - mean) / spread)
        one[1:] -= one[:-1].copy()  # A salience below zero counts as zero.
        for _ in range(seen):
            total = np.convolve(total, one)[:_STEPS]
        chances.append(total.sum())
    return np.array(chances)


MODELS = [
    Model(
        "ngm",
        ngm,
        parameters={"salience": (-1, 2), "basic_salience": (-1, 6), "spread": (0.05, 3)},
        # Chosen to match the basic-level rates of Spencer et al. (2011).
        defaults={"salience": 0.39, "basic_salience": 0.9, "spread": 0.62},
        label="Naïve generalization (Caplan)",
        reads_order=False,
    )
]
