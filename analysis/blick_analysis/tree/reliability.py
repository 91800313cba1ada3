"""How far a tree from ratings can be trusted: coverage, raters' agreement, clusters' support."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from tqdm import tqdm

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.bootstrap import resamples
from blick_analysis.tree.hierarchy import PairRatings, clusters

MOST_TREES = 500
FEWEST_TREES = 50
SPLITS = 100
_PAIR_BUDGET = 10_000_000  # pairs clustered over all draws; large trees get fewer draws
_FEWEST_SHARED_PAIRS = 10


@dataclass(frozen=True)
class Reliability:
    """`support` has a value for each node. It and `split_half` are NaN with a single rater."""

    objects: tuple[str, ...]
    raters: int
    judgments: int
    pairs: int
    rated_pairs: int
    unlinked_groups: int
    split_half: float
    support: Floats
    draws: int

    @property
    def coverage(self) -> float:
        return self.rated_pairs / self.pairs


def assess(
    ratings: pd.DataFrame, *, draws: int, random: np.random.Generator, progress: bool = False
) -> Reliability:
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial.distance import squareform

    pairs = PairRatings(ratings)
    counts, raters = pairs.counts(), len(pairs.raters)
    affordable = max(_PAIR_BUDGET // len(counts), FEWEST_TREES)
    draws = min(draws, MOST_TREES, affordable) if raters > 1 else 0
    return Reliability(
        objects=pairs.objects,
        raters=raters,
        judgments=int(counts.sum()),
        pairs=len(counts),
        rated_pairs=int(np.count_nonzero(counts)),
        unlinked_groups=connected_components(squareform(counts > 0), directed=False)[0],
        support=_support(pairs, draws, random, progress),
        split_half=_split_half(pairs, min(draws, SPLITS), random),
        draws=draws,
    )


def _support(pairs: PairRatings, draws: int, random: np.random.Generator, progress: bool) -> Floats:
    """The share of trees from resampled raters that have a node with just the same members."""
    nodes = _keys(clusters(pairs.means())[0])
    found = np.zeros(len(nodes))
    samples = chain.from_iterable(resamples(len(pairs.raters), draws, random))
    for weights in tqdm(samples, "Trees", draws, leave=False, disable=not progress):
        members, heights, parents = clusters(pairs.means(weights))
        # A node as high as its parent comes from a tie, and is no evidence of a cluster.
        distinct = set(_keys(members[heights[parents] > heights])) | {nodes[-1]}
        found += [node in distinct for node in nodes]
    return found / (draws or np.nan)


def _split_half(pairs: PairRatings, splits: int, random: np.random.Generator) -> float:
    """The mean correlation between random halves' pair means, stepped up by Spearman–Brown."""
    correlations = []
    for _ in range(splits):
        half = (random.permutation(len(pairs.raters)) % 2).astype(float)
        both = np.array([pairs.means(half), pairs.means(1 - half)])
        both = both[:, ~np.isnan(both).any(axis=0)]
        if both.shape[1] >= _FEWEST_SHARED_PAIRS and (both.std(axis=1) > 1e-12).all():
            correlations.append(np.corrcoef(both)[0, 1])
    if not correlations:
        return np.nan
    r = max(float(np.mean(correlations)), 0.0)
    return 2 * r / (1 + r)


def _keys(members: Booleans) -> list[bytes]:
    return [row.tobytes() for row in np.packbits(members, axis=1)]
