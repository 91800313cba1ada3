"""Ways to answer without reasoning about the word. Each is a distribution over chosen sets.

`chosen` has a row for each answer and a column for each object offered.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import betaln

from blick_analysis.arrays import Booleans, Floats, Integers

# Beta distributions of a rate that is drawn anew on each trial.
MISSES = (0.5, 10.0)
FALSE_ALARMS = (0.3, 50.0)
GUESSES = (2.0, 6.0)


class Lapse(Protocol):
    def log_probability(self, chosen: Booleans) -> Floats: ...

    def sample(self, count: int, random: np.random.Generator) -> Booleans: ...


@dataclass(frozen=True)
class AnyCategory:
    """Any row of `members`, whatever the examples, chosen with a few slips."""

    members: Booleans
    weights: Floats

    def log_fits(self, chosen: Booleans) -> Floats:
        """The log probability of each answer under each category."""
        inside, offered = self.members.sum(axis=1), self.members.shape[1]
        hits = chosen.astype(float) @ self.members.T
        extras = chosen.sum(axis=1, keepdims=True) - hits
        return _beta_bernoulli(inside - hits, inside, MISSES) + _beta_bernoulli(
            extras, offered - inside, FALSE_ALARMS
        )

    def log_probability(self, chosen: Booleans) -> Floats:
        return log_mixture(self.log_fits(chosen), self.weights)

    def sample(self, count: int, random: np.random.Generator) -> Booleans:
        members = self.members[random.choice(len(self.weights), count, p=self.weights)]
        miss, extra = (random.beta(*shape, (count, 1)) for shape in (MISSES, FALSE_ALARMS))
        return random.random(members.shape) < np.where(members, 1 - miss, extra)


@dataclass(frozen=True)
class Guess:
    """Every object has the same chance."""

    offered: int

    def log_probability(self, chosen: Booleans) -> Floats:
        return _beta_bernoulli(chosen.sum(axis=1), self.offered, GUESSES)

    def sample(self, count: int, random: np.random.Generator) -> Booleans:
        return random.random((count, self.offered)) < random.beta(*GUESSES, (count, 1))


class Quota:
    """Exactly `size` objects. A set's probability is proportional to its weights' product."""

    def __init__(self, weights: Floats, size: int) -> None:
        self.log_weights, self.size = np.log(weights), min(size, len(weights))
        # totals[k, j]: the log of the summed products of all sets of k objects from j onwards.
        self._totals = np.full((self.size + 1, len(weights) + 1), -np.inf)
        self._totals[0] = 0
        for k in range(1, self.size + 1):
            starting_at = self.log_weights + self._totals[k - 1, 1:]
            self._totals[k, :-1] = np.logaddexp.accumulate(starting_at[::-1])[::-1]

    def log_probability(self, chosen: Booleans) -> Floats:
        logs = chosen @ self.log_weights - self._totals[self.size, 0]
        return np.where(chosen.sum(axis=1) == self.size, logs, -np.inf)

    def sample(self, count: int, random: np.random.Generator) -> Booleans:
        chosen = np.zeros((count, len(self.log_weights)), dtype=bool)
        left = np.full(count, self.size)
        for j, weight in enumerate(self.log_weights):
            takes = weight + self._totals[left - 1, j + 1] - self._totals[left, j]
            chosen[:, j] = (left > 0) & (np.log1p(-random.random(count)) <= takes)
            left -= chosen[:, j]
        return chosen


def log_mixture(logs: Floats, weights: Floats) -> Floats:
    """log Σ weights × exp(logs), along each row."""
    top = logs.max(axis=1)
    with np.errstate(divide="ignore"):
        return np.asarray(top + np.log(np.exp(logs - top[:, None]) @ weights))


def _beta_bernoulli(
    events: Floats | Integers, chances: Integers | int, shape: tuple[float, float]
) -> Floats:
    return np.asarray(betaln(events + shape[0], chances - events + shape[1]) - betaln(*shape))
