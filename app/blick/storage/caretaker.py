"""What a server does for its files between requests, and when it stops."""

import logging
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from blick.storage.database import FAILURES, Database, erasure_note
from blick.storage.file_guard import LostFileError
from blick.storage.location import Location
from blick.storage.scratch import remove_abandoned

ROUND_SECONDS = 0.25
LULL_SECONDS = 1
SWEEP_SECONDS = 60
# Saves wait while the file is rewritten, so that takes at most this share of the time.
REWRITING_SHARE = 0.02
RULE = "!" * 79

_logger = logging.getLogger(__name__)


class Caretaker:
    def __init__(self, database: Database, file: Path) -> None:
        self._database, self._note = database, erasure_note(file)
        # The note that the log was last emptied for. None at first: an earlier server may have
        # been killed between a deletion and its note.
        self._emptied_for: int | None = None
        self._folded_at = self._rewrite_after = 0.0

    def tidy(self) -> None:
        now, noted = time.monotonic(), self._noted_ns()
        lull = now - self._database.written_at > LULL_SECONDS
        if noted != self._emptied_for and self._database.empty_log():
            self._emptied_for = noted
        if noted and noted == self._emptied_for and lull and now > self._rewrite_after:
            self._rewrite(noted)
        with self._database.read() as connection:
            # The file then holds everything by itself, however the server ends.
            if lull and self._folded_at < self._database.written_at:
                _, pages, folded = connection.exec_driver_sql("PRAGMA wal_checkpoint").one()
                if pages == folded >= 0:
                    self._folded_at = now

    def _rewrite(self, noted: int) -> None:
        """SQLite overwrites a deleted row, but not a copy left where the row once moved from."""
        start = time.monotonic()
        try:
            self._database.rewrite()
        finally:
            self._rewrite_after = start + (time.monotonic() - start) / REWRITING_SHARE
        if self._noted_ns() == noted:
            self._note.unlink()

    def _noted_ns(self) -> int:
        """When someone was last erased, or 0 if that has been dealt with."""
        with suppress(FileNotFoundError):
            return self._note.stat().st_mtime_ns
        return 0


def look_after(database: Database) -> None:
    """Starts the work that goes on for as long as the server does."""
    threading.Thread(target=_sweep, daemon=True).start()
    if database.file:
        threading.Thread(target=_watch, args=(database, database.file), daemon=True).start()


def _sweep() -> None:
    """A killed export's scratch may hold someone who has since withdrawn."""
    while True:
        remove_abandoned()
        time.sleep(SWEEP_SECONDS)


def _watch(database: Database, file: Path) -> None:
    """Also tells of a lost file while nobody is taking part."""
    caretaker, lost = Caretaker(database, file), False
    while True:
        try:
            caretaker.tidy()
        except LostFileError as error:
            if not lost:
                _logger.critical("%s\n%s\n%s", RULE, error.orig, RULE)
            lost = True
        except (*FAILURES, OSError):
            pass  # Busy or full: the requests that meet it say so.
        else:
            if lost:
                _logger.warning("%s is back, and answers are being saved again.", database)
            lost = False
        time.sleep(ROUND_SECONDS)


def put_away(location: Location) -> None:
    """After a server has stopped. SQLite's last connection to close also removes the log."""
    with suppress(*FAILURES, OSError), closing(Database(location)) as database:
        if database.file:
            Caretaker(database, database.file).tidy()
