"""Simulated word learners, whose choices average to a model's predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import ndtr

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.formats.taxonomy import Item, example_kind
from blick_analysis.models.paper import beliefs, likelihood, posterior, prior
from blick_analysis.tree.hierarchy import Tree

# On the design's tree these give the paper's one-example row: about .97, .76, .05 and under .01.
BETA = 8.0
NOISE = 0.03
GUESS_RATE = 0.1
# The share of the variance in how broadly a word is read that is the person's, not the trial's.
CONSISTENCY = 0.6
# The smaller this is, the more of the guesses come from a careless few.
_EVENNESS_OF_CARE = 3


class Trial(NamedTuple):
    examples: tuple[str, ...]
    teacher_examples: int
    offered: tuple[str, ...]


class Learner(Protocol):
    def choose(
        self, trials: Sequence[Trial], people: int, rng: np.random.Generator
    ) -> list[Booleans]:
        """For each trial, which offered objects (columns) each new person (rows) chooses."""


@dataclass(frozen=True)
class ModelLearner:
    """Draws one hypothesis a trial from a model's beliefs, and chooses the objects in it.

    A share `noise` of the answers are guesses. `model` is one of the paper's four, or `null`:
    `bayes_basic`, except that further examples of one subordinate category teach it nothing.
    `bayes_basic` counts n examples as n to the power `size_principle`.
    """

    tree: Tree
    items: Mapping[str, Item] = field(repr=False)
    model: str = "bayes_basic"
    beta: float = BETA
    noise: float = NOISE
    size_principle: float = 1.0

    def choose(
        self, trials: Sequence[Trial], people: int, rng: np.random.Generator
    ) -> list[Booleans]:
        habit = np.sqrt(CONSISTENCY) * rng.standard_normal(people)
        guessing = self._guessing(people, rng)
        chosen = []
        for trial in trials:
            # Uniform over people, so that their differences leave the model's means as they are.
            breadth = ndtr(habit + np.sqrt(1 - CONSISTENCY) * rng.standard_normal(people))
            narrowest_first = self._beliefs(trial).cumsum()
            hypotheses = narrowest_first.searchsorted(breadth * narrowest_first[-1])
            offered = self.tree.members[:, [self.tree.index[name] for name in trial.offered]]
            luck = rng.random((people, len(trial.offered)))
            chosen.append((luck < guessing * GUESS_RATE) | (luck >= guessing) & offered[hypotheses])
        return chosen

    def _guessing(self, people: int, rng: np.random.Generator) -> Floats:
        """A column of each person's share of guesses, whose mean is `noise`."""
        if self.noise in (0, 1):
            return np.full((people, 1), self.noise)
        careless, careful = _EVENNESS_OF_CARE * np.array([self.noise, 1 - self.noise])
        return rng.beta(careless, careful, (people, 1))

    def _beliefs(self, trial: Trial) -> Floats:
        examples, n = trial.examples, trial.teacher_examples
        if self.model not in ("bayes_basic", "null"):
            return beliefs(self.tree, examples, self.model, teacher_examples=n)
        kind = example_kind([self.items[name] for name in examples])
        if self.model == "null" and kind == "subordinate":
            examples, n = examples[:1], 1
        evidence = likelihood(self.tree, examples, 1) ** n**self.size_principle
        return posterior(prior(self.tree, self.beta), evidence)
