"""What every kind of step can do. Stored plans are steps as JSON, so fields are only ever added."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Protocol, Self

import msgspec

from blick.schedule.steps.columns import STEPS_FILE, Files, Rows
from blick.schedule.steps.masking import mask_for
from blick.schedule.steps.transcript import Stretch
from blick.schedule.steps.view import Entries
from blick.study.definition import Study


class UnfitValueError(ValueError):
    pass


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
