"""A data set folder as one Excel workbook."""

import csv
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache, partial
from itertools import islice
from operator import call
from pathlib import Path
from typing import Any

from rustpy_xlsxwriter import write_worksheets

from blick.export.dataset import Written
from blick_analysis.formats.spreadsheet import unescape

EXCEL_ROWS = 1_048_576
EXCEL_CHARACTERS = 32_767

Sheet = tuple[str, Any]


def write_workbook(folder: Path, written: Written, out: Path, sheet_rows: int = EXCEL_ROWS) -> None:
    """A sheet for each file, continued on further sheets past Excel's last row."""
    sheets: list[Sheet] = []
    for name, columns in (written.columns | {"codebook.csv": ()}).items():
        numeric = {column.name for column in columns if column.type != "text"}
        sheets += _sheets(folder / name, numeric, sheet_rows - 1)
    facts = {key: str(written.about[key]) for key in ("name", "title", "simulated", "blick")}
    facts |= {f"version {each['version']}": each["method"] for each in written.about["versions"]}
    sheets.append(("study", [{"fact": key, "value": _text(fact)} for key, fact in facts.items()]))
    write_worksheets(
        sheets,
        out,
        bold_headers=True,
        freeze_panes={"general": {"row": 1, "col": 0}},
        column_width={"general": 16},
    )


def _sheets(table: Path, numeric: Collection[str], most: int) -> list[Sheet]:
    """The writer draws on the sheets in turn, so they share one pass over the file."""
    rows = _rows(table)
    header = next(rows)
    # Most cells repeat an earlier one.
    text, number = (lru_cache(2**16)(partial(_value, read)) for read in (_text, float))
    readers = [number if column in numeric else text for column in header]
    records = (dict(zip(header, map(call, readers, row), strict=True)) for row in rows)
    with table.open("rb") as lines:
        total = sum(1 for _ in lines) - 1
    if total > most:  # Only then does it matter that a row can take several lines.
        total = sum(1 for _ in _rows(table)) - 1
    if not total:
        return [(table.stem, [dict.fromkeys(header)])]
    return [
        (f"{table.stem} {part}" if part > 1 else table.stem, islice(records, most))
        for part, _ in enumerate(range(0, total, most), 1)
    ]


def _rows(table: Path) -> Iterator[list[str]]:
    with table.open(encoding="utf-8", newline="") as file:
        yield from csv.reader(file)


def _value(read: Callable[[str], object], cell: str) -> object:
    return read(cell) if cell else None


def _text(cell: str) -> str:
    """A string cell is never run as a formula, so it needs no apostrophe."""
    return unescape(cell)[:EXCEL_CHARACTERS]
