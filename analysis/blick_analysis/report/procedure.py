"""The Method's materials and procedure: the study's own words, or else what the trials show."""

import numpy as np

from blick_analysis.analysis import Analysis
from blick_analysis.arrays import Floats, Integers
from blick_analysis.formats.wording import count, listing, percent
from blick_analysis.stats.trials import AnsweredTrials

# A data set from version 0.1.0 says this of a study without ratings, whatever is given later.
_NO_RATINGS = " No similarity ratings were collected."
_ALTERNATIVES = {
    "negative_examples": "an object that was said not to be an example",
    "contrast_examples": "an object that was named with another word",
    "unnamed_examples": "an object that was pointed out but not named",
}


def procedures(analysis: Analysis) -> list[tuple[str, str]]:
    """The study's own description of each version that these participants saw."""
    heading = "Materials and procedure"
    people = analysis.analysed
    seen = people["version"].value_counts().to_dict() if "version" in people else {}
    described = [
        (str(version.get("version")), str(version["method"]).replace(_NO_RATINGS, ""))
        for version in analysis.dataset.study.get("versions", [])
        if version.get("method") and (not seen or str(version.get("version")) in seen)
    ]
    if len({text for _, text in described}) > 1:
        return [
            (f"{heading}, version {number}" + (f" (n = {seen[number]:,})" if seen else ""), text)
            for number, text in described
        ]
    return [(heading, described[0][1] if described else _procedure_from_data(analysis))]


def _procedure_from_data(analysis: Analysis) -> str:
    objects, outcomes = analysis.dataset.objects, analysis.outcomes
    if not (trials := outcomes.get("choices") or outcomes.get("ratings")):
        return ""
    sets = trials.example_sets
    domains = sorted(set(objects["superordinate"]) - {""})
    each, sizes = np.bincount(trials.person), sorted({len(set(one.examples)) for one in sets})
    shown = (
        ", ".join(map(str, sizes[:-1])) + " or " * (len(sizes) > 1) + count(sizes[-1], "example")
    )
    text = (
        f"The stimuli were {count(len(objects), 'object')}"
        + (f" from {count(len(domains), 'domain')} ({listing(domains)})" if domains else "")
        + f". We analysed {_span(each, 'trial')} from each participant. A trial showed "
        f"{shown} of a novel word, and asked about {_span(trials.asked.sum(axis=1), 'object')}."
    )
    traits = {
        "an example was shown more than once": [one.traits["repeats"] == "yes" for one in sets],
        "the participant picked some of the examples": [
            one.traits["picked_by"] == "learner" for one in sets
        ],
        **{
            f"there was also {words}": [bool(getattr(one, column)) for one in sets]
            for column, words in _ALTERNATIVES.items()
        },
    }
    return " ".join([text, *filter(None, (_how_often(trials, *each) for each in traits.items()))])


def _span(numbers: Floats | Integers, noun: str) -> str:
    low, high = int(numbers.min()), int(numbers.max())
    return f"{low:,} to " * (low < high) + count(high, noun)


def _how_often(trials: AnsweredTrials, what: str, in_set: list[bool]) -> str:
    share = np.array(in_set)[trials.shown].mean()
    return f"On {'all' if share == 1 else percent(share) + ' of the'} trials, {what}." * bool(share)
