"""Copying every row between SQLite and PostgreSQL databases of the same schema.

The tables are read off the SQLite side, so no migration can add one that is left out. Rows travel
as the drivers give them: both databases accept JSON as text and truth as 0 or 1.
"""

from typing import Any

import sqlalchemy as sa

from blick.storage.schema import REVISION_TABLE

ROWS_AT_A_TIME = 10_000
FILES_AT_A_TIME = 20


def tables_of(sqlite: sa.Connection) -> list[sa.Table]:
    """Each table comes after those that it refers to."""
    found = sa.MetaData()
    found.reflect(sqlite)
    return [table for table in found.sorted_tables if table.name != REVISION_TABLE]


def copy_to_sqlite(source: sa.Connection, target: sa.Connection) -> None:
    for table in tables_of(target):
        columns = [sa.cast(c, sa.Text) if isinstance(c.type, sa.JSON) else c for c in table.c]
        has_files = any(isinstance(column.type, sa.LargeBinary) for column in table.c)
        size = FILES_AT_A_TIME if has_files else ROWS_AT_A_TIME
        insert = str(table.insert().compile(target))
        for rows in source.execute(
            sa.select(*columns).execution_options(yield_per=size)
        ).partitions():
            target.exec_driver_sql(insert, [tuple(row) for row in rows])


def copy_to_postgresql(source: sa.Connection, target: sa.Connection) -> None:
    quote = target.dialect.identifier_preparer.quote
    driver: Any = target.connection.driver_connection
    for table in tables_of(source):
        name, columns = quote(table.name), ", ".join(quote(column.name) for column in table.c)
        statement = f"COPY {name} ({columns}) FROM STDIN"
        try:
            with driver.cursor().copy(statement) as copy:
                for row in source.exec_driver_sql(str(table.select().compile(source))):
                    copy.write_row(row)
        except driver.Error as error:
            raise sa.exc.DBAPIError(statement, None, error) from error
        if (key := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(table.name, key.name)
            target.execute(sa.select(sa.func.setval(sequence, sa.func.max(key))))
    target.exec_driver_sql("ANALYZE")
