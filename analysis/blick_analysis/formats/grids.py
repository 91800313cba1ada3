"""From a file's bytes to text, and from a text file or a workbook to rows of cells."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice

import webencodings
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from blick_analysis.formats.errors import InputError

TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx")
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows from the top
LARGEST_WORKBOOK = 500_000_000  # bytes, unpacked
_PIECE = 2**20
Rows = Iterator[tuple[int, list[str]]]
"""Each row's first line, and its cells."""


@dataclass(frozen=True)
class Grid:
    """One way to read a file: a sheet of a workbook, or text split at one separator."""

    rows: Callable[[], Rows]
    sheet: str = ""
    separator: str = ""

    @cached_property
    def top(self) -> list[tuple[int, list[str]]]:
        """The first rows that are not empty, as far as they can be read."""
        top = []
        try:
            for line, cells in islice(self.rows(), HEADER_WITHIN):
                if any(map(str.strip, cells)):
                    top.append((line, cells))
        except InputError:
            pass  # A wrong separator trips over quotes. With the right one, `rows` reports it.
        return top


def decode(data: bytes, name: str) -> str:
    return data.decode(_encoding(data, name))


def grids(data: bytes, name: str) -> list[Grid]:
    if name.lower().endswith((".xlsx", ".xls", ".ods")):
        return _sheets(data, name)
    split = partial(_split, data, _encoding(data, name), name)
    return [Grid(partial(split, each), separator=each) for each in SEPARATORS]


def _encoding(data: bytes, name: str) -> str:
    """UTF-8, or UTF-16 by its byte-order mark. Any other would have to be guessed."""
    # In pieces, so that a large file is not held twice.
    pieces = (data[start : start + _PIECE] for start in range(0, len(data), _PIECE))
    line = 1
    try:
        texts, encoding = webencodings.iter_decode(pieces, "utf-8", errors="strict")
        for text in texts:
            before, null, _ = text.partition("\0")
            line += before.count("\n")
            if null:
                raise _not_unicode(name, line)
    except UnicodeDecodeError as error:
        raise _not_unicode(name, line + error.object[: error.start].count(b"\n")) from error
    return "utf-8-sig" if encoding.name == "utf-8" else "utf-16"


def _not_unicode(name: str, line: int) -> InputError:
    other = ", or as a workbook (.xlsx)" * name.lower().endswith((".csv", ".tsv"))
    return InputError(f"{name}, line {line}: the text is not UTF-8. Save it as UTF-8{other}.")


def _split(data: bytes, encoding: str, name: str, separator: str) -> Rows:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    # An unclosed quote would swallow the rest of the file in silence, so a last row must come out.
    end = "\uffff"
    reader = csv.reader(chain(lines, [end]), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells and end in cells[-1]:
                if cells == [end]:
                    return
                break
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}. Is a quote left open?") from error
    raise InputError(f"{name}, line {line}: a quote is opened and never closed.")


def _sheets(data: bytes, name: str) -> list[Grid]:
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            with zipfile.ZipFile(io.BytesIO(data)) as parts:
                if sum(part.file_size for part in parts.infolist()) > LARGEST_WORKBOOK:
                    raise InputError(
                        f"{name} unpacks to over {LARGEST_WORKBOOK // 10**6} MB. Save it as CSV."
                    )
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False)
            for title in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{name} cannot be opened as a workbook: {error}.") from error
    return [Grid(partial(_sheet_rows, each), title) for title, each in sheets.items() if each.start]


def _sheet_rows(sheet: CalamineSheet) -> Rows:
    for line, cells in enumerate(sheet.iter_rows(), 1):
        yield line, list(map(cell_text, cells))


def cell_text(value: object) -> str:
    """Workbooks hold whole numbers as floats, as pandas does in a column with gaps."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
