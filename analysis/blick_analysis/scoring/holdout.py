"""Score the fitted models on another data set."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from blick_analysis.arrays import Booleans
from blick_analysis.dataset.loading import Dataset
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.evidence import EVIDENCE_COLUMNS
from blick_analysis.formats.taxonomy import LEVELS
from blick_analysis.models.responses import Responses
from blick_analysis.scoring.entries import Contestant
from blick_analysis.tree.hierarchy import Tree, design_tree, ratings_tree, stand_ins


class Holdout(NamedTuple):
    summary: dict[str, Any]
    table: pd.DataFrame


def holdout_tree(dataset: Dataset, tree: Tree, holdout: Dataset) -> Tree:
    """The same tree if the objects are the same, or else the other data set's."""
    if holdout.choices.empty:
        raise InputError("The --holdout data set has no choices to score.")
    cells = (cell for column in EVIDENCE_COLUMNS for cell in holdout.choices[column].unique())
    shown = {name for cell in cells for name in cell.split("|") if name}
    if all(
        name in dataset.items
        and all(dataset.items[name].category(v) == holdout.items[name].category(v) for v in LEVELS)
        for name in {*shown, *holdout.choices["object"].unique()}
    ):
        return tree
    rated = {*holdout.ratings["object_a"].unique(), *holdout.ratings["object_b"].unique()}
    # A tree that cannot place an example would make any model look hopeless.
    if not shown <= stand_ins(holdout.items, rated).keys():
        return design_tree(holdout.items)
    return ratings_tree(holdout.ratings, holdout.items)


def score_holdout(
    entries: Sequence[Contestant], fitted: Responses, other: Responses, *, same_objects: bool
) -> Holdout:
    """Everyone is scored as a stranger, even if they are in both data sets."""
    try:
        bits = {entry.name: -entry.score(other) / np.log(2) for entry in entries}
    except InputError as error:
        raise InputError(f"On the --holdout data set: {error}") from error
    people, counts = pd.Series(other.persons), other.trial_counts
    by_person = all("person" in one.condition_names for one in (fitted, other))
    same_name = pd.Series(other.participants).isin(fitted.participants).to_numpy()
    seen = people.isin(fitted.persons).to_numpy() if by_person else same_name

    def per_trial(who: Booleans) -> dict[str, float] | None:
        total = counts[who].sum()
        return {name: float(v[who].sum() / total) for name, v in bits.items()} if total else None

    summary = {
        "participants": len(counts),
        "trials": int(counts.sum()),
        "bits_per_trial": per_trial(counts > 0),
        "overlap": {
            "matched_by": "person" if by_person else "participant",
            "people": people[seen].nunique(),
            "participants": int(seen.sum()),
            "same_participant_names": int(same_name.sum()),
        },
        "bits_per_trial_without_overlap": per_trial(~seen),
        "same_objects": same_objects,
    }
    table = pd.DataFrame(
        {"participant": other.participants, "person": people, "overlaps": seen, "trials": counts}
        | {f"bits_{name}": totals / counts for name, totals in bits.items()}
    )
    return Holdout(summary, table)
