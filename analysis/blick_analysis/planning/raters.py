"""Simulated raters, who judge likeness by a known tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from blick_analysis.arrays import Floats, Integers
from blick_analysis.tree.hierarchy import Tree

# In De Deyne et al.'s (2008) ratings of vegetables, put on a scale of 1 to 9, single judgments
# scatter by 1.2 points and raters' own offsets by 1.3.
RATING_NOISE = 1.2
_MARGIN = 0.03  # keeps mean ratings off the ends of the scale, where nobody could disagree

Pair = tuple[str, str]


@dataclass(frozen=True)
class Raters:
    """`noise` is the spread of a judgment and of a rater's offset, in mid-scale points."""

    tree: Tree
    noise: float = RATING_NOISE

    @cached_property
    def _heights(self) -> Floats:
        heights = np.empty((len(self.tree.objects),) * 2)
        for members, height in zip(self.tree.members[::-1], self.tree.heights[::-1], strict=True):
            heights[np.ix_(members, members)] = height
        return heights

    def likeness(self, pairs: Sequence[Pair]) -> Floats:
        """1 less the height of the lowest node that holds both objects."""
        index = self.tree.index
        return 1 - self._heights[[index[a] for a, _ in pairs], [index[b] for _, b in pairs]]

    def rate(self, likeness: Floats, scale: int, rng: np.random.Generator) -> Integers:
        return noisy_ratings(likeness, scale, self.noise, rng)


def noisy_ratings(likeness: Floats, scale: int, noise: float, rng: np.random.Generator) -> Integers:
    """Whole numbers from 1 to `scale`, for likenesses from 0 to 1. Each row is one rater's.

    The mean rating is linear in likeness, so ratings keep the tree's proportions. Clipping noisy
    ratings to the scale would squeeze its ends: instead the noise is normal on the probit scale,
    and a judgment between two points goes to each with the chance that keeps its mean.
    """
    mean = _MARGIN + (1 - 2 * _MARGIN) * likeness
    spread = noise * np.sqrt(2 * np.pi) / (scale - 1)
    offsets = rng.normal(0, spread, (*likeness.shape[:-1], 1))
    centre = ndtri(mean) * np.sqrt(1 + 2 * spread**2)
    felt = 1 + (scale - 1) * ndtr(centre + offsets + rng.normal(0, spread, likeness.shape))
    rounding = rng.random(likeness.shape) if noise else 0.5
    return np.asarray(np.floor(felt + rounding).clip(1, scale), dtype=np.intp)
