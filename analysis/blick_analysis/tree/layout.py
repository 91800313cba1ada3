"""Where a tree's leaves and nodes go in a drawing."""

from typing import NamedTuple

import numpy as np

from blick_analysis.arrays import Floats, Integers
from blick_analysis.tree.hierarchy import Tree


class TreeLayout(NamedTuple):
    """Positions run across the leaves, which stand at 0, 1, 2… in the order of `leaves`."""

    leaves: list[int]
    leaf_parents: Integers
    positions: Floats
    spans: Floats


def lay_out(tree: Tree) -> TreeLayout:
    """`spans` are each node's first and last child's positions. Tight clusters come first."""
    leaf_parents = tree.members.argmax(axis=0)
    nodes = len(tree.heights)
    own_leaves: list[list[int]] = [[] for _ in range(nodes)]
    children: list[list[int]] = [[] for _ in range(nodes)]
    for leaf, parent in enumerate(leaf_parents):
        own_leaves[parent].append(leaf)
    for node, parent in enumerate(tree.parents[:-1]):
        children[parent].append(node)

    under: list[list[int]] = []
    for node in range(nodes):
        under.append([leaf for child in children[node] for leaf in under[child]] + own_leaves[node])
    place = np.argsort(under[-1])
    spans = np.zeros((nodes, 2))
    for node in range(nodes):
        ends = [*(spans[child].mean() for child in children[node]), *place[own_leaves[node]]]
        spans[node] = min(ends), max(ends)
    return TreeLayout(under[-1], leaf_parents, spans.mean(axis=1), spans)
