"""Answers on a scale, counted as choices are, so that they can be compared in the same way."""

from blick_analysis.dataset.loading import Dataset
from blick_analysis.stats.cells import CellAnswers
from blick_analysis.stats.trials import AnsweredTrials


def graded_trials(dataset: Dataset) -> dict[str, AnsweredTrials]:
    """`ratings` follow examples, and `typicality` has none. Shorter scales are stretched."""
    table = dataset.scale_ratings.dropna(subset="rating")
    if table["points"].nunique() > 1:
        stretch = ((table["points"].max() - 1) / (table["points"] - 1)).fillna(1)
        table = table.assign(rating=1 + (table["rating"] - 1) * stretch)
    taught = table["examples"] != ""
    return {
        outcome: CellAnswers(rows, dataset.items, "rating").trials
        for outcome, rows in (("ratings", table[taught]), ("typicality", table[~taught]))
        if len(rows)
    }
