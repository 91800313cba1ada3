"""Move a learner until it shows the rates and effect sizes that a user expects."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from blick_analysis.formats.errors import InputError
from blick_analysis.planning.design import (
    KIND,
    ONE,
    ROUNDS,
    SEVERAL,
    Conditions,
    Design,
    with_conditions,
)
from blick_analysis.planning.learners import Shift, ThresholdLearner
from blick_analysis.planning.places import Place, column_called, place_of
from blick_analysis.planning.pool import cohens_d, simulate_pool

EVERYONE = ""
_WIDEST_SHIFT = 6.0  # probits
_CLOSE = 0.004
_SWEEPS = 8


@dataclass(frozen=True)
class Expectation:
    """The rate at `place` is `value`; or, with a place to take it `less`, their Cohen's d is.

    The trials at `moved` are changed to make it so. `ends` has each covariate's two given values.
    """

    words: str
    value: float
    place: Place
    moved: Place
    less: Place | None = None
    ends: Mapping[str, Sequence[float]] = field(default_factory=dict)

    def weight(self, conditions: Conditions) -> float:
        """Along a covariate it falls in a line, from 1 at the own value to 0 at the other."""
        weight = float(self.moved(conditions))
        for column, point in self.place.points.items() if weight else ():
            other = sum(self.ends[column]) - point
            weight *= (float(conditions.get(column) or point) - other) / (point - other)
        return weight

    def measured(self, learner: ThresholdLearner, design: Design, seed: int) -> float:
        pool = simulate_pool(design, learner, seed)
        rates = pool.rates(self.place)
        if self.less is None:
            return float(np.nanmean(rates))
        return float(np.nan_to_num(cohens_d(rates, pool.rates(self.less))))

    def at_its_points(self, design: Design) -> Design:
        if not (points := {name: repr(point) for name, point in self.place.points.items()}):
            return design
        slots = [[with_conditions(one, points) for one in slot] for slot in design.slots]
        return replace(design, slots=slots)


def rate_expectations(rates: Mapping[str, float], design: Design) -> list[Expectation]:
    places = {text: place_of(text, design, "--rate") for text in rates}
    given: dict[str, set[float]] = {}
    for place in places.values():
        for column, point in place.points.items():
            given.setdefault(column, set()).add(point)
    for column in (column for column, points in given.items() if len(points) != 2):
        raise InputError(f"--rate: {covariate_advice(column)}")
    ends = {column: sorted(points) for column, points in given.items()}
    return [
        Expectation(f"--rate {text}={rates[text]:g}", rates[text], place, place, ends=ends)
        for text, place in places.items()
    ]


def covariate_advice(column: str) -> str:
    return (
        f"give the rates at the lowest and the highest {column} that you expect, as in "
        f"--rate {column}:20=0.3 --rate {column}:60=0.5."
    )


def expected_answers(
    columns: Sequence[str | None], expectations: Sequence[Expectation], design: Design
) -> dict[str, list[str]]:
    """The values over which people are spread evenly, for each question that is named."""
    ends = {column: points for one in expectations for column, points in one.ends.items()}
    named = [*(column for one in expectations for column in one.place.levels), *ends, *columns]
    answers = {}
    for column in (column for column in design.questions if column in named):
        if not design.questions[column] and column not in ends:
            raise InputError(f"{column} is a number: {covariate_advice(column)}")
        if column in ends:
            low, high = ends[column]
            midpoints = np.linspace(low, high, 2 * ROUNDS + 1)[1::2]
            answers[column] = [f"{value:g}" for value in midpoints]
        else:
            answers[column] = list(design.questions[column])
    return answers


def in_one_kind(rate: Expectation, design: Design) -> Expectation:
    """A rate that names no kind of examples is for one example, if those trials have any."""
    if not (kinds := rate.place.kinds(design)):
        raise InputError(f"{rate.words}: no such trial has basic-level matches on offer.")
    place = rate.place.at(KIND, kinds[0])
    return replace(rate, place=place, moved=place)


def effect_expectations(
    effects: Mapping[str, float], design: Design, moved: str
) -> Iterator[Expectation]:
    """`moved` is the kind of trial whose rate gives the suspicious coincidence its size."""
    factors = {text: name for text in effects if (name := column_called(text, design))}
    places = {text: place_of(text, design, "--effect") for text in effects if text not in factors}
    if len({column for place in places.values() for column in place.levels}) > 1:
        raise InputError("--effect takes the levels of one factor at a time.")
    if EVERYONE in places:
        places[EVERYONE] = Place(but=[places[text] for text in places if text != EVERYONE])
    for text, place in places.items():
        words = f"--effect {text}{'=' if text else ''}{effects[text]:g}"
        if place.but and not place.kinds(design):
            raise InputError("--effect: every level has its own d. Leave out the one for everyone.")
        if place.points or len(place.kinds(design)) < 2 or KIND in place.levels:
            factor = next(iter(design.factors), "FACTOR")
            advice = f"For a factor's effect, write --effect {factor}=0.5, or give rates by --rate."
            raise InputError(
                f"{words} compares one example with several, and these trials do not. {advice}"
            )
        yield coincidence_of(effects[text], place, moved, design, words)
    for text, factor in factors.items():
        yield difference_of(effects[text], factor, design)


def coincidence_of(d: float, place: Place, moved: str, design: Design, words: str) -> Expectation:
    cells = {kind: place.in_cell(kind, design) for kind in (ONE, SEVERAL)}
    return Expectation(words, d, cells[ONE], cells[moved], cells[SEVERAL])


def difference_of(d: float, factor: str, design: Design) -> Expectation:
    """The factor's last level less its first."""
    words, levels = f"--effect {factor}={d:g}", design.columns[factor]
    for kind in (ONE, SEVERAL):
        places = [Place({factor: level, KIND: kind}) for level in levels]
        if len(places := [place for place in places if place.kinds(design)]) > 1:
            return Expectation(words, d, places[-1], places[-1], places[0])
    raise InputError(f"{words}: that is no factor with like trials at two levels. Use --rate.")


def tuned(
    learner: ThresholdLearner, expectations: Sequence[Expectation], design: Design, seed: int
) -> ThresholdLearner:
    """Meets each in turn, and goes round again while meeting one has disturbed another."""
    designs = [one.at_its_points(design) for one in expectations]
    for _ in range(_SWEEPS):
        before = learner
        for expectation, seen in zip(expectations, designs, strict=True):
            learner = _meeting(expectation, learner, seen, seed)
        if learner is before or len(expectations) == 1:
            return learner
    raise InputError(f"These cannot all hold at once: {' '.join(e.words for e in expectations)}.")


def _meeting(
    expected: Expectation, learner: ThresholdLearner, design: Design, seed: int
) -> ThresholdLearner:
    from scipy.optimize import brentq

    def shifted(size: float) -> ThresholdLearner:
        return replace(learner, shifts=(*learner.shifts, Shift(expected.weight, size)))

    @cache
    def miss(size: float) -> float:
        off = expected.measured(shifted(size), design, seed) - expected.value
        return off if abs(off) > _CLOSE / 2 else 0

    if abs(miss(0)) < _CLOSE:
        return learner
    rising = 1 if expected.moved == expected.place else -1
    for reach in (1, _WIDEST_SHIFT):
        if miss(0) * miss(far := -rising * np.sign(miss(0)) * reach) <= 0:
            return shifted(float(brentq(miss, 0, far, xtol=0.001)))
    low, high = sorted(miss(end) + expected.value for end in (-_WIDEST_SHIFT, _WIDEST_SHIFT))
    raise InputError(
        f"{expected.words} is out of reach. With this design, learner and --noise, "
        f"{'d' if expected.less else 'the rate'} can be from {low:z.2f} to {high:z.2f}."
    )
