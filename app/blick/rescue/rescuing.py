"""The steps of a rescue. Nothing in the data folder changes until the new database is whole."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from mmap import ACCESS_READ, mmap
from pathlib import Path

import sqlalchemy as sa

from blick.participation.runs import Store
from blick.rescue import mending, rebuilding
from blick.rescue.recounting import recount
from blick.rescue.salvage import roots_in, salvage
from blick.rescue.sqlite_pages import Pages
from blick.storage.backups import contents, new_file, restore
from blick.storage.copying import tables_of
from blick.storage.engines import WAIT_SECONDS, database_url
from blick.storage.location import SQLITE_FILE, Location
from blick.storage.schema import REVISION_TABLE, connected, revisions, upgrade
from blick.storage.scratch import scratch_folder
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import listing


def rescue(location: Location, backup: Path | None, accept_losses: bool) -> list[str]:
    """Put a sound database in the damaged one's place, and say what was saved and what lost."""
    with connected(location) as database:
        if (damaged := database.file) is None:
            raise InputError("Only a SQLite file can be rescued. Restore PostgreSQL from a backup.")
    _check_unused(damaged)
    with scratch_folder(damaged.parent) as scratch:
        if backup:
            restore(backup, Location(scratch))  # For a copy that is checked and migrated.
        with _pages_of(damaged) as pages, new_file(sound := scratch / "sound.db") as file:
            holed, losses = _fill(file, pages, backup and scratch / SQLITE_FILE)
            with connected(file) as new:
                recount(Store(new))
                saved = contents(new)
        if losses and not accept_losses:
            raise InputError(
                "\n".join([f"{saved} can be rescued, but not everything.", *losses, _CHOICE])
            )
        kept = _swap(damaged, sound)
    return [
        f"Rescued {saved}.",
        *losses,
        *[f"The damage was in these tables: {listing(sorted(holed))}."] * bool(holed),
        "Start blick again as you did before, and check each study on the dashboard.",
        f"The damaged file is kept as {kept}. It holds people's answers, so delete it once you "
        "are content.",
    ]


_CHOICE = (
    "Nothing has been changed yet. If you have a backup, run this again with --backup FILE, to "
    "fill the holes from it. If you have none, run it again with --no-backup."
)


def _check_unused(file: Path) -> None:
    try:
        with closing(sqlite3.connect(file, timeout=WAIT_SECONDS)) as database:
            database.executescript(
                "PRAGMA writable_schema=ON; PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE"
            )
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"{file} is in use. Stop blick, and run this again.") from error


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
            raise _nothing_left()
        with copy.open("rb") as source, mmap(source.fileno(), 0, access=ACCESS_READ) as data:
            yield Pages(data)


def _fill(file: Path, pages: Pages, backup: Path | None) -> tuple[set[str], list[str]]:
    """Gives the damaged tables, and what is lost."""
    # On this engine, foreign keys wait until every table is there.
    engine, roots = sa.create_engine(database_url(file), poolclass=sa.NullPool), roots_in(pages)
    with engine.connect() as target:
        if backup:
            target.exec_driver_sql("ATTACH ? AS backup", (str(backup),))
        upgrade(target, _revision(pages, roots))
        salvaged = salvage(pages, roots, tables_of(target), target)
        if not salvaged.rows:
            raise _nothing_left()
        mending.drop_unreadable(target)
        upgrade(target)
        if backup:
            mending.borrow(target)
        rebuilding.rebuild_versions(target, salvaged.holed)
        losses = rebuilding.rebuild_people(target, salvaged.indexes)
        losses += mending.make_consistent(target)
        target.commit()
    return salvaged.holed, losses


def _revision(pages: Pages, roots: dict[str, int]) -> str | None:
    """None, for the latest, if the file no longer says."""
    for page in pages.tree(roots.get(REVISION_TABLE, 0)):
        for row in page.rows:
            if (found := str(row.values[0])) not in revisions():
                raise InputError(f"A newer blick wrote this database (schema {found}). Upgrade.")
            return found
    return None


def _nothing_left() -> InputError:
    return InputError(
        "Nothing of blick's can be read in the database. Move its folder away, and start again "
        "from a backup with `blick restore FILE`."
    )


def _swap(damaged: Path, sound: Path) -> Path:
    """The name is never free, or a service that keeps restarting would begin an empty database."""
    kept = damaged.with_name(f"damaged-{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}.db")
    shutil.copy2(damaged, kept)
    with suppress(FileNotFoundError):
        Path(f"{damaged}-wal").rename(f"{kept}-wal")
    sound.replace(damaged)
    return kept
