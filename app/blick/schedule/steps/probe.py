"""How similar is the new word to a familiar one? The value is a whole number from 1."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from blick.schedule.steps.base import Pretender, Step
from blick.schedule.steps.columns import PARTICIPANT, STEP, TIMES, TRIAL, WORD, Column, Files, Rows
from blick.schedule.steps.masking import Private
from blick.schedule.steps.transcript import Stretch
from blick.schedule.steps.values import checked_rating, made_up_strength
from blick.schedule.steps.view import Entries, Entry, Fact
from blick.study.definition import Study
from blick.study.passages import SLOT

FILE = "probe_ratings.csv"
ITEM = Column("item", "text", "The item's name. @vN marks one that changed in version N.", True)
COLUMNS = (
    PARTICIPANT,
    TRIAL,
    ITEM,
    WORD,
    Column("sentences", "integer", "How many of the item's first sentences were read."),
    Column("probe", "text", "The known word that the novel word was compared with."),
    Column("rating", "integer", "Likeness, from 1; higher is more alike."),
    STEP,
    *TIMES,
)


class Probe(Step):
    trial: int
    item: Private[str]
    word: str
    sentences: list[str]
    probe: str
    scale: int

    typical_seconds = 3

    def checked(self, value: Any, names: Mapping[str, str]) -> int:
        return checked_rating(value, self.scale)

    @classmethod
    def simulated(cls, steps: Sequence[Self], person: Pretender) -> list[int]:
        return person.rate([step._made_up_likeness() for step in steps], steps[0].scale)

    def _made_up_likeness(self) -> float:
        """It moves from the middle of the scale to the probe's own with each sentence read."""
        read = len(self.sentences)
        return 0.5 + (made_up_strength(self.item, self.probe) - 0.5) * read / (read + 1)

    @classmethod
    def files(cls, study: Study) -> Files:
        return {FILE: COLUMNS} if study.passages else {}

    @classmethod
    def rows(cls, stretch: Stretch[Self]) -> Rows:
        for trial in stretch.by_trial():
            first = trial.steps[0]
            cells = {
                "trial": first.trial,
                "item": first.item,
                "word": first.word,
                "sentences": len(first.sentences),
                "probe": [step.probe for step in trial.steps],
                "rating": trial.values(),
            }
            yield FILE, cells | trial.times()

    @classmethod
    def entries(cls, stretch: Stretch[Self]) -> Entries:
        for trial in stretch.by_trial():
            first = trial.steps[0]
            author = stretch.study.passages[first.item].author
            highest_first = sorted(trial, key=lambda each: -each[2].value)
            entry = Entry(
                f"{first.trial}. {first.word}",
                ", ".join(filter(None, (first.item, author))),
                lines=[sentence.replace(SLOT, first.word) for sentence in first.sentences],
                facts=[Fact(s.probe, answer.value, s.scale) for _, s, answer in highest_first],
            )
            yield trial.numbers[0], "Words and probes", entry
