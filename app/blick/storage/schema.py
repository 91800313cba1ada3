"""Opening a database at the schema that this version of blick needs."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files

import sqlalchemy as sa

from blick.storage.database import Database
from blick.storage.location import Location
from blick_analysis.errors import InputError

MIGRATIONS = files("blick_migrations")
START_UP_LOCK = 0x626C69636B


def revisions() -> list[str]:
    """Migrations are named NUMBER_what.py, so an up-to-date database never loads Alembic."""
    names = (path.name for path in (MIGRATIONS / "versions").iterdir())
    return sorted(name.split("_")[0] for name in names if name[0].isdigit())


@contextmanager
def opened(location: Location, *, create: bool = False) -> Iterator[Database]:
    """The migrated database, for one command. A failure of the database becomes its message."""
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
            _migrate(database, create=create)
            yield database
        except sa.exc.DBAPIError as error:
            cause = " ".join(str(error.orig).split())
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


def _migrate(database: Database, *, create: bool) -> None:
    with database.read() as connection:
        found = _revision(connection)
        if found is None and not create:
            raise InputError(f"{database} holds no blick data: no study has been served from it.")
        if found and found not in revisions():
            raise InputError(
                f"{database} was written by a newer blick (schema {found}; this one knows up to "
                f"{revisions()[-1]}). Upgrade blick. The database has not been changed."
            )
        if database.is_sqlite:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    if found != revisions()[-1]:
        from alembic import command, config

        with alone(database) as connection:
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(settings, "head")


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return revision
