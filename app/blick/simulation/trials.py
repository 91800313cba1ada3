"""Between a plan's word-learning steps and the trials that a simulated learner answers."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from blick.schedule.steps import Ask, Choose, Sample, Step
from blick_analysis.planning.learners import Learner, Trial
from blick_analysis.planning.raters import Raters


def trials_of(steps: Iterable[Step], raters: Raters, rng: np.random.Generator) -> dict[int, Trial]:
    """The trials by number. A word's yes/no questions make one trial."""
    trials: dict[int, Trial] = {}
    for step in steps:
        if isinstance(step, Choose | Sample | Ask):
            picked = _picked(step, raters, rng) if isinstance(step, Sample) else []
            asked = trials[step.trial].offered if step.trial in trials else ()
            trials[step.trial] = Trial(
                (*step.examples, *picked), len(step.examples), (*asked, *step.objects)
            )
    return trials


def simulate_trials(
    plan: list[Step], learner: Learner, raters: Raters, rng: np.random.Generator
) -> dict[int, Any]:
    """One person's value for each step that asks for a choice."""
    trials = trials_of(plan, raters, rng)
    choices = learner.choose(list(trials.values()), 1, rng)
    chosen = {
        number: [name for name, yes in zip(trial.offered, row.tolist(), strict=True) if yes]
        for (number, trial), (row,) in zip(trials.items(), choices, strict=True)
    }
    values: dict[int, Any] = {}
    for number, step in enumerate(plan):
        if isinstance(step, Choose):
            values[number] = chosen[step.trial]
        elif isinstance(step, Ask):
            values[number] = step.objects[0] in chosen[step.trial]
        elif isinstance(step, Sample):
            picked = trials[step.trial].examples[len(step.examples) :]
            values[number] = {"picked": list(picked), "chosen": chosen[step.trial]}
    return values


def _picked(step: Sample, raters: Raters, rng: np.random.Generator) -> list[str]:
    """A learner who wants to be right picks the candidates most like the puppet's example."""
    likeness = raters.likeness([(step.examples[0], name) for name in step.candidates])
    best_first = np.lexsort((rng.random(len(likeness)), -likeness))
    return [step.candidates[position] for position in best_first[: step.picks]]
