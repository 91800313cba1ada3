"""Work in other processes, so that the server's interpreter stays free for participants' saves.

A helper only reads. It gives way to the server, so it must never hold the lock that saves need.
"""

import faulthandler
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from functools import partial
from multiprocessing import get_context, parent_process
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa

from blick.storage.database import Database
from blick.storage.location import Location

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

PROCESSES = 2
NICENESS = 5
JOB_SECONDS = 60
UPLOAD_SECONDS = 600
# After this long without work, the helpers give their memory back.
IDLE_SECONDS = 900
# Each job keeps one of the threads that also enrol participants.
MAX_WAITING = 5


class BusyError(Exception):
    """Nothing was done, and the same request may succeed shortly."""


class OverworkedError(Exception):
    """A helper was ended, with whatever else the helpers were doing."""


class _Helpers:
    def __init__(self) -> None:
        self._places = threading.BoundedSemaphore(MAX_WAITING)
        # So that a helper is always free for edits and checks.
        self._one_upload = threading.Lock()
        self._changing = threading.Lock()
        self._pool: ProcessPoolExecutor | None = None
        self._rest = threading.Timer(0, self._dismiss)
        # A stopping server waits for its child processes, so they are sent away before that.
        Finalize(None, self._dismiss, exitpriority=100)

    def run(self, job: Callable[[], Result], is_upload: bool) -> Result:
        if not self._places.acquire(blocking=False):
            raise BusyError("The server is busy with other people's drafts.")
        try:
            with self._one_upload if is_upload else threading.Lock():
                return self._run(
                    partial(_within, UPLOAD_SECONDS if is_upload else JOB_SECONDS, job)
                )
        finally:
            self._places.release()

    def _run(self, job: Callable[[], Result]) -> Result:
        try:
            with self._changing:
                self._pool = self._pool or ProcessPoolExecutor(
                    PROCESSES, get_context("spawn"), _become_helper
                )
                self._rest.cancel()
                self._rest = threading.Timer(IDLE_SECONDS, self._dismiss)
                self._rest.daemon = True
                self._rest.start()
                outcome = self._pool.submit(job)
            return outcome.result()
        except BrokenProcessPool as error:
            self._dismiss()
            raise OverworkedError("The work took too long, or too much memory.") from error

    def _dismiss(self) -> None:
        with self._changing:
            pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(cancel_futures=True)


_helpers = _Helpers()


def unpacking(
    job: Callable[Arguments, Result], *arguments: Arguments.args, **named: Arguments.kwargs
) -> Result:
    """For uploads, which take turns."""
    return _helpers.run(partial(job, *arguments, **named), is_upload=True)


def reading(
    database: Database,
    job: Callable[Concatenate[sa.Connection, Arguments], Result],
    *arguments: Arguments.args,
    **named: Arguments.kwargs,
) -> Result:
    """The job is given a snapshot of the database."""
    place = database.file or Location(Path(), database.url.render_as_string(hide_password=False))
    return _helpers.run(partial(_in_snapshot, place, job, arguments, named), is_upload=False)


def _in_snapshot(
    place: Location | Path,
    job: Callable[..., Result],
    arguments: tuple[object, ...],
    named: dict[str, object],
) -> Result:
    with closing(Database(place)) as database, database.snapshot() as connection:
        return job(connection, *arguments, **named)


def _within(seconds: float, job: Callable[[], Result]) -> Result:
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        return job()
    finally:
        faulthandler.cancel_dump_traceback_later()


def _become_helper() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(NICENESS)
    threading.Thread(target=_end_with_server, daemon=True).start()


def _end_with_server() -> None:
    if server := parent_process():
        server.join()
        os._exit(0)
