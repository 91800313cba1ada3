"""One simulated person's answer to every step of a plan. Each kind of step simulates itself."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from blick.schedule.steps import Answer, Step
from blick.simulation.trials import trials_of
from blick.study.definition import Study
from blick_analysis.planning.learners import Learner, ModelLearner, Trial
from blick_analysis.planning.raters import RATING_NOISE, Raters, noisy_ratings
from blick_analysis.tree.hierarchy import design_tree

# Standard deviations of log response times: between people, and between one person's steps.
_PACE_SPREAD = 0.25
_STEP_SPREAD = 0.35


def simulate_answers(
    study: Study,
    plan: list[Step],
    rng: np.random.Generator,
    learner: Learner | None = None,
    raters: Raters | None = None,
    *,
    scale_noise: float = RATING_NOISE,
) -> dict[int, Answer]:
    """The answers by step number. By default the person resembles the paper's adults."""
    person = _Person(study, plan, rng, learner, raters, raters.noise if raters else scale_noise)
    by_kind: dict[type[Step], list[int]] = {}
    for number, step in enumerate(plan):
        by_kind.setdefault(type(step), []).append(number)
    values: dict[int, Any] = {}
    for kind, numbers in by_kind.items():
        values.update(zip(numbers, kind.simulated([plan[n] for n in numbers], person), strict=True))
    pace = rng.lognormal(rng.normal(0, _PACE_SPREAD), _STEP_SPREAD, len(plan)).tolist()
    return {
        number: Answer(values[number], round(1000 * step.seconds() * pace[number]))
        for number, step in enumerate(plan)
    }


@dataclass
class _Person:
    """The steps' `Pretender`."""

    study: Study
    plan: list[Step]
    rng: np.random.Generator
    learner: Learner | None
    raters: Raters | None
    scale_noise: float

    def random(self) -> float:
        return self.rng.random()

    def rate_pairs(self, pairs: list[tuple[str, str]], scale: int) -> list[int]:
        return self.rate(self._raters.likeness(pairs).tolist(), scale)

    def rate(self, strengths: list[float], scale: int) -> list[int]:
        return list(noisy_ratings(np.array(strengths), scale, self.scale_noise, self.rng).tolist())

    def picks(self, trial: int) -> list[str]:
        return list(self._trials[trial].examples[self._trials[trial].teacher_examples :])

    def extension(self, trial: int) -> Collection[str]:
        return self._extensions[trial]

    @cached_property
    def _raters(self) -> Raters:
        return self.raters or Raters(design_tree(self.study.objects))

    @cached_property
    def _trials(self) -> dict[int, Trial]:
        return trials_of(self.plan, self._raters, self.rng)

    @cached_property
    def _extensions(self) -> dict[int, set[str]]:
        learner = self.learner or ModelLearner(self._raters.tree, self.study.objects)
        choices = learner.choose(list(self._trials.values()), 1, self.rng)
        return {
            number: set(compress(trial.offered, row.tolist()))
            for (number, trial), (row,) in zip(self._trials.items(), choices, strict=True)
        }
