"""Score the models on people they were not fitted to: by cross-validation, or in other data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from blick_analysis.arrays import Floats, Integers
from blick_analysis.dataset.loading import Dataset
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.tables import MISSING
from blick_analysis.formats.taxonomy import LEVELS
from blick_analysis.individual.baseline import Baseline, Noisy
from blick_analysis.individual.cohort import Cohort
from blick_analysis.individual.estimation import Estimator
from blick_analysis.individual.parameters import STRATEGIES, VARYING, Population
from blick_analysis.individual.question import Space
from blick_analysis.stats.cells import Answers
from blick_analysis.tree.hierarchy import design_tree, ratings_tree, stand_ins

FOLDS = 5
_DIFFERENCES = tuple(f"own {name}" for name in VARYING)
_LAPSES = (*STRATEGIES[1:], "variety", "habit", "focus", "own one_example", "own lapses")
_TYPICALITY = ("typicality", "closeness")
INGREDIENTS = {
    "own_bias": ("Each person’s basic-level bias", ("own basic_bias",)),
    "own_size_principle": ("Each person’s size principle", ("own size_principle",)),
    "own_care": ("Each person’s care and lapse rates", ("own care", *_DIFFERENCES[3:])),
    "differences": ("All three kinds of difference", _DIFFERENCES),
    "learned_prior": ("The learned prior over levels", ("learning_rate",)),
    "contrast": ("Contrast with earlier examples", ("contrast",)),
    "salience": ("Salience of categories", ("salience",)),
    "typicality": ("Typicality of objects", _TYPICALITY),
    "habits": ("Habits in lapsing", ("habit", "focus")),
    "lapses": ("Lapses and their habits", _LAPSES),
    "everything": (
        "All of these",
        (
            *_DIFFERENCES,
            *_LAPSES,
            *_TYPICALITY,
            "salience",
            "learning_rate",
            "contrast",
            "broad_bias",
        ),
    ),
}
"""Each ingredient's description, and what is switched off to leave it out."""


@dataclass(frozen=True)
class CrossValidation:
    """`bits` has each participant's total under each model, and without each ingredient."""

    bits: dict[str, Floats]
    trial_counts: Integers
    person: Integers
    fold: Integers

    @property
    def folds(self) -> int:
        return int(self.fold.max()) + 1

    def per_trial(self, bits: Floats) -> tuple[float, float]:
        """The mean and its standard error, with people as the units."""
        total, people = self.trial_counts.sum(), self.person.max() + 1
        mean = bits.sum() / total
        residuals = np.bincount(self.person, bits - mean * self.trial_counts)
        return float(mean), float(np.sqrt(residuals @ residuals * people / (people - 1)) / total)

    def ingredients(self) -> pd.DataFrame:
        rows = [
            (
                name,
                description,
                self.per_trial(self.bits[name])[0],
                *self.per_trial(self.bits[name] - self.bits["individual"]),
            )
            for name, (description, _) in INGREDIENTS.items()
        ]
        columns = ["ingredient", "description", "bits_without", "bits_saved", "standard_error"]
        return pd.DataFrame(rows, columns=columns)


def cross_validate(
    estimator: Estimator,
    baseline: Baseline,
    people: list[str],
    random: np.random.Generator,
    tick: Callable[[], Any],
) -> CrossValidation:
    """Every fit starts afresh in its fold, so nothing of the people left out reaches it."""
    cohort = estimator.cohort
    names, person = np.unique(people, return_inverse=True)
    fold = (random.permutation(len(names)) % FOLDS)[person]
    bits = {name: np.zeros(len(people)) for name in ("bayes_basic", "individual", *INGREDIENTS)}
    for left_out in (fold == number for number in np.unique(fold)):
        bits["bayes_basic"][left_out] = baseline.bits(baseline.fit(~left_out))[left_out]
        full = estimator.fit(~left_out)
        for name, (_, without) in {"individual": ("", ()), **INGREDIENTS}.items():
            vector = estimator.fit(~left_out, without, full) if without else full
            prediction = cohort.predict(estimator.population(vector), left_out)
            bits[name][left_out] = cohort.totals(prediction.bits)[left_out]
            tick()
    return CrossValidation(bits, cohort.trial_counts, person, fold)


def persons(dataset: Dataset, participants: list[str]) -> list[str]:
    """Who each participant is. Without a `person`, they are taken to have taken part once."""
    table = dataset.participants
    named = dict(zip(table["participant"], table.get("person", []), strict=False))
    return [name if named.get(name, "") in MISSING else named[name] for name in participants]


def holdout_space(dataset: Dataset, space: Space, holdout: Dataset) -> Space:
    """The same hypotheses if the objects are the same, or else the other data set's own."""
    if holdout.choices.empty:
        raise InputError("The --holdout data set has no choices to score.")
    shown = {name for cell in holdout.choices["examples"].unique() for name in cell.split("|")}
    if all(
        name in dataset.items
        and all(dataset.items[name].category(v) == holdout.items[name].category(v) for v in LEVELS)
        for name in {*shown, *holdout.choices["object"].unique()}
    ):
        return space
    rated = {*holdout.ratings["object_a"].unique(), *holdout.ratings["object_b"].unique()}
    # A tree that cannot place an example would make any model look hopeless.
    if not shown <= stand_ins(holdout.items, rated).keys():
        return Space(design_tree(holdout.items), space.epsilon)
    return Space(ratings_tree(holdout.ratings, holdout.items), space.epsilon)


def score_holdout(
    dataset: Dataset, holdout: Dataset, space: Space, noisy: Noisy, population: Population | None
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The summary and each participant's bits. Everyone is a stranger, even if seen before."""
    answers = Answers(holdout.choices, holdout.items)
    trials = holdout.choices.groupby("participant")["trial"].nunique()[answers.participants]
    totals = {"bayes_basic": Baseline(answers, space).bits(noisy)}
    if population:
        cohort = Cohort(holdout.choices, space)
        totals["individual"] = cohort.totals(cohort.predict(population).bits)

    fitted = dataset.choices["participant"].unique().tolist()
    people = pd.Series(persons(holdout, answers.participants))
    by_person = "person" in dataset.participants and "person" in holdout.participants
    same_name = pd.Series(answers.participants).isin(fitted).to_numpy()
    seen = people.isin(persons(dataset, fitted)).to_numpy() if by_person else same_name
    counts = trials.to_numpy()

    def per_trial(who: Any) -> dict[str, float] | None:
        total = counts[who].sum()
        return {name: float(v[who].sum() / total) for name, v in totals.items()} if total else None

    summary = {
        "participants": len(counts),
        "trials": int(counts.sum()),
        "bits_per_trial": per_trial(slice(None)),
        "overlap": {
            "matched_by": "person" if by_person else "participant",
            "people": people[seen].nunique(),
            "participants": int(seen.sum()),
            "same_participant_names": int(same_name.sum()),
        },
        "bits_per_trial_without_overlap": per_trial(~seen),
    }
    table = pd.DataFrame(
        {"participant": answers.participants, "person": people, "overlaps": seen, "trials": counts}
        | {f"bits_{name}": bits / counts for name, bits in totals.items()}
    )
    return summary, table
