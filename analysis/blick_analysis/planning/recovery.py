"""How often clustering finds a known tree again, against the number of raters and pairs."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.planning.raters import Pair, Raters
from blick_analysis.stats.cells import ratio
from blick_analysis.tree.hierarchy import Tree, clusters

_RATER_COUNTS = sorted(
    {
        step * unit // 10
        for unit in (1, 10, 100)
        for step in (10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100)
    }
)
_MOST_JUDGMENTS_PER_PAIR = 40
_NEARLY_ALWAYS = 0.99
_RUNS = (20, 200)
_PAIR_BUDGET = 200_000  # pairs clustered for each point; large trees get fewer runs


class Scheme(NamedTuple):
    """A way to deal pairs. `deal` gives those of the first rater for 0, and so on."""

    name: str
    deal: Callable[[int], Sequence[Pair]]


class Recovery(NamedTuple):
    """`whole_tree` is the share of runs that found every category, `categories` the mean share."""

    scheme: str
    pairs_each: int
    raters: int
    coverage: float
    whole_tree: float
    categories: float
    runs: int


def findable(tree: Tree, objects: Sequence[str]) -> Booleans:
    """The categories' nodes that ratings of these objects can reveal, as rows over the objects."""
    nodes = [category.node for category in tree.categories if tree.branch_lengths[category.node]]
    members = tree.members[np.ix_(nodes, [tree.index[name] for name in objects])]
    sizes = members.sum(axis=1)
    return np.unique(members[(sizes > 1) & (sizes < len(objects))], axis=0)


def found(categories: Booleans, similarities: Floats) -> Booleans:
    """Which categories are exactly a node, with a positive prior, of these mean ratings' tree."""
    members, heights, parents = clusters(similarities)
    nodes = {row.tobytes() for row in members[heights[parents] > heights]}
    return np.array([row.tobytes() in nodes for row in categories])


def recovery_curve(
    raters: Raters, objects: Sequence[str], scheme: Scheme, scale: int, rng: np.random.Generator
) -> Iterator[Recovery]:
    """Adds raters until the tree is nearly always found, or more of them would be unreasonable.

    `objects` are the rated ones, sorted, and each dealt pair is in their order.
    """
    categories = findable(raters.tree, objects)
    place = {pair: number for number, pair in enumerate(combinations(objects, 2))}
    likeness = raters.likeness(list(place))
    runs = int(np.clip(_PAIR_BUDGET // len(place), *_RUNS))
    sums, counts = np.zeros((runs, len(place))), np.zeros(len(place))
    for earlier, count in zip([0, *_RATER_COUNTS], _RATER_COUNTS, strict=False):
        for rater in range(earlier, count):
            pairs = [place[pair] for pair in scheme.deal(rater)]
            sums[:, pairs] += raters.rate(np.tile(likeness[pairs], (runs, 1)), scale, rng)
            counts[pairs] += 1
        hits = np.array([found(categories, means) for means in ratio(sums, counts)])
        point = Recovery(
            scheme.name,
            pairs_each=round(counts.sum() / count),
            raters=count,
            coverage=float((counts > 0).mean()),
            whole_tree=float(hits.all(axis=1).mean()),
            categories=float(hits.mean()),
            runs=runs,
        )
        yield point
        if point.whole_tree >= _NEARLY_ALWAYS or counts.mean() >= _MOST_JUDGMENTS_PER_PAIR:
            return
