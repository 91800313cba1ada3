"""What a draft changes, in the terms of the editor's pages."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

import sqlalchemy as sa

from blick.editing.documents import ROWS, TABLES, Tree, document_paths, read_documents
from blick.editing.viewing import Source
from blick_analysis.formats.wording import count, listing

# Of unchanged words, on each side of a change.
CONTEXT = 12
MAX_WORDS = 5000
MAX_ROWS_SHOWN = 20


@dataclass(frozen=True)
class Difference:
    file: str
    place: str
    # Pieces of text, each "kept", "removed" or "added".
    pieces: list[tuple[str, str]]


def differences(connection: sa.Connection, before: Source, after: Source) -> list[Difference]:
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
        Difference(
            "files", f"{count(len(paths), 'file')} {fate}", [("kept", listing(sorted(paths)))]
        )
        for fate, paths in by_fate.items()
        if paths
    ]


def _read(connection: sa.Connection, source: Source) -> tuple[dict[str, Tree], dict[str, str]]:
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
        yield Difference(file, ".".join(path), _pieces(_text(was), _text(now)))


def _by_name(table: dict[str, Tree]) -> dict[str, Tree]:
    """Rows' ids mean nothing across versions."""
    if ROWS not in table:
        return table
    named = {str(row.get("name", n)): row for n, row in enumerate(table[ROWS].values(), 1)}
    return {**named, "(their order)": list(named)}


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_text(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ", ".join(f"({_text(v)})" if isinstance(v, list) else _text(v) for v in value)
    return "" if value is None else str(value)


def _pieces(was: str, now: str) -> list[tuple[str, str]]:
    old, new = (re.findall(r"\w+|\s+|.", text) for text in (was, now))
    if max(len(old), len(new)) > MAX_WORDS or max(len(old), len(new)) <= 3:
        return [(fate, text[:500]) for fate, text in (("removed", was), ("added", now)) if text]
    pieces = []
    for kind, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            pieces += [("removed", "".join(old[a:b])), ("added", "".join(new[c:d]))]
        elif b - a > 2 * CONTEXT:
            head = old[a : a + CONTEXT] if a else []
            tail = old[b - CONTEXT : b] if b < len(old) else []
            pieces.append(("kept", "".join([*head, " … ", *tail])))
        else:
            pieces.append(("kept", "".join(old[a:b])))
    return [(fate, text) for fate, text in pieces if text]


def _in_table(file: str, was: Tree, now: Tree) -> Iterator[Difference]:
    old, new = (
        [_text(dict(sorted(row.items(), key=_name_first))) for row in t[ROWS].values() if row]
        if t
        else []
        for t in (was, now)
    )
    for fate, rows in (
        ("removed", Counter(old) - Counter(new)),
        ("added", Counter(new) - Counter(old)),
    ):
        if rows:
            shown = [(fate, f"{row}\n") for row in list(rows.elements())[:MAX_ROWS_SHOWN]]
            more = [("kept", "…")] if rows.total() > MAX_ROWS_SHOWN else []
            yield Difference(file, f"{count(rows.total(), 'row')} {fate}", shown + more)
    if old != new and sorted(old) == sorted(new):
        yield Difference(file, "", [("kept", "The rows are in another order.")])


def _name_first(cell: tuple[str, str]) -> tuple[bool, str]:
    return cell[0] not in ("object", "item", "examples"), cell[0]
