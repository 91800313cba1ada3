"""Fit every model in every fold, and gather the results."""

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from blick_analysis.dataset.loading import Dataset
from blick_analysis.formats.errors import InputError
from blick_analysis.individual.analysis import analyse
from blick_analysis.models.folds import Folds
from blick_analysis.models.library import built_in
from blick_analysis.models.model import Model
from blick_analysis.models.paper import EPSILON
from blick_analysis.models.responses import Responses
from blick_analysis.scoring.comparison import ModelComparison
from blick_analysis.scoring.entries import Contestant, theory, yardsticks
from blick_analysis.scoring.holdout import holdout_tree, score_holdout
from blick_analysis.scoring.misses import miss_table
from blick_analysis.tree.hierarchy import Tree, design_tree


def compare_models(
    dataset: Dataset,
    tree: Tree,
    *,
    models: Sequence[Model] = (),
    individual: bool = False,
    holdout: Dataset | None = None,
    epsilon: float = EPSILON,
    seed: int = 0,
    progress: bool = False,
) -> ModelComparison:
    """The built-in models and `models`, on all the choices in `dataset`. `seed` sets the folds."""
    if dataset.choices.empty:
        raise InputError("There are no choices to fit.")
    other_tree = holdout_tree(dataset, tree, holdout) if holdout else tree
    for_folds, for_simulation = np.random.default_rng(seed).spawn(2)
    responses = Responses(dataset, tree)
    folds = Folds(responses, for_folds)
    # The user's come first, so that a mistake in one is found before the wait.
    theories = [*models, *built_in(epsilon).values()]
    shown = tqdm(theories, "Models", leave=False, disable=not progress)
    entries = [theory(model, responses, folds) for model in shown] + yardsticks(responses, folds)
    on_design = {}
    if tree.source == "ratings" and tree.categories and folds.count:
        assumed = Responses(dataset, design_tree(dataset.items))
        on_design = {model.name: theory(model, assumed, folds) for model in theories}

    learners = None
    if individual:
        learners = analyse(
            responses, folds, epsilon=epsilon, random=for_simulation, progress=progress
        )
        logs = learners.logs.get("individual", np.full(len(folds.fold), np.nan))
        entries.append(
            Contestant(
                "individual", "Individual", "individual", learners.typical, logs, learners.score
            )
        )
    scored = None
    if holdout:
        other = Responses(holdout, other_tree)
        scored = score_holdout(entries, responses, other, same_objects=other_tree is tree)
    return ModelComparison(
        {entry.name: entry for entry in entries},
        folds,
        miss_table(responses, folds, [entry.fit for entry in entries if entry.fit]),
        learners,
        scored,
        on_design,
    )
