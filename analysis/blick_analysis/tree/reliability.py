"""How far a tree from ratings can be trusted: coverage, raters' agreement, clusters' support."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from tqdm import tqdm

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.bootstrap import resamples
from blick_analysis.tree.hierarchy import RatedObjects, Tree

MOST_TREES = 250
FEWEST_TREES = 50
SPLITS = 100
_PAIR_BUDGET = 10_000_000  # pairs clustered over all draws; large trees get fewer draws
_FEWEST_SHARED_PAIRS = 10
_LITTLE_WEIGHT = 0.25


@dataclass(frozen=True)
class ResampledTrees:
    """The tree of each bootstrap sample of the raters. A single rater gives none."""

    source: RatedObjects
    merges: list[Floats]

    def __len__(self) -> int:
        return len(self.merges)

    def __iter__(self) -> Iterator[Tree]:
        return map(self.source.tree_of, self.merges)


@dataclass(frozen=True)
class Reliability:
    """`support` has a value for each node. It and `split_half` are NaN with a single rater.

    `calibrated` and `shrunk` say how the similarities depart from plain means. Of the raters,
    `unvarying` have no weight in them, and `discounted` under a quarter of the usual weight.
    """

    objects: tuple[str, ...]
    raters: int
    judgments: int
    pairs: int
    rated_pairs: int
    unlinked_groups: int
    calibrated: bool
    shrunk: bool
    unvarying: int
    discounted: int
    split_half: float
    support: Floats
    trees: ResampledTrees = field(repr=False)

    @property
    def coverage(self) -> float:
        return self.rated_pairs / self.pairs

    @property
    def draws(self) -> int:
        return len(self.trees)


def resampled_trees(
    source: RatedObjects, draws: int, random: np.random.Generator, progress: bool = False
) -> ResampledTrees:
    pairs = source.pairs
    affordable = max(_PAIR_BUDGET // len(pairs.counts), FEWEST_TREES)
    draws = min(draws, MOST_TREES, affordable) if pairs.raters > 1 else 0
    samples = chain.from_iterable(resamples(pairs.raters, draws, random))
    shown = tqdm(samples, "Trees", draws, leave=False, disable=not progress)
    return ResampledTrees(source, [source.merges(counted) for counted in shown])


def assess(trees: ResampledTrees, random: np.random.Generator) -> Reliability:
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial.distance import squareform

    pairs = trees.source.pairs
    weights = pairs.calibration.weights if pairs.calibration else np.ones(pairs.raters)
    return Reliability(
        objects=trees.source.rated,
        raters=pairs.raters,
        judgments=int(pairs.counts.sum()),
        pairs=len(pairs.counts),
        rated_pairs=int(np.count_nonzero(pairs.counts)),
        unlinked_groups=connected_components(squareform(pairs.counts > 0), directed=False)[0],
        calibrated=pairs.calibration is not None,
        shrunk=pairs.shrinks,
        unvarying=int((weights == 0).sum()),
        discounted=int(((weights > 0) & (weights < _LITTLE_WEIGHT)).sum()),
        support=_support(trees),
        split_half=_split_half(trees.source, min(len(trees), SPLITS), random),
        trees=trees,
    )


def _support(trees: ResampledTrees) -> Floats:
    """The share of trees from resampled raters that have a node with just the same members."""
    nodes = _keys(trees.source.tree.members)
    found = np.zeros(len(nodes))
    for tree in trees:
        # A node as high as its parent comes from a tie, and is no evidence of a cluster.
        distinct = set(_keys(tree.members[tree.branch_lengths > 0])) | {nodes[-1]}
        found += [node in distinct for node in nodes]
    return found / (len(trees) or np.nan)


def _split_half(source: RatedObjects, splits: int, random: np.random.Generator) -> float:
    """The mean correlation between random halves' pair means, stepped up by Spearman–Brown."""
    pairs, correlations = source.pairs, []
    for _ in range(splits):
        half = (random.permutation(pairs.raters) % 2).astype(float)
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
