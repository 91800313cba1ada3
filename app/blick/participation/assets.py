"""Storing pictures and recordings. A name is a digest, so a stored file never changes."""

from collections.abc import Mapping

import sqlalchemy as sa

from blick.storage.database import Database
from blick.storage.statements import insert
from blick.storage.tables import assets

BYTES_AT_A_TIME = 1_000_000


def store_assets(
    database: Database, files: Mapping[str, bytes], expires_ms: int | None = None
) -> None:
    """For good, or until `expires_ms`. Each transaction is so short that no save waits for it."""
    with database.write() as connection:
        missing = _keep_known(connection, files, expires_ms)
    while missing:
        with database.write() as connection:
            size = 0
            while missing and size < BYTES_AT_A_TIME:
                name = missing.pop()
                _insert(connection, name, files[name], expires_ms)
                size += len(files[name])


def add_assets(connection: sa.Connection, files: Mapping[str, bytes]) -> None:
    for name in _keep_known(connection, files, None):
        _insert(connection, name, files[name], None)


def _keep_known(
    connection: sa.Connection, files: Mapping[str, bytes], expires_ms: int | None
) -> set[str]:
    """Keep the stored ones for good, or at least until `expires_ms`, and name the others."""
    passing = assets.update().where(assets.c.name.in_(files), assets.c.expires_ms.is_not(None))
    connection.execute(passing.values(expires_ms=expires_ms))
    return files.keys() - set(connection.scalars(sa.select(assets.c.name)))


def _insert(connection: sa.Connection, name: str, data: bytes, expires_ms: int | None) -> None:
    row = {"name": name, "data": data, "expires_ms": expires_ms}
    # Another server may be storing the same file for a preview.
    again = insert(connection, assets).on_conflict_do_update(
        index_elements=[assets.c.name],
        set_={"expires_ms": expires_ms},
        where=assets.c.expires_ms.is_not(None),
    )
    connection.execute(again, row)
