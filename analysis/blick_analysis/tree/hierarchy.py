"""The hypothesis space: a tree of nested clusters, from ratings or from the design's taxonomy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.taxonomy import LEVELS, Item, unversioned
from blick_analysis.tree.judgments import judgments_of, sorted_names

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
    objects = sorted_names(items)
    categories = _categories(items, objects)
    members = np.array([*categories.values(), np.ones(len(objects), dtype=bool)])
    heights = np.array([*(DESIGN_HEIGHTS[level] for level, _ in categories), 1.0])
    parents = np.full(len(heights), len(heights) - 1)
    for node in range(len(categories)):
        parents[node] = node + 1 + members[node + 1 :, members[node].argmax()].argmax()
    named = tuple(Category(*key, node, 1.0) for node, key in enumerate(categories))
    return Tree(objects, members, heights, parents, "design", named)


def ratings_tree(ratings: pd.DataFrame, items: Mapping[str, Item] | None = None) -> Tree:
    """Average linkage over each pair's similarity, with heights rescaled to run from 0 to 1.

    An object without ratings joins every node of its stand-in, or else only the root.
    """
    return RatedObjects(ratings, items or {}).tree


class RatedObjects:
    """Makes the tree of some ratings, and those of any resample of their raters."""

    def __init__(self, ratings: pd.DataFrame, items: Mapping[str, Item]) -> None:
        # SciPy's clustering is slow to import, and only ratings need it.
        from blick_analysis.tree.similarity import PairRatings

        given, self.rated = judgments_of(ratings)
        self.pairs = PairRatings(given)
        self._objects = sorted_names({*items, *self.rated})
        column = {name: position for position, name in enumerate(self.rated)}
        placed = stand_ins(items, self.rated)
        self._columns = np.array([column.get(placed.get(name, ""), -1) for name in self._objects])
        categories = _categories(items, self._objects)
        self._names = list(categories)
        self._categories = np.reshape(list(categories.values()), (-1, len(self._objects)))

    @cached_property
    def tree(self) -> Tree:
        return self.tree_of(self.merges())

    def merges(self, counted: Floats | None = None) -> Floats:
        """With each rater counted so many times. Merges take far less memory than their tree."""
        from blick_analysis.tree.linkage import average_linkage

        return average_linkage(self.pairs.similarities(counted))

    def tree_of(self, merges: Floats) -> Tree:
        rated_members, heights, parents = _nodes(merges)
        members = rated_members[:, self._columns] & (self._columns >= 0)
        members[-1] = True
        closest = self._closest_nodes(members, heights[parents] - heights)
        return Tree(self._objects, members, heights, parents, "ratings", closest)

    def _closest_nodes(self, members: Booleans, branches: Floats) -> tuple[Category, ...]:
        """Each category's node of highest Jaccard overlap; of equals, the most distinctive."""
        if not self._names:
            return ()
        shared = (self._categories.astype(np.float32) @ members.T).astype(float)
        overlap = shared / (members.sum(axis=1) + self._categories.sum(axis=1)[:, None] - shared)
        best = overlap.max(axis=1)
        nodes = np.where(overlap == best[:, None], branches, -1).argmax(axis=1)
        found = zip(self._names, nodes.tolist(), best.tolist(), strict=True)
        return tuple(Category(*name, node, fit) for name, node, fit in found)


def stand_ins(items: Mapping[str, Item], rated: Iterable[str]) -> dict[str, str]:
    """The rated object that places each: itself, its twin, or another version of either."""
    themselves = {name: name for name in rated}
    versions = {unversioned(name): name for name in themselves}
    found = {
        name: themselves.get(item.rated_as)
        or versions.get(unversioned(name))
        or versions.get(unversioned(item.rated_as))
        for name, item in items.items()
    }
    return {name: other for name, other in found.items() if other} | themselves


def clusters(similarities: Floats) -> tuple[Booleans, Floats, Integers]:
    """The members, heights and parents of the nodes that average linkage finds."""
    from blick_analysis.tree.linkage import average_linkage

    return _nodes(average_linkage(similarities))


def _nodes(merges: Floats) -> tuple[Booleans, Floats, Integers]:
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
