"""One participant's answers as the dashboard lays them out, whatever the kind of step."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple


class Pictures(NamedTuple):
    caption: str
    # Each name in `Study.pictures`, with its role in the evidence or its match to the examples.
    objects: list[tuple[str, str]]


class Fact(NamedTuple):
    label: str
    value: str | float | None
    # With a top, the value is drawn as a bar.
    top: int | None = None
    picture: str | None = None


@dataclass(frozen=True)
class Entry:
    title: str
    hint: str = ""
    shown: list[Pictures] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    answered: list[Pictures] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    # Whether only the title and hint show until it is opened.
    folded: bool = False


# Each entry with the number of its first step and the title of its section.
Entries = Iterator[tuple[int, str, Entry]]
