"""What the steps that end in a yes or a no for each test object have in common."""

from typing import Any, Self

from blick.schedule.steps.base import Pretender
from blick.schedule.steps.columns import Column, Files
from blick.schedule.steps.masking import Object
from blick.schedule.steps.transcript import Stretch
from blick.schedule.steps.trial_files import rows_answered_by, trial_columns
from blick.schedule.steps.values import made_up_strength
from blick.schedule.steps.view import Entries, Pictures
from blick.schedule.steps.words import TestingStep
from blick.study.definition import Study
from blick.study.settings import Trials
from blick.study.trial_table import TrialRow
from blick_analysis.formats.taxonomy import MATCHES

# Only the first holds generalizations from examples, which is what the models explain.
CHOICES, PRACTICE, SELECTIONS = "choices.csv", "practice.csv", "selections.csv"
_SELECTED = Column("selected", "integer", "1 if the object was selected or got a yes, else 0.")
_CLICK_ORDER = Column("click_order", "integer", "Place among the selected objects, from 1.")
_CORRECT = Column("correct", "integer", "1 if this object was rightly taken or left, else 0.")
_BEST_FIRST = {match: place for place, match in enumerate((*MATCHES, ""))}


def _file_for(trial: "TrialRow | ChoiceStep") -> str:
    return PRACTICE if trial.correct is not None else CHOICES if trial.examples else SELECTIONS


class ChoiceStep(TestingStep, kw_only=True):
    # In a practice trial, those of the step's objects that ought to be chosen.
    correct: list[Object] | None = None

    @classmethod
    def for_row(cls, row: TrialRow, settings: Trials, **fields: Any) -> Self:
        if row.correct is not None:
            fields["correct"] = [name for name in fields["objects"] if name in row.correct]
        return cls(**fields)

    @property
    def generalizes(self) -> bool:
        return self.file() == CHOICES

    def chosen(self, value: Any) -> list[str]:
        """The objects that a stored value takes the word to apply to, in click order."""
        raise NotImplementedError

    def passed(self, value: Any) -> list[bool]:
        return [] if self.correct is None else [set(self.chosen(value)) == set(self.correct)]

    def pretended(self, person: Pretender) -> list[str]:
        if self.correct is not None:
            return self.correct
        if not self.generalizes:
            return [name for name in self.objects if made_up_strength(self.prompt, name) > 0.5]
        return [name for name in self.objects if name in person.extension(self.trial)]

    def file(self) -> str:
        return _file_for(self)

    def marks(self, selected: list[int]) -> list[int]:
        """Whether each of the step's objects was answered rightly, in a practice trial."""
        right = self.correct or []
        return [
            int((name in right) == yes) for name, yes in zip(self.objects, selected, strict=True)
        ]

    @classmethod
    def files(cls, study: Study) -> Files:
        used = [CHOICES] * bool(study.objects)
        used += map(_file_for, rows_answered_by(study, cls.response))
        columns = trial_columns(study, (_SELECTED,), (_CLICK_ORDER,))
        return {file: (*columns, _CORRECT) if file == PRACTICE else columns for file in used}

    @classmethod
    def entries(cls, stretch: Stretch[Self]) -> Entries:
        for trial in stretch.by_trial():
            first = trial.steps[0]
            _, matches = first.cells(stretch.study, stretch.transcript)
            chosen = [name for _, step, answer in trial for name in step.chosen(answer.value)]
            groups = first.verdicts(chosen, [name for s in trial.steps for name in s.objects])
            if first.correct is not None:
                groups["Right"] = [name for step in trial.steps for name in step.correct or []]
            answered = []
            for caption, names in groups.items():
                marked = [(name, matches[name]) for name in names]
                answered.append(Pictures(caption, sorted(marked, key=lambda m: _BEST_FIRST[m[1]])))
            entry = first.entry(stretch.study, stretch.transcript, answered=answered)
            yield trial.numbers[0], "Choices" if first.correct is None else "Practice", entry

    def verdicts(self, chosen: list[str], offered: list[str]) -> dict[str, list[str]]:
        return {"Chose": chosen}
