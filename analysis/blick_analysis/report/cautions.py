"""What a reader must know before trusting the numbers."""

from collections.abc import Iterator

import numpy as np

from blick_analysis.analysis import Analysis
from blick_analysis.dataset.frames import place
from blick_analysis.dataset.selection import LEFT_OUT, statuses
from blick_analysis.formats.wording import count, listing, percent, proportion
from blick_analysis.models.paper import BETA_RANGE
from blick_analysis.report.verdicts import FEW_PARTICIPANTS, why_no_fit
from blick_analysis.stats.cells import CELLS
from blick_analysis.stats.factors import USUAL_FACTORS
from blick_analysis.stats.summary import Summary
from blick_analysis.stats.terms import FEWEST_PEOPLE
from blick_analysis.stats.trials import ExampleSet
from blick_analysis.tree.reliability import Reliability

_FEW_RATERS = 5
_USUAL_STATUSES = {"", "finished", "complete", "completed", "approved", "included", *LEFT_OUT}
_TRAITS = {
    "set_size": "the number of examples (set_size)",
    "repeats": "whether an example was repeated (repeats)",
    "alternatives": "the negative, named or unnamed alternatives shown (alternatives)",
    "picked_by": "who picked the examples (picked_by)",
}


def cautions(analysis: Analysis) -> list[str]:
    sentences = [*analysis.dataset.notes, *_about_people(analysis), *_about_terms(analysis)]
    if summary := analysis.summary:
        sentences += [*_about_pooling(analysis, summary), *_about_choices(analysis, summary)]
    if analysis.reliability:
        sentences += _about_ratings(analysis, analysis.reliability)
    for section in analysis.sections:
        sentences += section.cautions
    if missing := analysis.pictures[1]:
        sentences.append(f"The data set has no readable picture of {listing(missing, 4)}.")
    return [*sentences, *_about_letters(analysis)]


def _about_letters(analysis: Analysis) -> Iterator[str]:
    names = [*analysis.tree.objects, *(category.name for category in analysis.tree.categories)]
    for term in analysis.conditions.terms:
        names += [text for factor in term.factors for text in (factor.name, *factor.levels)]
    if not "".join(names).isascii():
        from blick_analysis.figures.style import unprintable

        if boxed := unprintable(dict.fromkeys(names)):
            yield f"The PDF figures' font cannot print {listing(boxed, 3)}. Use the SVG figures."


def _about_people(analysis: Analysis) -> Iterator[str]:
    left_out, people = dict(analysis.selection.left_out), analysis.analysed
    left_out["excluded"] -= sum(analysis.selection.by_rule.values())  # The findings have these.
    if reasons := [f"{left_out[status]:,} {status}" for status in LEFT_OUT if left_out[status]]:
        total = count(sum(left_out[status] for status in LEFT_OUT), "participant")
        yield f"The answers of {total} are left out: {listing(reasons)}."
    if people.empty and len(analysis.dataset.items) and not analysis.sections:
        yield "There are no choices to analyse, so this report has only the tree."
    if 0 < len(people) < FEW_PARTICIPANTS:
        yield f"With only {count(len(people), 'participant')}, intervals and tests say little."
    if unknown := sorted(set(statuses(people)) - _USUAL_STATUSES):
        yield (
            f"Participants whose status is {listing(map(repr, unknown))} are included. Only "
            f"{listing(LEFT_OUT)} participants are left out."
        )


def _about_terms(analysis: Analysis) -> Iterator[str]:
    tested = {term.name for term in analysis.conditions.terms}
    untested = {t.name: t for t in analysis.conditions.untested if t.origin == "asked"}
    if names := [name for name in untested if name not in tested]:
        yield (
            f"There is no test of {listing(names)}. A test needs {FEWEST_PEOPLE} participants at "
            "each of two levels after the same kind of examples, and an interaction needs them at "
            "every combination of levels."
        )


def _about_pooling(analysis: Analysis, summary: Summary) -> Iterator[str]:
    answers, people = summary.answers, analysis.analysed
    counted = np.compress(~np.isnan(answers.rates()).all(axis=1), answers.participants)
    people = people[people["participant"].isin(counted)]
    sets = list(zip(answers.example_sets, answers.in_cells, strict=True))
    used = [one for one, counts in sets if counts]
    if apart := _unusual([one for one, counts in sets if not counts and one.kind != "mixed"]):
        yield (
            f"Trials with {apart} are left out of the 16 cells, R², β and d, which take the trials "
            "that are like the paper's. The comparisons use all trials."
        )
    if unusual := _unusual(used):
        yield f"Unlike the paper's, some of the 16 cells come from trials with {unusual}."

    factors = analysis.conditions.factors["choices"]
    kinds = answers.trials.levels_where(answers.in_cells)
    pooled = [
        _TRAITS.get(f.name, f.name) for f in factors if f.origin != "asked" and f.varies(kinds)
    ]
    pooled += [
        name
        for name in (*USUAL_FACTORS, "version", "study", "experiment")
        if name in people and people[name].nunique() > 1 and all(f.name != name for f in factors)
    ]
    if pooled:
        yield (
            f"The cells, R², β and d pool trials that differ in {listing(pooled, 12)}. "
            "To see them apart, use --by or --where."
        )


def _unusual(sets: list[ExampleSet]) -> str:
    found = {
        "a repeated example": any(one.traits["repeats"] == "yes" for one in sets),
        "negative examples": any(one.negative_examples for one in sets),
        "a named alternative": any(one.contrast_examples for one in sets),
        "an unnamed alternative": any(one.unnamed_examples for one in sets),
    }
    return " or ".join(name for name, present in found.items() if present)


def _about_choices(analysis: Analysis, summary: Summary) -> Iterator[str]:
    interpreted = not why_no_fit(analysis, summary)
    if interpreted and (empty := len(CELLS) - summary.cells_asked):
        yield f"No one was asked about {empty} of the {len(CELLS)} cells; R² and β use the others."
    if summary.mixed["n"].any():
        yield (
            "Some trials had examples that share no category. They have a table of their own, "
            "and are left out of the 16 cells, R², β and d."
        )
    beta = summary.model("bayes_basic")["beta"]
    if interpreted and np.isnan(beta):
        yield "β is undefined: with this tree and these examples, it changes no prediction."
    elif interpreted and np.isclose(beta, BETA_RANGE).any():
        yield f"β is at the limit of its range ({beta:g}), so read it as a bound."
    categories = analysis.tree.categories
    if inexact := [c for c in categories if c.level == "basic" and c.overlap < 1]:
        overlaps = listing(f"{c.name} ({proportion(c.overlap)})" for c in inexact)
        yield (
            "Not every basic-level category is an exact node of the tree. The basic-level bias "
            f"goes to the node of highest Jaccard overlap for {overlaps}."
        )


def _about_ratings(analysis: Analysis, quality: Reliability) -> Iterator[str]:
    if not analysis.tree.branch_lengths.any():
        yield "The ratings set no cluster apart, so every model extends each word to every object."
    if blank := analysis.ratings.attrs.get("blank"):
        yield f"Skipped for want of a rating: {count(blank, 'row')}."
    if quality.unvarying:
        raters = count(quality.unvarying, "rater")
        yield f"The tree leaves out {raters} who gave one rating throughout."
    if quality.discounted:
        yield (
            f"The tree gives little weight to {count(quality.discounted, 'rater')} whose ratings "
            "hardly agree with the others'."
        )
    if analysis.summary and quality.raters < _FEW_RATERS and "shape" not in analysis.ratings.attrs:
        yield (
            f"With only {count(quality.raters, 'rater')}, the intervals of β and R² cannot show "
            "how much other raters would change the tree."
        )
    if quality.coverage < 1:
        yield (
            f"{percent(1 - quality.coverage).capitalize()} of the pairs have no rating. "
            "Clusters are compared on their rated pairs alone."
        )
    if quality.unlinked_groups > 1:
        yield (
            f"The rated objects fall into {quality.unlinked_groups} groups that no rating links. "
            "They join only at the root."
        )
    items, stand_ins = analysis.dataset.items, analysis.stand_ins.items()
    if edited := [name for name, other in stand_ins if other not in ("", items[name].rated_as)]:
        yield (
            "These objects changed between versions of the study, and are placed by the ratings "
            f"of their other version: {listing(edited)}."
        )
    if adrift := [name for name, other in stand_ins if not other]:
        yield f"Without ratings or a rated twin, these belong only to the root: {listing(adrift)}."

    # A code for a missing value, such as 99 on a scale of 1 to 9, stands far from the rest.
    values = analysis.ratings["rating"].to_numpy()
    low, high = np.percentile(values, [2, 98])
    far = (values > high + 2 * (high - low)) | (values < low - 2 * (high - low))
    if high > low and far.any() and "shape" not in analysis.ratings.attrs:
        first = int(far.argmax())
        yield (
            f"Nearly all ratings lie from {low:g} to {high:g}, but "
            f"{place(analysis.ratings, first)} has {values[first]:g} "
            f"({far.sum():,} like it in all, used as given). "
            "If it stands for a missing rating, empty the cell."
        )
