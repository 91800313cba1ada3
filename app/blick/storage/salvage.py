"""Reading a table of a damaged SQLite file, around the pages that cannot be read."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

LARGEST_KEY = 2**40

Keep = Callable[[tuple[Any, ...]], object]


def salvage(source: sqlite3.Connection, table: str, columns: list[str], keep: Keep) -> bool:
    """Pass on each row that can be reached, perhaps more than once. True if that was all of them.

    A scan stops at the first bad page, but a search for a later key goes around it. From wherever
    such a search lands, the rows are read in both directions.
    """
    try:
        key = _key_of(source, table)
    except sqlite3.Error:
        return False
    names = ", ".join(f'"{name}"' for name in columns)

    def read(where: str, direction: str) -> tuple[Any, bool]:
        order = ", ".join(f"{column} {direction}" for column in key)
        query = f'SELECT {key[0]}, {names} FROM "{table}" WHERE {where} ORDER BY {order}'
        return _read_until_damage(source, query, keep)

    last, ended = read("true", "ASC")
    if ended:
        return True
    read("true", "DESC")
    position, jump = 0, 1.0
    while position < LARGEST_KEY and not ended:
        if isinstance(last, int) and last >= position:
            position, jump = last, 1
        position, jump = position + int(jump), jump * 1.2
        last, ended = read(f"{key[0]} >= {position}", "ASC")
        if last is not None:
            read(f"{key[0]} < {position}", "DESC")
    return False


def _key_of(source: sqlite3.Connection, table: str) -> list[str]:
    """The columns by which the table's own pages are ordered."""
    with suppress(sqlite3.OperationalError):
        source.execute(f'SELECT rowid FROM "{table}" LIMIT 0')
        return ["rowid"]
    query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
    return [f'"{name}"' for (name,) in source.execute(query, (table,))] or ["rowid"]


def _read_until_damage(source: sqlite3.Connection, query: str, keep: Keep) -> tuple[Any, bool]:
    """The key of the last row that was read, and whether the query came to its end."""
    last = None
    for row in _rows(source, query):
        if row is None:
            return last, False
        last = row[0]
        keep(row[1:])
    return last, True


def _rows(source: sqlite3.Connection, query: str) -> Iterator[tuple[Any, ...] | None]:
    """None stands for the damage that ends them."""
    read = 0
    try:
        for row in source.execute(query):
            read += 1
            yield row
    except sqlite3.DatabaseError:
        # Python reads one row ahead, and so has dropped the last good one.
        with suppress(sqlite3.DatabaseError):
            yield from source.execute(f"{query} LIMIT 1 OFFSET {read}")
        yield None
