"""Checks of the values that several kinds of step take."""

import zlib
from collections.abc import Mapping
from typing import Any

from blick.schedule.steps.base import UnfitValueError, require


def checked_rating(value: Any, top: int) -> int:
    if type(value) is not int or not 1 <= value <= top:
        raise UnfitValueError(f"a rating is a whole number from 1 to {top}")
    return value


def checked_objects(value: Any, offered: list[str], names: Mapping[str, str]) -> list[str]:
    require(isinstance(value, list), "the value must be a list of objects")
    chosen = [names.get(key, "") if isinstance(key, str) else "" for key in value]
    require(set(chosen) <= set(offered), "an object was not on offer in this step")
    require(len(set(chosen)) == len(chosen), "an object is listed twice")
    return chosen


def checked_picks(
    value: Any, candidates: list[str], picks: int, names: Mapping[str, str]
) -> list[str]:
    picked = checked_objects(value, candidates, names)
    require(len(picked) == picks, f"exactly {picks} objects must be picked")
    return picked


def checked_text(value: Any, most: int, name: str) -> str:
    fits = isinstance(value, str) and len(value) <= most
    require(fits, f"{name} takes text of at most {most} characters")
    require("\0" not in value, f"{name} holds a null character")
    return str(value)


def made_up_strength(*about: str) -> float:
    """From 0 to 1, where a study does not say what is true: arbitrary, but alike for everyone."""
    return zlib.crc32("|".join(about).encode()) / 2**32
