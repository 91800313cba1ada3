"""A study's real schedules, in the terms that planning works with."""

from collections.abc import Sequence
from functools import partial
from math import isclose
from random import Random

import numpy as np

from blick.schedule.counterbalance import Assignment, assignment, cells
from blick.schedule.ratings import all_pairs, dealt_pairs
from blick.schedule.trials import trial_steps
from blick.simulation.trials import trials_of
from blick.study.definition import Study
from blick_analysis.formats.errors import InputError
from blick_analysis.planning.pool import Design, Slot
from blick_analysis.planning.raters import Pair, Raters
from blick_analysis.planning.recovery import Scheme

# Eighteen rounds hold every order of the built-in trials, and six every rotation of their levels.
_ROUNDS, _FEWEST_ROUNDS, _FEW_CONDITIONS = 18, 6, 4
# Ratings follow the trials, and the example sets are what the effect itself compares.
_NOT_MODERATORS = ("ratings", "example_sets")
_SHARES_OF_PAIRS = (1, 4, 12)


def design_of(study: Study, raters: Raters, seed: int) -> Design:
    conditions = len(cells(study.settings))
    shuffle, rng = Random(seed), np.random.default_rng(seed)
    slots = []
    for slot in range(conditions * (_ROUNDS if conditions <= _FEW_CONDITIONS else _FEWEST_ROUNDS)):
        assigned = assignment(study.settings, slot)
        trials = trials_of(trial_steps(study, assigned, shuffle), raters, rng)
        slots.append(Slot(assigned.conditions, list(trials.values())))
    factors = {
        factor: levels
        for factor, levels in study.settings.factors
        if len(levels) > 1 and factor not in _NOT_MODERATORS
    }
    return Design(study.objects, slots, conditions, factors)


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
    own = [min(study.settings.ratings.pairs_each, total)] * ("share" in levels)
    shares = [max(total // share, 1) for share in _SHARES_OF_PAIRS]
    others = pairs_each or [n for n in shares if not (own and isclose(n, own[0], rel_tol=0.2))]
    for count in dict.fromkeys([*own, *sorted(others, reverse=True)]):
        ratings = study.settings.ratings.model_copy(update={"pairs_each": count})
        settings = study.settings.model_copy(update={"ratings": ratings})
        deal = partial(_dealt, study.model_copy(update={"settings": settings}), "share")
        name = f"{count:,} pairs each" + ", as in this study" * (count in own)
        schemes.append(Scheme(name, deal))
    return schemes


def _dealt(study: Study, who: str, rater: int) -> list[Pair]:
    return dealt_pairs(study, Assignment({"ratings": who}, rater, rater))
