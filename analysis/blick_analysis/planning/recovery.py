"""How often clustering finds a known tree again, against the number of raters and pairs."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.planning.raters import Pair, Raters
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
_LEAST_COVERAGE = 0.4  # With fewer of the pairs rated, no tree is worth building.
_BATCH, _RUNS = 10, (20, 100)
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


def found(categories: Booleans, likeness: Floats) -> Booleans:
    """Which categories are exactly a node, with a positive prior, of these pairs' tree."""
    members, heights, parents = clusters(likeness)
    nodes = {row.tobytes() for row in members[heights[parents] > heights]}
    return np.array([row.tobytes() in nodes for row in categories])


def recovery_curves(
    raters: Raters,
    objects: Sequence[str],
    schemes: Sequence[Scheme],
    scale: int,
    wanted: float,
    rng: np.random.Generator,
    progress: bool = False,
) -> list[Recovery]:
    """`objects` are the rated ones, sorted, and each dealt pair is in their order.

    Empty if no category lies between two of these objects and all of them.
    """
    if not len(findable(raters.tree, objects)):
        return []
    return [
        point
        for scheme in tqdm(schemes, "Trees", leave=False, disable=not progress)
        for point in _curve(raters, objects, scheme, scale, wanted, rng)
    ]


def _curve(
    raters: Raters,
    objects: Sequence[str],
    scheme: Scheme,
    scale: int,
    wanted: float,
    rng: np.random.Generator,
) -> Iterator[Recovery]:
    """Adds raters until the tree is nearly always found, or more of them would be unreasonable."""
    # SciPy's clustering is slow to import, and `blick simulate` has no need of it.
    from blick_analysis.tree.similarity import similarities

    categories = findable(raters.tree, objects)
    place = {pair: number for number, pair in enumerate(combinations(objects, 2))}
    likeness = raters.likeness(list(place))
    most_runs = np.clip(_PAIR_BUDGET // len(place), *_RUNS)
    dealt: list[list[int]] = []
    for count in _RATER_COUNTS:
        dealt += [[place[pair] for pair in scheme.deal(r)] for r in range(len(dealt), count)]
        pair, rater = np.concatenate(dealt), np.repeat(np.arange(count), list(map(len, dealt)))
        coverage = len(np.unique(pair)) / len(place)
        if coverage < _LEAST_COVERAGE and count < _RATER_COUNTS[-1]:
            continue
        hits: list[Booleans] = []
        # Building a tree is slow, so only points that may be the answer get many runs.
        while not hits or (len(hits) < most_runs and _undecided(hits, wanted)):
            given = [raters.rate(np.tile(likeness[p], (_BATCH, 1)), scale, rng) for p in dealt]
            for ratings in np.hstack(given).astype(float):
                hits.append(found(categories, similarities(rater, pair, ratings, len(objects))))
        whole, mean = float(np.all(hits, axis=1).mean()), float(np.mean(hits))
        each = round(len(pair) / count)
        yield Recovery(scheme.name, each, count, coverage, whole, mean, len(hits))
        if whole >= _NEARLY_ALWAYS or len(pair) >= _MOST_JUDGMENTS_PER_PAIR * len(place):
            return


def _undecided(hits: list[Booleans], wanted: float) -> bool:
    error = np.sqrt(wanted * (1 - wanted) / len(hits))
    return bool(abs(np.all(hits, axis=1).mean() - wanted) < 2 * error)
