"""Numbers and lists as a journal prints them."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

UNDEFINED = "–"


def defined(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def decimal(value: Any, digits: int = 2) -> str:
    return f"{value:z,.{digits}f}".replace("-", "−") if defined(value) else UNDEFINED


def proportion(value: Any, digits: int = 2) -> str:
    """Without the leading zero, for what cannot exceed 1."""
    return decimal(value, digits).replace("0.", ".", 1)


def percent(value: Any) -> str:
    if not defined(value):
        return UNDEFINED
    return "under 1%" if 0 < value < 0.005 else "over 99%" if 0.995 <= value < 1 else f"{value:.0%}"


def significant(value: Any) -> str:
    """About three digits, for what spans orders of magnitude."""
    return decimal(value, 2 if not defined(value) or value < 10 else 1 if value < 100 else 0)


def p_value(value: Any) -> str:
    return "< .001" if defined(value) and value < 0.001 else proportion(value, 3)


def cell(value: Any, digits: int = 2) -> str:
    """Any value of a table."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Real):
        return decimal(value, 0 if isinstance(value, Integral) else digits)
    return UNDEFINED if value is None else str(value)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Iterable[str], most: int = 8) -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
