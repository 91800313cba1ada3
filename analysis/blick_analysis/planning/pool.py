"""A large pool of simulated people for a design, from which experiments are then drawn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.taxonomy import Item, example_kind, match_level
from blick_analysis.planning.learners import Learner, ModelLearner, Trial
from blick_analysis.stats.cells import CELLS, ratio
from blick_analysis.stats.effects import COINCIDENCE_CELLS, coincidence_d

_POOL_SIZE = (6_000, 60_000)
_CHOICE_BUDGET = 20_000_000  # in a pool; a study with very many gets a smaller one
# Beyond these, further examples count for next to nothing, or settle the matter.
_SIZE_PRINCIPLE_RANGE = (-3.0, 2.0)

Conditions = Mapping[str, str]


class NoContrastError(InputError):
    pass


class Slot(NamedTuple):
    conditions: Conditions
    trials: list[Trial]


@dataclass(frozen=True)
class Design:
    """Participants fill the slots in turn, and every `cells` of them cover all conditions."""

    items: Mapping[str, Item]
    slots: Sequence[Slot]
    cells: int
    # The crossed factors that can change the effect, each with its two levels.
    factors: Mapping[str, Sequence[str]]

    def at(self, factor: str, level: str) -> Booleans:
        return np.array([slot.conditions[factor] == level for slot in self.slots])


def simulate_pool(
    design: Design,
    learner_for: Callable[[Conditions], Learner],
    seed: int,
    only: Booleans | None = None,
    progress: bool = False,
) -> Floats:
    """By slot and person: the basic-match rate after one example, and after subordinate ones.

    A rate is NaN where the slot has no such trial, or is not among the `only` slots.
    """
    choices = max(sum(len(trial.offered) for trial in slot.trials) for slot in design.slots)
    people = int(np.clip(_CHOICE_BUDGET // choices, *_POOL_SIZE)) // len(design.slots)
    rates = np.full((len(design.slots), people, 2), np.nan)
    for number, slot in enumerate(tqdm(design.slots, "People", leave=False, disable=not progress)):
        if only is None or only[number]:
            rng = np.random.default_rng([seed, number])
            chosen = np.hstack(learner_for(slot.conditions).choose(slot.trials, people, rng))
            counted = _counted(slot.trials, design.items)
            used = counted.any(axis=1)
            rates[number] = ratio(chosen[:, used] @ counted[used], counted.sum(axis=0))
    return rates


def _counted(trials: Sequence[Trial], items: Mapping[str, Item]) -> Floats:
    """For each object on offer, whether it counts towards each of the two rates."""
    rows = []
    for trial in trials:
        examples = [items[name] for name in trial.examples]
        kind = example_kind(examples)
        for name in trial.offered:
            cell = (kind, match_level(items[name], examples))
            rows.append([cell == CELLS[wanted] for wanted in COINCIDENCE_CELLS])
    return np.array(rows, dtype=float)


def effect_size(rates: Floats) -> float:
    """The d that `fit` would report for all these people."""
    people = rates.reshape(-1, 2)
    cells = np.full((len(people), max(COINCIDENCE_CELLS) + 1), np.nan)
    cells[:, COINCIDENCE_CELLS] = people
    return float(coincidence_d(cells, np.ones((1, len(people))))[0])


def require_contrast(rates: Floats) -> None:
    if np.isnan(rates).all(axis=(0, 1)).any():
        raise NoContrastError(
            "This study cannot show the suspicious-coincidence effect. That takes trials with one "
            "example and trials with subordinate examples, both with basic-level matches on offer."
        )


def with_effect(
    learner: ModelLearner, d: float, design: Design, slots: Booleans, seed: int
) -> ModelLearner:
    """The learner whose size principle is just strong enough for an effect of d in these slots."""
    from scipy.optimize import brentq

    if d == 0:
        return replace(learner, model="null", size_principle=0.0)

    @cache
    def effect_at(strength: float) -> float:
        candidate = replace(learner, size_principle=strength)
        rates = simulate_pool(design, lambda _: candidate, seed, slots)
        require_contrast(rates)
        return float(np.nan_to_num(effect_size(rates)))

    low, high = map(effect_at, _SIZE_PRINCIPLE_RANGE)
    if not low < d < high:
        raise InputError(
            f"No learner has an effect of d = {d:g} here. With this design, --beta and --noise, "
            f"d can be from {low:.2f} to {high:.2f}."
        )
    strength = brentq(lambda s: effect_at(s) - d, *_SIZE_PRINCIPLE_RANGE, xtol=0.001)
    return replace(learner, size_principle=round(float(strength), 4))
