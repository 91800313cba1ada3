"""What is wrong or doubtful in a study, with the place to point at."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

# Places within one file, each with what is wrong there.
Faults = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Problem:
    """A mistake keeps a study from running. A query is more often a slip than meant."""

    file: str
    # A setting such as `questions[2].name`, a cell such as `line 4, examples`, or nothing.
    place: str
    message: str
    kind: Literal["mistake", "query"] = "mistake"

    def __str__(self) -> str:
        where = ", ".join(filter(None, (self.file, self.place)))
        return f"{where}: {self.message}" if where else self.message


def problem_in(line: str) -> Problem:
    """The readers of files say `FILE, PLACE: MESSAGE`, or `FILE: MESSAGE`."""
    parts = re.fullmatch(r"([^:,]+?\.\w+|[^:,]+(?=:))(?:, ([^:]+))?:? (.*)", line)
    return Problem(parts[1], parts[2] or "", parts[3]) if parts else Problem("", "", line)


def did_you_mean(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """The end of a message: the closest name, if any is close."""
    close = get_close_matches(name, list(known), n=1, cutoff=cutoff)
    return f"; did you mean {close[0]}?" if close else ""
