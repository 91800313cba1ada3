"""One participant's answers, as the kinds of step are handed them."""

from collections.abc import Callable, ItemsView, Iterator, Mapping, Sequence, ValuesView
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Generic, TypeVar

from msgspec import Struct

from blick.study.definition import Study

Kind = TypeVar("Kind", covariant=True)


class Answer(Struct, gc=False):
    """A stored response. Objects in `value` go by their names in the study."""

    value: Any
    rt_ms: int | None = None
    away_ms: int | None = None
    gap_ms: int | None = None


class Answers(Mapping[int, Answer]):
    """By step number, in order. They are kept as columns, which is all that an export needs."""

    def __init__(self, numbers: list[int], *columns: list[Any]) -> None:
        """`columns` are the fields of `Answer`."""
        self.numbers, self.columns = numbers, columns

    @classmethod
    def of(cls, answers: Mapping[int, Answer]) -> "Answers":
        if isinstance(answers, Answers):
            return answers
        fields = Answer.__struct_fields__
        return cls([*answers], *([getattr(a, name) for a in answers.values()] for name in fields))

    def part(self, places: slice) -> "Answers":
        return Answers(self.numbers[places], *[column[places] for column in self.columns])

    @cached_property
    def _by_number(self) -> dict[int, Answer]:
        return dict(zip(self.numbers, map(Answer, *self.columns), strict=True))

    def __getitem__(self, number: int) -> Answer:
        return self._by_number[number]

    def __iter__(self) -> Iterator[int]:
        return iter(self.numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def items(self) -> ItemsView[int, Answer]:
        return self._by_number.items()

    def values(self) -> ValuesView[Answer]:
        return self._by_number.values()


class Transcript:
    """A plan, and the answers to it by step number, in order."""

    plan: Sequence[Any]
    answers: Mapping[int, Answer]

    @cached_property
    def trials(self) -> dict[int, list[int]]:
        """The numbers of each trial's steps."""
        numbers: dict[int, list[int]] = {}
        for number, step in enumerate(self.plan):
            numbers.setdefault(_trial_of(step), []).append(number)
        return numbers


@dataclass(slots=True)
class Stretch(Generic[Kind]):
    """Answered steps of one kind."""

    study: Study
    transcript: Transcript
    steps: Sequence[Kind]
    answers: Answers

    @property
    def numbers(self) -> list[int]:
        return self.answers.numbers

    def __iter__(self) -> Iterator[tuple[int, Kind, Answer]]:
        return zip(self.numbers, self.steps, map(Answer, *self.answers.columns), strict=True)

    def cut(self, by: Callable[[Kind], object]) -> Iterator["Stretch[Kind]"]:
        """Its parts, which end wherever `by(step)` changes."""
        start = 0
        for _, members in groupby(self.steps, by):
            steps = list(members)
            places = slice(start, start := start + len(steps))
            yield Stretch(self.study, self.transcript, steps, self.answers.part(places))

    def by_trial(self) -> Iterator["Stretch[Kind]"]:
        return self.cut(_trial_of)

    def values(self) -> list[Any]:
        return self.answers.columns[0]

    def times(self) -> dict[str, Any]:
        """The cells that say when, for one row a step."""
        _, rt_ms, away_ms, gap_ms = self.answers.columns
        return {"step": self.numbers, "rt_ms": rt_ms, "away_ms": away_ms, "gap_ms": gap_ms}


def _trial_of(step: object) -> int:
    return getattr(step, "trial", 0)
