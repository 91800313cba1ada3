"""Opening a database at the schema that this version of blick needs."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

import sqlalchemy as sa

from blick.storage.damage import DAMAGE_ERRORS, DamagedError, is_damaged
from blick.storage.database import FAILURES, Database
from blick.storage.location import Location
from blick_analysis.formats.errors import InputError

MIGRATIONS = files("blick_migrations")
REVISION_TABLE = "alembic_version"
START_UP_LOCK = 0x626C69636B


def revisions() -> list[str]:
    """Migrations are named NUMBER_what.py, so an up-to-date database never loads Alembic."""
    names = (path.name for path in (MIGRATIONS / "versions").iterdir())
    return sorted(name.split("_")[0] for name in names if name[0].isdigit())


@contextmanager
def opened(location: Location, *, create: bool = False) -> Iterator[Database]:
    """The migrated database, for one command. `create` is for a server, which will add to it."""
    with connected(location, create=create) as database:
        found = revision_of(database, may_be_empty=create)
        if create and found and is_damaged(database):
            raise DamagedError.of(database)
        database.use_write_ahead_log()
        if found != revisions()[-1]:
            with alone(database) as connection:
                upgrade(connection)
        yield database


@contextmanager
def connected(location: Location | Path, *, create: bool = False) -> Iterator[Database]:
    """The database as it is. A failure of the database becomes the command's message."""
    with closing(Database(location)) as database:
        if database.file and not database.file.exists():
            if not create:
                raise InputError(
                    f"There is no database at {database}. Run this where `blick serve` ran, "
                    "or give the same --data or --database."
                )
            database.file.parent.mkdir(parents=True, exist_ok=True)
            database.file.touch(mode=0o600)
        try:
            yield database
        except FAILURES as error:
            if getattr(getattr(error, "orig", None), "sqlite_errorname", "") in DAMAGE_ERRORS:
                raise DamagedError.of(database) from error
            cause = " ".join(str(getattr(error, "orig", error)).split())
            raise InputError(f"The database {database} cannot be used: {cause}") from error


@contextmanager
def alone(database: Database) -> Iterator[sa.Connection]:
    """A transaction that servers starting together take in turn."""
    with database.write() as connection:
        if not database.is_sqlite:
            # Another server's migration may take long.
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(START_UP_LOCK)))
        yield connection


def revision_of(database: Database, *, may_be_empty: bool = False) -> str | None:
    """Refuses a schema that this version of blick does not know."""
    with database.read() as connection:
        found: str | None = None
        if sa.inspect(connection).has_table(REVISION_TABLE):
            found = connection.scalar(sa.text(f"SELECT version_num FROM {REVISION_TABLE}"))
    if found is None and not may_be_empty:
        raise InputError(f"{database} holds no blick data: no study has been served from it.")
    if found and found not in revisions():
        raise InputError(
            f"{database} was written by a newer blick (schema {found}; this one knows up to "
            f"{revisions()[-1]}). Upgrade blick. The database has not been changed."
        )
    return found


def upgrade(connection: sa.Connection, revision: str | None = None) -> None:
    """Migrate to this revision, or to the latest, within the caller's transaction."""
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, revision or "head")
