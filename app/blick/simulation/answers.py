"""One simulated person's answer to every step of a plan."""

import math
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from blick.schedule.answers import RATING_SCALE, Answer
from blick.schedule.description import SECONDS
from blick.schedule.steps import Attention, Probe, Questionnaire, Rate, Step, kind_of
from blick.simulation.trials import simulate_trials
from blick.study.definition import Study
from blick_analysis.planning.learners import Learner, ModelLearner
from blick_analysis.planning.raters import RATING_NOISE, Raters, noisy_ratings
from blick_analysis.tree.hierarchy import design_tree

# Standard deviations of log response times: between people, and between one person's steps.
_PACE_SPREAD = 0.25
_STEP_SPREAD = 0.35

Values = Iterator[tuple[int, Any]]


def simulate_answers(
    study: Study,
    plan: list[Step],
    rng: np.random.Generator,
    learner: Learner | None = None,
    raters: Raters | None = None,
    *,
    probe_noise: float = RATING_NOISE,
) -> dict[int, Answer]:
    """The answers by step number. By default the person resembles the paper's adults."""
    values = dict(_other_values(plan, rng))
    if study.settings.task == "sentences":
        values.update(_probe_values(plan, study.settings.sentences.scale, probe_noise, rng))
    else:
        raters = raters or Raters(design_tree(study.objects))
        learner = learner or ModelLearner(raters.tree, study.objects)
        values.update(simulate_trials(plan, learner, raters, rng))
        values.update(_rating_values(plan, raters, rng))
    pace = rng.lognormal(rng.normal(0, _PACE_SPREAD), _STEP_SPREAD, len(plan)).tolist()
    return {
        number: Answer(values.get(number), round(1000 * SECONDS[kind_of(step)] * pace[number]))
        for number, step in enumerate(plan)
    }


def _rating_values(plan: list[Step], raters: Raters, rng: np.random.Generator) -> Values:
    pairs = {n: (s.objects[0], s.objects[1]) for n, s in enumerate(plan) if isinstance(s, Rate)}
    ratings = raters.rate(raters.likeness(list(pairs.values())), RATING_SCALE, rng)
    return zip(pairs, ratings.tolist(), strict=True)


def _probe_values(plan: list[Step], scale: int, noise: float, rng: np.random.Generator) -> Values:
    probes = {number: step for number, step in enumerate(plan) if isinstance(step, Probe)}
    likeness = np.array([_made_up_likeness(step) for step in probes.values()])
    return zip(probes, noisy_ratings(likeness, scale, noise, rng).tolist(), strict=True)


def _made_up_likeness(step: Probe) -> float:
    """A study does not say what its words mean, so this is arbitrary, but alike for everyone.

    It moves from the middle of the scale towards the probe's own value with each sentence read.
    """
    own = zlib.crc32(f"{step.item}|{step.probe}".encode()) / 2**32
    return 0.5 + (own - 0.5) * len(step.sentences) / (len(step.sentences) + 1)


def _other_values(plan: list[Step], rng: np.random.Generator) -> Values:
    for number, step in enumerate(plan):
        if isinstance(step, Attention):
            yield number, step.target
        elif isinstance(step, Questionnaire):
            yield number, {question["name"]: _reply(question, rng) for question in step.questions}


def _reply(question: dict[str, Any], rng: np.random.Generator) -> str | float:
    if question["type"] == "choice":
        return str(question["options"][rng.integers(len(question["options"]))])
    if question["type"] == "text":
        return "simulated"
    low, high = question["min"], question["max"]
    if low is None:
        low = 0 if high is None or high > 0 else high - 100
    high = low + 100 if high is None else high
    # Bounds are set wide to catch slips, and answers such as ages lie near the lower one.
    number = low + (high - low) * float(rng.beta(2, 9))
    return math.ceil(number) if math.ceil(number) <= high else float(number)
