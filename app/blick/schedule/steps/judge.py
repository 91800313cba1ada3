"""One object on a scale, as of confidence or typicality. The value is a whole number from 1."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from blick.schedule.steps.base import Pretender
from blick.schedule.steps.columns import Column, Files, Rows
from blick.schedule.steps.transcript import Stretch
from blick.schedule.steps.trial_files import rows_answered_by, trial_columns
from blick.schedule.steps.values import checked_rating, made_up_strength
from blick.schedule.steps.view import Entries, Fact
from blick.schedule.steps.words import TestingStep, one_by_one
from blick.study.definition import Study
from blick.study.settings import Trials
from blick.study.trial_table import TrialRow

FILE = "scale_ratings.csv"
_ANSWER = (
    Column("rating", "integer", "The point of the scale that was chosen, from 1."),
    Column("points", "integer", "How many points the scale had."),
)


class Judge(TestingStep):
    scale: int
    low: str = ""
    high: str = ""

    response = "scale"
    typical_seconds = 4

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

    @classmethod
    def files(cls, study: Study) -> Files:
        return (
            {FILE: trial_columns(study, _ANSWER)} if rows_answered_by(study, cls.response) else {}
        )

    @classmethod
    def rows(cls, stretch: Stretch[Self]) -> Rows:
        for trial in stretch.by_trial():
            answers = {"rating": trial.values(), "points": trial.steps[0].scale}
            yield FILE, one_by_one(trial) | answers

    @classmethod
    def entries(cls, stretch: Stretch[Self]) -> Entries:
        for trial in stretch.by_trial():
            facts = [
                Fact(step.objects[0], answer.value, step.scale, step.objects[0])
                for _, step, answer in sorted(trial, key=lambda each: -each[2].value)
            ]
            entry = trial.steps[0].entry(stretch.study, stretch.transcript, facts=facts)
            yield trial.numbers[0], "Answers on a scale", entry
