"""Enough plans of a study to hold every trial that anyone gets, for saying what people met."""

from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar

from blick.schedule.arrangement import blocks_for
from blick.schedule.plan import schedule
from blick.schedule.steps import Step
from blick.schedule.steps.words import TestingStep
from blick.study.cells import cells
from blick.study.definition import Study

Kind = TypeVar("Kind", bound=Step)
# The steps in which one trial is answered.
Answering = list[TestingStep]


class Spread:
    """A plan for each cell of the design, in as many rounds as its longest rotation takes."""

    def __init__(self, study: Study) -> None:
        self.study, self.cells = study, cells(study)
        rotations = [
            len(options)
            for conditions in self.cells
            for block in blocks_for(study, conditions)
            for inner in block
            for options in inner
        ]
        if study.passages:
            rotations += [len(study.at(each).settings.sentences.counts) for each in self.cells]
        # In the second round a balanced order of evidence turns.
        slots = range(len(self.cells) * max(2, *rotations, 1))
        self.plans = [schedule(study, slot, seed=0) for slot in slots]

    @property
    def derives_trials(self) -> bool:
        return not self.study.trials and any(self.trials)

    def steps(self, kind: type[Kind]) -> list[Kind]:
        return [step for plan in self.plans for step in plan if isinstance(step, kind)]

    def counts(self, kind: type[Step]) -> list[int]:
        return [sum(isinstance(step, kind) for step in plan) for plan in self.plans]

    @cached_property
    def trials(self) -> list[list[Answering]]:
        """Each plan's trials."""
        found: list[dict[int, Answering]] = [{} for _ in self.plans]
        for plan, trials in zip(self.plans, found, strict=True):
            for step in plan:
                if isinstance(step, TestingStep):
                    trials.setdefault(step.trial, []).append(step)
        return [list(trials.values()) for trials in found]

    def trials_at(self, factor: str, level: str) -> list[list[Answering]]:
        at_level = [each.get(factor) == level for each in self.cells]
        return [own for slot, own in enumerate(self.trials) if at_level[slot % len(at_level)]]


def span(values: Iterable[int], noun: str = "") -> str:
    low, *_, high = sorted([*values] * 2)
    return _counted(f"{low:,}" if low == high else f"{low:,} to {high:,}", noun)


def either(values: Iterable[int], noun: str = "") -> str:
    *others, last = map(str, sorted(set(values)))
    return _counted(f"{', '.join(others)} or {last}" if others else last, noun)


def _counted(numbers: str, noun: str) -> str:
    return f"{numbers} {noun}{'s' * (numbers != '1')}" if noun else numbers
