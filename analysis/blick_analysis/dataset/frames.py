"""Large CSV files as data frames that remember their file and lines, for error messages."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.grids import cell_text, grids
from blick_analysis.formats.tables import MISSING, Table, clean, column_name, find_table

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_ROWS_AT_A_TIME = 2048


def read_frame(data: bytes, name: str, required: Sequence[str]) -> pd.DataFrame:
    """What `tables.read_rows` gives, as categorical columns whose index is the line number."""
    return frame_of(find_table(grids(data, name), name, required))


def frame_of(table: Table) -> pd.DataFrame:
    # Millions of cells hold a few thousand texts, so each cell is kept as the number of its text.
    numbered: dict[str, int] = defaultdict(count().__next__)
    lines, records = array("i"), table.records()
    parts: list[list[NDArray[Any]]] = [[np.zeros(0, np.uint8)] for _ in table.columns]
    while True:
        cells: list[str] = []
        for line, row in islice(records, _ROWS_AT_A_TIME):
            lines.append(line)
            cells += row
        if not cells:
            break
        codes = np.fromiter(map(numbered.__getitem__, cells), np.int32).reshape(-1, len(parts))
        for part, column in zip(parts, codes.T, strict=True):
            part.append(column.astype(np.min_scalar_type(column.max())))
    cleaned = np.array([*map(clean, numbered)], dtype=object)
    frame = pd.DataFrame(
        {
            name: _categorical(part, cleaned)
            for name, part in zip(table.columns, parts, strict=True)
            if name
        },
        index=np.asarray(lines),
        copy=False,
    )
    frame.attrs["file"] = table.name
    return frame


def _categorical(parts: list[NDArray[Any]], texts: NDArray[Any]) -> "pd.Categorical[Any]":
    """Empties `parts`, so that no column is held twice."""
    codes = np.concatenate(parts)
    parts.clear()
    used = np.zeros(len(texts), dtype=bool)
    used[codes] = True
    distinct, renumbered = np.unique(texts[used], return_inverse=True)
    places = np.zeros(len(texts), dtype=np.int32)
    places[used] = renumbered
    return pd.Categorical.from_codes(places[codes], pd.Index(distinct, dtype=object))


def prepared(frame: pd.DataFrame | None, name: str, required: Sequence[str]) -> pd.DataFrame:
    """A copy of a frame from a file or from memory, with its columns checked."""
    if frame is None or frame.columns.empty:
        frame = pd.DataFrame({column: [] for column in required}, dtype=object)
    frame = frame.rename(columns=lambda heading: column_name(str(heading)))
    if missing := [column for column in required if column not in frame]:
        raise InputError(f"The {name} lack the column {', '.join(missing)}.")
    frame.attrs["table"] = name
    return frame


def place(frame: pd.DataFrame, position: int) -> str:
    if "file" in frame.attrs:
        return f"{frame.attrs['file']}, line {frame.index[position]}"
    return f"{frame.attrs.get('table', 'table')}, row {frame.index[position]}"


def refuse(frame: pd.DataFrame, faulty: Booleans, explain: Callable[[Any], str]) -> None:
    """Stop at the first faulty row, if there is one. `explain` is given that row."""
    if faulty.any():
        first, others = int(faulty.argmax()), int(faulty.sum()) - 1
        more = f" ({others:,} more like it.)" if others else ""
        raise InputError(f"{place(frame, first)}: {explain(frame.iloc[first])}{more}")


def refuse_repeats(frame: pd.DataFrame, key: Sequence[str]) -> None:
    def explain(row: Any) -> str:
        first = int((frame[list(key)] == row[list(key)]).all(axis=1).argmax())
        values = ", ".join(f"{column} {row[column]}" for column in key)
        return f"a duplicate of {place(frame, first)} ({values})."

    if not _all_differ(frame, key):
        refuse(frame, frame.duplicated(list(key)).to_numpy(), explain)


def _all_differ(frame: pd.DataFrame, key: Sequence[str]) -> bool:
    """Sure only if true. On millions of rows it takes a third of `duplicated`'s memory."""
    combined = np.zeros(len(frame), np.int64)
    for column in key:
        codes, distinct = pd.factorize(frame[column], size_hint=1)
        combined *= len(distinct) + 1
        combined += codes
    combined.sort()
    return bool((combined[1:] != combined[:-1]).all())


def convert(values: "pd.Series[Any]", function: Callable[[str], Any], dtype: Any) -> NDArray[Any]:
    """Apply a function to each cell's text. It runs once for each distinct value."""
    # Without the hint, the hash table is made large enough for every row to differ.
    codes, distinct = pd.factorize(values, size_hint=1)
    # The last result stands for missing cells, whose code is -1.
    return np.array([*map(function, map(cell_text, distinct.tolist())), function("")], dtype)[codes]


def texts(values: "pd.Series[Any]") -> "pd.Series[Any]":
    return pd.Series(convert(values, str, object), index=values.index, dtype=object, copy=False)


def numbers(frame: pd.DataFrame, column: str) -> Floats:
    """A column's numbers, with a decimal point or comma. A missing value is NaN."""
    cells = frame[column]
    if pd.api.types.is_numeric_dtype(cells):
        values = cells.to_numpy(dtype=float, na_value=np.nan)
    else:
        values = convert(cells, number, float)
        commas = convert(cells, lambda cell: "," in cell, bool)
        if commas.any() and (np.abs(values[~commas]) >= 100).any():
            grouped = convert(cells, lambda cell: bool(_THOUSANDS.fullmatch(cell)), bool)
            refuse(
                frame,
                grouped & (grouped == commas).all(),
                lambda row: (
                    f"the comma in {row[column]!r} may mark decimals or thousands. "
                    "Save the numbers without thousands separators."
                ),
            )
    refuse(frame, np.isinf(values), lambda row: f"{column} is '{row[column]}', not a number.")
    return values


def number(cell: str) -> float:
    """NaN for a missing value, and infinity for what is not a finite number."""
    if cell in MISSING:
        return np.nan
    try:
        return np.inf if "_" in cell else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return np.inf
