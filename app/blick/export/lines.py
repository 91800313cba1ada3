"""From the cells that steps give to lines of CSV, in the codebook's order of columns.

Choices and ratings are nearly all of a data set, and hold few distinct values. Quoting each value
once and joining whole columns is several times faster than the csv module's work on every row.
"""

import csv
import io
from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

from blick.schedule.steps.columns import PARTICIPANT, Cells, Files
from blick_analysis.formats.spreadsheet import escape

_MOST_KEPT = 100_000


class _Quoted(dict[Any, str]):
    """Each value as it stands in a line."""

    def __init__(self, exported_names: Mapping[str, str], texts_are_names: bool) -> None:
        self._exported, self._texts_are_names = exported_names, texts_are_names

    def __missing__(self, value: Any) -> str:
        if len(self) > _MOST_KEPT:
            self.clear()
        if isinstance(value, tuple):
            cell = _quoted("|".join(self._exported[name] for name in value))
        elif isinstance(value, str):
            cell = _quoted(self._exported[value] if self._texts_are_names else value)
        else:
            cell = "" if value is None else str(value)
        self[value] = cell
        return cell


def _quoted(text: str) -> str:
    line = io.StringIO()
    # Alone on a line, an empty cell would get quotes.
    csv.writer(line).writerow([escape(text), ""])
    return line.getvalue().removesuffix(",\r\n")


class Lines:
    """For those who saw one version of a study."""

    def __init__(self, files: Files, exported_names: Mapping[str, str]) -> None:
        quoted = {names: _Quoted(exported_names, names) for names in (False, True)}
        self._quoted_code = quoted[False]
        self._columns = {
            file: [(c.name, quoted[c.names]) for c in columns[1:]]
            for file, columns in files.items()
            if columns[0] == PARTICIPANT
        }

    def of(self, file: str, participant: str, cells: Cells) -> str:
        parts: list[Iterable[str]] = []
        # Neighbouring cells that are the same in every row are joined once.
        constant = [self._quoted_code[participant]]
        rows = 1
        for name, quoted in self._columns[file]:
            value = cells.get(name)
            if type(value) is not list:
                constant.append(quoted[value])
                continue
            rows = len(value)
            if value[0] is None and value.count(None) == rows:
                constant.append("")
                continue
            if constant:
                parts.append(repeat(",".join(constant), rows))
                constant = []
            parts.append(map(quoted.__getitem__, value))
        if constant:
            parts.append(repeat(",".join(constant), rows))
        return "\r\n".join(map(",".join, zip(*parts, strict=True))) + "\r\n"
