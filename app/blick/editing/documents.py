"""A study's settings, texts and tables as trees of fields, which can be changed one at a time.

A page is its text, and a TOML file its tables. A list of tables there is `{ROWS: {id: table}}`.
A table file is `{"columns": {name: true}, ROWS: {id: {column: cell}}}`.
"""

import csv
import io
import re
import tomllib
from collections.abc import Iterable
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from blick.editing.contents import Content, FileEntry, Listing, RowPlaces, content_of
from blick.study.folders import StudyFolder
from blick.study.texts import read_toml
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.grids import decode, grids
from blick_analysis.formats.spreadsheet import escape
from blick_analysis.formats.tables import column_name, find_table, read_rows

ROWS = "#rows"
# By what the editor calls each table, the columns of which one marks its header.
TABLES = {"objects.csv": ["object"], "trials.csv": ["examples", "prompt"], "items.csv": ["item"]}
_TOML_OR_PAGE = re.compile(r"(conditions/[^/]+/[^/]+/)?(study\.toml|texts\.toml|texts/.+\.md)")

Tree = Any


def is_document(name: str) -> bool:
    return name.lower() in TABLES or bool(_TOML_OR_PAGE.fullmatch(name.lower()))


def real_path(folder: StudyFolder, name: str) -> str | None:
    """A table goes by its CSV name, whatever it was saved as."""
    is_table = name.lower() in TABLES
    return folder.table(name.lower().removesuffix(".csv")) if is_table else folder.find(name)


def document_paths(folder: StudyFolder) -> dict[str, str]:
    """Each document's real path, by its name in lower case."""
    names = [*TABLES, *filter(is_document, folder.files)]
    return {name.lower(): path for name in names if (path := real_path(folder, name))}


def read_documents(folder: StudyFolder, listing: Listing) -> dict[str, Tree]:
    return {
        name: read_document(folder, name, path, listing[path])
        for name, path in document_paths(folder).items()
    }


def read_document(folder: StudyFolder, name: str, path: str, entry: FileEntry) -> Tree:
    if name.lower() in TABLES:
        return read_table(folder, name, path, entry)[0]
    if name.lower().endswith(".md"):
        return re.sub("\r\n?", "\n", decode(folder.read(path), path))
    tree = read_toml(folder, path)
    for key, value in tree.items():
        if _are_tables(value):
            places = _row_places(entry, key, range(1, len(value) + 1))
            tree[key] = {ROWS: {row: value[number - 1] for row, number in places.items()}}
    return tree


def _row_places(entry: FileEntry, key: str, places: Iterable[int]) -> dict[str, int]:
    """Each row's line in a table file, or its number in a TOML list, by its id."""
    # A file that came whole has ids that no change meant for another file can match.
    known = entry.row_places.get(key, {f"r{entry.sha256[:6]}{place}": place for place in places})
    return dict(sorted(known.items(), key=lambda item: item[1]))


def read_table(
    folder: StudyFolder, name: str, path: str, entry: FileEntry
) -> tuple[Tree, dict[int, str]]:
    """Its tree, and the id of the row on each line."""
    data, marks = folder.read(path), TABLES[name.lower()]
    readings = grids(data, path)
    headings = {column_name(cell) for each in readings for _, cells in each.top for cell in cells}
    required = [next((mark for mark in marks if mark in headings), marks[0])]
    columns = find_table(readings, path, required).columns
    by_line = {row.line: row.cells for row in read_rows(data, path, required)}
    ids = {line: row for row, line in _row_places(entry, "", by_line).items()}
    rows = {
        row: {column: cell for column, cell in by_line.get(line, {}).items() if cell}
        for line, row in ids.items()
    }
    return {"columns": dict.fromkeys(filter(None, columns), True), ROWS: rows}, ids


def written(name: str, tree: Tree, before: bytes) -> Content:
    """`before` is the file as it was, whose comments and layout a TOML file keeps."""
    try:
        if name.lower() in TABLES:
            return _written_table(tree, TABLES[name.lower()])
        if name.lower().endswith(".md"):
            return content_of(tree.encode())
        return _written_toml(tree, decode(before, name))
    except (TOMLKitError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{name} cannot hold this change.") from error


def table_bytes(lines: Iterable[Iterable[str]]) -> bytes:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(escape, cells) for cells in lines)
    # Without this mark, Excel misreads accented letters.
    return out.getvalue().encode("utf-8" if out.getvalue().isascii() else "utf-8-sig")


def _written_table(tree: Tree, marks: list[str]) -> Content:
    rows = tree.get(ROWS, {})
    # A cell that one person filled outlasts another's removal of its column.
    in_use = (column for cells in rows.values() for column in cells)
    columns = list(dict.fromkeys([*tree.get("columns", {}), *in_use]))
    columns += [] if set(marks) & set(columns) else marks[:1]
    if any(not column or column != column_name(column) for column in columns):
        raise ValueError("not a column's name")
    lines = [[re.sub("\r\n?", "\n", cells.get(c, "")) for c in columns] for cells in rows.values()]
    places, line = {}, 2
    for row, cells in zip(rows, lines, strict=True):
        places[row] = line
        line += 1 + "".join(cells).count("\n")
    return content_of(table_bytes([columns, *lines]), {"": places})


def _written_toml(tree: Tree, before: str) -> Content:
    wanted, places = {}, RowPlaces()
    for key, value in tree.items():
        if not (isinstance(value, dict) and ROWS in value):
            wanted[key] = value
        elif rows := value[ROWS]:
            wanted[key] = list(rows.values())
            places[key] = {row: number for number, row in enumerate(rows, 1)}
    document = tomlkit.parse(before)
    _bring_to(document, tomllib.loads(before), wanted)
    text = tomlkit.dumps(document)
    # Some layouts, such as dotted keys beside sections, cannot be kept through a change.
    return content_of((text if _says(text, wanted) else tomlkit.dumps(wanted)).encode(), places)


def _says(text: str, wanted: Tree) -> bool:
    try:
        return bool(tomllib.loads(text) == wanted)
    except tomllib.TOMLDecodeError:
        return False


def _bring_to(table: Any, was: dict[str, Any], now: dict[str, Any]) -> None:
    for key in was.keys() - now.keys():
        del table[key]
    for key, value in now.items():
        old = was.get(key)
        if isinstance(value, dict) and isinstance(old, dict):
            _bring_to(table[key], old, value)
        elif _are_tables(value) and _are_tables(old) and len(value) == len(old or []):
            for row, row_was, row_now in zip(table[key], old or [], value, strict=True):
                _bring_to(row, row_was, row_now)
        elif value != old or type(value) is not type(old):
            table[key] = value


def _are_tables(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)
