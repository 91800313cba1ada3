"""Telling that a SQLite file is damaged. PostgreSQL is its administrator's to check."""

from blick.storage.database import Database
from blick_analysis.formats.errors import InputError

DAMAGE_ERRORS = ("SQLITE_CORRUPT", "SQLITE_CORRUPT_INDEX", "SQLITE_NOTADB")
_ENDS_BLANK = "substr(CAST({} AS BLOB), -4) = zeroblob(4)".format
# SQLite's own check passes a long value whose last page has been wiped.
WIPED_ROWS = (
    "FROM versions WHERE NOT json_valid(definition)",
    f"FROM plans WHERE {_ENDS_BLANK('steps')}",
    f"FROM responses WHERE {_ENDS_BLANK('value')}",
    f"FROM assets WHERE name LIKE '%.svg' AND {_ENDS_BLANK('data')}",
)


def is_damaged(database: Database) -> bool:
    """Reads the whole file."""
    if not database.is_sqlite:
        return False
    with database.read() as connection:
        return connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok" or any(
            connection.exec_driver_sql(f"SELECT 1 {rows}").first() for rows in WIPED_ROWS
        )


class DamagedError(InputError):
    @classmethod
    def of(cls, database: Database) -> "DamagedError":
        return cls(
            f"{database} is damaged, or is not a database. Do not delete it or the files beside "
            "it. To save all that can still be read, stop blick if it is running, and run "
            "`blick rescue` in the same folder and with the same --data, if you gave one."
        )
