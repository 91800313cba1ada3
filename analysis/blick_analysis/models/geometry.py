"""How objects lie in the tree, for any model to use."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.evidence import Evidence
from blick_analysis.tree.hierarchy import Tree


def columns(tree: Tree, names: Sequence[str]) -> Integers:
    """Each object's place in `tree.objects`."""
    try:
        return np.array([tree.index[name] for name in names], dtype=np.intp)
    except KeyError as error:
        raise InputError(f"The tree has no object {error.args[0]!r}.") from error


@lru_cache(maxsize=4)
def joins(tree: Tree) -> Floats:
    """Nodes × objects: the height of the lowest node that holds both."""
    heights = np.full(tree.members.shape, tree.heights[-1])
    for node in reversed(range(len(tree.heights) - 1)):
        above = heights[tree.parents[node]]
        heights[node] = np.where(tree.members[node], tree.heights[node], above)
    return heights


def distances(tree: Tree, names: Sequence[str]) -> Floats:
    """A row for each name, with its distance to each of `tree.objects`.

    Two objects are as far apart as the lowest node that holds both is high, from 0 to 1.
    """
    at = columns(tree, names)
    apart = joins(tree)[tree.members[:, at].argmax(axis=0)]
    apart[np.arange(len(at)), at] = 0
    return np.asarray(apart)


def kin(tree: Tree, trial: Evidence, alternatives: Sequence[str]) -> Booleans:
    """The objects that are closer to one of these alternatives than any example is.

    Beside a dalmatian, a corgi's kin are the corgis.
    """
    apart = distances(tree, alternatives)
    nearest_example = apart[:, columns(tree, trial.examples)].min(axis=1, keepdims=True)
    found = (apart < nearest_example).any(axis=0)
    found[columns(tree, alternatives)] = True
    found[columns(tree, trial.examples)] = False
    return np.asarray(found)


def ruling_out(tree: Tree, probabilities: Floats, negative_examples: Sequence[str]) -> Floats:
    """The probabilities of nested meanings, given that the word applies to none of these objects.

    Every meaning that holds a negative example is dropped, and the rest share its weight. One that
    no meaning leaves out is taken as an exception: it alone is never chosen.
    """
    if not negative_examples:
        return probabilities
    at = columns(tree, negative_examples)
    held = probabilities[at]
    dropped = held[held < 1 - 1e-12].max(initial=0)
    left = np.maximum(probabilities - dropped, 0) / (1 - dropped)
    left[at] = 0
    return np.asarray(left)
