"""From a location to a configured SQLite or PostgreSQL engine."""

import os
import sqlite3
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa

from blick.storage.location import SQLITE_FILE, Location
from blick_analysis.formats.errors import InputError

WAIT_SECONDS = 5
SQLITE_PRAGMAS = (
    "synchronous=FULL",
    "fullfsync=ON",  # On macOS an ordinary sync stops at the drive's cache.
    "foreign_keys=ON",
    "secure_delete=ON",  # Withdrawn answers must not linger in the file's free pages.
)
POSTGRESQL_SETTINGS = (
    "synchronous_commit = on",
    f"lock_timeout = '{WAIT_SECONDS}s'",
    # A server whose machine vanishes must not keep its locks for the system's default two hours.
    "tcp_keepalives_idle = 10",
    "tcp_keepalives_interval = 5",
    "tcp_keepalives_count = 3",
)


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


def sqlite_uri(file: Path, options: str) -> str:
    # Not Path.as_uri, which turns a Windows share's server into a host that SQLite refuses.
    return f"file:{quote(os.fsencode(file), safe='')}?{options}"


def sqlite_engine(url: sa.URL) -> sa.Engine:
    # With mode=rw, a file that has gone is an error, and not the start of an empty database.
    uri = sqlite_uri(Path(url.database or ""), "mode=rw")

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(uri, timeout=WAIT_SECONDS, check_same_thread=False, uri=True)
        try:
            for pragma in SQLITE_PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    return sa.create_engine(url, creator=connect, max_overflow=-1, hide_parameters=True)


def postgresql_engine(url: sa.URL) -> sa.Engine:
    """Keeps nothing in the session, since a pooler may give each transaction another one."""
    try:
        engine = sa.create_engine(
            url,
            connect_args={
                "connect_timeout": WAIT_SECONDS,
                "tcp_user_timeout": 25_000,
                "keepalives_idle": 10,
                "keepalives_interval": 5,
                "client_encoding": "utf8",
                "prepare_threshold": None,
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

    settings = "; ".join(f"SET LOCAL {setting}" for setting in POSTGRESQL_SETTINGS)

    @sa.event.listens_for(engine, "begin")
    def configure(connection: sa.Connection) -> None:
        connection.exec_driver_sql(settings)

    return engine
