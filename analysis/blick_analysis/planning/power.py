"""Power against the number of participants: `fit`'s own tests, on experiments drawn from a pool."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.planning.design import ROUNDS
from blick_analysis.stats.contrasts import ALPHA, crossed, holm
from blick_analysis.stats.terms import FEWEST_PEOPLE, tested

EFFECT = "effect"
ASSUMED, NULL = "as assumed", "no effect"
_MOST_PEOPLE = 3000
_NULL_PEOPLE = 100
_NEARLY_ALWAYS = 0.99
# Experiments are run at every so many times more people, and the curve is drawn finer.
_TRIED_GROWTH, _DRAWN_GROWTH = 1.6, 1.03
_PEOPLE_FOR_A_POINT = 600_000
# A difference counts as assumed if some 10,000 people would find it, and the pool's is no accident.
_LEAST_WALD_FOR_A_PERSON, _LEAST_WALD = 8 / 10_000, 25


@dataclass(frozen=True)
class Goal:
    power: float = 0.8
    alpha: float = ALPHA
    runs: int = 4000
    # The largest sample to try. By default, enough for the curves to pass `power`.
    largest: int | None = None


@dataclass(frozen=True, eq=False)
class Planned:
    """A test that `fit` will make. `scores` is by person in the pool, level and part.

    `test` stands for it in the table and `name` in sentences, and `size` says what it should find.
    `pairs` follow up a test of three or more levels.
    """

    test: str
    name: str
    size: str
    d: float
    scores: Floats
    contrast: Floats = field(default_factory=crossed)
    covariate: Floats | None = None
    pairs: Sequence["Planned"] = ()

    def p(self, people: Integers) -> Floats:
        """For each row of people. All rows fill the same slots, and so have the same covariate."""
        scores = self.scores.take(people, axis=0)
        if (~np.isnan(scores[0])).sum(axis=0).min() < FEWEST_PEOPLE:
            return np.full(len(people), np.nan)
        covariate = None if self.covariate is None else self.covariate[people[0]]
        return np.asarray(tested(scores, self.contrast, covariate).p)

    @property
    def has_effect(self) -> bool:
        statistic, q = (
            tested(self.scores, self.contrast, self.covariate).statistic,
            len(self.contrast),
        )
        wald = statistic**2 if q == 1 else statistic * q
        if np.isnan(wald):  # Nobody varies.
            return bool(self.p(np.arange(len(self.scores))[None])[0] < ALPHA)
        return bool(wald > max(_LEAST_WALD_FOR_A_PERSON * len(self.scores), _LEAST_WALD + 2 * q))


class Curve(NamedTuple):
    """`runs` is how many experiments stand behind each point."""

    test: str
    assumption: str
    d: float
    name: str
    size: str
    participants: Integers
    power: Floats
    runs: Integers

    @property
    def case(self) -> str:
        assumption = "" if self.name and self.assumption == ASSUMED else self.assumption
        return ", ".join(filter(None, [self.name, assumption]))

    def needed(self, power: float) -> int | None:
        """The smallest sample from which on the curve stays at this power or above."""
        stays = np.minimum.accumulate(self.power[::-1])[::-1] >= power
        return int(self.participants[stays.argmax()]) if stays.any() else None


@dataclass(frozen=True)
class Experiments:
    """Draws from a pool whose people are numbered slot by slot, in whole rounds of the `cells`."""

    slots: int
    cells: int
    goal: Goal
    rng: np.random.Generator

    def curves(
        self, family: Sequence[Planned], assumption: str, always: bool = False
    ) -> list[Curve]:
        """For the tests that have something to find, corrected for all of them as `fit` does."""
        tests = [*family, *(pair for test in family for pair in test.pairs)]
        shown = [place for place, test in enumerate(tests) if always or test.has_effect]
        if not shown:
            return []
        largest = self.goal.largest or _MOST_PEOPLE
        if assumption == NULL or not any(tests[place].has_effect for place in shown):
            # In larger samples, the pool's own sampling error would pass for an effect.
            largest = min(self.goal.largest or _NULL_PEOPLE, len(tests[0].scores) // 100)
        runs: dict[int, int] = {}
        shares = []
        for size in self._sizes(largest, _TRIED_GROWTH):
            found = np.vstack(list(self._found(family, size)))[:, shown]
            runs[size] = len(found)
            shares.append(found.mean(axis=0))
            if shares[-1].min() > max(_NEARLY_ALWAYS, (1 + self.goal.power) / 2):
                break
        sizes = list(runs)
        drawn = self._sizes(largest if self.goal.largest else sizes[-1], _DRAWN_GROWTH)
        behind = np.interp(drawn, sizes, list(runs.values())).astype(np.intp)
        # Power in probits rises nearly in a line with the root of the sample's size, less the two
        # people that a t test needs beyond a z test.
        tried, between = np.sqrt(np.subtract(sizes, 2)), np.sqrt(drawn - 2)
        probits = ndtri(np.clip(shares, 1e-4, 1 - 1e-4)).T
        powers = (ndtr(np.interp(between, tried, row)).round(4) for row in probits)
        return [
            Curve(test.test, assumption, test.d, test.name, test.size, drawn, power, behind)
            for test, power in zip((tests[place] for place in shown), powers, strict=True)
        ]

    def _found(self, family: Sequence[Planned], size: int) -> Iterator[Booleans]:
        """In batches of runs: whether each test, and then each of their pairs, was significant."""
        each, alpha = len(family[0].scores) // self.slots, self.goal.alpha
        runs = min(self.goal.runs, max(_PEOPLE_FOR_A_POINT // size, 200))
        at_once = ceil(runs / ROUNDS)
        for round_, start in enumerate(range(0, runs, at_once)):
            people = self.rng.integers(each, size=(min(at_once, runs - start), size))
            # Each batch starts a round later, so that no one stretch of slots decides the answer.
            people += (round_ * self.cells + np.arange(size)) % self.slots * each
            main = _corrected(family, people) < alpha
            pairs = [
                (_corrected(test.pairs, people) < alpha) & main[:, [place]]
                for place, test in enumerate(family)
                if test.pairs
            ]
            yield np.hstack([main, *pairs])

    def _sizes(self, largest: int, growth: float) -> Integers:
        rounds = max(largest // self.cells, 2)
        spaced = np.geomspace(2, rounds, int(np.log(rounds) / np.log(growth)) + 1)
        return self.cells * np.unique(spaced.round().astype(np.intp))


def _corrected(tests: Sequence[Planned], people: Integers) -> Floats:
    return holm(np.column_stack([test.p(people) for test in tests]))
