"""Five ways to answer without reasoning about the word. Each is a distribution over chosen sets.

Arrays have a row for each answer and a column for each object on offer. Rows that offer fewer
objects are padded, and `offered` is False there.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.formats.evidence import Evidence
from blick_analysis.models.geometry import joins
from blick_analysis.tree.hierarchy import Tree

LAPSES = ("elsewhere", "guess", "same_number", "closest_one", "any_one")
# Beta distributions of a rate that is drawn anew on each trial.
_MISSES, _FALSE_ALARMS, _GUESSES = (0.5, 10.0), (0.3, 50.0), (2.0, 6.0)
_STEEPNESS = 15.0  # Of the fall in an object's appeal with height, for those who fill a quota.
_EVERYTHING = 0.2  # The weight of the root for someone who picks any category.


class Lapse(Protocol):
    def log_probability(self, chosen: Booleans) -> Floats: ...

    def chances(self) -> Floats:
        """How often each object is chosen."""

    def sample(self, random: np.random.Generator) -> Booleans: ...


def lapses(
    tree: Tree, evidence: Sequence[Evidence], shown: Integers, objects: Integers, offered: Booleans
) -> tuple[Lapse, ...]:
    """In the order of `LAPSES`. Row r showed `evidence[shown[r]]` and offered `objects[r]`."""
    used, row = np.unique(shown, return_inverse=True)
    lowest = np.array([tree.holds(evidence[one].examples).argmax() for one in used])[row]
    examples = np.array([len(set(evidence[one].examples)) for one in used])[row]
    equally = np.where(offered, 0, -np.inf)
    appeal = equally - _STEEPNESS * joins(tree)[lowest[:, None], objects]
    one = np.ones_like(examples)
    return (
        AnyCategory(tree, objects, offered),
        Guess(offered),
        Quota(appeal, np.minimum(examples, offered.sum(axis=1))),
        Quota(appeal, one),
        Quota(equally, one),
    )


class AnyCategory(NamedTuple):
    """Any node of the tree, whatever the examples, chosen with a few slips."""

    tree: Tree
    objects: Integers
    offered: Booleans

    def log_probability(self, chosen: Booleans) -> Floats:
        members = self.tree.members
        hits, inside = (tally(self.objects, some, members) for some in (chosen, self.offered))
        picked, offered = (some.sum(axis=1, keepdims=True) for some in (chosen, self.offered))
        return log_mixture(log_rough_fit(hits, inside, picked, offered), self._weights)

    def chances(self) -> Floats:
        member = (self._weights @ self.tree.members)[self.objects]
        return np.asarray(member * (1 - _mean(_MISSES)) + (1 - member) * _mean(_FALSE_ALARMS))

    def sample(self, random: np.random.Generator) -> Booleans:
        size = (len(self.objects), 1)
        node = random.choice(len(self._weights), size, p=self._weights)
        miss, extra = (random.beta(*shape, size) for shape in (_MISSES, _FALSE_ALARMS))
        chances = np.where(self.tree.members[node, self.objects], 1 - miss, extra)
        return random.random(chances.shape) < chances

    @property
    def _weights(self) -> Floats:
        weights = np.append(self.tree.branch_lengths[:-1], _EVERYTHING)
        return np.asarray(weights / weights.sum())


class Guess(NamedTuple):
    """Every object has the same chance."""

    offered: Booleans

    def log_probability(self, chosen: Booleans) -> Floats:
        return _beta_bernoulli(chosen.sum(axis=1), self.offered.sum(axis=1), _GUESSES)

    def chances(self) -> Floats:
        return np.full(self.offered.shape, _mean(_GUESSES))

    def sample(self, random: np.random.Generator) -> Booleans:
        return random.random(self.offered.shape) < random.beta(*_GUESSES, (len(self.offered), 1))


class Quota:
    """Exactly `size` objects. A set's probability is proportional to its weights' product."""

    def __init__(self, log_weights: Floats, size: Integers) -> None:
        self._log_weights, self._size, self._rows = log_weights, size, np.arange(len(size))
        # totals[k, row, j]: the log of the summed products of all sets of k objects from j onwards.
        self._totals = np.full((size.max() + 1, len(size), log_weights.shape[1] + 1), -np.inf)
        self._totals[0] = 0
        for k in range(1, len(self._totals)):
            starting_at = log_weights + self._totals[k - 1, :, 1:]
            self._totals[k, :, -2::-1] = np.logaddexp.accumulate(starting_at[:, ::-1], axis=1)

    def log_probability(self, chosen: Booleans) -> Floats:
        logs = self._log_weights.sum(axis=1, where=chosen) - self._totals[self._size, self._rows, 0]
        return np.where(chosen.sum(axis=1) == self._size, logs, -np.inf)

    def chances(self) -> Floats:
        chances = np.zeros(self._log_weights.shape)
        left = (np.arange(len(self._totals))[:, None] == self._size).astype(float)
        for j in range(self._log_weights.shape[1]):
            taken = left * self._taking(j)
            chances[:, j] = taken.sum(axis=0)
            left += np.roll(taken, -1, axis=0) - taken
        return chances

    def sample(self, random: np.random.Generator) -> Booleans:
        chosen, left = np.zeros(self._log_weights.shape, dtype=bool), self._size.copy()
        for j in range(self._log_weights.shape[1]):
            chosen[:, j] = random.random(len(left)) < self._taking(j)[left, self._rows]
            left -= chosen[:, j]
        return chosen

    def _taking(self, j: int) -> Floats:
        """The chance of taking object j, by the number still to take (rows) and the answer."""
        with_it, all_sets = self._totals[:-1, :, j + 1], self._totals[1:, :, j]
        logs = self._log_weights[:, j] + with_it - np.where(np.isinf(all_sets), np.inf, all_sets)
        return np.vstack([np.zeros(len(self._size)), np.exp(logs)])


def tally(objects: Integers, marked: Booleans, sets: Booleans) -> Integers:
    """For each row and each of `sets` (sets × all objects), how many marked objects lie in it."""
    starts = np.append(0, marked.sum(axis=1).cumsum())
    ones = np.ones(starts[-1], dtype=np.intp)
    return np.asarray(
        csr_array((ones, objects[marked], starts), (len(marked), sets.shape[1])) @ sets.T
    )


def log_rough_fit(hits: Integers, inside: Integers, picked: Integers, offered: Integers) -> Floats:
    """The log probability of an answer from someone with a set in mind, who slips at any rate."""
    misses = _beta_bernoulli(inside - hits, inside, _MISSES)
    return misses + _beta_bernoulli(picked - hits, offered - inside, _FALSE_ALARMS)


def log_mixture(logs: Floats, weights: Floats) -> Floats:
    """log Σ weights × exp(logs), along each row."""
    with np.errstate(divide="ignore"):
        weighted = logs + np.log(weights)
    top = weighted.max(axis=1)
    return np.asarray(top + np.log(np.exp(weighted - top[:, None]).sum(axis=1)))


def _beta_bernoulli(events: Integers, chances: Integers, shape: tuple[float, float]) -> Floats:
    counts = np.arange(chances.max() + 1)
    yes, no, both = (gammaln(counts + start) - gammaln(start) for start in (*shape, sum(shape)))
    return np.asarray(yes[events] + no[chances - events] - both[chances])


def _mean(shape: tuple[float, float]) -> float:
    return shape[0] / sum(shape)
