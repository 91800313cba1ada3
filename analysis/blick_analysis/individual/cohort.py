"""Some participants of a data set, each with their unknown traits integrated out."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.individual.likelihood import Setting, log_probabilities
from blick_analysis.individual.memory import History
from blick_analysis.individual.parameters import Population
from blick_analysis.individual.sums import Sums
from blick_analysis.models.lapses import log_mixture
from blick_analysis.models.responses import groups

FITTING_POINTS, SCORING_POINTS = 16, 128
_POINTS_AT_ONCE, _BLOCK_TRIALS = 64, 5000


class Prediction(NamedTuple):
    """What the model makes of strangers whom it comes to know trial by trial.

    `logs` has each participant's log likelihood. `weights[participant, point]` is the posterior
    over `people` after all their trials.
    """

    logs: Floats
    people: Floats
    weights: Floats


class _Block:
    def __init__(self, history: History, who: Integers, rows: Integers) -> None:
        self.rows, participant = rows, history.responses.participant
        trials = np.flatnonzero(np.isin(participant, who[rows]))
        self.sums = Sums(history, trials)
        self.row_of_trial = np.searchsorted(who[rows], participant[trials])
        self.starts = np.searchsorted(self.row_of_trial, np.arange(len(rows)))


class Cohort:
    """The participants in `who`. They are handled in blocks, which keeps the cost linear."""

    def __init__(self, history: History, who: Booleans) -> None:
        self.history, counts = history, history.responses.trial_counts[who]
        self.size = len(counts)
        block = (counts.cumsum() - counts) * -(-counts.sum() // _BLOCK_TRIALS) // counts.sum()
        self._blocks = [_Block(history, np.flatnonzero(who), rows) for rows in groups(block)]
        places = [block.sums.typicality_places for block in self._blocks]
        self.typicality_places = np.unique(np.concatenate(places))
        self._pairs = [np.searchsorted(self.typicality_places, some) for some in places]
        # glibc keeps freed memory up to twice the largest block that it has seen freed. Without
        # this, it returns our temporary arrays to the system at every step, which triples the time.
        np.empty(32_000_000, dtype=np.uint8)

    def log_likelihood(
        self, setting: Setting, weightings: Sequence[Floats]
    ) -> tuple[Floats, list[Setting]]:
        """Each participant's log likelihood, and the gradient of each weighted sum of them."""
        values, slopes = np.zeros(self.size), [setting.zeros() for _ in weightings]
        for block, pairs, logs, gradient in self._evaluated(setting):
            values[block.rows], posterior = _integrated(logs)
            for weights, total in zip(weightings, slopes, strict=True):
                slope = gradient((posterior * weights[block.rows, None])[block.row_of_trial])
                total.people[:] += slope.people
                total.salience[:] += slope.salience
                total.typicality[:] += np.bincount(pairs, slope.typicality, len(total.typicality))
        return values, slopes

    def predict(self, population: Population, count: int = SCORING_POINTS) -> Prediction:
        people, places = population.people(points(count)), self.typicality_places
        salience, typicality = population.salience, population.typicality
        salience = 0 * self.history.hypotheses.priors if salience is None else salience
        typicality = 0.0 * places if typicality is None else typicality.flat[places]
        by_point = [
            np.vstack(
                [logs for _, _, logs, _ in self._evaluated(Setting(some, salience, typicality))]
            )
            for some in np.array_split(people, -(-count // _POINTS_AT_ONCE), axis=1)
        ]
        logs, weights = _integrated(np.hstack(by_point))
        return Prediction(logs, people, weights)

    def _evaluated(
        self, setting: Setting
    ) -> Iterator[tuple[_Block, Integers, Floats, Callable[[Floats], Setting]]]:
        """For each block, the log probability of each participant's trials at each point."""
        for block, pairs in zip(self._blocks, self._pairs, strict=True):
            local = setting._replace(typicality=setting.typicality[pairs])
            logs, gradient = log_probabilities(block.sums, local)
            yield block, pairs, np.add.reduceat(logs, block.starts), gradient


@cache
def points(count: int) -> Floats:
    """Scores, 3 × count, that cover the standard normal evenly and have its first two moments."""
    steps = 1.324717957244746 ** -np.arange(1.0, 3)  # The plastic number spreads pairs evenly.
    index = np.arange(count) + 0.5
    scores = ndtri(np.vstack([index / count, (0.5 + steps[:, None] * index) % 1]))
    scores -= scores.mean(axis=1, keepdims=True)
    return np.asarray(np.linalg.solve(np.linalg.cholesky(scores @ scores.T / count), scores))


def _integrated(logs: Floats) -> tuple[Floats, Floats]:
    """The log of each row's mean probability, and each point's share in it."""
    count = logs.shape[1]
    mean = log_mixture(logs, np.full(count, 1 / count))
    return mean, np.exp(logs - mean[:, None]) / count
