"""Times, sizes and names as the dashboard's pages show them."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from blick_analysis.formats.wording import count, decimal, listing

LABELS = {
    "one": "1 example",
    "nonmatch": "Other domain",
    "link": "Plain link",
    "sona": "SONA",
    "connect": "CloudResearch Connect",
}


def label(name: str) -> str:
    return LABELS.get(name) or name.replace("_", " ").capitalize()


def utc(milliseconds: int) -> str:
    return datetime.fromtimestamp(milliseconds / 1000, UTC).strftime("%Y-%m-%d %H:%M")


def duration(minutes: float) -> str:
    return f"{decimal(minutes, 1)} min" if minutes < 120 else f"{decimal(minutes / 60, 1)} h"


def number(value: float) -> str:
    return decimal(value, 1).removesuffix(".0")


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (label, utc, duration, number, count, decimal, listing)
}
