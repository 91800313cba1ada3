"""One object on a scale, as of confidence or typicality. The value is a whole number from 1."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from blick.schedule.steps.base import Pretender
from blick.schedule.steps.columns import Column
from blick.schedule.steps.graded import GradedStep
from blick.schedule.steps.values import checked_rating, made_up_strength
from blick.schedule.steps.view import Fact
from blick.study.settings import Trials
from blick.study.trial_table import TrialRow


class Judge(GradedStep):
    scale: int
    low: str = ""
    high: str = ""

    response = "scale"
    typical_seconds = 4
    file = "scale_ratings.csv"
    answer_columns = (
        Column("rating", "integer", "The point of the scale that was chosen, from 1."),
        Column("points", "integer", "How many points the scale had."),
    )
    section = "Answers on a scale"

    @classmethod
    def for_row(cls, row: TrialRow, settings: Trials, **fields: Any) -> Self:
        return cls(row.points or settings.points, row.low_label, row.high_label, **fields)

    def checked(self, value: Any, names: Mapping[str, str]) -> int:
        return checked_rating(value, self.scale)

    @classmethod
    def simulated(cls, steps: Sequence[Self], person: Pretender) -> list[int]:
        strengths = [step._strength(person) for step in steps]
        # One call for each length of scale keeps a person's own use of it the same throughout.
        ratings = {scale: person.rate(strengths, scale) for scale in {s.scale for s in steps}}
        return [ratings[step.scale][place] for place, step in enumerate(steps)]

    def _strength(self, person: Pretender) -> float:
        if self.generalizes:
            return 0.9 if self.objects[0] in person.extension(self.trial) else 0.1
        return made_up_strength(self.prompt, self.objects[0])

    def further_cells(self) -> dict[str, Any]:
        return {"points": self.scale}

    def fact(self, value: int) -> Fact:
        return super().fact(value)._replace(top=self.scale)
