"""Backups. Whichever database it comes from, a backup is one SQLite file of one moment."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from blick.storage.copying import copy_to_postgresql, copy_to_sqlite, tables_of
from blick.storage.damage import DamagedError, is_damaged
from blick.storage.database import Database
from blick.storage.file_guard import clear_stamp
from blick.storage.location import Location
from blick.storage.schema import alone, connected, opened, revision_of, upgrade
from blick.storage.scratch import scratch_folder
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import count


def back_up(location: Location, out: Path) -> str:
    """Write a new file, and say what it holds. The database is only read, and is not migrated."""
    if out.exists():
        raise InputError(f"{out} already exists. Give a new name, so that no backup is lost.")
    with connected(location) as database:
        revision = revision_of(database)
        if is_damaged(database):
            raise DamagedError.of(database)
        with new_file(out) as file:
            if database.is_sqlite:
                _copy_file(database, file)
            else:
                with (
                    connected(file) as backup,
                    backup.write() as target,
                    database.snapshot() as source,
                ):
                    upgrade(target, revision)
                    copy_to_sqlite(source, target)
    with connected(out) as backup:
        return contents(backup)


def restore(file: Path, location: Location) -> str:
    """Fill a new database, wholly or not at all, and say what it holds and where it is."""
    revision = _check_sound(file)
    with connected(file) as backup:
        if target := Database(location).file:
            _check_vacant(target)
            with new_file(target) as new:
                _copy_file(backup, new)
        else:
            _fill_postgresql(backup, revision, location)
    with opened(location) as database:
        return f"{contents(database)} to {database}"


def _fill_postgresql(backup: Database, revision: str | None, location: Location) -> None:
    with backup.snapshot() as source, connected(location) as database, alone(database) as target:
        ours = {table.name for table in tables_of(source)}
        if ours.intersection(sa.inspect(target).get_table_names()):
            raise _occupied(database, "Create an empty database, and give it as --database.")
        upgrade(target, revision)
        copy_to_postgresql(source, target)


def _check_sound(file: Path) -> str | None:
    """Refuses anything but a whole backup, and gives its revision."""
    try:
        with connected(file) as backup:
            revision = revision_of(backup)
            if is_damaged(backup):
                raise DamagedError.of(backup)
    except DamagedError as error:
        raise InputError(f"{file} is damaged, or is not a database. Use another backup.") from error
    return revision


def _check_vacant(file: Path) -> None:
    # A log left by another database would be played into this one.
    for old in (file, Path(f"{file}-wal")):
        if old.exists():
            raise _occupied(old, "Give a new folder as --data, or move the old one away.")


def _occupied(place: object, advice: str) -> InputError:
    return InputError(f"{place} already holds data, which blick never overwrites. {advice}")


def _copy_file(database: Database, file: Path) -> None:
    with database.read() as connection:
        connection.exec_driver_sql("VACUUM INTO ?", (str(file),))


@contextmanager
def new_file(out: Path) -> Iterator[Path]:
    """An empty, private file that takes the name `out` once it is whole and on disk."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(out.parent) as scratch:
        file = scratch / "new.db"
        file.touch(mode=0o600)
        yield file
        clear_stamp(file)
        with file.open("r+b") as written:
            os.fsync(written.fileno())
        out.touch(exist_ok=False)  # In case a server has been started there meanwhile.
        file.replace(out)


def contents(database: Database) -> str:
    counts = "SELECT count(*), coalesce(sum(steps_saved), 0) FROM participants"
    with database.read() as connection:
        people, responses = connection.exec_driver_sql(counts).one()
    return f"{count(people, 'participant')} and {count(responses, 'response')}"
