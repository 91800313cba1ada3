"""The learner `adults`: no theory, but the rates that adults have shown in published studies."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from blick_analysis.arrays import Floats, Integers
from blick_analysis.formats.evidence import Evidence
from blick_analysis.formats.taxonomy import MATCHES, MIXED, Item, match_level
from blick_analysis.planning.design import KIND, ONE, OPEN_KINDS
from blick_analysis.planning.learners import Predictor, slips
from blick_analysis.tree.hierarchy import Tree

NOISE = 0.06
SOURCES = "Lewis & Frank (2016, 2018) and Choe & Papafragou"
# How often each match was chosen after each kind of examples, in Lewis & Frank (2018).
_RATES = {
    "one": (0.95, 0.60, 0.05, 0),
    "subordinate": (0.95, 0.17, 0.01, 0),
    "basic": (0.95, 0.92, 0.02, 0),
    **dict.fromkeys(("superordinate", MIXED), (0.95, 0.85, 0.77, 0)),
}
# Where the rate for basic-level matches was another. These two are from the same paper,
_ONE_AFTER_SEVERAL, _SEVERAL_BEFORE_ONE = 0.18, 0.23
# these from Lewis & Frank (2016), where nobody had a trial with one example,
_TEACHER_PICKS, _LEARNER_PICKS = 0.15, 0.28
# and these from Choe & Papafragou.
_AMID_ALTERNATIVES, _BESIDE_UNNAMED, _BESIDE_NAMED = 0.40, 0.28, 0.08


def like_adults(tree: Tree, items: Mapping[str, Item]) -> Predictor:
    answering = slips(NOISE)

    @cache
    def matches(examples: tuple[str, ...]) -> Integers:
        shown = [items[name] for name in examples]
        return np.array([MATCHES.index(match_level(items[name], shown)) for name in tree.objects])

    def beside(trial: Evidence, others: Sequence[str]) -> bool:
        """Only another kind of the same basic category speaks against the basic level."""
        return any(MATCHES[matches(trial.examples)[tree.index[name]]] == "basic" for name in others)

    def predict(trials: Sequence[Evidence]) -> list[Floats]:
        single = [trial.conditions[KIND] == ONE for trial in trials]
        amid = any(beside(trial, trial.alternatives) for trial in trials)
        predictions = []
        for place, trial in enumerate(trials):
            rates = np.array(_RATES[trial.conditions[KIND]])
            if trial.conditions[KIND] in OPEN_KINDS:
                limits = {
                    _AMID_ALTERNATIVES: amid,
                    _BESIDE_UNNAMED: beside(trial, trial.unnamed_examples),
                    # No data on negative examples are at hand, so they count as named ones.
                    _BESIDE_NAMED: beside(trial, trial.contrast_examples + trial.negative_examples),
                }
                usual = _basic_rate(trial, single, place)
                basic = min([usual, *(rate for rate, holds in limits.items() if holds)])
                rates[1:] *= basic / rates[1]
            meant = (rates - answering.false_alarm) / (1 - answering.miss - answering.false_alarm)
            applies = meant.clip(0, 1)[matches(trial.examples)]
            applies[[tree.index[name] for name in trial.negative_examples]] = 0
            predictions.append(applies)
        return predictions

    return predict


def _basic_rate(trial: Evidence, single: list[bool], place: int) -> float:
    """`single` says which of the participant's trials have one example."""
    usual = _RATES[trial.conditions[KIND]][1]
    if single[place]:
        return usual if all(single[:place]) else _ONE_AFTER_SEVERAL
    if trial.n < len(set(trial.examples)):
        return _LEARNER_PICKS
    if not any(single):
        return _TEACHER_PICKS
    return usual if any(single[:place]) else _SEVERAL_BEFORE_ONE
