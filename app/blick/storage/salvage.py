"""Sorting the rows that are left in a damaged SQLite file into their tables."""

import sqlite3
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from blick.storage.sqlite_pages import Pages, Row

_KINDS: list[tuple[Any, tuple[type, ...]]] = [
    (sa.Integer | sa.Boolean, (int,)),
    (sa.LargeBinary, (bytes,)),
    (sa.String, (str,)),
    (object, (str, int, float)),
]


@dataclass(frozen=True)
class _Layout:
    """How a table's rows lie in the file."""

    name: str
    columns: list[sa.Column[Any]]
    has_rowid: bool
    # The place of a key that is stored as the rowid.
    rowid_at: int | None

    def values(self, row: Row) -> list[Any]:
        return [row.rowid if at == self.rowid_at else value for at, value in enumerate(row.values)]

    def fits(self, row: Row) -> bool:
        """A row from before a migration lacks the columns that it added."""
        return (
            self.has_rowid == (row.rowid is not None)
            and len(row.values) <= len(self.columns)
            and all(map(_can_hold, self.columns, self.values(row)))
        )

    def insert(self, target: sqlite3.Connection, row: Row) -> None:
        names = ", ".join(f'"{column.name}"' for column in self.columns[: len(row.values)])
        marks = ", ".join("?" * len(row.values))
        statement = f'INSERT OR IGNORE INTO "{self.name}" ({names}) VALUES ({marks})'
        target.execute(statement, self.values(row))


def roots_in(pages: Pages) -> dict[str, int]:
    """The first page of each table and index, as far as the file's list of them can be read."""
    entries = (row.values for page in pages.tree(1) for row in page.rows if len(row.values) == 5)
    return {str(name): root for _, name, _, root, _ in entries if isinstance(root, int)}


def salvage(
    pages: Pages, roots: dict[str, int], tables: list[sa.Table], target: sqlite3.Connection
) -> list[str]:
    """Fill the target's tables, and name those that may lack rows."""
    layouts = {table.name: _layout(table, target) for table in tables}
    holed = set(layouts.keys() - roots.keys())
    for name, root in roots.items():
        for page in pages.tree(root):
            if layout := layouts.get(name):
                sound = list(filter(layout.fits, page.rows))
                for row in sound:
                    layout.insert(target, row)
                if not page.whole or len(sound) < len(page.rows):
                    holed.add(name)
    # A row that is cut off from its table goes to the one damaged table whose shape it has.
    candidates = [layouts[name] for name in holed]
    for row in pages.loose_rows():
        fitting = [c for c in candidates if len(c.columns) == len(row.values) and c.fits(row)]
        if len(fitting) == 1:
            fitting[0].insert(target, row)
    return sorted(holed)


def _layout(table: sa.Table, target: sqlite3.Connection) -> _Layout:
    [(definition,)] = target.execute("SELECT sql FROM sqlite_master WHERE name = ?", (table.name,))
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
    return isinstance(value, next(kinds for sql, kinds in _KINDS if isinstance(column.type, sql)))
