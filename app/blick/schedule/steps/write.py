"""A typed answer about one object, such as its name. The value is the text."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from blick.schedule.steps.base import Pretender, require
from blick.schedule.steps.columns import Column
from blick.schedule.steps.graded import GradedStep
from blick.schedule.steps.values import checked_text

MAX_LENGTH = 200
# The share of simulated people who give an object's basic-level name, where it has one.
_BASIC_NAMERS = 0.75


class Write(GradedStep):
    response = "text"
    typical_seconds = 6
    file = "typed_answers.csv"
    answer_columns = (Column("text", "text", "What was typed, as it was typed."),)
    section = "Typed answers"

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
