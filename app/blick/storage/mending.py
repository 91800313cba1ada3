"""Making the rows that were salvaged from a damaged file agree with each other again."""

import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path

from blick.storage.schema import REVISION_TABLE
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import count

_TRACED = "SELECT participant FROM main.responses UNION SELECT participant FROM main.plans"
# Only for people of whom something is left, so that nobody who has withdrawn comes back.
_BORROWED = {
    "participants": f"id IN ({_TRACED})",
    **dict.fromkeys(
        ("plans", "responses", "tokens"), "participant IN (SELECT id FROM main.participants)"
    ),
    **dict.fromkeys(("studies", "versions", "assets", "source_files", "version_files"), "true"),
}
_DISAGREEMENTS = f"""
    SELECT 1 FROM main.{REVISION_TABLE} a, backup.{REVISION_TABLE} b
        WHERE a.version_num != b.version_num
    UNION SELECT 1 FROM main.participants a JOIN backup.participants b USING (id)
        WHERE a.code != b.code
    UNION SELECT 1 FROM main.versions a JOIN backup.versions b USING (study, number)
        WHERE a.digest != b.digest
"""
_SAVED = "(SELECT count(*) FROM responses WHERE participant = participants.id)"
_NUMBERS = "FROM versions WHERE study = studies.name"
_FIRST_REPAIRS = (
    "INSERT OR IGNORE INTO studies (name, version, state, tally) "
    "SELECT study, max(number), 'paused', '{}' FROM versions GROUP BY study",
    f"DELETE FROM studies WHERE NOT EXISTS (SELECT 1 {_NUMBERS})",
    f"UPDATE studies SET version = (SELECT max(number) {_NUMBERS}), state = 'paused' "
    f"WHERE version NOT IN (SELECT number {_NUMBERS})",
    "DELETE FROM responses WHERE NOT json_valid(value)",
    "DELETE FROM participants WHERE (study, version) NOT IN (SELECT study, number FROM versions) "
    "OR id NOT IN (SELECT participant FROM plans WHERE unpacks(steps))",
)
_LOST = f"SELECT count(*) FROM ({_TRACED} EXCEPT SELECT id FROM participants)"
_SHORT = f"SELECT count(*) FROM participants WHERE steps_saved > {_SAVED}"
_LAST_REPAIRS = (
    # A row from a backup can be behind its answers. The server's start settles a whole run.
    f"UPDATE participants SET steps_saved = {_SAVED}, finished_ms = NULL "
    f"WHERE steps_saved != {_SAVED}",
    "UPDATE slots SET participant = NULL, filled = false WHERE participant NOT IN "
    "(SELECT id FROM participants WHERE finished_ms IS NOT NULL OR NOT slots.filled)",
)


def borrow(target: sqlite3.Connection, backup: Path, holed: list[str]) -> None:
    """Fill the damaged tables' holes from a backup."""
    target.execute("ATTACH ? AS backup", (str(backup),))
    if target.execute(_DISAGREEMENTS).fetchall():
        raise InputError(f"{backup} is a backup of another database, or from before an upgrade.")
    for table, wanted in _BORROWED.items():
        if table in holed:
            rows = f"SELECT * FROM backup.{table} WHERE {wanted}"
            target.execute(f"INSERT OR IGNORE INTO main.{table} {rows}")


def make_consistent(target: sqlite3.Connection) -> list[str]:
    """Drop what has no meaning without a lost row, and say what that costs."""
    target.create_function("unpacks", 1, _unpacks)
    for repair in _FIRST_REPAIRS:
        target.execute(repair)
    [(lost,)], [(short,)] = target.execute(_LOST), target.execute(_SHORT)
    for repair in _LAST_REPAIRS:
        target.execute(repair)
    while _drop_orphans(target):
        pass
    losses = {
        f"Lost: {count(lost, 'participant')}, whose own row, plan or version of the study "
        "cannot be read. With --backup, a backup may supply it.": lost,
        f"Now unfinished, with some answers lost: {count(short, 'participant')}.": short,
    }
    return [line for line, number in losses.items() if number]


def _drop_orphans(target: sqlite3.Connection) -> int:
    keys = target.execute(
        'SELECT name, "from", "table", "to" FROM sqlite_master, pragma_foreign_key_list(name)'
    )
    return sum(
        target.execute(
            f'DELETE FROM "{table}" WHERE "{column}" IS NOT NULL '
            f'AND "{column}" NOT IN (SELECT "{key}" FROM "{parent}")'
        ).rowcount
        for table, column, parent, key in keys.fetchall()
    )


def _unpacks(plan: bytes) -> bool:
    with suppress(zlib.error, TypeError):
        return bool(zlib.decompress(plan))
    return False
