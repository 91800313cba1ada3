"""The Bayesian word learner of Tenenbaum & Xu (2000), and its three variants.

A hypothesis h is a node of the tree. Each array here has one value for each hypothesis, except
that `generalization` and `predict` give one for each of `tree.objects`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from blick_analysis.arrays import Floats
from blick_analysis.formats.errors import InputError
from blick_analysis.tree.hierarchy import Tree

EPSILON = 0.05
MODELS = ("bayes", "bayes_basic", "similarity", "rule")


def prior(tree: Tree, beta: float = 1.0) -> Floats:
    """Equation 2: p(h) ∝ height(parent(h)) − height(h), times β for a basic-level hypothesis."""
    weights = tree.branch_lengths * np.where(tree.basic, beta, 1.0)
    return np.asarray(weights / (weights.sum() or 1.0))


def likelihood(
    tree: Tree, examples: Sequence[str], n: int | None = None, epsilon: float = EPSILON
) -> Floats:
    """Equation 3, the size principle: p(X | h) = [1 / (height(h) + ε)]ⁿ if h holds X, else 0.

    n counts the examples that the teacher sampled from the word's extension: by default, all.
    One that the learner picked rules hypotheses out, but says nothing of their size.
    """
    n = len(set(examples)) if n is None else n
    return np.asarray(tree.holds(examples) * (1 / (tree.heights + epsilon)) ** n)


def posterior(priors: Floats, likelihoods: Floats) -> Floats:
    """Equation 1: p(h | X) ∝ p(X | h) p(h). If no hypothesis is left, the root takes all."""
    weights = priors * likelihoods
    weights[..., -1] += weights.sum(axis=-1) == 0
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def generalization(tree: Tree, posteriors: Floats) -> Floats:
    """Equation 4, hypothesis averaging: p(y ∈ C | X) = Σ p(y ∈ C | h) p(h | X)."""
    return np.asarray(np.minimum(posteriors @ tree.members, 1.0))


def beliefs(
    tree: Tree,
    examples: Sequence[str],
    model: str = "bayes",
    *,
    teacher_examples: int | None = None,
    beta: float = 1.0,
    epsilon: float = EPSILON,
) -> Floats:
    """The weight that one of the four models gives each hypothesis. Only `bayes_basic` has β."""
    if model not in MODELS:
        raise InputError(f"There is no model {model!r}. The models are {', '.join(MODELS)}.")
    n = 0 if model == "similarity" else teacher_examples
    weights = posterior(
        prior(tree, beta if model == "bayes_basic" else 1.0),
        likelihood(tree, examples, n, epsilon),
    )
    if model == "rule":  # Of equally probable hypotheses, the smallest.
        return np.asarray(np.arange(len(weights)) == weights.round(9).argmax(), dtype=float)
    return weights


def predict(tree: Tree, examples: Sequence[str], model: str = "bayes", **settings: Any) -> Floats:
    """The probability that the word applies to each object. `settings` go to `beliefs`."""
    return generalization(tree, beliefs(tree, examples, model, **settings))
