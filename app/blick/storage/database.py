"""SQLite and PostgreSQL behind the same three kinds of transaction."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from blick.storage.location import SQLITE_FILE, Location
from blick_analysis.formats.errors import InputError

SQLITE_PRAGMAS = (
    "synchronous=FULL",
    "fullfsync=ON",  # On macOS an ordinary sync stops at the drive's cache.
    "foreign_keys=ON",
    "secure_delete=ON",  # Withdrawn answers must not linger in the file's free pages.
)
WAIT_SECONDS = 5
POSTGRESQL_SETTINGS = (
    "synchronous_commit = on",
    f"lock_timeout = '{WAIT_SECONDS}s'",
    # A server whose machine vanishes must not keep its locks for the system's default two hours.
    "tcp_keepalives_idle = 10",
    "tcp_keepalives_interval = 5",
    "tcp_keepalives_count = 3",
)
FAILURES = (sa.exc.DBAPIError, sa.exc.TimeoutError)


def utc_ms() -> int:
    return time.time_ns() // 1_000_000


class Database:
    def __init__(self, location: Location | Path, clock: Callable[[], int] = utc_ms) -> None:
        self.now_ms = clock
        self.url = database_url(location)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(self.url) if self.is_sqlite else _postgresql_engine(self.url)
        self._writing = threading.Lock()
        self._next_after_saves = threading.Lock()
        self._write_failed_at: float | None = None

    @property
    def file(self) -> Path | None:
        return Path(self.url.database or "") if self.is_sqlite else None

    def __str__(self) -> str:
        return str(self.file or self.url.set(drivername="postgresql", query={}))

    def read(self) -> sa.Connection:
        return self.engine.connect()

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """Many reads of one moment, which hold up no writer."""
        with self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, *, saves: bool = False) -> Iterator[sa.Connection]:
        """One transaction, on disk when the block ends."""
        try:
            with self._turn_to_write(saves), self.engine.begin() as connection:
                if self.is_sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        except sa.exc.OperationalError:
            self._write_failed_at = time.monotonic()
            raise
        self._write_failed_at = None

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
        """Empty SQLite's write-ahead log, which still holds rows that were just deleted."""
        if self.is_sqlite:
            with self._turn_to_write(), self.engine.connect() as connection:
                # No waiting for a long export: saves would queue behind it.
                connection.exec_driver_sql("PRAGMA busy_timeout=100")
                try:
                    connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                finally:
                    connection.exec_driver_sql(f"PRAGMA busy_timeout={WAIT_SECONDS * 1000}")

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


def database_url(location: Location | Path) -> sa.URL:
    if isinstance(location, Path):
        return sa.URL.create("sqlite", database=str(location.resolve()))
    if not location.url:
        return database_url(location.data / SQLITE_FILE)
    expected = "Give --database as postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."
    try:
        url = sa.make_url(location.url)
    except (sa.exc.ArgumentError, ValueError) as error:
        raise InputError(f"The database URL cannot be read. {expected}") from error
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return database_url(Path(url.database or ""))
    raise InputError(f"blick cannot keep its data in {url}. {expected}")


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(
        url, connect_args={"timeout": WAIT_SECONDS}, max_overflow=-1, hide_parameters=True
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql_engine(url: sa.URL) -> sa.Engine:
    try:
        engine = sa.create_engine(
            url,
            connect_args={
                "connect_timeout": WAIT_SECONDS,
                "tcp_user_timeout": 25_000,
                "keepalives_idle": 10,
                "keepalives_interval": 5,
                "client_encoding": "utf8",
            },
            pool_pre_ping=True,
            pool_size=20,
            max_overflow=0,
            pool_timeout=WAIT_SECONDS,
            hide_parameters=True,
        )
    except ModuleNotFoundError as error:
        raise InputError(
            "PostgreSQL needs blick's postgres extra. In blick's folder, start the command with "
            '`uv run --extra postgres`; or install blick again as ".[postgres]", with '
            "`uv tool install` or `pip install`."
        ) from error

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute("; ".join(f"SET {setting}" for setting in POSTGRESQL_SETTINGS))
        connection.commit()

    return engine
