"""The paper's model as a predictor of individuals: everyone alike, each object on its own."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.individual.question import Space
from blick_analysis.models import paper as models
from blick_analysis.stats.cells import Answers

_BOUNDS = [(np.log(0.01), np.log(1000)), (-12.0, 12.0), (-12.0, 12.0)]


class Noisy(NamedTuple):
    beta: float
    miss: float
    false_alarm: float


class Baseline:
    """`bayes_basic`, choosing an object with probability p(1 − miss) + (1 − p) × false alarm."""

    def __init__(self, answers: Answers, space: Space) -> None:
        tree, self._answers = space.tree, answers
        beliefs = np.array(
            [
                models.beliefs(
                    tree, one.examples, teacher_examples=one.teacher_examples, epsilon=space.epsilon
                )
                for one in answers.example_sets
            ]
        )
        # β scales the basic-level part of a posterior, so the two parts are summed only once.
        at = (answers.sets, space.columns(answers.objects))
        basic = beliefs * tree.basic
        self._basic_mass = basic.sum(axis=1)[answers.sets]
        self._basic = models.generalization(tree, basic)[at]
        self._other = models.generalization(tree, beliefs - basic)[at]

    def fit(self, who: Booleans) -> Noisy:
        """By maximum likelihood, for these participants."""
        asked, chosen = (who @ counts for counts in (self._answers.asked, self._answers.chosen))

        def cost(free: Floats) -> float:
            yes, no = self._bits(_natural(free))
            return float((chosen * yes + (asked - chosen) * no).sum() / asked.sum())

        start = np.array([0.0, -3.0, -3.0])
        best = minimize(cost, start, method="L-BFGS-B", bounds=_BOUNDS, tol=1e-11)
        return _natural(best.x)

    def bits(self, fitted: Noisy) -> Floats:
        """Each participant's total."""
        yes, no = self._bits(fitted)
        return np.asarray(self._answers.chosen @ (yes - no) + self._answers.asked @ no)

    def _bits(self, fitted: Noisy) -> tuple[Floats, Floats]:
        beta, miss, false_alarm = fitted
        p = (beta * self._basic + self._other) / (1 + (beta - 1) * self._basic_mass)
        chance = p * (1 - miss) + (1 - p) * false_alarm
        return -np.log2(chance), -np.log2(1 - chance)


def _natural(free: Floats) -> Noisy:
    return Noisy(float(np.exp(free[0])), float(expit(free[1])), float(expit(free[2])))
