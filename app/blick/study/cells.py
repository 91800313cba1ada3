"""The cells of a design: every combination of the factors' levels, and what each one gets."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from blick.study.definition import Study
from blick.study.derived import matching, trial_table
from blick.study.factors import BUILT_IN_FACTORS, describe_factor
from blick.study.memory import per_study
from blick.study.trial_table import TrialRow, condition_levels, describe_condition
from blick_analysis.formats.taxonomy import MATCHES

MAX_CELLS = 512


@per_study
def acting_factors(study: Study) -> dict[str, list[str]]:
    """The lab's own factors, and the built-in ones that this kind of study gives work."""
    rows = trial_table(study)
    reached = {
        "objects": bool(study.objects),
        "trials": bool(rows),
        "derived trials": bool(rows) and not study.trials,
    }
    columns = {factor for row in study.trials for factor in row.levels}
    return {
        name: levels
        for name, levels in study.settings.factors
        if name not in BUILT_IN_FACTORS or name in columns or reached[BUILT_IN_FACTORS[name].reach]
    }


@per_study
def cells(study: Study) -> list[dict[str, str]]:
    factors = acting_factors(study)
    return [dict(zip(factors, levels, strict=True)) for levels in product(*factors.values())]


def rows_for(study: Study, conditions: Mapping[str, str]) -> list[TrialRow]:
    return [row for row in trial_table(study.at(conditions)) if row.is_for(conditions)]


def variants(study: Study) -> list[Study]:
    """Each form in which some participant has the study."""
    return list({id(seen): seen for seen in map(study.at, cells(study))}.values())


def compared_factors(versions: Iterable[Study]) -> list[dict[str, Any]]:
    """What varies between participants and between trials, over these versions of a study."""
    found: dict[tuple[str, str], dict[str, None]] = {}
    for study in versions:
        within = [condition_levels(each.trials, each.settings.trials) for each in variants(study)]
        for varies, each in [("between", acting_factors(study)), *(("within", w) for w in within)]:
            for name, levels in each.items():
                found.setdefault((name, varies), {}).update(dict.fromkeys(levels))
    describe = {"between": describe_factor, "within": describe_condition}
    return [
        {"name": name, "levels": [*levels], "varies": varies, "description": describe[varies](name)}
        for (name, varies), levels in found.items()
        # Blocks order the trials, and are seldom what a study compares.
        if len(levels) > 1 and (name, varies) != ("block", "within")
    ]


def has_checks(study: Study) -> bool:
    """Whether anything tests attention or comprehension."""
    return any(row.correct is not None for row in study.trials) or any(
        seen.settings.trials.attention_checks or any(q.correct for q in seen.settings.questions)
        for seen in variants(study)
    )


def picks(study: Study, row: TrialRow, conditions: Mapping[str, str]) -> int:
    """How many of the trial's examples the participant picks."""
    if conditions.get("sampling") != "learner" or row.correct is not None or not row.examples:
        return 0
    further = len(set(row.examples)) - 1
    return further or (study.settings.trials.examples - 1 if row.candidates else 0)


def tested(study: Study, row: TrialRow) -> list[str]:
    """The row's test objects, without any that are drawn at random."""
    if row.objects or row.drawn:
        return list(row.objects)
    shown = set(row.evidence)
    return [name for name in _test_set(study) if name not in shown]


def drawable(study: Study, row: TrialRow) -> dict[str, list[str]]:
    """The test objects that the row can draw from, by their match to its first example."""
    return _by_match(study, row.examples[0], row.evidence + row.objects)


@per_study
def _by_match(study: Study, example: str, taken: tuple[str, ...]) -> dict[str, list[str]]:
    left = [name for name in _test_set(study) if name not in taken]
    return {level: matching(study, left, level, example) for level in MATCHES}


def met_objects(study: Study, rows: list[TrialRow]) -> list[str]:
    """The test objects of someone who gets these rows. Nobody is shown another list's objects."""
    if not rows or any(row.drawn or not row.objects for row in rows):
        return _test_set(study)
    return sorted({name for row in rows for name in row.objects})


@per_study
def _test_set(study: Study) -> list[str]:
    return study.names_in("test")
