"""Enough plans of a study to hold every trial that anyone gets, for saying what people met."""

from collections.abc import Iterable
from functools import cached_property
from itertools import compress, cycle
from typing import TypeVar

from blick.schedule.arrangement import blocks_for
from blick.schedule.plan import attention_objects, schedule
from blick.schedule.steps import Show, Step
from blick.schedule.steps.words import TestingStep
from blick.study.cells import cells, drawable, met_objects, picks, rows_for, tested
from blick.study.definition import Study
from blick_analysis.formats.wording import count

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

    def pictures(self) -> tuple[set[str], bool]:
        """The objects that anyone can meet, and whether chance decides about some of them."""
        certain = {name for step in self.steps(Show) for name in step.objects}
        possible: set[str] = set()
        for conditions in self.cells:
            seen, rows = self.study.at(conditions), rows_for(self.study, conditions)
            if conditions.get("ratings", "nobody") != "nobody":
                certain |= {name for name, item in seen.objects.items() if not item.rated_as}
            if seen.settings.trials.attention_checks:
                possible.update(attention_objects(seen, met_objects(seen, rows)))
            for row in rows:
                certain.update(row.evidence, tested(seen, row))
                possible.update(row.candidates, *(drawable(seen, row)[at] for at in row.drawn))
                if picks(seen, row, conditions) and not row.candidates:
                    possible.update(seen.names_in("training"))
        certain.update(*(step.display for step in self.steps(TestingStep)))
        return certain | possible, not possible <= certain

    def trials_at(self, factor: str, level: str) -> list[list[Answering]]:
        at_level = [each.get(factor) == level for each in self.cells]
        return list(compress(self.trials, cycle(at_level)))


def span(values: Iterable[int], noun: str = "") -> str:
    low, *_, high = sorted([*values] * 2)
    return f"{low:,} to " * (low != high) + _counted(high, noun)


def either(values: Iterable[int], noun: str = "") -> str:
    *others, last = sorted(set(values))
    return f"{', '.join(map(str, others))} or " * bool(others) + _counted(last, noun)


def _counted(number: int, noun: str) -> str:
    return count(number, noun) if noun else f"{number:,}"
