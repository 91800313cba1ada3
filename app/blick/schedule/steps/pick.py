"""The learner picks further examples among the objects on display. The value is those picked."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from blick.schedule.steps.base import Pretender, steps_cells
from blick.schedule.steps.columns import STEPS_FILE, Rows
from blick.schedule.steps.masking import Object
from blick.schedule.steps.transcript import Stretch
from blick.schedule.steps.values import checked_picks
from blick.schedule.steps.words import Picking, WordStep


class Pick(WordStep):
    candidates: list[Object]

    typical_seconds = 12
    recalled = True

    def checked(self, value: Any, names: Mapping[str, str]) -> list[str]:
        return checked_picks(value, self.candidates, self.picks, names)

    def sent(self, value: list[str], keys: Mapping[str, str]) -> list[str]:
        return [keys[name] for name in value]

    def picked(self, value: list[str], rt_ms: int | None) -> Picking:
        return Picking(value, rt_ms)

    @classmethod
    def simulated(cls, steps: Sequence[Self], person: Pretender) -> list[list[str]]:
        return [person.picks(step.trial) for step in steps]

    @classmethod
    def rows(cls, stretch: Stretch[Self]) -> Rows:
        # The picks stand here too, for those who leave before the trial's first question.
        yield STEPS_FILE, steps_cells(stretch) | {"shown": list(map(tuple, stretch.values()))}
