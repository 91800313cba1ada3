"""Making a sound database from whatever can be read of a damaged SQLite file."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from mmap import ACCESS_READ, mmap
from pathlib import Path

from blick.storage.backups import check_sound, check_vacant, contents, new_file
from blick.storage.copying import tables_of
from blick.storage.location import SQLITE_FILE, Location
from blick.storage.mending import borrow, make_consistent
from blick.storage.salvage import roots_in, salvage
from blick.storage.schema import REVISION_TABLE, connected, opened, revisions, upgrade
from blick.storage.scratch import scratch_folder
from blick.storage.sqlite_pages import Pages
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import listing


def rescue(location: Location, folder: Path, backup: Path | None = None) -> list[str]:
    """Fill a new data folder, and say what was saved and what lost. The old file is only read."""
    with connected(location) as damaged:
        if damaged.file is None:
            raise InputError("Only a SQLite file can be rescued. Restore PostgreSQL from a backup.")
    if backup:
        check_sound(backup)
    check_vacant(folder / SQLITE_FILE, "Give a new folder.")
    with _pages_of(damaged.file) as pages, new_file(folder / SQLITE_FILE) as file:
        roots = roots_in(pages)
        with connected(file) as new, new.write() as connection:
            upgrade(connection, _revision(pages, roots))
            tables = tables_of(connection)
        # A connection of its own, on which foreign keys wait until every table is there.
        with closing(sqlite3.connect(file)) as target, target:
            holed = salvage(pages, roots, tables, target)
            if not target.total_changes:
                raise InputError(f"Nothing of blick's can be read in {damaged}. Restore a backup.")
            if backup:
                target.commit()
                borrow(target, backup, holed)
            losses = make_consistent(target)
    with opened(Location(folder)) as database:
        lines = [f"Rescued {contents(database)} to {database}"]
    if holed:
        lines.append(f"These tables were damaged, and may lack rows: {listing(holed)}.")
    return lines + losses


@contextmanager
def _pages_of(file: Path) -> Iterator[Pages]:
    """Those of a copy, into which SQLite has folded the log."""
    with scratch_folder() as scratch:
        copy = Path(shutil.copyfile(file, scratch / SQLITE_FILE))
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{file}-wal", f"{copy}-wal")
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(copy)) as database:
            database.executescript("PRAGMA writable_schema=ON; PRAGMA wal_checkpoint")
        if not copy.stat().st_size:
            raise InputError(f"{file} is empty. Restore a backup.")
        with copy.open("rb") as source, mmap(source.fileno(), 0, access=ACCESS_READ) as data:
            yield Pages(data)


def _revision(pages: Pages, roots: dict[str, int]) -> str | None:
    """None, for the latest, if the file no longer says."""
    for page in pages.tree(roots.get(REVISION_TABLE, 0)):
        for row in page.rows:
            if (found := str(row.values[0])) not in revisions():
                raise InputError(f"A newer blick wrote this database (schema {found}). Upgrade.")
            return found
    return None
