"""A trial as the learner sees it: what the word could mean, and what an answer gives away."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.formats.errors import InputError
from blick_analysis.individual.lapses import AnyCategory, Guess, Lapse, Quota, log_mixture
from blick_analysis.individual.parameters import STRATEGIES
from blick_analysis.models import paper as models
from blick_analysis.tree.hierarchy import DESIGN_HEIGHTS, Tree

NARROW, BASIC, BROAD = LEVELS = range(3)
ROOT_PRIOR = 0.003
"""The paper gives the root none, but some people do choose everything."""
RETENTION = 0.8
"""What is left of a memory after one more trial."""
_STEEPNESS = 15.0  # Of the fall in an object's appeal with height, for those who fill a quota.
_HABIT_SCALE = 0.5
_LEAST_LEVEL_PRIOR = 0.01
_EVERYTHING = 0.2  # The weight of the root for someone who picks any category.
# Rough odds of each strategy, used only to read an answer into memory.
_USUAL_STRATEGIES = np.array([1, 0.1, 0.02, 0.02, 0.05, 0.02, 0.02])


class Space:
    """A tree's nodes as hypotheses, each narrower than, at or broader than the basic level."""

    def __init__(self, tree: Tree, epsilon: float = models.EPSILON) -> None:
        self.tree, self.epsilon = tree, epsilon
        self.priors = tree.branch_lengths.copy()
        self.priors[-1] = ROOT_PRIOR
        self.levels = _levels(tree)
        # The height at which each object joins each node.
        self.joins = np.full(tree.members.shape, tree.heights[-1])
        for node in reversed(range(len(tree.heights) - 1)):
            above = self.joins[tree.parents[node]]
            self.joins[node] = np.where(tree.members[node], tree.heights[node], above)
        self.closeness = np.where(tree.members, 0, 1 - self.joins)

    def columns(self, names: Sequence[str]) -> Integers:
        self.tree.holds(names)  # Names an unknown object.
        return np.array([self.tree.index[name] for name in names], dtype=np.intp)


class Memory(NamedTuple):
    """What earlier trials left behind, with a row for each person or trial.

    `levels` counts words by the level they were taken at, `strategies` counts answers by how they
    seem to have been reached, and `varied` is 1 once some word's examples were varied. All are
    read from the examples and choices alone, so they do not depend on any parameter.
    """

    levels: Floats
    strategies: Floats
    varied: Floats

    @classmethod
    def blank(cls, rows: int) -> "Memory":
        return cls(np.zeros((rows, len(LEVELS))), np.zeros((rows, len(STRATEGIES))), np.zeros(rows))

    def at(self, rows: Integers) -> "Memory":
        return Memory(*(part[rows] for part in self))

    def put(self, rows: Integers, memory: "Memory") -> None:
        for part, new in zip(self, memory, strict=True):
            part[rows] = new

    def after(self, trial: "Memory") -> "Memory":
        return Memory(
            RETENTION * self.levels + trial.levels,
            RETENTION * self.strategies + trial.strategies,
            np.maximum(self.varied, trial.varied),
        )

    @property
    def practice(self) -> Floats:
        return np.log1p(self.strategies / _HABIT_SCALE)


class Question:
    """Some examples, and the objects on offer.

    `nodes` are the hypotheses that hold every example. `partial` are those that hold only some,
    with `partial_weights` their posterior for someone who heeds one example.
    """

    def __init__(
        self,
        space: Space,
        examples: Sequence[str],
        objects: Sequence[str],
        teacher_examples: int | None = None,
    ) -> None:
        examples = sorted(set(examples))
        if not examples or not objects:
            raise InputError("A trial needs at least one example and one object to choose from.")
        tree, self.space = space.tree, space
        self.objects = space.columns(objects)
        self.n = len(examples) if teacher_examples is None else teacher_examples

        held = tree.members[:, space.columns(examples)]
        possible = space.priors > 0
        self.nodes = np.flatnonzero(held.all(axis=1) & possible)
        self.log_likelihoods = -np.log(tree.heights[self.nodes] + space.epsilon)
        """Of a single example."""
        through_examples = space.priors * held.mean(axis=1)
        self.level_priors = np.maximum(
            np.bincount(space.levels, through_examples, len(LEVELS)), _LEAST_LEVEL_PRIOR
        )
        self.partial = np.flatnonzero(held.any(axis=1) & ~held.all(axis=1) & possible)
        weights = (through_examples / (tree.heights + space.epsilon))[self.partial]
        self.partial_weights = weights / weights.sum()

        lowest = self.nodes[0]
        self.variety = float(tree.heights[lowest]) if len(examples) > 1 else 0.0
        self.varied = len(examples) > 1 and space.levels[lowest] != NARROW
        appeal = np.exp(-_STEEPNESS * space.joins[lowest, self.objects])
        self._category = AnyCategory(
            tree.members[:, self.objects], _normalised(np.append(space.priors[:-1], _EVERYTHING))
        )
        self.lapses: tuple[Lapse, ...] = (
            self._category,
            Guess(len(objects)),
            Quota(appeal, len(examples)),
            Quota(appeal, 1),
            Quota(np.ones(len(objects)), 1),
        )
        closed = {"one_example": not len(self.partial), "same_number": len(examples) == 1}
        self.open = np.array([not closed.get(name) for name in STRATEGIES])

    def read(self, chosen: Booleans) -> tuple[Floats, Memory]:
        """Each answer's log probability under each lapse, and what the answer leaves in memory."""
        lapses = np.column_stack([lapse.log_probability(chosen) for lapse in self.lapses])
        nodes = np.concatenate([self.nodes, self.partial])
        usual = np.concatenate(
            [
                _USUAL_STRATEGIES[0] * _normalised(self.space.priors[self.nodes]),
                _USUAL_STRATEGIES[1] * self.partial_weights,
                _USUAL_STRATEGIES[2:] * self.open[2:],
            ]
        )
        logs = np.column_stack([self._category.log_fits(chosen)[:, nodes], lapses])
        blame = usual * np.exp(logs - log_mixture(logs, usual)[:, None])
        on_all, on_some, on_lapses = np.split(blame, [len(self.nodes), len(nodes)], axis=1)
        return lapses, Memory(
            blame[:, : len(nodes)] @ np.eye(len(LEVELS))[self.space.levels[nodes]],
            np.column_stack([on_all.sum(axis=1), on_some.sum(axis=1), on_lapses]),
            np.full(len(chosen), float(self.varied)),
        )


def _levels(tree: Tree) -> Integers:
    """A node that neither lies in a basic-level node nor holds one goes by its height."""
    basic = tree.members[tree.basic]
    shared = tree.members.astype(float) @ basic.T
    inside = (shared == tree.members.sum(axis=1, keepdims=True)).any(axis=1)
    around = (shared == basic.sum(axis=1)).any(axis=1)
    usual = np.median(tree.heights[tree.basic]) if len(basic) else DESIGN_HEIGHTS["basic"]
    narrow = inside | (~around & (tree.heights < usual))
    return np.where(tree.basic, BASIC, np.where(narrow, NARROW, BROAD))


def _normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum())
