"""The evidence, and a grid of test objects. The value is those chosen, in click order."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from blick.schedule.steps.base import Pretender
from blick.schedule.steps.choices import ChoiceStep
from blick.schedule.steps.columns import Rows
from blick.schedule.steps.transcript import Stretch
from blick.schedule.steps.values import checked_objects


class GridStep(ChoiceStep):
    def seconds(self) -> float:
        return self.typical_seconds + self.showing_seconds()

    def may_follow_a_check(self) -> bool:
        return True

    @classmethod
    def rows(cls, stretch: Stretch[Self]) -> Rows:
        for number, step, answer in stretch:
            cells, matches = step.cells(stretch.study, stretch.transcript)
            clicks = {name: click for click, name in enumerate(step.chosen(answer.value), 1)}
            click_order = list(map(clicks.get, step.objects))
            selected = [1 if click else 0 for click in click_order]
            cells.update(
                object=step.objects,
                selected=selected,
                match=[matches[name] for name in step.objects],
                position=list(range(1, len(selected) + 1)),
                click_order=click_order,
                step=number,
                rt_ms=answer.rt_ms,
                away_ms=answer.away_ms,
                gap_ms=answer.gap_ms,
            )
            if step.correct is not None:
                cells["correct"] = step.marks(selected)
            yield step.file(), cells


class Choose(GridStep):
    response = "grid"
    typical_seconds = 12

    def checked(self, value: Any, names: Mapping[str, str]) -> list[str]:
        return checked_objects(value, self.objects, names)

    def sent(self, value: list[str], keys: Mapping[str, str]) -> list[str]:
        return [keys[name] for name in value]

    def chosen(self, value: list[str]) -> list[str]:
        return value

    @classmethod
    def simulated(cls, steps: Sequence[Self], person: Pretender) -> list[list[str]]:
        return [step.pretended(person) for step in steps]
