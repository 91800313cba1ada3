"""Storing pictures and recordings. A name is a digest, so a stored file never changes."""

from collections.abc import Mapping

import sqlalchemy as sa

from blick.storage.database import Database
from blick.storage.statements import insert
from blick.storage.tables import assets

# SQLite rewrites a row with its file, and saves wait while it does.
BYTES_AT_A_TIME = 500_000
DELETIONS_AT_A_TIME = 12


def store_assets(
    database: Database, files: Mapping[str, bytes], expires_ms: int | None = None
) -> None:
    """`add_assets`, in short transactions."""
    names = list(files)
    while names:
        batch, size = {}, 0
        while names and size < BYTES_AT_A_TIME:
            name = names.pop()
            batch[name] = files[name]
            size += len(files[name])
        with database.write() as connection:
            add_assets(connection, batch, expires_ms)


def add_assets(
    connection: sa.Connection, files: Mapping[str, bytes], expires_ms: int | None = None
) -> None:
    """Keep the files for good, or until `expires_ms` unless they are kept for good already."""
    lasting = sa.select(assets.c.name).where(assets.c.name.in_(files)).filter_by(expires_ms=None)
    add = insert(connection, assets).on_conflict_do_update(
        index_elements=[assets.c.name],
        set_={"expires_ms": expires_ms},
        where=assets.c.expires_ms.is_not(None),
    )
    # In order, so that two servers cannot each wait for a file that the other has begun.
    for name in sorted(files.keys() - set(connection.scalars(lasting))):
        connection.execute(add, {"name": name, "data": files[name], "expires_ms": expires_ms})


def delete_lapsed_assets(database: Database) -> None:
    lapsed = assets.c.expires_ms < database.now_ms()
    some = sa.select(assets.c.name).where(lapsed).limit(DELETIONS_AT_A_TIME)
    while True:
        with database.write() as connection:
            if not connection.execute(
                assets.delete().where(lapsed, assets.c.name.in_(some))
            ).rowcount:
                return
