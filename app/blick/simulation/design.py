"""A study's real schedules, in the terms that planning works with."""

from collections.abc import Sequence
from functools import partial
from math import isclose
from random import Random

import numpy as np

from blick.schedule.counterbalance import Assignment, assignment
from blick.schedule.ratings import all_pairs, dealt_pairs
from blick.schedule.steps.words import TestingStep
from blick.schedule.trials import trial_steps
from blick.simulation.trials import displays_of
from blick.study.cells import cells, compared_factors
from blick.study.definition import Study
from blick.study.questions import QuestionSettings
from blick_analysis.formats.errors import InputError
from blick_analysis.planning import ROUNDS, Design, Raters, Scheme

# Six rounds hold every rotation of the built-in trials' levels, which must do for many cells.
_FEWEST_ROUNDS, _FEW_CELLS = 6, 4
# Ratings follow the trials, and the example sets are what the effect itself compares.
_NOT_MODERATORS = ("ratings", "example_sets")
_SHARES_OF_PAIRS = (1, 4, 12)


def design_of(study: Study, raters: Raters, seed: int) -> Design:
    count = len(cells(study))
    shuffle, rng = Random(seed), np.random.default_rng(seed)
    slots = []
    for slot in range(count * (ROUNDS if count <= _FEW_CELLS else _FEWEST_ROUNDS)):
        assigned = assignment(study, slot)
        steps = trial_steps(study, assigned, shuffle)
        counted = (s for s in steps if not (isinstance(s, TestingStep) and s.response == "text"))
        slots.append(list(displays_of(study, counted, assigned.conditions, raters, rng).values()))
    factors = {f["name"]: f["levels"] for f in compared_factors([study])}
    moderators = {name: levels for name, levels in factors.items() if name not in _NOT_MODERATORS}
    asked = [q for q in study.settings.questions if q.type in ("number", "choice", "scale")]
    options, bounds = {q.name: _options(q) for q in asked}, {q.name: q.bounds() for q in asked}
    return Design(study.objects, slots, count, moderators, options, bounds)


def _options(question: QuestionSettings) -> list[str]:
    low, high = question.bounds()
    if question.type == "scale" and low is not None and high is not None:
        return [str(point) for point in range(int(low), int(high) + 1)]
    return list(question.options)


def rated_objects(study: Study) -> list[str]:
    return sorted({name for pair in all_pairs(study)[2] for name in pair})


def rating_schemes(study: Study, pairs_each: Sequence[int] = ()) -> list[Scheme]:
    """The study's own way to deal pairs, then shares of other sizes for comparison."""
    total, levels = len(all_pairs(study)[2]), study.settings.factors.ratings
    if pairs_each and max(pairs_each) > total:
        raise InputError(f"--pairs {max(pairs_each)} is more than the study's {total:,} pairs.")
    schemes = []
    if {"everyone", "first"} & set(levels):
        deal = partial(_dealt, study, "everyone")
        schemes.append(Scheme(f"{len(deal(0)):,} pairs each, as in this study", deal))
    in_study = [min(study.settings.ratings.pairs_each, total)] * ("share" in levels)
    shares = [max(total // share, 1) for share in _SHARES_OF_PAIRS]
    others = pairs_each or [
        n for n in shares if not (in_study and isclose(n, in_study[0], rel_tol=0.2))
    ]
    for count in dict.fromkeys([*in_study, *sorted(others, reverse=True)]):
        ratings = study.settings.ratings.model_copy(update={"pairs_each": count})
        settings = study.settings.model_copy(update={"ratings": ratings})
        deal = partial(_dealt, study.model_copy(update={"settings": settings}), "share")
        name = f"{count:,} pairs each" + ", as in this study" * (count in in_study)
        schemes.append(Scheme(name, deal))
    return schemes


def _dealt(study: Study, who: str, rater: int) -> list[tuple[str, str]]:
    return dealt_pairs(study, Assignment({"ratings": who}, rater, rater))
