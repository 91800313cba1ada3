"""The hypothesis space: a tree of nested clusters, from ratings or from the design's taxonomy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.dataset.rating_files import MOST_OBJECTS
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.taxonomy import LEVELS, Item, unversioned

DESIGN_HEIGHTS = {"subordinate": 0.021, "basic": 0.236, "superordinate": 0.6}
_SAME_HEIGHT = 1e-7


class Category(NamedTuple):
    """The node that stands for a category. `overlap` is their Jaccard index: 1 if exact."""

    level: str
    name: str
    node: int
    overlap: float


@dataclass(frozen=True, eq=False)
class Tree:
    """The hypotheses are the internal nodes. Children come before parents, and the root is last.

    `members[node, object]` says whether a node holds an object, in the order of `objects`.
    The root is its own parent.
    """

    objects: tuple[str, ...]
    members: Booleans = field(repr=False)
    heights: Floats = field(repr=False)
    parents: Integers = field(repr=False)
    source: str = "design"
    categories: tuple[Category, ...] = field(default=(), repr=False)

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.objects)}

    @cached_property
    def basic(self) -> Booleans:
        """The nodes that stand for basic-level categories."""
        nodes = [category.node for category in self.categories if category.level == "basic"]
        return np.isin(np.arange(len(self.heights)), nodes)

    @property
    def branch_lengths(self) -> Floats:
        return self.heights[self.parents] - self.heights

    def holds(self, objects: Iterable[str]) -> Booleans:
        """Which nodes hold all of these objects."""
        try:
            columns = [self.index[name] for name in objects]
        except KeyError as error:
            raise InputError(f"The tree has no object {error.args[0]!r}.") from error
        return np.asarray(self.members[:, columns].all(axis=1))

    def node_names(self, levels: Sequence[str] = LEVELS) -> dict[int, str]:
        """The categories that each node stands for, with ≈ before one that it fits inexactly."""
        names: dict[int, list[str]] = {}
        for level, name, node, overlap in self.categories:
            if level in levels:
                names.setdefault(node, []).append(name if overlap == 1 else f"≈ {name}")
        return {node: " / ".join(listed) for node, listed in names.items()}

    def names(self, node: int) -> list[str]:
        return [self.objects[position] for position in np.flatnonzero(self.members[node])]


def design_tree(items: Mapping[str, Item]) -> Tree:
    """The taxonomy of objects.csv: each category of two or more objects, and the root."""
    objects = _sorted_names(items)
    categories = _categories(items, objects)
    members = np.array([*categories.values(), np.ones(len(objects), dtype=bool)])
    heights = np.array([*(DESIGN_HEIGHTS[level] for level, _ in categories), 1.0])
    parents = np.full(len(heights), len(heights) - 1)
    for node in range(len(categories)):
        parents[node] = node + 1 + members[node + 1 :, members[node].argmax()].argmax()
    named = tuple(Category(*key, node, 1.0) for node, key in enumerate(categories))
    return Tree(objects, members, heights, parents, "design", named)


def ratings_tree(ratings: pd.DataFrame, items: Mapping[str, Item] | None = None) -> Tree:
    """Average linkage over each pair's mean rating, with heights rescaled to run from 0 to 1.

    An object without ratings joins every node of its stand-in, or else only the root.
    """
    items = items or {}
    pairs = PairRatings(ratings)
    rated_members, heights, parents = clusters(pairs.means())
    objects = _sorted_names({*items, *pairs.objects})
    column = {name: position for position, name in enumerate(pairs.objects)}
    members = np.zeros((len(heights), len(objects)), dtype=bool)
    placed = stand_ins(items, pairs.objects)
    for position, name in enumerate(objects):
        if name in placed:
            members[:, position] = rated_members[:, column[placed[name]]]
    members[-1] = True
    tree = Tree(objects, members, heights, parents, "ratings")
    return replace(tree, categories=_closest_nodes(tree, items))


def stand_ins(items: Mapping[str, Item], rated: Iterable[str]) -> dict[str, str]:
    """The rated object that places each: itself, its twin, or another version of either."""
    own = {name: name for name in rated}
    versions = {unversioned(name): name for name in own}
    found = {
        name: own.get(item.rated_as)
        or versions.get(unversioned(name))
        or versions.get(unversioned(item.rated_as))
        for name, item in items.items()
    }
    return {name: other for name, other in found.items() if other} | own


class PairRatings:
    """Ratings summed by rater and pair, so that the means can be taken over any set of raters."""

    def __init__(self, ratings: pd.DataFrame) -> None:
        from scipy.sparse import csr_array  # SciPy is slow to import, and only ratings need it.

        ratings = ratings[ratings["object_a"] != ratings["object_b"]]
        if ratings.empty:
            raise InputError("There are no ratings to build a tree from.")
        self.objects = _sorted_names({*ratings["object_a"].unique(), *ratings["object_b"].unique()})
        names, size = pd.Index(self.objects, dtype=object), len(self.objects)
        a, b = (names.get_indexer(pd.Index(ratings[side])) for side in ("object_a", "object_b"))
        a, b = np.minimum(a, b), np.maximum(a, b)
        rater, self.raters = pd.factorize(ratings["participant"], sort=True)
        cells = (size * a - a * (a + 1) // 2 + b - a - 1, rater)
        shape = (size * (size - 1) // 2, len(self.raters))
        self._sums = csr_array((ratings["rating"].to_numpy(float), cells), shape)
        self._counts = csr_array((np.ones(len(rater)), cells), shape)

    def counts(self) -> Floats:
        """The number of judgments of each pair."""
        return np.asarray(self._counts @ np.ones(len(self.raters)))

    def means(self, weights: Floats | None = None) -> Floats:
        """Each pair's mean rating, or NaN, with each rater counted `weights` times."""
        weights = np.ones(len(self.raters)) if weights is None else weights
        sums, counts = self._sums @ weights, self._counts @ weights
        return np.asarray(np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0))


def clusters(similarities: Floats) -> tuple[Booleans, Floats, Integers]:
    """The members, heights and parents of the nodes that average linkage finds."""
    from blick_analysis.tree.linkage import average_linkage

    merges = average_linkage(similarities)
    leaves = len(merges) + 1
    members = np.eye(2 * leaves - 1, leaves, dtype=bool)
    parents = np.full(2 * leaves - 1, leaves - 2)
    for node, (a, b) in enumerate(merges[:, :2].astype(int).tolist()):
        members[leaves + node] = members[a] | members[b]
        parents[a] = parents[b] = node
    # Tied merges differ by rounding error, which must not pass for a positive prior.
    rises = np.diff(merges[:, 2], prepend=merges[0, 2])
    heights = np.where(rises > _SAME_HEIGHT, rises, 0).cumsum()
    heights = heights / heights[-1] if heights[-1] else np.ones(len(heights))
    return members[leaves:], heights, parents[leaves:]


def _sorted_names(names: Iterable[str]) -> tuple[str, ...]:
    objects = tuple(sorted(names))
    if not 2 <= len(objects) <= MOST_OBJECTS:
        raise InputError(f"A tree needs 2 to {MOST_OBJECTS:,} objects, not {len(objects):,}.")
    return objects


def _categories(
    items: Mapping[str, Item], objects: tuple[str, ...]
) -> dict[tuple[str, str], Booleans]:
    """The members of each category of two or more objects, lowest level first."""
    categories = {}
    for level in LEVELS:
        labels = np.array([items.get(name, Item(name)).category(level) for name in objects])
        for label in sorted(set(labels.tolist()) - {""}):
            if (members := labels == label).sum() > 1:
                categories[level, label] = members
    return categories


def _closest_nodes(tree: Tree, items: Mapping[str, Item]) -> tuple[Category, ...]:
    """For each category, the node of highest Jaccard overlap; of equals, the most distinctive."""
    sizes = tree.members.sum(axis=1)
    closest = []
    for (level, name), members in _categories(items, tree.objects).items():
        shared = tree.members[:, members].sum(axis=1)
        overlap = shared / (sizes + members.sum() - shared)
        node = int(np.lexsort((-tree.branch_lengths, -overlap))[0])
        closest.append(Category(level, name, node, float(overlap[node])))
    return tuple(closest)
