"""What a reader must know before trusting the numbers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from blick_analysis.dataset.frames import place
from blick_analysis.dataset.selection import LEFT_OUT, statuses
from blick_analysis.formats.wording import count, listing, percent, proportion
from blick_analysis.stats.cells import CELLS
from blick_analysis.stats.fitting import BETA_RANGE
from blick_analysis.stats.summary import Summary
from blick_analysis.tree.reliability import Reliability

if TYPE_CHECKING:
    from blick_analysis.results import Results

FEW_PARTICIPANTS = 10
_FACTORS = ("study", "order", "timing", "sampling")
_USUAL_STATUSES = {"", "finished", "complete", "completed", "approved", "included", *LEFT_OUT}


def cautions(results: "Results") -> list[str]:
    sentences = [*results.dataset.notes, *_about_people(results)]
    if results.summary:
        sentences += _about_choices(results, results.summary)
    if results.reliability:
        sentences += _about_ratings(results, results.reliability)
    if missing := results.pictures[1]:
        sentences.append(f"The data set has no readable picture of {listing(missing, 4)}.")
    return [*sentences, *_about_letters(results)]


def _about_letters(results: "Results") -> Iterator[str]:
    names = [*results.tree.objects, *(category.name for category in results.tree.categories)]
    names += results.groups.summaries if results.groups else []
    if not "".join(names).isascii():
        from blick_analysis.figures.style import unprintable

        if boxed := unprintable(names):
            yield f"The PDF figures' font cannot print {listing(boxed, 3)}. Use the SVG figures."


def _about_people(results: "Results") -> Iterator[str]:
    left_out, people = results.selection.left_out, results.analysed
    if reasons := [f"{left_out[status]:,} {status}" for status in LEFT_OUT if left_out[status]]:
        total = count(sum(left_out[status] for status in LEFT_OUT), "participant")
        yield f"The choices of {total} are left out: {listing(reasons)}."
    if people.empty and len(results.dataset.items):
        yield "There are no choices to analyse, so this report has only the tree."
    if 0 < len(people) < FEW_PARTICIPANTS:
        yield f"With only {count(len(people), 'participant')}, intervals and tests say little."
    if unknown := sorted(set(statuses(people)) - _USUAL_STATUSES):
        yield (
            f"Participants whose status is {listing(map(repr, unknown))} are included. Only "
            f"{listing(LEFT_OUT)} participants are left out."
        )
    pooled = [name for name in _FACTORS if name in people and people[name].nunique() > 1]
    if pooled and not results.groups:
        yield (
            f"These results pool participants who differ in {listing(pooled)}. "
            f"To see them apart, add --by {pooled[0]}."
        )
    if "person" in people and (
        again := people["person"][people["person"] != ""].duplicated().sum()
    ):
        yield (
            f"{count(int(again), 'run')} came from someone who had taken part before. "
            "The cells and their intervals count each run as a participant."
        )


def _about_choices(results: "Results", summary: Summary) -> Iterator[str]:
    if empty := int((summary.generalization["n"] == 0).sum()):
        yield f"No one was asked about {empty} of the {len(CELLS)} cells; R² and β use the others."
    if summary.mixed["n"].any():
        yield (
            "Some trials had examples that share no category. They have a table of their own, "
            "and are left out of the 16 cells, R², β and d."
        )
    beta = summary.model("bayes_basic")["beta"]
    if np.isnan(beta):
        yield "β is undefined: with this tree and these examples, it changes no prediction."
    elif np.isclose(beta, BETA_RANGE).any():
        yield f"β is at the limit of its range ({beta:g}), so read it as a bound."
    categories = results.tree.categories
    if inexact := [c for c in categories if c.level == "basic" and c.overlap < 1]:
        overlaps = listing(f"{c.name} ({proportion(c.overlap)})" for c in inexact)
        yield (
            "Not every basic-level category is an exact node of the tree. The basic-level bias "
            f"goes to the node of highest Jaccard overlap for {overlaps}."
        )


def _about_ratings(results: "Results", quality: Reliability) -> Iterator[str]:
    if not results.tree.branch_lengths.any():
        yield "The ratings set no cluster apart, so every model extends each word to every object."
    if blank := results.ratings.attrs.get("blank"):
        yield f"Skipped for want of a rating: {count(blank, 'row')}."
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
    items, stand_ins = results.dataset.items, results.stand_ins.items()
    if edited := [name for name, other in stand_ins if other not in ("", items[name].rated_as)]:
        yield (
            "These objects changed between versions of the study, and are placed by the ratings "
            f"of their other version: {listing(edited)}."
        )
    if adrift := [name for name, other in stand_ins if not other]:
        yield f"Without ratings or a rated twin, these belong only to the root: {listing(adrift)}."

    # A code for a missing value, such as 99 on a scale of 1 to 9, stands far from the rest.
    values = results.ratings["rating"].to_numpy()
    low, high = np.percentile(values, [2, 98])
    far = (values > high + 2 * (high - low)) | (values < low - 2 * (high - low))
    if high > low and far.any() and "shape" not in results.ratings.attrs:
        first = int(far.argmax())
        yield (
            f"Nearly all ratings lie from {low:g} to {high:g}, but {place(results.ratings, first)} "
            f"has {values[first]:g} ({far.sum():,} like it in all, used as given). "
            "If it stands for a missing rating, empty the cell."
        )
