"""What each ingredient of the model is worth on people that it was not fitted to."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd

from blick_analysis.arrays import Floats
from blick_analysis.individual.cohort import Cohort
from blick_analysis.individual.estimation import Estimator
from blick_analysis.individual.memory import History
from blick_analysis.individual.parameters import STRATEGIES, VARYING
from blick_analysis.models.folds import Folds

_DIFFERENCES = tuple(f"personal {name}" for name in VARYING)
_LAPSES = (*STRATEGIES[1:], "variety", "habit", "focus", *_DIFFERENCES[4:])
_PARTS = {
    "own_bias": ("Each person’s basic-level bias", ("personal basic_bias",)),
    "own_size_principle": ("Each person’s size principle", ("personal size_principle",)),
    "own_care": ("Each person’s care and lapse rates", ("personal care", *_DIFFERENCES[3:])),
    "differences": ("All three kinds of difference", _DIFFERENCES),
    "learned_prior": ("The learned prior over levels", ("learning_rate",)),
    "contrast": ("Contrast with earlier examples", ("contrast",)),
    "alternatives": ("Alternatives", ("negative", "named", "unnamed", "all_but", "mix_up")),
    "salience": ("Salience of categories", ("salience",)),
    "loose_meanings": ("Strict and joined categories", ("strict", "plus_one")),
    "typicality": ("Typicality of objects", ("typicality", "closeness")),
    "habits": ("Habits in lapsing", ("habit", "focus")),
    "lapses": ("Lapses and their habits", _LAPSES),
}
INGREDIENTS = _PARTS | {
    "everything": ("All of these", ("broad_bias", *(n for _, off in _PARTS.values() for n in off)))
}
"""Each ingredient's description, and what is switched off to leave it out."""


def cross_validate(history: History, folds: Folds, tick: Callable[[], Any]) -> dict[str, Floats]:
    """Each participant's log likelihood under "individual", and without each ingredient.

    Every fit starts afresh in its fold, so nothing of the people left out reaches it.
    """
    alternatives = any(one.alternatives for one in history.responses.evidence)
    variants: dict[str, Collection[str]] = {"individual": ()} | {
        name: off
        for name, (_, off) in INGREDIENTS.items()
        if alternatives or name != "alternatives"
    }
    logs = {name: np.zeros(len(folds.fold)) for name in variants}
    for fitted in folds.samples[1:]:
        estimator, strangers = Estimator(Cohort(history, fitted)), Cohort(history, ~fitted)
        for name, without in variants.items():
            logs[name][~fitted] = strangers.predict(estimator.fit(without)).logs
        tick()
    return logs


def savings(logs: dict[str, Floats], folds: Folds) -> pd.DataFrame:
    rows = [
        (name, about, folds.bits(logs[name])[0], *folds.bits(logs[name] - logs["individual"]))
        for name, (about, _) in INGREDIENTS.items()
        if name in logs
    ]
    columns = ["ingredient", "description", "bits_without", "bits_saved", "standard_error"]
    return pd.DataFrame(rows, columns=columns)
