"""SQLite and PostgreSQL behind the same three kinds of transaction."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import cast

import sqlalchemy as sa

from blick.storage.engines import WAIT_SECONDS, database_url, postgresql_engine, sqlite_engine
from blick.storage.file_guard import FileGuard
from blick.storage.location import Location

# Saves queue behind an attempt to empty the log, so it hardly waits for readers.
EMPTY_LOG_WAIT_MS = 20
FAILURES = (sa.exc.DBAPIError, sa.exc.TimeoutError)


def utc_ms() -> int:
    return time.time_ns() // 1_000_000


class Database:
    """Every transaction raises one of `FAILURES` if the SQLite file is no longer in its place."""

    def __init__(self, location: Location | Path, clock: Callable[[], int] = utc_ms) -> None:
        self.now_ms = clock
        self.url = database_url(location)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = sqlite_engine(self.url) if self.is_sqlite else postgresql_engine(self.url)
        self._writing = threading.Lock()
        self._next_after_saves = threading.Lock()
        self._write_failed_at: float | None = None
        self._guard = FileGuard(self.file) if self.file else None
        self.written_at = 0.0

    @property
    def file(self) -> Path | None:
        return Path(self.url.database or "") if self.is_sqlite else None

    def __str__(self) -> str:
        return str(self.file or self.url.set(drivername="postgresql", query={}))

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self._connect() as connection:
            if self._guard:
                with _as_failure():
                    self._guard.check_contents(_driver(connection))
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """Many reads of one moment, which hold up no writer."""
        with self.read() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, *, saves: bool = False) -> Iterator[sa.Connection]:
        """One transaction, on disk when the block ends."""
        try:
            with self._turn_to_write(saves), self._connect() as connection:
                with connection.begin():
                    if guard := self._guard:
                        with _as_failure():
                            stamp = guard.begin_write(_driver(connection))
                    yield connection
                if guard:
                    guard.saw(stamp)
        except sa.exc.OperationalError:
            self._write_failed_at = time.monotonic()
            raise
        self._write_failed_at, self.written_at = None, time.monotonic()

    def failed_to_write(self, within_seconds: float) -> bool:
        """Whether the latest write failed, no longer ago than this."""
        failed_at = self._write_failed_at
        return failed_at is not None and time.monotonic() - failed_at < within_seconds

    def use_write_ahead_log(self) -> None:
        """Lets SQLite's readers and its writer work at once. The file remembers the choice."""
        deadline = time.monotonic() + WAIT_SECONDS
        while self.is_sqlite:
            try:
                with self.read() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                return
            except sa.exc.OperationalError as error:
                # Of two processes that make the switch at once, one is refused without a wait.
                if "locked" not in str(error.orig) or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def erase_log(self) -> None:
        """Call after deleting someone, whose rows SQLite's write-ahead log still holds.

        A reader can prevent this, so it leaves a note for the server's caretaker to finish the job.
        """
        if self.file:
            with suppress(OSError):
                erasure_note(self.file).touch()
            self.empty_log()

    def empty_log(self) -> bool:
        """Fold SQLite's log into the file and cut it to nothing, unless a reader is in the way."""
        with self._turn_to_write(), self.read() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={EMPTY_LOG_WAIT_MS}")
            try:
                return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={WAIT_SECONDS * 1000}")

    def rewrite(self) -> None:
        """Build the SQLite file anew from its rows. Writers wait meanwhile."""
        with self._turn_to_write(), self.read() as connection:
            connection.exec_driver_sql("VACUUM")

    def _connect(self) -> sa.Connection:
        if self._guard:
            self._guard.check_names()
        return self.engine.connect()

    @contextmanager
    def _turn_to_write(self, saves: bool = False) -> Iterator[None]:
        """SQLite's writers queue here, since its own wait for its one lock sleeps and retries.

        Other writers first queue among themselves, so saves never wait for a whole class to enrol.
        """
        locks = [self._writing] if saves else [self._next_after_saves, self._writing]
        with ExitStack() as held:
            for lock in locks if self.is_sqlite else []:
                if not lock.acquire(timeout=WAIT_SECONDS):
                    raise sa.exc.TimeoutError("database is busy")
                held.callback(lock.release)
            yield

    def close(self) -> None:
        self.engine.dispose()
        self._guard = FileGuard(self.file) if self.file else None


def erasure_note(file: Path) -> Path:
    """An empty file beside the database, for as long as that may hold traces of deleted rows."""
    return file.with_name(f"{file.name}-erasing")


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    """SQLAlchemy takes ten times as long as SQLite over the guard's small statements."""
    return cast(sqlite3.Connection, connection.connection.dbapi_connection)


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise sa.exc.OperationalError(None, None, error) from error
