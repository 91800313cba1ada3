"""Making a sound database from whatever can be read of a damaged SQLite file."""

import sqlite3
import zlib
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from blick.storage.backups import check_vacant, contents, new_file
from blick.storage.copying import tables_of
from blick.storage.engines import sqlite_uri
from blick.storage.location import SQLITE_FILE, Location
from blick.storage.salvage import salvage
from blick.storage.schema import REVISION_TABLE, connected, opened, revisions, upgrade
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import count, listing

# Without its row a study's people would all be dropped. It comes back paused, for its owner to see.
_STUDIES_AGAIN = (
    "INSERT OR IGNORE INTO studies (name, version, state, tally) "
    "SELECT study, max(number), 'paused', '{}' FROM versions GROUP BY study"
)
_WITHOUT_PLAN = "id NOT IN (SELECT participant FROM plans WHERE unpacks(steps))"
_SAVED = "(SELECT count(*) FROM responses WHERE participant = participants.id)"
_RECOUNT = (
    f"UPDATE participants SET steps_saved = {_SAVED}, finished_ms = NULL "
    f"WHERE steps_saved != {_SAVED}"
)
_FREE_SLOTS = (
    "UPDATE slots SET participant = NULL, filled = false WHERE participant NOT IN "
    "(SELECT id FROM participants WHERE finished_ms IS NOT NULL OR NOT slots.filled)"
)


def rescue(location: Location, folder: Path) -> list[str]:
    """Fill a new data folder, and say what was saved and what lost. The old file is only read."""
    with connected(location) as damaged:
        if damaged.file is None:
            raise InputError("Only a SQLite file can be rescued. Restore PostgreSQL from a backup.")
    check_vacant(folder / SQLITE_FILE, "Give a new folder.")
    with closing(_open(damaged.file)) as source, new_file(folder / SQLITE_FILE) as file:
        with connected(file) as new, new.write() as connection:
            upgrade(connection, _revision(source))
            tables = tables_of(connection)
        # A connection of its own, on which foreign keys wait until every table is there.
        with closing(sqlite3.connect(file)) as target, target:
            holed = [table.name for table in tables if not _copy(source, table, target)]
            losses = _make_consistent(target)
    with opened(Location(folder)) as database:
        lines = [f"Rescued {contents(database)} to {database}"]
    if holed:
        return [*lines, f"Some rows could not be read, of: {listing(holed, len(holed))}.", *losses]
    return [*lines, *(losses or ["Every row could be read."])]


def _open(file: Path) -> sqlite3.Connection:
    source = sqlite3.connect(sqlite_uri(file, "mode=ro"), uri=True)
    try:
        # Makes SQLite bear with a file that is cut short, or a list of tables that has a hole.
        source.execute("PRAGMA writable_schema=ON")
        source.execute("SELECT rootpage FROM sqlite_master LIMIT 1")
    except sqlite3.DatabaseError as error:
        source.close()
        raise InputError(
            f"Nothing can be read of {file}, because its first page is lost ({error}). Restore a "
            "backup. The sqlite3 program's .recover command may still find loose rows."
        ) from error
    return source


def _revision(source: sqlite3.Connection) -> str | None:
    with suppress(sqlite3.DatabaseError):
        for (found,) in source.execute(f"SELECT version_num FROM {REVISION_TABLE}"):
            if found not in revisions():
                raise InputError(f"A newer blick wrote this database (schema {found}). Upgrade.")
            return str(found)
    return None


def _copy(source: sqlite3.Connection, table: sa.Table, target: sqlite3.Connection) -> bool:
    columns = [column.name for column in table.c]
    insert = f'INSERT OR IGNORE INTO "{table.name}" VALUES ({", ".join("?" * len(columns))})'
    return salvage(source, table.name, columns, partial(target.execute, insert))


def _make_consistent(target: sqlite3.Connection) -> list[str]:
    """Drop what has no meaning without a lost row, and say what that costs."""
    target.create_function("unpacks", 1, _unpacks)
    target.execute(_STUDIES_AGAIN)
    target.execute("DELETE FROM responses WHERE NOT json_valid(value)")
    target.execute(f"DELETE FROM participants WHERE {_WITHOUT_PLAN}")
    [(lost,)] = target.execute(
        "SELECT count(*) FROM (SELECT participant FROM responses UNION "
        "SELECT participant FROM plans EXCEPT SELECT id FROM participants)"
    )
    short = target.execute(_RECOUNT).rowcount
    target.execute(_FREE_SLOTS)
    while _drop_orphans(target):
        pass
    losses = {
        f"Lost: {count(lost, 'participant')}, whose own row or plan cannot be read.": lost,
        f"Now unfinished, with some answers lost: {count(short, 'participant')}.": short,
    }
    return [line for line, number in losses.items() if number]


def _drop_orphans(target: sqlite3.Connection) -> int:
    keys = target.execute(
        'SELECT name, "from", "table", "to" FROM sqlite_master, pragma_foreign_key_list(name)'
    )
    return sum(
        target.execute(
            f'DELETE FROM "{table}" WHERE "{column}" IS NOT NULL '
            f'AND "{column}" NOT IN (SELECT "{key}" FROM "{parent}")'
        ).rowcount
        for table, column, parent, key in keys.fetchall()
    )


def _unpacks(plan: bytes) -> bool:
    with suppress(zlib.error, TypeError):
        return bool(zlib.decompress(plan))
    return False
