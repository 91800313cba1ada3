"""Read a CSV file as people save it: other encodings and separators, titles, empty rows."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from math import inf
from unicodedata import normalize

from charset_normalizer import from_bytes

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.spreadsheet import unescape

SEPARATORS = ",;\t|"
# A table has too little prose to choose among all code pages: given all, half of cp1252 is misread.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932", "cp949", "gb18030"]
HEADER_WITHIN = 50  # rows from the top
MISSING = frozenset({"", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "NULL"})
"""How R, Excel, pandas and databases write a cell that has no value."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column_name(column), "")


@dataclass(frozen=True)
class Layout:
    """Where the table is in a file's text. A column without a heading is named ""."""

    name: str
    text: str
    separator: str
    columns: tuple[str, ...]
    header_line: int

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """The line and raw cells of each row that holds data, with one cell for each column."""
        width = len(self.columns)
        for line, cells in records(self.text, self.separator, self.name):
            if line <= self.header_line or not any(map(str.strip, cells)):
                continue
            if len(cells) != width:
                if any(map(str.strip, cells[width:])):
                    raise InputError(
                        f"{self.name}, line {line}: {len(cells)} cells, but the header has "
                        f"{width}. Put quotes around text that contains {self.separator!r}."
                    )
                cells = (cells + [""] * width)[:width]
            # Files that were pasted together repeat their header.
            if column_name(cells[0]) != self.columns[0] or _names(cells) != self.columns:
                yield line, cells


def read_rows(data: bytes, name: str, required: Sequence[str]) -> list[Row]:
    """The rows under the header that has the `required` columns. Messages call the file `name`."""
    layout = find_layout(decode(data, name), name, required)
    return [
        Row(
            line, {key: clean(cell) for key, cell in zip(layout.columns, cells, strict=True) if key}
        )
        for line, cells in layout.records()
    ]


def decode(data: bytes, name: str) -> str:
    # Tables are not prose, and their "messiness" is no reason to doubt valid UTF-8.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    best = min(readings, key=lambda one: "utf_8" not in one.could_be_from_charset, default=None)
    if best is None or "\0" in str(best)[:1000]:
        raise InputError(f"{name} is not text. Save it as CSV (UTF-8).")
    return str(best)


def find_layout(text: str, name: str, required: Sequence[str]) -> Layout:
    """Find the header: the first row that, with some separator, names every required column."""
    wanted = _names(required)
    candidates = [
        Layout(name, text, separator, _names(cells), line)
        for separator in SEPARATORS
        for line, cells in top_rows(text, separator)
    ]
    if not candidates:
        raise InputError(f"{name} is empty. It needs the columns {', '.join(wanted)}.")
    layout = max(
        candidates,
        key=lambda c: (len(set(wanted) & set(c.columns)), -c.header_line, len(c.columns)),
    )
    place = f"{name}, line {layout.header_line}"
    if missing := [column for column in wanted if column not in layout.columns]:
        found = ", ".join(filter(None, layout.columns))[:200]
        raise InputError(f"{place}: the header lacks {', '.join(missing)}. It has: {found}.")
    seen = set()
    for column in filter(None, layout.columns):
        if column in seen:
            raise InputError(f"{place}: two columns are called {column!r}. Rename one.")
        seen.add(column)
    return layout


def top_rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    """The first rows that are not empty, as far as they can be read with this separator."""
    rows = []
    try:
        for line, cells in islice(records(text[:1_000_000], separator, ""), HEADER_WITHIN):
            if any(map(str.strip, cells)):
                rows.append((line, cells))
    except InputError:
        pass  # A wrong separator trips over quotes. With the right one, `records` reports it.
    return rows


def records(text: str, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line and its cells."""
    # An unclosed quote would swallow the rest of the file in silence, so a last row must come out.
    end = "\uffff"
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    reader = csv.reader(chain(lines, [end]), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith(end):
                if cells == [end]:
                    return
                break
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}. Is a quote left open?") from error
    raise InputError(f"{name}, line {line}: a quote is opened and never closed.")


def clean(cell: str) -> str:
    return unescape(normalize("NFC", cell.strip()))


def folded(name: str) -> str:
    """The same for names that differ only in letter case, width or kind of space."""
    return normalize("NFKC", name).strip().casefold()


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """`Rated as`, `rated-as` and R's `rated.as` all name the column `rated_as`."""
    return re.sub(r"(?<=\w)[\s.\-]+(?=\w)", "_", clean(heading).lower())


def _names(headings: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(column_name, headings))
