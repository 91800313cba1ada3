"""One simulated person's answer to every step of a plan. Each kind of step simulates itself."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from blick.schedule.steps import Answer, Questionnaire, Step
from blick.simulation.population import simulated_people
from blick.simulation.trials import displays_of
from blick.study.definition import Study
from blick.study.memory import per_study
from blick_analysis.planning import (
    RATING_NOISE,
    Assumptions,
    Display,
    SimulatedPeople,
    noisy_ratings,
)

# Standard deviations of log response times: between people, and between one person's steps.
_PACE_SPREAD = 0.25
_STEP_SPREAD = 0.35


def simulate_answers(
    study: Study,
    plan: list[Step],
    rng: np.random.Generator,
    people: SimulatedPeople | None = None,
    conditions: Mapping[str, str] | None = None,
    *,
    scale_noise: float = RATING_NOISE,
) -> dict[int, Answer]:
    """The answers by step number. By default the person resembles the paper's adults.

    `conditions` are the person's levels, and any answers that they must give in a questionnaire.
    """
    person = _Person(study, plan, rng, people, conditions or {}, scale_noise)
    by_kind: dict[type[Step], list[int]] = {}
    for number, step in enumerate(plan):
        by_kind.setdefault(type(step), []).append(number)
    values: dict[int, Any] = {}
    for kind, numbers in by_kind.items():
        values.update(zip(numbers, kind.simulated([plan[n] for n in numbers], person), strict=True))
    for number in by_kind.get(Questionnaire, ()):
        values[number] |= _settled(plan[number], person.conditions)
    pace = rng.lognormal(rng.normal(0, _PACE_SPREAD), _STEP_SPREAD, len(plan)).tolist()
    return {
        number: Answer(values[number], round(1000 * step.seconds() * pace[number]))
        for number, step in enumerate(plan)
    }


def _settled(step: Any, conditions: Mapping[str, str]) -> dict[str, Any]:
    """The answers to a questionnaire on which the person's choices depend."""
    readers = {"number": float, "scale": int}
    asked = (question for question in step.questions if question.name in conditions)
    return {each.name: readers.get(each.type, str)(conditions[each.name]) for each in asked}


@dataclass
class _Person:
    """The steps' `Pretender`."""

    study: Study
    plan: list[Step]
    rng: np.random.Generator
    people: SimulatedPeople | None
    conditions: Mapping[str, str]
    scale_noise: float

    def random(self) -> float:
        return self.rng.random()

    def rate_pairs(self, pairs: list[tuple[str, str]], scale: int) -> list[int]:
        return self.rate(self._people.raters.likeness(pairs).tolist(), scale)

    def rate(self, strengths: list[float], scale: int) -> list[int]:
        return list(noisy_ratings(np.array(strengths), scale, self.scale_noise, self.rng).tolist())

    def picks(self, trial: int) -> list[str]:
        evidence = self._displays[trial].evidence
        return list(evidence.examples[evidence.n :])

    def extension(self, trial: int) -> Collection[str]:
        return self._extensions[trial]

    @cached_property
    def _people(self) -> SimulatedPeople:
        return self.people or _usual_people(self.study)

    @cached_property
    def _displays(self) -> dict[int, Display]:
        return displays_of(self.study, self.plan, self.conditions, self._people.raters, self.rng)

    @cached_property
    def _extensions(self) -> dict[int, set[str]]:
        choices = self._people.learner.choose(list(self._displays.values()), 1, self.rng)
        return {
            number: set(compress(display.objects, row.tolist()))
            for (number, display), (row,) in zip(self._displays.items(), choices, strict=True)
        }


@per_study
def _usual_people(study: Study) -> SimulatedPeople:
    return simulated_people(study, Assumptions())
