"""All the participants of a data set, each with their unknown traits integrated out."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.individual.lapses import log_mixture
from blick_analysis.individual.likelihood import Likelihood, Setting
from blick_analysis.individual.parameters import Population
from blick_analysis.individual.question import Space
from blick_analysis.individual.trials import Trials, groups

POINTS_AT_ONCE = 32
SCORING_POINTS = 256
_BLOCK_TRIALS = 2500


class Prediction(NamedTuple):
    """What the model makes of strangers whom it comes to know trial by trial.

    `bits[t]` is −log2 of the probability of trial t's chosen set, given that participant's earlier
    trials. `weights[participant, point]` is the posterior over `people` after all their trials.
    """

    bits: Floats
    people: Floats
    weights: Floats


class Cohort:
    """Participants are sorted by name and handled in blocks, which keeps the cost linear."""

    def __init__(self, choices: pd.DataFrame, space: Space) -> None:
        self.space = space
        who, names = pd.factorize(choices["participant"], sort=True)
        self.participants: list[str] = names.tolist()
        self.trial_counts: Integers = np.asarray(choices["trial"].groupby(who).nunique())
        earlier = np.cumsum(self.trial_counts) - self.trial_counts
        total = self.trial_counts.sum()
        block = earlier * -(-total // _BLOCK_TRIALS) // total
        self.rows = list(groups(block))
        self.blocks = [Likelihood(Trials(choices.iloc[some], space)) for some in groups(block[who])]
        self.pair_codes = np.unique(np.concatenate([one.pair_codes for one in self.blocks]))
        self._pairs = [np.searchsorted(self.pair_codes, one.pair_codes) for one in self.blocks]
        # glibc keeps freed memory up to twice the largest block that it has seen freed. Without
        # this, it returns our temporary arrays to the system at every step, which triples the time.
        np.empty(32_000_000, dtype=np.uint8)

    def log_likelihood(
        self, setting: Setting, weightings: Sequence[Floats]
    ) -> tuple[Floats, list[Setting]]:
        """Each participant's log likelihood, and the gradient of each weighted sum of them."""
        values = np.zeros(len(self.participants))
        slopes = [Setting(*map(np.zeros_like, setting)) for _ in weightings]
        for block, rows, pairs in zip(self.blocks, self.rows, self._pairs, strict=True):
            if not any(weights[rows].any() for weights in weightings):
                continue
            logs, gradient = block.evaluate(setting._replace(typicality=setting.typicality[pairs]))
            joint = np.add.reduceat(logs, block.trials.starts)
            values[rows] = _log_mean(joint)
            posterior = np.exp(joint - values[rows, None]) / joint.shape[1]
            for weights, total in zip(weightings, slopes, strict=True):
                slope = gradient((posterior * weights[rows, None])[block.trials.participant])
                total.people[:] += slope.people
                total.salience[:] += slope.salience
                total.typicality[pairs] += slope.typicality
        return values, slopes

    def predict(
        self, population: Population, who: Booleans | None = None, count: int = SCORING_POINTS
    ) -> Prediction:
        """With `who`, the results for everyone else may be left at zero."""
        people = population.people(points(count))
        bits, weights = [], np.zeros((len(self.participants), count))
        for block, rows in zip(self.blocks, self.rows, strict=True):
            trials = block.trials
            if who is not None and not who[rows].any():
                bits.append(np.zeros(len(trials)))
                continue
            logs = np.hstack(
                [block.evaluate(one)[0] for one in _settings(block, population, people)]
            )
            for now in trials.later_rounds:
                logs[now] += logs[now - 1]
            so_far = _log_mean(logs)
            bits.append((np.where(trials.position > 0, np.roll(so_far, 1), 0) - so_far) / np.log(2))
            weights[rows] = softmax(logs[trials.starts + self.trial_counts[rows] - 1], axis=1)
        return Prediction(np.concatenate(bits), people, weights)

    def totals(self, bits: Floats) -> Floats:
        """From trials to participants."""
        return np.add.reduceat(bits, np.cumsum(self.trial_counts) - self.trial_counts)


@cache
def points(count: int) -> Floats:
    """Scores, 3 × count, that cover the standard normal evenly and have its first two moments."""
    steps = 1.324717957244746 ** -np.arange(1.0, 3)  # The plastic number spreads pairs evenly.
    index = np.arange(count) + 0.5
    scores = ndtri(np.vstack([index / count, (0.5 + steps[:, None] * index) % 1]))
    scores -= scores.mean(axis=1, keepdims=True)
    return np.asarray(np.linalg.solve(np.linalg.cholesky(scores @ scores.T / count), scores))


def _settings(block: Likelihood, population: Population, people: Floats) -> Iterator[Setting]:
    salience, typicality, codes = population.salience, population.typicality, block.pair_codes
    for first in range(0, people.shape[1], POINTS_AT_ONCE):
        yield Setting(
            people[:, first : first + POINTS_AT_ONCE],
            np.zeros(len(block.trials.space.priors)) if salience is None else salience,
            np.zeros(len(codes)) if typicality is None else typicality.flat[codes],
        )


def _log_mean(logs: Floats) -> Floats:
    return log_mixture(logs, np.full(logs.shape[1], 1 / logs.shape[1]))
