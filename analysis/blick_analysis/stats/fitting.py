"""Set the four models against the 16 cells: their predictions, R² and the best β."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from blick_analysis.arrays import Floats
from blick_analysis.models.paper import EPSILON, MODELS, beliefs, generalization
from blick_analysis.stats.cells import CELLS, Answers, means, ratio
from blick_analysis.tree.hierarchy import Tree

BETA_RANGE = (0.01, 1000.0)
FEWEST_CELLS = 3  # Any line fits two points.
_LOG_BETAS = np.log10(np.geomspace(*BETA_RANGE, num=251))


class Fits(NamedTuple):
    """Every array has one row for each weighting of the participants."""

    observed: Floats
    predicted: dict[str, Floats]
    r2: dict[str, Floats]
    beta: Floats


class Fitter:
    """Predicts every answer, and averages the predictions exactly as the answers are averaged."""

    def __init__(self, answers: Answers, tree: Tree, epsilon: float = EPSILON) -> None:
        # Example sets with the same lowest node and the same n have the same posterior.
        keys = [(tree.holds(s.examples).argmax(), s.teacher_examples) for s in answers.example_sets]
        _, typical, group = np.unique(
            np.array(keys), axis=0, return_index=True, return_inverse=True
        )
        columns = [tree.index[name] for name in answers.objects]
        questions = np.column_stack([answers.cells, group.ravel()[answers.sets], columns])
        distinct, same = np.unique(questions, axis=0, return_inverse=True)
        merge = csr_array((np.ones(len(questions)), (np.arange(len(questions)), same.ravel())))
        cells, rows, objects = distinct.T

        def posteriors(model: str) -> Floats:
            return np.array(
                [
                    beliefs(
                        tree,
                        s.examples,
                        model,
                        teacher_examples=s.teacher_examples,
                        epsilon=epsilon,
                    )
                    for s in (answers.example_sets[i] for i in typical)
                ]
            )

        by_model = {model: posteriors(model) for model in MODELS if model != "bayes_basic"}
        on_basic = by_model["bayes"] * tree.basic
        self._fixed = {m: generalization(tree, p)[rows, objects] for m, p in by_model.items()}
        self._through_basic = generalization(tree, on_basic)[rows, objects]
        self._basic_mass = on_basic.sum(axis=1)[rows]
        self._on_grid = self._with_bias(10**_LOG_BETAS).T
        self._in_cell = [np.flatnonzero(cells == cell) for cell in range(len(CELLS))]
        self._shares = answers.shares() @ merge
        self._rates = answers.rates()

    def fit(self, weights: Floats | None = None) -> Fits:
        """Fit once for each row of `weights`, which says how often each participant counts."""
        weights = np.ones((1, len(self._rates))) if weights is None else weights
        observed = means(self._rates, weights)
        people = weights @ ~np.isnan(self._rates)
        shares = weights @ self._shares

        errors = np.zeros((len(weights), len(_LOG_BETAS)))
        for cell, questions in enumerate(self._in_cell):
            on_grid = ratio(shares[:, questions] @ self._on_grid[questions], people[:, [cell]])
            errors += np.nan_to_num(on_grid - observed[:, [cell]]) ** 2
        beta = _least_squares_beta(errors)

        by_question = {**self._fixed, "bayes_basic": self._with_bias(np.nan_to_num(beta, nan=1.0))}
        predicted = {}
        for model in MODELS:
            weighted = shares * by_question[model]
            sums = np.column_stack([weighted[:, cell].sum(axis=1) for cell in self._in_cell])
            predicted[model] = ratio(sums, people)
        r2 = {model: r_squared(observed, values) for model, values in predicted.items()}
        return Fits(observed, predicted, r2, beta)

    def _with_bias(self, betas: Floats) -> Floats:
        """`bayes_basic` for many β at once: β scales the basic nodes' part of Equation 4."""
        extra = betas[:, None] - 1
        scaled = self._fixed["bayes"] + extra * self._through_basic
        return ratio(scaled, 1 + extra * self._basic_mass)


def r_squared(observed: Floats, predicted: Floats) -> Floats:
    """The squared Pearson correlation of each row, over the cells that both have.

    It is 0 for a constant prediction, and NaN if the observations are too few or constant.
    """
    present = ~np.isnan(observed + predicted)
    count = present.sum(axis=1, keepdims=True)
    x, y = (np.where(present, values, 0) for values in (observed, predicted))
    x, y = (present * (v - v.sum(axis=1, keepdims=True) / np.maximum(count, 1)) for v in (x, y))
    xx, yy, xy = ((a * b).sum(axis=1) for a, b in ((x, x), (y, y), (x, y)))
    r2 = np.where(yy > 1e-18, np.minimum(ratio(xy**2, xx * yy), 1), 0)
    return np.where((count[:, 0] >= FEWEST_CELLS) & (xx > 1e-18), r2, np.nan)


def _least_squares_beta(errors: Floats) -> Floats:
    """The grid's best β, refined by a parabola through its neighbours; NaN if β has no effect."""
    middle = errors.argmin(axis=1).clip(1, len(_LOG_BETAS) - 2)
    left, centre, right = (errors[np.arange(len(errors)), middle + i] for i in (-1, 0, 1))
    vertex = ratio(left - right, 2 * (left - 2 * centre + right))
    steps = np.where(np.isnan(vertex), np.sign(left - right), vertex).clip(-1, 1)
    beta = (10 ** (_LOG_BETAS[middle] + steps * (_LOG_BETAS[1] - _LOG_BETAS[0]))).round(6)
    return np.where(np.ptp(errors, axis=1) > 1e-12, beta, np.nan)
