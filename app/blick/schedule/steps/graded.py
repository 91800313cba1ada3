"""What the steps that take more than a yes or a no about one object have in common."""

from typing import Any, ClassVar, Self

from blick.schedule.steps.columns import Column, Files, Rows
from blick.schedule.steps.transcript import Stretch
from blick.schedule.steps.trial_files import rows_answered_by, trial_columns
from blick.schedule.steps.view import Entries, Fact
from blick.schedule.steps.words import TestingStep, one_by_one
from blick.study.definition import Study


class GradedStep(TestingStep):
    """Each such kind has a file of its own, and a section of the dashboard."""

    file: ClassVar[str]
    # The first holds the step's value.
    answer_columns: ClassVar[tuple[Column, ...]]
    section: ClassVar[str]

    def further_cells(self) -> dict[str, Any]:
        """Those of the other answer columns."""
        return {}

    def fact(self, value: Any) -> Fact:
        return Fact(self.objects[0], value, picture=self.objects[0])

    @classmethod
    def files(cls, study: Study) -> Files:
        used = rows_answered_by(study, cls.response)
        return {cls.file: trial_columns(study, cls.answer_columns)} if used else {}

    @classmethod
    def rows(cls, stretch: Stretch[Self]) -> Rows:
        for trial in stretch.by_trial():
            answers = {cls.answer_columns[0].name: trial.values()}
            yield cls.file, one_by_one(trial) | answers | trial.steps[0].further_cells()

    @classmethod
    def entries(cls, stretch: Stretch[Self]) -> Entries:
        for trial in stretch.by_trial():
            facts = [step.fact(answer.value) for _, step, answer in trial]
            entry = trial.steps[0].entry(stretch.study, stretch.transcript, facts=facts)
            yield trial.numbers[0], cls.section, entry
