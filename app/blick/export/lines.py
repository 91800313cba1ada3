"""From the cells that steps give to lines of CSV, in the codebook's order of columns.

Choices and ratings are nearly all of a data set, and the csv module's work on each of their cells
would be most of an export. Here it quotes each distinct text once. msgspec then writes a flat list
of those texts and of whole numbers, with the commas between them, several times faster.
"""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any

from msgspec import Raw
from msgspec.json import encode

from blick.schedule.steps.columns import Cells, Files
from blick_analysis.formats.spreadsheet import escape

_MOST_KEPT = 100_000
_END = b"\r\n"
# No UTF-8 text holds this byte.
_NO_CELL = b"\xff"


def line_of(row: Iterable[Any]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(row)
    return line.getvalue().encode()


class _Quoted:
    """Each value as it stands in a line."""

    def __init__(self, exported_names: Mapping[str, str], texts_are_names: bool) -> None:
        self._exported, self._texts_are_names = exported_names, texts_are_names
        self.known: dict[Any, Raw] = {}

    def one(self, value: Any) -> Raw:
        if value not in self.known:
            if len(self.known) > _MOST_KEPT:
                self.known.clear()
            cell = value
            if isinstance(value, tuple):
                cell = escape("|".join(self._exported[name] for name in value))
            elif isinstance(value, str):
                cell = escape(self._exported[value] if self._texts_are_names else value)
            # Alone on a line, an empty cell would get quotes.
            self.known[value] = Raw(line_of(["", cell])[1 : -len(_END)])
        return self.known[value]

    def several(self, values: list[Any]) -> Sequence[Raw]:
        try:
            return itemgetter(*values)(self.known)  # type: ignore[no-any-return]
        except KeyError:
            return [self.one(value) for value in values]


class Lines:
    """For those who saw one version of a study. Each of these files begins with the participant."""

    def __init__(self, files: Files, exported_names: Mapping[str, str]) -> None:
        quoted = {names: _Quoted(exported_names, names) for names in (False, True)}
        self._text = quoted[False]
        self._columns = {
            file: [(c.name, c.type == "integer", quoted[c.names]) for c in columns[1:]]
            for file, columns in files.items()
        }

    def of(self, file: str, participant: str, cells: Cells) -> Iterable[bytes | memoryview]:
        """The lines, in pieces."""
        # One line's items. Neighbouring cells that are the same in every row make one item.
        line: list[Any] = []
        same: list[Any] = []
        varying = {}
        rows = 1
        for name, is_integer, quoted in self._columns[file]:
            value = cells.get(name)
            if value is None:
                same.append(b"")
            elif type(value) is int:
                same.append(b"%d" % value)
            elif type(value) is not list:
                same.append(quoted.one(value))
            elif (rows := len(value)) == 1 or (value[0] is None and value.count(None) == rows):
                same.append(quoted.one(value[0]))
            else:
                if same:
                    line.append(Raw(b",".join(same)))
                    same = []
                varying[len(line)] = value if is_integer and all(value) else quoted.several(value)
                line.append(None)
        # The last item ends the line and begins the next.
        first = bytes(self._text.one(participant))
        line.append(Raw(b",".join(same or [_NO_CELL]) + _END + first))
        items = line * rows
        for place, column in varying.items():
            items[place :: len(line)] = column
        lines = encode(items) if same else encode(items).replace(b"," + _NO_CELL, b"")
        return first, b",", memoryview(lines)[1 : -len(first) - 1]
