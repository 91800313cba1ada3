"""The names under which callers still find what the steps now own."""

from collections.abc import Mapping
from typing import Any

from blick.schedule.steps import RATING_SCALE, Answer, Step, UnfitValueError

__all__ = ["RATING_SCALE", "Answer", "UnfitValueError", "checked_value"]


def checked_value(step: Step, value: Any, names: Mapping[str, str]) -> Any:
    return step.checked(value, names)
