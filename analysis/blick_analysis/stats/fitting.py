"""Set the four models against the 16 cells: their predictions, R² and the best β."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from blick_analysis.arrays import Booleans, Floats, ratio
from blick_analysis.models.geometry import columns
from blick_analysis.models.paper import (
    BETA_RANGE,
    EPSILON,
    MODELS,
    generalization,
    most_probable,
    posterior,
    prior,
    size_principle,
    spared,
)
from blick_analysis.stats.cells import CELLS, CellAnswers, means
from blick_analysis.tree.hierarchy import Tree

FEWEST_CELLS = 3  # Any line fits two points.
_LOG_BETAS = np.log10(np.geomspace(*BETA_RANGE, num=251))


class Fits(NamedTuple):
    """Every array has one row for each weighting of the participants."""

    observed: Floats
    predicted: dict[str, Floats]
    r2: dict[str, Floats]
    beta: Floats


class CellFitter:
    """Predicts every answer, and averages the predictions exactly as the answers are averaged.

    What does not depend on the tree is done once, so that each bootstrap draw can have its own.
    """

    def __init__(self, answers: CellAnswers) -> None:
        self._answers, sets = answers, answers.example_sets
        asked = np.flatnonzero(answers.cells < len(CELLS))
        self._asked, self._sets = asked, answers.sets[asked]
        self._shares = answers.shares()[:, asked]
        self._rates = answers.rates()
        self._n = np.array([[one.n] for one in sets], dtype=float)
        self._negatives = [one.negative_examples for one in sets]
        allowed = np.array(
            [answers.objects[q] not in self._negatives[answers.sets[q]] for q in asked], dtype=bool
        )
        # A part is the questions of one cell after one example set, which share a posterior.
        parts, part = np.unique(answers.cells[asked] * len(sets) + self._sets, return_inverse=True)
        cell, self._part_sets = np.divmod(parts, len(sets))
        self._into_parts = csr_array(
            (allowed * 1.0, (part, np.arange(len(asked)))), (len(parts), len(asked))
        )
        self._in_cell = np.eye(len(CELLS))[cell]
        self._objects: tuple[str, ...] = ()

    def fit(self, tree: Tree, weights: Floats | None = None, epsilon: float = EPSILON) -> Fits:
        """Fit once for each row of `weights`, which says how often each participant counts."""
        weights = np.ones((1, len(self._rates))) if weights is None else weights
        observed = means(self._rates, weights)
        people = weights @ ~np.isnan(self._rates)
        shares = (self._shares.T @ weights.T).T
        possible, priors = self._possible(tree), prior(tree)

        def by_part(posteriors: Floats) -> Floats:
            answered = generalization(tree, posteriors)[self._sets, self._columns]
            return np.asarray(self._into_parts @ (shares * answered).T).T

        bayes = posterior(priors, possible * size_principle(tree, self._n, epsilon))
        parts = {
            "bayes": by_part(bayes),
            "similarity": by_part(posterior(priors, possible.astype(float))),
            "rule": by_part(most_probable(bayes)),
        }
        basic = by_part(bayes * tree.basic)
        other, basic_mass = parts["bayes"] - basic, (bayes @ tree.basic)[self._part_sets]

        on_basic, on_other = _reweighted(basic_mass[:, None], 10**_LOG_BETAS)
        errors = np.zeros((len(weights), len(_LOG_BETAS)))
        for cell, at in enumerate(self._in_cell.T > 0):
            sums = basic[:, at] @ on_basic[at] + other[:, at] @ on_other[at]
            misses = sums / np.maximum(people[:, cell, None], 1e-12) - observed[:, cell, None]
            errors += np.where(people[:, cell, None] > 0, misses, 0) ** 2
        beta = _least_squares_beta(errors)

        on_basic, on_other = _reweighted(basic_mass, np.nan_to_num(beta, nan=1.0)[:, None])
        parts["bayes_basic"] = basic * on_basic + other * on_other
        predicted = {model: ratio(parts[model] @ self._in_cell, people) for model in MODELS}
        r2 = r_squared(observed, np.array(list(predicted.values())))
        return Fits(observed, predicted, dict(zip(MODELS, r2, strict=True)), beta)

    def _possible(self, tree: Tree) -> Booleans:
        """Example sets × nodes: the hypotheses that the examples leave."""
        if tree.objects != self._objects:
            self._objects, sets = tree.objects, self._answers.example_sets
            self._columns = columns(tree, self._answers.objects)[self._asked]
            self._shown = np.zeros((len(sets), len(tree.objects)))
            for row, one in enumerate(sets):
                self._shown[row, columns(tree, one.examples)] = 1
        possible: Booleans = self._shown @ ~tree.members.T == 0
        for row, denied in enumerate(self._negatives):
            if denied:
                possible[row] &= spared(tree, possible[row], denied)
        return possible


def _reweighted(basic_mass: Floats, beta: Floats) -> tuple[Floats, Floats]:
    """The factors by which β changes the posterior of basic-level nodes, and of the others.

    `basic_mass` is the basic-level nodes' posterior without a bias.
    """
    total = beta * basic_mass + (1 - basic_mass)
    return beta / total, 1 / total


def r_squared(observed: Floats, predicted: Floats) -> Floats:
    """The squared Pearson correlation of each row, over the cells that both have.

    It is 0 for a constant prediction, and NaN if the observations are too few or constant.
    """
    present = ~np.isnan(observed + predicted)
    count = present.sum(axis=-1, keepdims=True)
    x, y = (np.where(present, values, 0) for values in (observed, predicted))
    x, y = (present * (v - v.sum(axis=-1, keepdims=True) / np.maximum(count, 1)) for v in (x, y))
    xx, yy, xy = ((a * b).sum(axis=-1) for a, b in ((x, x), (y, y), (x, y)))
    r2 = np.where(yy > 1e-18, np.minimum(ratio(xy**2, xx * yy), 1), 0)
    return np.where((count[..., 0] >= FEWEST_CELLS) & (xx > 1e-18), r2, np.nan)


def _least_squares_beta(errors: Floats) -> Floats:
    """The grid's best β, refined by a parabola through its neighbours; NaN if β has no effect."""
    middle = errors.argmin(axis=1).clip(1, len(_LOG_BETAS) - 2)
    left, centre, right = (errors[np.arange(len(errors)), middle + i] for i in (-1, 0, 1))
    vertex = ratio(left - right, 2 * (left - 2 * centre + right))
    steps = np.where(np.isnan(vertex), np.sign(left - right), vertex).clip(-1, 1)
    beta = (10 ** (_LOG_BETAS[middle] + steps * (_LOG_BETAS[1] - _LOG_BETAS[0]))).round(6)
    return np.where(np.ptp(errors, axis=1) > 1e-12, beta, np.nan)
