"""How similar are two objects? The value is a whole number from 1."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from blick.schedule.steps.base import Pretender, Step
from blick.schedule.steps.columns import PARTICIPANT, STEP, TIMES, Column, Files, Rows
from blick.schedule.steps.masking import Object
from blick.schedule.steps.transcript import Stretch
from blick.schedule.steps.values import checked_rating
from blick.schedule.steps.view import Entries, Entry, Pictures
from blick.study.definition import Study
from blick_analysis.formats.wording import count

RATING_SCALE = 9
FILE = "ratings.csv"
COLUMNS = (
    PARTICIPANT,
    Column("object_a", "text", "The object shown first in reading order.", names=True),
    Column("object_b", "text", "The object shown second.", names=True),
    Column("rating", "integer", f"Similarity from 1 to {RATING_SCALE}; higher is more alike."),
    STEP,
    *TIMES,
)


class Rate(Step):
    objects: list[Object]

    typical_seconds = 2.5

    def phase(self) -> str:
        return "ratings"

    def may_follow_a_check(self) -> bool:
        return True

    def checked(self, value: Any, names: Mapping[str, str]) -> int:
        return checked_rating(value, RATING_SCALE)

    @classmethod
    def simulated(cls, steps: Sequence[Self], person: Pretender) -> list[int]:
        pairs = [(step.objects[0], step.objects[1]) for step in steps]
        return person.rate_pairs(pairs, RATING_SCALE)

    @classmethod
    def files(cls, study: Study) -> Files:
        return {FILE: COLUMNS} if study.objects else {}

    @classmethod
    def rows(cls, stretch: Stretch[Self]) -> Rows:
        cells = {
            "object_a": [step.objects[0] for step in stretch.steps],
            "object_b": [step.objects[1] for step in stretch.steps],
            "rating": stretch.values(),
        }
        yield FILE, cells | stretch.times()

    @classmethod
    def entries(cls, stretch: Stretch[Self]) -> Entries:
        pairs: dict[int, list[Pictures]] = {rating: [] for rating in range(RATING_SCALE, 0, -1)}
        for _, step, answer in stretch:
            pairs[answer.value].append(Pictures("", [(name, "") for name in step.objects]))
        for rating, rated in pairs.items():
            entry = Entry(f"Rated {rating}", count(len(rated), "pair"), answered=rated, folded=True)
            yield stretch.numbers[0], "Similarity ratings", entry
