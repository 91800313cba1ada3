"""Find the same picture. The value is the object that was clicked."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from blick.schedule.steps.base import Pretender, Step, steps_cells
from blick.schedule.steps.columns import STEPS_FILE, Rows
from blick.schedule.steps.masking import Object
from blick.schedule.steps.transcript import Stretch
from blick.schedule.steps.values import checked_objects
from blick.schedule.steps.view import Entries, Entry, Pictures


class Attention(Step):
    target: Object
    objects: list[Object]

    typical_seconds = 5

    def phase(self) -> None:
        return None

    def checked(self, value: Any, names: Mapping[str, str]) -> str:
        return checked_objects([value], self.objects, names)[0]

    def sent(self, value: str, keys: Mapping[str, str]) -> str:
        return keys[value]

    def passed(self, value: str) -> list[bool]:
        return [value == self.target]

    def shown(self) -> tuple[str]:
        return (self.target,)

    @classmethod
    def simulated(cls, steps: Sequence[Self], person: Pretender) -> list[str]:
        return [step.target for step in steps]

    @classmethod
    def rows(cls, stretch: Stretch[Self]) -> Rows:
        correct = [int(answer.value == step.target) for _, step, answer in stretch]
        yield STEPS_FILE, steps_cells(stretch) | {"correct": correct}

    @classmethod
    def entries(cls, stretch: Stretch[Self]) -> Entries:
        for number, step, answer in stretch:
            passed = answer.value == step.target
            entry = Entry(
                "Passed" if passed else "Failed",
                shown=[Pictures("Shown", [(step.target, "example")])],
                answered=[Pictures("Clicked", [(answer.value, "" if passed else "nonmatch")])],
            )
            yield number, "Attention checks", entry
