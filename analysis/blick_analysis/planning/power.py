"""Power against the number of participants."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from blick_analysis.arrays import Floats, Integers
from blick_analysis.planning.contrasts import (
    Contrast,
    difference_contrast,
    effect_contrast,
    rejection_rates,
    rough_size,
)
from blick_analysis.planning.pool import Design, effect_size, require_contrast
from blick_analysis.stats.effects import ALPHA

EFFECT = "effect"
NULL = "no effect"
_SMALLER_EFFECTS = {"if half of the people show it": 2, "if a quarter show it": 4}
_DEFAULT_LARGEST = (100, 3000)
_GROWTH = 1.03


@dataclass(frozen=True)
class Goal:
    power: float = 0.8
    alpha: float = ALPHA
    runs: int = 4000
    # The largest sample to try. By default, enough for the curves to pass `power`.
    largest: int | None = None


class Question(NamedTuple):
    """`test` is `effect` or a crossed factor. A factor's d is between its two levels."""

    test: str
    assumption: str
    d: float
    contrast: Contrast


class Curve(NamedTuple):
    test: str
    assumption: str
    d: float
    participants: Integers
    power: Floats

    @property
    def size(self) -> str:
        if np.isnan(self.d):
            return "d is undefined"
        return f"d {'=' if self.test == EFFECT else 'differs by'} {self.d:z.2f}"

    def needed(self, power: float) -> int | None:
        """The smallest sample from which on the curve stays at this power or above."""
        stays = np.minimum.accumulate(self.power[::-1])[::-1] >= power
        return int(self.participants[stays.argmax()]) if stays.any() else None


def power_curves(
    design: Design,
    rates: Floats,
    null_rates: Floats,
    goal: Goal,
    rng: np.random.Generator,
    progress: bool = False,
) -> list[Curve]:
    """`rates` and `null_rates` are pools of the assumed learner and of one without the effect."""
    require_contrast(rates)
    questions = list(_questions(design, rates, null_rates, goal))
    sizes = _sizes(goal.largest or _enough(questions, goal), design.cells)
    # In larger samples, the pool's own sampling error would pass for an effect.
    null_sizes = sizes[sizes <= max(rates[..., 0].size // 100, sizes[0])]
    curves = []
    for test, assumption, d, contrast in tqdm(
        questions, "Power", leave=False, disable=not progress
    ):
        own = null_sizes if assumption == NULL else sizes
        power = rejection_rates(contrast, own, goal.alpha, goal.runs, rng)
        curves.append(Curve(test, assumption, d, own, power))
    return curves


def _questions(design: Design, rates: Floats, null: Floats, goal: Goal) -> Iterator[Question]:
    def effect(assumption: str, pool: Floats) -> Question:
        return Question(EFFECT, assumption, effect_size(pool), effect_contrast(pool))

    def difference(factor: str, assumption: str, pool: Floats) -> Question:
        first, second = (design.at(factor, level) for level in design.factors[factor])
        d = effect_size(pool[first]) - effect_size(pool[second])
        return Question(factor, assumption, d, difference_contrast(pool, first, second))

    def is_there(question: Question) -> bool:
        return rough_size(question.contrast, goal.alpha, goal.power) < np.inf

    yield (assumed := effect("as assumed", rates))
    if is_there(assumed):
        for assumption, one_in in _SMALLER_EFFECTS.items():
            shows_it = np.arange(rates.shape[1]) % one_in == 0
            yield effect(assumption, np.where(shows_it[:, None], rates, null))
    yield effect(NULL, null)
    for factor, (_, second) in design.factors.items():
        question = difference(factor, "as assumed", rates)
        if not all(group.slots.any() for group in question.contrast):
            continue  # One level has no trials that measure the effect.
        if is_there(assumed) and not is_there(question):
            vanished = np.where(design.at(factor, second)[:, None, None], null, rates)
            question = difference(factor, f"if the effect vanishes with {second}", vanished)
        yield question
        yield difference(factor, NULL, null)


def _enough(questions: list[Question], goal: Goal) -> int:
    rough = [rough_size(question.contrast, goal.alpha, goal.power) for question in questions]
    most = max((size for size in rough if size < np.inf), default=0)
    return int(np.clip(100 * np.ceil(2 * most / 100), *_DEFAULT_LARGEST))


def _sizes(largest: int, cells: int) -> Integers:
    """Whole rounds of the conditions: each of the first few dozen, then every 3% more."""
    rounds = max(largest // cells, 2)
    spaced = np.geomspace(2, rounds, int(np.log(rounds) / np.log(_GROWTH)) + 1)
    return cells * np.unique(spaced.round().astype(np.intp))
