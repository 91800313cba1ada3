"""SQL that SQLite and PostgreSQL share and SQLAlchemy spells once for each."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

import sqlalchemy as sa

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql, sqlite


def insert(connection: sa.Connection, table: sa.Table) -> "sqlite.Insert | postgresql.Insert":
    """An INSERT that takes ON CONFLICT. Only the dialect in use is loaded."""
    dialect = import_module(f"sqlalchemy.dialects.{connection.dialect.name}")
    return cast("sqlite.Insert | postgresql.Insert", dialect.insert(table))
