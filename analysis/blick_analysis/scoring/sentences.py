"""What the report says about the comparison of models."""

from collections.abc import Iterable, Mapping

import pandas as pd

from blick_analysis.formats.wording import count, decimal, listing, percent
from blick_analysis.models.folds import Folds
from blick_analysis.models.library import built_in
from blick_analysis.scoring.entries import Contestant
from blick_analysis.scoring.holdout import Holdout
from blick_analysis.scoring.verdict import LEAST_BITS, Verdict, clearly_better, margin

Entries = Mapping[str, Contestant]
_OBJECTS = {
    "subordinate": "subordinate matches",
    "alternative": "objects of the alternative’s kind",
    "basic": "basic-level matches",
    "superordinate": "superordinate matches",
    "nonmatch": "unrelated objects",
}


def ranking(entries: Entries, folds: Folds, verdict: Verdict | None) -> list[str]:
    if verdict is None:
        return ["With only one person, no model can be tested on anyone new."]
    best = entries[verdict.best]

    def bits(entry: Contestant) -> str:
        return decimal(folds.bits(entry.logs)[0])

    if verdict.fits_nothing:
        return [
            "No model fits: none predicts new people clearly better than ignoring the examples "
            f"does ({bits(best)} bits per trial at best, against {bits(entries['blind'])})."
        ]
    if verdict.winner:
        rivals = (one for one in entries.values() if one.role == "theory" and one is not best)
        second = max(rivals, key=lambda one: one.logs.sum())
        saved, error = folds.bits(second.logs - best.logs)
        low, high = (decimal(saved + sign * margin(folds) * error, 3) for sign in (-1, 1))
        found = (
            f"Of the theories, {_named([best])} predicts new people clearly best, with "
            f"{bits(best)} bits per trial. That is {decimal(saved, 3)} fewer than the next, "
            f"{_named([second])} (95% interval {low} to {high})."
        )
    else:
        found = (
            f"The data cannot tell which theory predicts new people best. {_named([best])} needs "
            f"the fewest bits per trial ({bits(best)}), but is not clearly ahead of "
            f"{_named(entries[name] for name in verdict.close)}."
        )
        if any(clearly_better(best, entries[name], folds) for name in verdict.close):
            found += " Part of its lead is gone on the design’s tree, and may be noise in this one."
        if len(verdict.close) + 1 < sum(one.role == "theory" for one in entries.values()):
            found += " The other theories are clearly behind it."
    table = entries["table"]
    if clearly_better(table, best, folds):
        found += (
            " A table with no theory, which also counts each person’s earlier answers, does "
            f"clearly better than every theory ({bits(table)})."
        )
    if not (learner := entries.get("individual")):
        return [found]
    standing = "which the data cannot tell from"
    if clearly_better(learner, table, folds) or clearly_better(table, learner, folds):
        standing = f"clearly {'fewer' if learner.logs.sum() > table.logs.sum() else 'more'} than"
    return [
        found,
        f"The individual model needs {bits(learner)} bits per trial on new people, {standing} the "
        f"{bits(table)} of the table of rates. Both learn from a person’s earlier answers.",
    ]


def largest_miss(entry: Contestant, misses: pd.DataFrame) -> list[str]:
    clear = misses[(misses["model"] == entry.name) & misses["clear"]].to_dict("records")
    if not clear:
        return []
    worst = max(clear, key=lambda row: abs(row["miss"]))
    return [
        f"{_named([entry])} misses most on {_OBJECTS[worst['objects']]} in the trials "
        f"“{worst['trials']}”: it expects {percent(worst['expected'])} to be chosen, and people "
        f"chose {percent(worst['observed'])}."
    ]


def held_out(entries: Entries, holdout: Holdout) -> list[str]:
    bits, overlap = holdout.summary["bits_per_trial"], holdout.summary["overlap"]
    theory = min((name for name in bits if entries[name].role == "theory"), key=bits.get)
    shown = [entries[name] for name in (theory, "table", "individual") if name in bits]
    shared = f"The two data sets share {count(overlap['people'], 'person', 'people')}."
    if overlap["matched_by"] == "participant":
        shared = (
            f"The two data sets share {count(overlap['people'], 'participant name')}; only a "
            "“person” column in both can say whether anyone took part in both."
        )
    scores = listing(f"{decimal(bits[one.name])} for {_named([one])}" for one in shown)
    return [
        f"On the {count(holdout.summary['participants'], 'participant')} of the other data set, "
        f"the bits per trial are {scores}. The first is the lowest among the theories. {shared}"
    ]


def at_limits(entries: Entries, verdict: Verdict | None) -> list[str]:
    """A range that is too narrow handicaps a model. The built-in ones' ranges are wide."""
    if verdict is None or verdict.fits_nothing:
        return []
    return [
        f"The fitted {listing(names)} of {_named([entry])} ran to the end of the range allowed. "
        "With a wider range, the model might score better."
        for entry in entries.values()
        if entry.fit and entry.name not in built_in() and (names := entry.fit.at_limits)
    ]


def method(entries: Entries, folds: Folds, *, both_trees: bool) -> str:
    theories = [entry.label for entry in entries.values() if entry.role == "theory"]
    fitted = (
        f"We fitted {count(len(theories), 'model')} ({'; '.join(theories)}) by maximum likelihood, "
        "with a weak penalty, to the whole set chosen on each trial. Every model answered by "
        "drawing one threshold for its probabilities, with fitted rates of slips and of five kinds "
        "of lapse."
    )
    if not folds.count:
        return fitted
    return (
        f"{fitted} We scored them by {folds.count}-fold cross-validation over people, in bits per "
        "trial, beside a theory-free table of rates and a model that ignores the examples. One "
        "model counted as better than another if the 95% interval of their paired difference "
        f"excluded zero and the total difference exceeded {LEAST_BITS} bits."
    ) + " That had to hold both on the tree from ratings and on the design’s." * both_trees


def _named(entries: Iterable[Contestant]) -> str:
    return listing(f"“{entry.label}”" for entry in entries)
