"""The Bayesian word learner of Tenenbaum & Xu (2000), and its three variants.

A hypothesis h is a node of the tree. Each array here has one value for each hypothesis, except
that `generalization` and `predict` give one for each of `tree.objects`.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.evidence import Evidence
from blick_analysis.models.geometry import columns
from blick_analysis.models.model import Model
from blick_analysis.tree.hierarchy import Tree

EPSILON = 0.05
BETA_RANGE = (0.01, 1000.0)
LABELS = {
    "bayes": "Bayes",
    "bayes_basic": "Bayes with basic-level bias",
    "similarity": "Similarity (no size principle)",
    "rule": "Rule (no hypothesis averaging)",
}
MODELS = tuple(LABELS)


def prior(tree: Tree, beta: float = 1.0) -> Floats:
    """Equation 2: p(h) ∝ height(parent(h)) − height(h), times β for a basic-level hypothesis."""
    weights = tree.branch_lengths * np.where(tree.basic, beta, 1.0)
    return np.asarray(weights / (weights.sum() or 1.0))


def likelihood(
    tree: Tree, examples: Sequence[str], n: int | None = None, epsilon: float = EPSILON
) -> Floats:
    """Equation 3: p(X | h) = [1 / (height(h) + ε)]ⁿ if h holds X, else 0.

    n counts the examples that the teacher sampled from the word's extension: by default, all.
    One that the learner picked rules hypotheses out, but says nothing of their size.
    """
    n = len(set(examples)) if n is None else n
    return tree.holds(examples) * size_principle(tree, n, epsilon)


def size_principle(tree: Tree, n: float | Floats, epsilon: float = EPSILON) -> Floats:
    """[1 / (height(h) + ε)]ⁿ: a hypothesis's height stands for its size."""
    return np.asarray((1 / (tree.heights + epsilon)) ** n)


def posterior(priors: Floats, likelihoods: Floats) -> Floats:
    """Equation 1: p(h | X) ∝ p(X | h) p(h). If no hypothesis is left, the root takes all."""
    weights = priors * likelihoods
    weights[..., -1] += weights.sum(axis=-1) == 0
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def generalization(tree: Tree, posteriors: Floats) -> Floats:
    """Equation 4, hypothesis averaging: p(y ∈ C | X) = Σ p(y ∈ C | h) p(h | X)."""
    return np.asarray(np.minimum(posteriors @ tree.members, 1.0))


def spared(tree: Tree, possible: Booleans, negative_examples: Sequence[str]) -> Booleans:
    """Which hypotheses hold no negative example.

    A negative example that every `possible` hypothesis holds is an exception, and rules out none.
    """
    denied = tree.members[:, columns(tree, negative_examples)]
    telling = ((possible & (tree.branch_lengths > 0))[:, None] & ~denied).any(axis=0)
    return np.asarray(~denied[:, telling].any(axis=1))


def most_probable(posteriors: Floats) -> Floats:
    """No hypothesis averaging: all the weight on the best hypothesis, and of equals the lowest."""
    best = posteriors.round(9).argmax(axis=-1, keepdims=True)
    return np.asarray(np.arange(posteriors.shape[-1]) == best, dtype=float)


def beliefs(
    tree: Tree,
    examples: Sequence[str],
    model: str = "bayes",
    *,
    negative_examples: Sequence[str] = (),
    teacher_examples: int | None = None,
    beta: float = 1.0,
    epsilon: float = EPSILON,
) -> Floats:
    """The weight that one of the four models gives each hypothesis. Only `bayes_basic` has β."""
    if model not in MODELS:
        raise InputError(f"There is no model {model!r}. The models are {', '.join(MODELS)}.")
    fit = likelihood(tree, examples, 0 if model == "similarity" else teacher_examples, epsilon)
    if negative_examples:
        fit *= spared(tree, fit > 0, negative_examples)
    weights = posterior(prior(tree, beta if model == "bayes_basic" else 1.0), fit)
    return most_probable(weights) if model == "rule" else weights


def predict(tree: Tree, examples: Sequence[str], model: str = "bayes", **settings: Any) -> Floats:
    """The probability that the word applies to each object. `settings` go to `beliefs`."""
    applies = generalization(tree, beliefs(tree, examples, model, **settings))
    if denied := settings.get("negative_examples"):
        applies[columns(tree, denied)] = 0
    return applies


def variants(epsilon: float = EPSILON) -> list[Model]:
    """The four as `Model`s. Words may overlap in the paper, so another word tells them nothing."""

    def on_trial(model: str, tree: Tree, trial: Evidence, beta: float = 1.0) -> Floats:
        evidence = {"negative_examples": trial.negative_examples, "teacher_examples": trial.n}
        return predict(tree, trial.examples, model, beta=beta, epsilon=epsilon, **evidence)

    bias = {"bayes_basic": {"beta": BETA_RANGE}}
    return [
        Model(name, partial(on_trial, name), bias.get(name, {}), label=label, reads_order=False)
        for name, label in LABELS.items()
    ]
