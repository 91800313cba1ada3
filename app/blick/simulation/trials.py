"""From a plan's word-learning steps to the displays that a simulated learner answers."""

from collections.abc import Iterable, Mapping

import numpy as np

from blick.schedule.steps import Pick, Sample, Step
from blick.schedule.steps.words import TestingStep
from blick.study.definition import Study
from blick_analysis.formats.evidence import Evidence
from blick_analysis.planning import Display, Raters, display_of


def displays_of(
    study: Study,
    steps: Iterable[Step],
    conditions: Mapping[str, str],
    raters: Raters,
    rng: np.random.Generator,
) -> dict[int, Display]:
    """The trials with examples and no right answer, by number. A word's questions make one."""
    asking: dict[int, list[TestingStep]] = {}
    picked: dict[int, list[str]] = {}
    for step in steps:
        if isinstance(step, Sample | Pick):
            picked[step.trial] = _picked(step, raters, rng)
        if isinstance(step, TestingStep) and step.generalizes:
            asking.setdefault(step.trial, []).append(step)
    displays = {}
    for trial, (first, *others) in asking.items():
        evidence = Evidence(
            (*first.examples, *picked.get(trial, ())),
            tuple(first.negative_examples),
            tuple(first.contrast_examples),
            tuple(first.unnamed_examples),
            teacher_examples=len(first.examples),
            conditions={**conditions, **first.conditions, "trial": str(trial)},
        )
        objects = [name for step in (first, *others) for name in step.objects]
        displays[trial] = display_of(evidence, objects, study.objects)
    return displays


def _picked(step: Sample | Pick, raters: Raters, rng: np.random.Generator) -> list[str]:
    """A learner who wants to be right picks the candidates most like the puppet's example."""
    likeness = raters.likeness([(step.examples[0], name) for name in step.candidates])
    best_first = np.lexsort((rng.random(len(likeness)), -likeness))
    return [step.candidates[position] for position in best_first[: step.picks]]
