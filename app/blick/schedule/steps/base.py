"""What every kind of step can do. Stored plans are steps as JSON, so fields are only ever added."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import msgspec

from blick.schedule.steps.columns import STEPS_FILE, Files, Rows
from blick.schedule.steps.masking import mask_for
from blick.schedule.steps.view import Entries
from blick.study.definition import Study

Kind = TypeVar("Kind", bound="Step", covariant=True)


class UnfitValueError(ValueError):
    pass


class Answer(msgspec.Struct, gc=False):
    """A stored response. Objects in `value` go by their names in the study."""

    value: Any
    rt_ms: int | None = None
    away_ms: int | None = None
    gap_ms: int | None = None


class Transcript:
    """A plan, and the answers to it by step number, in order."""

    plan: list["Step"]
    answers: dict[int, Answer]

    @cached_property
    def trials(self) -> dict[int, list[int]]:
        """The numbers of each trial's steps."""
        numbers: dict[int, list[int]] = {}
        for number, step in enumerate(self.plan):
            numbers.setdefault(getattr(step, "trial", 0), []).append(number)
        return numbers


@dataclass(frozen=True, slots=True)
class Stretch(Generic[Kind]):
    """Answered steps of one kind, from one participant."""

    study: Study
    transcript: Transcript
    numbers: list[int]
    steps: Sequence[Kind]
    answers: list[Answer]

    def __iter__(self) -> Iterator[tuple[int, Kind, Answer]]:
        return zip(self.numbers, self.steps, self.answers, strict=True)

    def by_trial(self) -> Iterator["Stretch[Kind]"]:
        for _, members in groupby(self, lambda each: getattr(each[1], "trial", 0)):
            numbers, steps, answers = zip(*members, strict=True)
            yield Stretch(self.study, self.transcript, [*numbers], steps, [*answers])

    def values(self) -> list[Any]:
        return [answer.value for answer in self.answers]

    def times(self) -> dict[str, Any]:
        """The cells that say when, for one row a step."""
        return {
            "step": self.numbers,
            "rt_ms": [answer.rt_ms for answer in self.answers],
            "away_ms": [answer.away_ms for answer in self.answers],
            "gap_ms": [answer.gap_ms for answer in self.answers],
        }


class Pretender(Protocol):
    """What a simulated person lends to the steps, which run where there is no NumPy."""

    study: Study

    def random(self) -> float: ...

    def rate_pairs(self, pairs: list[tuple[str, str]], scale: int) -> list[int]: ...

    def rate(self, strengths: list[float], scale: int) -> list[int]:
        """A noisy rating for each strength from 0 to 1."""

    def picks(self, trial: int) -> list[str]: ...

    def extension(self, trial: int) -> Collection[str]:
        """Those of the trial's test objects that the person takes the word to apply to."""


class Step(msgspec.Struct, tag_field="kind", tag=str.lower, omit_defaults=True, gc=False):
    """As it stands here, a step takes null and gets a row of steps.csv."""

    # Assumed, not measured: a pilot's median on the dashboard is the figure to pay by.
    typical_seconds: ClassVar[float]
    # Whether later steps show its value, so that the browser needs that again after a reload.
    recalled: ClassVar[bool] = False

    def seconds(self) -> float:
        return self.typical_seconds

    def phase(self) -> str | None:
        """None for a step that belongs to whatever came before it."""
        return "trials"

    def may_follow_a_check(self) -> bool:
        """Whether an attention check just before it would interrupt nothing."""
        return False

    def for_browser(self, keys: Mapping[str, str]) -> dict[str, Any]:
        """`keys` has the opaque string by which the browser knows each object."""
        fields: dict[str, Any] = msgspec.to_builtins(self)
        mask = mask_for(type(self))
        return mask(fields, keys) if mask else fields

    def checked(self, value: Any, names: Mapping[str, str]) -> Any:
        """The value to store. `names` maps the browser's opaque strings to objects."""
        require(value is None, "this step takes null")
        return value

    def sent(self, value: Any, keys: Mapping[str, str]) -> Any:
        """A stored value as the browser sent it."""
        return value

    def passed(self, value: Any) -> list[bool]:
        """Whether each check of attention or comprehension in this step was passed."""
        return []

    def shown(self) -> str | tuple[str]:
        """Its cell of steps.csv. An object's name goes in a tuple."""
        return ""

    @classmethod
    def simulated(cls, steps: Sequence[Self], person: Pretender) -> Sequence[Any]:
        """One person's value for each of a plan's steps of this kind."""
        return [None] * len(steps)

    @classmethod
    def files(cls, study: Study) -> Files:
        """The files besides steps.csv that its rows can go to in this study."""
        return {}

    @classmethod
    def rows(cls, stretch: Stretch[Self]) -> Rows:
        yield STEPS_FILE, steps_cells(stretch)

    @classmethod
    def about_the_person(cls, stretch: Stretch[Self]) -> dict[str, Any]:
        """Its cells of participants.csv."""
        return {}

    @classmethod
    def entries(cls, stretch: Stretch[Self]) -> Entries:
        return iter(())


def steps_cells(stretch: Stretch[Step]) -> dict[str, Any]:
    shown = [step.shown() for step in stretch.steps]
    return {"kind": kind_of(stretch.steps[0]), "shown": shown, **stretch.times()}


def kind_of(step: Step) -> str:
    return str(step.__struct_config__.tag)


def phases_of(plan: list[Step]) -> list[str]:
    """Each step's phase: story, familiarization, trials, ratings or questionnaire."""
    phases = ["story"]
    for step in plan:
        phases.append(step.phase() or phases[-1])
    return phases[1:]


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise UnfitValueError(reason)
