"""What a draft changes, in the terms of the editor's pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from typing import Any

import sqlalchemy as sa

from blick.editing.documents import ROWS, TABLES, Tree, document_paths, read_documents
from blick.editing.viewing import DraftOrVersion
from blick_analysis.formats.wording import count, listing

# Of unchanged words, on each side of a change.
CONTEXT = 12
MAX_WORDS = 5000
MAX_ROWS_SHOWN = 20

# Of text, each "kept", "removed" or "added".
Pieces = list[tuple[str, str]]


@dataclass(frozen=True)
class Difference:
    # A file and the keys to a field in it, or nothing for pictures and other files.
    path: list[str]
    summary: str
    pieces: Pieces


def differences(
    connection: sa.Connection, before: DraftOrVersion, after: DraftOrVersion
) -> list[Difference]:
    (was, old_files), (now, new_files) = (_read(connection, each) for each in (before, after))
    found: list[Difference] = []
    for name in dict.fromkeys([*now, *was]):
        if name in TABLES:
            found += _in_table(name, was.get(name), now.get(name))
        else:
            found += _in_fields(name, [], was.get(name), now.get(name))
    by_fate = {
        "added": new_files.keys() - old_files.keys(),
        "removed": old_files.keys() - new_files.keys(),
        "replaced": {p for p, content in new_files.items() if old_files.get(p, content) != content},
    }
    return found + [
        Difference([], f"{count(len(paths), 'file')} {fate}", [("kept", listing(sorted(paths)))])
        for fate, paths in by_fate.items()
        if paths
    ]


def _read(
    connection: sa.Connection, source: DraftOrVersion
) -> tuple[dict[str, Tree], dict[str, str]]:
    folder, files = source.open(connection)
    documents = set(document_paths(folder).values())
    others = {path: entry.digest for path, entry in files.items() if path not in documents}
    return read_documents(folder, files), others


def _in_fields(file: str, path: list[str], was: Tree, now: Tree) -> Iterator[Difference]:
    if isinstance(was, dict | None) and isinstance(now, dict | None):
        was, now = _by_name(was or {}), _by_name(now or {})
        for key in dict.fromkeys([*now, *was]):
            yield from _in_fields(file, [*path, key], was.get(key), now.get(key))
    elif _text(was) != _text(now):
        yield Difference([file, *path], "", _pieces(_text(was), _text(now)))


def _by_name(table: dict[str, Tree]) -> dict[str, Tree]:
    """Rows' ids mean nothing across versions."""
    if ROWS not in table:
        return table
    named = {str(row.get("name", n)): row for n, row in enumerate(table[ROWS].values(), 1)}
    return {**named, "in order": list(named)}


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_text(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ", ".join(f"({_text(v)})" if isinstance(v, list) else _text(v) for v in value)
    return "" if value is None else str(value)


def _pieces(was: str, now: str, context: int = CONTEXT) -> Pieces:
    old, new = (re.findall(r"\w+|\s+|.", text) for text in (was, now))
    if max(len(old), len(new)) > MAX_WORDS or max(len(old), len(new)) <= 3:
        return [(fate, text[:500]) for fate, text in (("removed", was), ("added", now)) if text]
    pieces = []
    for kind, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            pieces += [("removed", "".join(old[a:b])), ("added", "".join(new[c:d]))]
        elif b - a > 2 * context:
            head = old[a : a + context] if a else []
            tail = old[b - context : b] if b < len(old) else []
            pieces.append(("kept", "".join([*head, " … ", *tail])))
        else:
            pieces.append(("kept", "".join(old[a:b])))
    return [(fate, text) for fate, text in pieces if text]


def _in_table(file: str, was: Tree, now: Tree) -> Iterator[Difference]:
    old, new = (
        [_row_text(row) for row in t[ROWS].values() if row] if t else [] for t in (was, now)
    )
    if old != new and sorted(old) == sorted(new):
        yield Difference([file], "", [("kept", "The rows are in another order.")])
        return
    rows: dict[str, list[Pieces]] = {"changed": [], "removed": [], "added": []}
    for kind, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "replace" and b - a == d - c <= MAX_ROWS_SHOWN:
            rows["changed"] += map(partial(_pieces, context=MAX_WORDS), old[a:b], new[c:d])
        elif kind != "equal":
            rows["removed"] += ([("removed", row)] for row in old[a:b])
            rows["added"] += ([("added", row)] for row in new[c:d])
    for fate, found in rows.items():
        if found:
            lines = [piece for row in found[:MAX_ROWS_SHOWN] for piece in (*row, ("kept", "\n"))]
            more = [("kept", "…")] * (len(found) > MAX_ROWS_SHOWN)
            yield Difference([file], f"{count(len(found), 'row')} {fate}", lines + more)


def _row_text(row: dict[str, str]) -> str:
    """With what names the row first, and otherwise whatever the order of the columns."""
    columns = sorted(row, key=lambda column: (column not in ("object", "item", "examples"), column))
    return _text({column: row[column] for column in columns})
