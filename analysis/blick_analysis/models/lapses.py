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
        fits = log_rough_fits(self.objects, self.offered, chosen, self.tree.members)
        return log_mixture(fits, self._weights)

    def chances(self) -> Floats:
        member = (self._weights @ self.tree.members)[self.objects]
        return np.asarray(member * (1 - _mean(_MISSES)) + (1 - member) * _mean(_FALSE_ALARMS))

    def sample(self, random: np.random.Generator) -> Booleans:
        node = random.choice(len(self._weights), (len(self.objects), 1), p=self._weights)
        return rough_choices(self.tree.members[node, self.objects], random)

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
        left, chances = (np.arange(len(self._totals))[:, None] == self._size) * 1.0, []
        for taking in self._taking():
            taken = left * taking
            chances.append(taken.sum(axis=0))
            left[:-1] += taken[1:]
            left -= taken
        return np.column_stack(chances)

    def sample(self, random: np.random.Generator) -> Booleans:
        left, chosen = self._size.copy(), []
        for taking, luck in zip(
            self._taking(), random.random(self._log_weights.T.shape), strict=True
        ):
            chosen.append(luck < taking[left, self._rows])
            left -= chosen[-1]
        return np.column_stack(chosen)

    def _taking(self) -> Floats:
        """The chance of taking an object: by the object, the number still to take and the row."""
        with_it, all_sets = self._totals[:-1, :, 1:], self._totals[1:, :, :-1]
        logs = self._log_weights + with_it - np.where(np.isinf(all_sets), np.inf, all_sets)
        return np.concatenate([np.zeros_like(logs[:1]), np.exp(logs)]).transpose(2, 0, 1)


def marking(places: Integers, marked: Booleans, size: int) -> csr_array:
    """The matrix whose rows each sum a vector of this size over their marked places."""
    starts = np.append(0, marked.sum(axis=1).cumsum())
    return csr_array((np.ones(starts[-1]), places[marked], starts), (len(marked), size))


def log_rough_fits(
    objects: Integers, offered: Booleans, chosen: Booleans, sets: Booleans
) -> Floats:
    """Answers × sets, where each of `sets` is a row over all the tree's objects."""
    both = chosen, offered
    hits, inside = ((marking(objects, one, sets.shape[1]) @ sets.T).astype(np.intp) for one in both)
    return log_rough_fit(hits, inside, *(one.sum(axis=1, keepdims=True) for one in both))


def log_rough_fit(hits: Integers, inside: Integers, picked: Integers, offered: Integers) -> Floats:
    """The log probability of an answer from someone with a set in mind, who slips at any rate."""
    misses = _beta_bernoulli(inside - hits, inside, _MISSES)
    return misses + _beta_bernoulli(picked - hits, offered - inside, _FALSE_ALARMS)


def rough_choices(meant: Booleans, random: np.random.Generator) -> Booleans:
    """Answers whose probability is that of `log_rough_fit`."""
    miss, extra = (random.beta(*shape, (len(meant), 1)) for shape in (_MISSES, _FALSE_ALARMS))
    return random.random(meant.shape) < np.where(meant, 1 - miss, extra)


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
