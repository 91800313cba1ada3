"""A typed answer about one object, such as its name. The value is the text."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from blick.schedule.steps.base import Pretender, require
from blick.schedule.steps.columns import Column, Files, Rows
from blick.schedule.steps.transcript import Stretch
from blick.schedule.steps.trial_files import rows_answered_by, trial_columns
from blick.schedule.steps.values import checked_text
from blick.schedule.steps.view import Entries, Fact
from blick.schedule.steps.words import TestingStep, one_by_one
from blick.study.definition import Study

MAX_LENGTH = 200
FILE = "typed_answers.csv"
_ANSWER = (Column("text", "text", "What was typed, as it was typed."),)
# The share of simulated people who give an object's basic-level name, where it has one.
_BASIC_NAMERS = 0.75


class Write(TestingStep):
    response = "text"
    typical_seconds = 6

    def checked(self, value: Any, names: Mapping[str, str]) -> str:
        text = checked_text(value, MAX_LENGTH, "this step")
        require(bool(text.strip()), "the answer is blank")
        return text

    @classmethod
    def simulated(cls, steps: Sequence[Self], person: Pretender) -> list[str]:
        names = []
        for step in steps:
            item = person.study.objects[step.objects[0]]
            usual, other = item.basic or item.name, item.subordinate or item.superordinate
            names.append(
                (usual if person.random() < _BASIC_NAMERS else other or usual)[:MAX_LENGTH]
            )
        return names

    @classmethod
    def files(cls, study: Study) -> Files:
        return (
            {FILE: trial_columns(study, _ANSWER)} if rows_answered_by(study, cls.response) else {}
        )

    @classmethod
    def rows(cls, stretch: Stretch[Self]) -> Rows:
        for trial in stretch.by_trial():
            yield FILE, one_by_one(trial) | {"text": trial.values()}

    @classmethod
    def entries(cls, stretch: Stretch[Self]) -> Entries:
        for trial in stretch.by_trial():
            facts = [
                Fact(s.objects[0], answer.value, picture=s.objects[0]) for _, s, answer in trial
            ]
            entry = trial.steps[0].entry(stretch.study, stretch.transcript, facts=facts)
            yield trial.numbers[0], "Typed answers", entry
