"""Sorting the rows that are left in a damaged SQLite file into their tables."""

import json
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from blick.rescue.sqlite_pages import Pages, StoredRow, Value

# The indexed values, by the id of their row.
IndexEntries = dict[Value, list[Value]]

_KINDS: list[tuple[Any, tuple[type, ...]]] = [
    (sa.Integer | sa.Boolean, (int,)),
    (sa.LargeBinary, (bytes,)),
    (sa.String, (str,)),
    (object, (str, int, float)),
]


@dataclass
class Salvaged:
    # The tables that may lack rows.
    holed: set[str]
    rows: int = 0
    indexes: dict[str, IndexEntries] = field(default_factory=dict)


@dataclass(frozen=True)
class _Layout:
    """How a table's rows lie in the file."""

    name: str
    columns: list[sa.Column[Any]]
    has_rowid: bool
    # The place of a key that is stored as the rowid.
    rowid_at: int | None

    def values(self, row: StoredRow) -> list[Any]:
        return [row.rowid if at == self.rowid_at else value for at, value in enumerate(row.values)]

    def fits(self, row: StoredRow) -> bool:
        """A row from before a migration lacks the columns that it added."""
        return (
            self.has_rowid == (row.rowid is not None)
            and len(row.values) <= len(self.columns)
            and all(map(_can_hold, self.columns, self.values(row)))
        )

    def insert(self, target: sa.Connection, rows: list[StoredRow]) -> int:
        for width, alike in groupby(map(self.values, rows), len):
            names = ", ".join(f'"{column.name}"' for column in self.columns[:width])
            marks = ", ".join("?" * width)
            statement = f'INSERT OR IGNORE INTO "{self.name}" ({names}) VALUES ({marks})'
            target.exec_driver_sql(statement, list(map(tuple, alike)))
        return len(rows)


def roots_in(pages: Pages) -> dict[str, int]:
    """The first page of each table and index, as far as the file's list of them can be read."""
    entries = (row.values for page in pages.tree(1) for row in page.rows if len(row.values) == 5)
    return {str(name): root for _, name, _, root, _ in entries if isinstance(root, int)}


def salvage(
    pages: Pages, roots: dict[str, int], tables: list[sa.Table], target: sa.Connection
) -> Salvaged:
    """Fill the target's tables."""
    layouts = {table.name: _layout(table, target) for table in tables}
    found = Salvaged(holed=layouts.keys() - roots.keys())
    for name, root in roots.items():
        for page in pages.tree(root):
            if layout := layouts.get(name):
                sound = list(filter(layout.fits, page.rows))
                found.rows += layout.insert(target, sound)
                if not page.whole or len(sound) < len(page.rows):
                    found.holed.add(name)
            else:
                entries = found.indexes.setdefault(name, {})
                entries |= {row.values[-1]: row.values[:-1] for row in page.rows}
    # A row that is cut off from its table goes to the one damaged table whose shape it has.
    candidates = [layouts[name] for name in found.holed]
    for row in pages.loose_rows():
        fitting = [c for c in candidates if len(c.columns) == len(row.values) and c.fits(row)]
        if len(fitting) == 1:
            found.rows += fitting[0].insert(target, [row])
    return found


def _layout(table: sa.Table, target: sa.Connection) -> _Layout:
    query = "SELECT sql FROM sqlite_master WHERE name = ?"
    definition = target.exec_driver_sql(query, (table.name,)).scalar_one()
    key, columns = list(table.primary_key), list(table.c)
    if "WITHOUT ROWID" in definition:
        return _Layout(table.name, key + [c for c in columns if not c.primary_key], False, None)
    is_rowid = len(key) == 1 and str(key[0].type) == "INTEGER"
    return _Layout(
        table.name, columns, True, table.c.keys().index(key[0].name) if is_rowid else None
    )


def _can_hold(column: sa.Column[Any], value: object) -> bool:
    if value is None:
        return bool(column.nullable)
    if isinstance(value, str) and isinstance(column.type, sa.JSON):
        return _is_json(value)
    return isinstance(value, next(kinds for sql, kinds in _KINDS if isinstance(column.type, sql)))


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
