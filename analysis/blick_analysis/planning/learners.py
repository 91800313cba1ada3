"""Simulated word learners: what a model predicts, answered by people who differ."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import ndtr, ndtri

from blick_analysis import individual
from blick_analysis.arrays import Booleans, Floats
from blick_analysis.formats.evidence import Evidence
from blick_analysis.formats.taxonomy import KINDS, MIXED
from blick_analysis.models.answering import Answering, Display
from blick_analysis.models.model import Model
from blick_analysis.planning.design import KIND, SEVERAL, Conditions
from blick_analysis.tree.hierarchy import Tree

GUESS_RATE = 0.1
# The variance in how broadly a word is read: the person's on all trials, the person's on trials
# with one kind of examples, and the trial's own. Set by Lewis & Frank's (2018) adults.
BREADTH_SHARES = (0.3, 0.45, 0.25)
# The smaller this is, the more of the stray choices come from a careless few.
_EVENNESS_OF_CARE = 3

Predictor = Callable[[Sequence[Evidence]], list[Floats]]
"""For each of a participant's trials, the probability that the word applies to each object."""


class PictureLearner(Protocol):
    def choose(
        self, displays: Sequence[Display], people: int, rng: np.random.Generator
    ) -> list[Booleans]:
        """For each display, which of its objects (columns) each new person (rows) chooses."""


class Shift(NamedTuple):
    """Words are read more broadly by `size` probits, times the `weight` of a trial's conditions."""

    weight: Callable[[Conditions], float]
    size: float


@dataclass(frozen=True)
class ThresholdLearner:
    """Means every object whose probability passes a threshold, and guesses a share `noise`.

    A person's thresholds go together. Over people they are uniform, so the mean is the prediction.
    """

    tree: Tree
    predict: Predictor
    noise: float
    shifts: tuple[Shift, ...] = ()

    def choose(
        self, displays: Sequence[Display], people: int, rng: np.random.Generator
    ) -> list[Booleans]:
        answering, carelessness = slips(self.noise), self._carelessness(people, rng)
        always, by_kind, by_trial = np.sqrt(BREADTH_SHARES)
        habit = always * rng.standard_normal(people)
        habits = {kind: habit + by_kind * rng.standard_normal(people) for kind in (*KINDS, MIXED)}
        chosen = []
        for display, applies in zip(
            displays, self.predict([one.evidence for one in displays]), strict=True
        ):
            if not display.objects:
                chosen.append(np.zeros((people, 0), dtype=bool))
                continue
            conditions = display.evidence.conditions
            if shift := sum(size * weight(conditions) for weight, size in self.shifts):
                applies = ndtr(ndtri(applies.clip(0, 1)) + shift)
            thresholds = ndtr(habits[conditions[KIND]] + by_trial * rng.standard_normal(people))
            chosen.append(
                answering.choose(self.tree, display, applies, thresholds, rng, carelessness)
            )
        return chosen

    def _carelessness(self, people: int, rng: np.random.Generator) -> Floats | float:
        """A column with a mean of 1. Were all alike, nearly half would get a quality flag."""
        if self.noise in (0, 1):
            return 1.0
        careless, careful = _EVENNESS_OF_CARE * np.array([self.noise, 1 - self.noise])
        return rng.spawn(1)[0].beta(careless, careful, (people, 1)) / self.noise


@dataclass(frozen=True)
class IndividualLearner:
    """People of the `individual` model, who lapse and learn from their earlier trials."""

    tree: Tree
    adults: individual.Population

    def choose(
        self, displays: Sequence[Display], people: int, rng: np.random.Generator
    ) -> list[Booleans]:
        return individual.simulate(self.tree, displays, people, rng, self.adults)


def slips(noise: float) -> Answering:
    return Answering(miss=noise * (1 - GUESS_RATE), false_alarm=noise * GUESS_RATE, lapses={})


def by_model(model: Model, tree: Tree, parameters: Mapping[str, float]) -> Predictor:
    return lambda trials: [model.probabilities(tree, trial, **parameters) for trial in trials]


def without_coincidence(predict: Predictor) -> Predictor:
    """Further examples of one subordinate category teach nothing."""

    def as_one(trial: Evidence) -> Evidence:
        if trial.conditions[KIND] != SEVERAL:
            return trial
        return replace(trial, examples=trial.examples[:1], teacher_examples=1)

    return lambda trials: predict(list(map(as_one, trials)))
