"""Find a table in a file as people save it: with titles, empty rows and any letter case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath
from unicodedata import normalize

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.grids import Grid, Rows, grids
from blick_analysis.formats.spreadsheet import unescape

MISSING = frozenset({"", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "NULL"})
"""How R, Excel, pandas and databases write a cell that has no value."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column_name(column), "")


@dataclass(frozen=True)
class Table:
    """Where the table is in a file. A column without a heading is named ""."""

    name: str
    grid: Grid
    columns: tuple[str, ...]
    header_line: int

    def records(self) -> Rows:
        """The line and raw cells of each row that holds data, with one cell for each column."""
        columns, width = self.columns, len(self.columns)
        for line, cells in self.grid.rows():
            if line <= self.header_line or not any(map(str.strip, cells)):
                continue
            if len(cells) != width:
                if any(map(str.strip, cells[width:])):
                    raise InputError(
                        f"{self.name}, line {line}: {len(cells)} cells, but the header has "
                        f"{width}. Put quotes around text that contains {self.grid.separator!r}."
                    )
                cells = (cells + [""] * width)[:width]
            # Files that were pasted together repeat their header.
            if column_name(cells[0]) != columns[0] or column_names(cells) != columns:
                yield line, cells


def read_rows(data: bytes, name: str, required: Sequence[str]) -> list[Row]:
    """The rows under the header that has the `required` columns. Messages call the file `name`."""
    table = find_table(grids(data, name), name, required)
    return [
        Row(line, {key: clean(cell) for key, cell in zip(table.columns, cells, strict=True) if key})
        for line, cells in table.records()
    ]


def find_table(readings: Sequence[Grid], name: str, required: Sequence[str]) -> Table:
    """Find the header: the first row that, in some reading, names every required column."""
    wanted = column_names(required)

    def fit(table: Table) -> tuple[int, int, int]:
        return len(set(wanted) & set(table.columns)), -table.header_line, len(table.columns)

    candidates = [
        max((Table(name, grid, column_names(cells), line) for line, cells in grid.top), key=fit)
        for grid in readings
        if grid.top
    ]
    if not candidates:
        raise InputError(f"{name} is empty. It needs the columns {', '.join(wanted)}.")
    candidates.sort(key=fit, reverse=True)
    table = only_table([t for t in candidates if set(wanted) <= set(t.columns)] or candidates[:1])
    place = f"{name}, line {table.header_line}"
    if missing := [column for column in wanted if column not in table.columns]:
        found = ", ".join(filter(None, table.columns))[:200]
        raise InputError(f"{place}: the header lacks {', '.join(missing)}. It has: {found}.")
    seen = set()
    for column in filter(None, table.columns):
        if column in seen:
            raise InputError(f"{place}: two columns are called {column!r}. Rename one.")
        seen.add(column)
    return table


def only_table(fitting: Sequence[Table]) -> Table:
    """The first, unless they are several sheets: then it is the one that has the file's name."""
    first = fitting[0]
    if len(fitting) == 1 or not first.grid.sheet:
        return first
    stem = PurePath(first.name).stem
    for table in fitting:
        if folded(table.grid.sheet) == folded(stem):
            return table
    sheets = ", ".join(table.grid.sheet for table in fitting)
    raise InputError(
        f"{first.name}: several sheets could be the table ({sheets}). "
        f"Name the right one {stem}, or remove the others."
    )


def clean(cell: str) -> str:
    return unescape(normalize("NFC", cell.strip()))


def folded(name: str) -> str:
    """The same for names that differ only in letter case, width or kind of space."""
    return normalize("NFKC", name).strip().casefold()


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """`Rated as`, `rated-as` and R's `rated.as` all name the column `rated_as`."""
    return re.sub(r"(?<=\w)[\s.\-]+(?=\w)", "_", clean(heading).lower())


def column_names(headings: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(column_name, headings))
