"""Noticing that a SQLite database was deleted, moved or overwritten while it is open.

SQLite would go on committing to files that nobody else can read. A file that is gone or replaced
shows in its inode. One that was copied over keeps its inode, so each write also advances a stamp
in the database's header, and a stamp that goes back or belongs to another database gives it away.
"""

import os
import secrets
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from blick.storage.engines import sqlite_uri


class LostFileError(sa.exc.OperationalError):
    def __init__(self, file: str, fate: str) -> None:
        cause = OSError(
            f"{file} was {fate} while in use. NO ANSWERS ARE BEING SAVED: participants' browsers "
            "keep them until they can be. If you moved the data folder, move it back. If a sync "
            "tool rewrote it, restart blick. Otherwise stop blick, restore a backup and start it."
        )
        super().__init__(None, None, cause)


class Stamp(NamedTuple):
    """A database that was never written to with a guard has no lineage."""

    lineage: int = 0
    writes: int = 0

    def follows(self, earlier: "Stamp") -> bool:
        return earlier.lineage in (0, self.lineage) and self.writes >= earlier.writes


class FileGuard:
    """Each check looks afresh, so that work goes on as soon as a moved folder is put back."""

    def __init__(self, file: Path) -> None:
        self._file, self._name = file, str(file)
        self._inodes: dict[str, int] = {}
        self._latest = self._in_file = Stamp()
        self._modified_ns = 0

    def check_names(self) -> None:
        for name, inode in self._inodes.items():
            if self._status(name).st_ino != inode:
                raise LostFileError(name, "replaced")

    def check_contents(self, connection: sqlite3.Connection) -> Stamp:
        # The order of these readings keeps them true while other threads write.
        latest, was_in_file = self._latest, self._in_file
        modified_ns = self._status(self._name).st_mtime_ns
        in_file = was_in_file if modified_ns == self._modified_ns else self._stamp_without_log()
        stamp = _stamp_of(connection)
        if not (stamp.follows(latest) and stamp.follows(in_file) and in_file.follows(was_in_file)):
            raise LostFileError(self._name, "overwritten")
        self._in_file, self._modified_ns = in_file, modified_ns
        self.saw(stamp)
        return stamp

    def begin_write(self, connection: sqlite3.Connection) -> Stamp:
        """Gives the new stamp, to be passed to `saw` once it is committed."""
        connection.execute("BEGIN IMMEDIATE")
        lineage, writes = self.check_contents(connection)
        if not lineage:
            lineage = 1 + secrets.randbits(30)
            connection.execute(f"PRAGMA application_id={lineage}")
        connection.execute(f"PRAGMA user_version={writes + 1}")
        return Stamp(lineage, writes + 1)

    def saw(self, stamp: Stamp) -> None:
        self._latest = max(self._latest, stamp)
        # The log and its index come with the first connection, and stay until the last closes.
        if len(self._inodes) < 3:
            inodes = {}
            with suppress(OSError):
                for ending in ("", "-wal", "-shm"):
                    inodes[self._name + ending] = Path(self._name + ending).stat().st_ino
            self._inodes = inodes | self._inodes

    def _status(self, name: str) -> os.stat_result:
        try:
            return os.stat(name)  # noqa: PTH116 (a Path would cost each save twice as much)
        except OSError:
            raise LostFileError(name, "deleted or moved") from None

    def _stamp_without_log(self) -> Stamp:
        # Through SQLite, since closing a file of our own would drop this process's locks on it.
        uri = sqlite_uri(self._file, "mode=rw&immutable=1")
        with closing(sqlite3.connect(uri, uri=True)) as alone:
            # Amid a checkpoint the header can promise more pages than the file has yet.
            alone.execute("PRAGMA writable_schema=ON")
            return _stamp_of(alone)


def clear_stamp(file: Path) -> None:
    """A copy starts a lineage of its own, so that it cannot pass for its original."""
    with closing(sqlite3.connect(file)) as copy:
        copy.executescript("PRAGMA application_id=0; PRAGMA user_version=0")


def _stamp_of(connection: sqlite3.Connection) -> Stamp:
    # The lineage is set with the first write, so it is read second.
    [(writes,)] = connection.execute("PRAGMA user_version")
    [(lineage,)] = connection.execute("PRAGMA application_id")
    return Stamp(lineage, writes)
