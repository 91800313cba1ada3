"""From a plan's word-learning steps to the trials that a simulated learner answers."""

from collections.abc import Iterable

import numpy as np

from blick.schedule.steps import Pick, Sample, Step
from blick.schedule.steps.words import TestingStep
from blick_analysis.planning.learners import Trial
from blick_analysis.planning.raters import Raters


def trials_of(steps: Iterable[Step], raters: Raters, rng: np.random.Generator) -> dict[int, Trial]:
    """The trials with examples and no right answer, by number. A word's questions make one."""
    trials: dict[int, Trial] = {}
    picked: dict[int, list[str]] = {}
    for step in steps:
        if isinstance(step, Sample | Pick):
            picked[step.trial] = _picked(step, raters, rng)
        if isinstance(step, TestingStep) and step.generalizes:
            asked = trials[step.trial].offered if step.trial in trials else ()
            examples = (*step.examples, *picked.get(step.trial, ()))
            trials[step.trial] = Trial(examples, len(step.examples), (*asked, *step.objects))
    return trials


def _picked(step: Sample | Pick, raters: Raters, rng: np.random.Generator) -> list[str]:
    """A learner who wants to be right picks the candidates most like the puppet's example."""
    likeness = raters.likeness([(step.examples[0], name) for name in step.candidates])
    best_first = np.lexsort((rng.random(len(likeness)), -likeness))
    return [step.candidates[position] for position in best_first[: step.picks]]
