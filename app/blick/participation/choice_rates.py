"""A finisher's rates of choosing, as running totals that keep unlike trials apart.

The tally's keys are sum|CELL, squares|CELL and people|CELL. A cell is KIND|MATCH, followed by |SORT
where the study has several sorts of trial. Totals are undone by computing them again, so a study
that blick 0.1.0 could run must keep its keys, which have no sort.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from blick.participation.records import Record
from blick.schedule.steps.choices import ChoiceStep
from blick.study.cells import compared_factors
from blick.study.definition import Study
from blick.study.factors import BUILT_IN_FACTORS
from blick.study.memory import per_study
from blick.study.trial_table import TrialRow
from blick_analysis.formats.taxonomy import example_kind, match_level
from blick_analysis.formats.wording import count, listing

# More combinations of levels than this would be too many plots to take in.
MAX_COMBINATIONS = 4


def choice_totals(record: Record, study: Study) -> dict[str, float]:
    choices: dict[str, list[bool]] = defaultdict(list)
    for step, names, chosen in record.judgments():
        examples = [study.objects[name] for name in names]
        levels = record.participant.conditions | step.conditions
        kind, sort = example_kind(examples), sort_of(study, step, names, levels)
        for name in step.objects:
            match = match_level(study.objects[name], examples)
            choices["|".join(filter(None, (kind, match, sort)))].append(name in chosen)
    totals: dict[str, float] = {}
    for cell, selected in choices.items():
        rate = sum(selected) / len(selected)
        totals |= {f"sum|{cell}": rate, f"squares|{cell}": rate**2, f"people|{cell}": 1}
    return totals


def sort_of(
    study: Study, trial: ChoiceStep | TrialRow, examples: Sequence[str], levels: Mapping[str, str]
) -> str:
    """What tells a trial from the study's others of the same kind of examples, in words."""
    evidence = _evidence(trial, examples) if study.trials else []
    apart = [f"{name}: {levels[name]}" for name in kept_apart(study) if levels.get(name)]
    return ", ".join(evidence + apart)


@per_study
def kept_apart(study: Study) -> list[str]:
    """The factors and trial conditions whose levels get totals of their own."""
    # A factor with a column in the table only deals out rows, which tell themselves apart.
    passed_over = {"ratings", *(name for row in study.trials for name in row.levels)}
    if not study.trials:
        passed_over |= BUILT_IN_FACTORS.keys()
    names, combinations = [], 1
    for factor in compared_factors([study]):
        more = combinations * len(factor["levels"])
        if factor["name"] not in passed_over and more <= MAX_COMBINATIONS:
            names.append(factor["name"])
            combinations = more
    return names


def _evidence(trial: ChoiceStep | TrialRow, examples: Sequence[str]) -> list[str]:
    shown, distinct = len(examples), len(set(examples))
    alternatives = {
        "a negative example": trial.negative_examples,
        "a named alternative": trial.contrast_examples,
        "an unnamed alternative": trial.unnamed_examples,
    }
    others = listing(name for name, objects in alternatives.items() if objects)
    return [
        *[count(distinct, "example")] * (distinct > 1),
        *[f"{shown} showings"] * (shown > distinct),
        *[f"with {others}"] * bool(others),
    ]
