"""Making the rows that were salvaged from a damaged file agree with each other again."""

import zlib
from contextlib import suppress
from hashlib import sha256
from typing import Any

import sqlalchemy as sa

from blick.participation.catalogue import EDITOR
from blick.participation.records import PackedPlan
from blick.storage.damage import WIPED_ROWS
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import count, listing

_UNREADABLE = (
    *(f"DELETE {rows}" for rows in WIPED_ROWS),
    "DELETE FROM responses WHERE NOT json_valid(value)",
    "DELETE FROM plans WHERE steps_in(steps) IS NULL",
    "DELETE FROM participants "
    "WHERE steps_total != (SELECT steps_in(steps) FROM plans WHERE participant = id)",
)
_TRACED = " UNION ".join(
    f"SELECT participant FROM main.{table} WHERE participant IS NOT NULL"
    for table in ("responses", "plans", "tokens")
)
# Only for people of whom something is left, so that nobody who has withdrawn comes back.
_BORROWED = {
    "participants": f"id IN ({_TRACED})",
    **dict.fromkeys(
        ("plans", "responses", "tokens"), "participant IN (SELECT id FROM main.participants)"
    ),
    **dict.fromkeys(("studies", "versions", "assets", "erased"), "true"),
}
_DISAGREEMENTS = """
    SELECT 1 FROM main.participants a JOIN backup.participants b USING (id) WHERE a.code != b.code
    UNION SELECT 1 FROM main.versions a JOIN backup.versions b USING (study, number)
        WHERE a.digest != b.digest
"""
_THEIRS = "FROM responses WHERE participant = participants.id"
_SAVED = f"(SELECT count(*) {_THEIRS})"
_NUMBERS = "FROM versions WHERE study = studies.name"
_ADRIFT = (
    "SELECT study FROM versions "
    f"EXCEPT SELECT name FROM studies WHERE version IN (SELECT number {_NUMBERS})"
)
_FIRST_REPAIRS = (
    "INSERT OR IGNORE INTO studies (name, version, state, tally, source) "
    f"SELECT study, 0, '', '{{}}', (SELECT '{EDITOR}' FROM drafts WHERE name = study) "
    "FROM versions GROUP BY study",
    f"DELETE FROM studies WHERE NOT EXISTS (SELECT 1 {_NUMBERS})",
    f"UPDATE studies SET version = (SELECT max(number) {_NUMBERS}), state = 'paused' "
    f"WHERE version NOT IN (SELECT number {_NUMBERS})",
    "DELETE FROM participants WHERE (study, version) NOT IN (SELECT study, number FROM versions) "
    "OR id NOT IN (SELECT participant FROM plans)",
)
_LOST = f"SELECT count(*) FROM ({_TRACED} EXCEPT SELECT id FROM participants)"
_SHORT = f"SELECT count(*) FROM participants WHERE steps_saved > {_SAVED}"
_LAST_REPAIRS = (
    # A row from a backup can be behind its answers.
    f"UPDATE participants SET steps_saved = {_SAVED}, finished_ms = NULL, "
    f"last_seen_ms = coalesce((SELECT max(received_ms) {_THEIRS}), last_seen_ms) "
    f"WHERE steps_saved != {_SAVED}",
    "UPDATE slots SET participant = NULL WHERE participant NOT IN (SELECT id FROM participants)",
)


def drop_unreadable(target: sa.Connection) -> None:
    """Rows that are well formed, and hold noise."""
    driver: Any = target.connection.driver_connection
    driver.create_function("steps_in", 1, _steps_in)
    driver.create_function("sha256", 1, lambda data: sha256(data).hexdigest())
    _run(target, _UNREADABLE)
    if sa.inspect(target).has_table("source_files"):
        target.exec_driver_sql("DELETE FROM source_files WHERE sha256 != sha256(data)")


def borrow(target: sa.Connection) -> None:
    """Fill the holes from the database that is attached as `backup`."""
    if target.exec_driver_sql(_DISAGREEMENTS).first():
        raise InputError("That is a backup of another database. Nothing has been changed.")
    for table, wanted in _BORROWED.items():
        rows = f"SELECT * FROM backup.{table} WHERE {wanted}"
        target.exec_driver_sql(f"INSERT OR IGNORE INTO main.{table} {rows}")


def make_consistent(target: sa.Connection) -> list[str]:
    """Drop what has no meaning without a lost row, and say what that costs."""
    paused = target.exec_driver_sql(_ADRIFT).scalars().all()
    _run(target, _FIRST_REPAIRS)
    lost, short = (target.exec_driver_sql(query).scalar_one() for query in (_LOST, _SHORT))
    _run(target, _LAST_REPAIRS)
    while _drop_orphans(target):
        pass
    losses = {
        f"Left out, since what they were shown is unknown: {count(lost, 'participant')}.": lost,
        f"Now unfinished, with some answers lost: {count(short, 'participant')}.": short,
        f"Paused, until you check the version and target: {listing(paused)}.": paused,
    }
    return [line for line, applies in losses.items() if applies]


def _run(target: sa.Connection, statements: tuple[str, ...]) -> None:
    for statement in statements:
        target.exec_driver_sql(statement)


def _drop_orphans(target: sa.Connection) -> int:
    keys = target.exec_driver_sql(
        'SELECT name, "from", "table", "to" FROM sqlite_master, pragma_foreign_key_list(name)'
    )
    return sum(
        target.exec_driver_sql(
            f'DELETE FROM "{table}" WHERE "{column}" IS NOT NULL '
            f'AND "{column}" NOT IN (SELECT "{key}" FROM "{parent}")'
        ).rowcount
        for table, column, parent, key in keys.all()
    )


def _steps_in(plan: bytes) -> int | None:
    with suppress(zlib.error):
        return len(PackedPlan(plan))
    return None
