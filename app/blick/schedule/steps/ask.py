"""Is this object one too? The value is true or false."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from blick.schedule.steps.base import Pretender, require
from blick.schedule.steps.choices import ChoiceStep
from blick.schedule.steps.columns import Rows
from blick.schedule.steps.transcript import Stretch
from blick.schedule.steps.words import one_by_one


class Ask(ChoiceStep):
    response = "yes-no"
    typical_seconds = 6

    def checked(self, value: Any, names: Mapping[str, str]) -> bool:
        require(isinstance(value, bool), "the value must be true or false")
        return bool(value)

    def chosen(self, value: bool) -> list[str]:
        return self.objects if value else []

    def verdicts(self, chosen: list[str], offered: list[str]) -> dict[str, list[str]]:
        return {"Said yes to": chosen, "Said no to": [n for n in offered if n not in chosen]}

    @classmethod
    def simulated(cls, steps: Sequence[Self], person: Pretender) -> list[bool]:
        return [bool(step.pretended(person)) for step in steps]

    @classmethod
    def rows(cls, stretch: Stretch[Self]) -> Rows:
        for trial in stretch.by_trial():
            cells = one_by_one(trial) | {"selected": list(map(int, trial.values()))}
            if trial.steps[0].correct is not None:
                cells["correct"] = [step.marks([answer.value])[0] for _, step, answer in trial]
            yield trial.steps[0].file(), cells
