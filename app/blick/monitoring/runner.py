"""Carrying out a job with blick's own commands, in processes that give way to participants."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from blick.monitoring.freshness import fingerprint
from blick.monitoring.jobs import KINDS, WAITING, Order, place_order
from blick.storage.dashboard_tables import job_parts, jobs
from blick.storage.database import Database
from blick.storage.location import Location
from blick.storage.scratch import scratch_folder
from blick.storage.tables import participants
from blick_analysis.formats.errors import InputError

PART_BYTES = 500_000
BEAT_SECONDS = 1
NICENESS = 10
# Each withdrawal while the job runs spoils a try.
TRIES = 3

_one_at_a_time = threading.Lock()
_logger = logging.getLogger(__name__)


class _NoLongerWantedError(Exception):
    """The job was discarded or replaced."""


def build_report(database: Database, location: Location, study: str) -> None:
    """With the default options, and in this thread."""
    if job := place_order(database, order := Order(study, "report")):
        JobRunner(database, location, order, job).run()


class JobRunner:
    def __init__(self, database: Database, location: Location, order: Order, job: str):
        self._database, self._location, self._order, self._job = database, location, order, job
        self._kind = KINDS[order.kind]

    def start(self) -> None:
        # No daemon: a server that is stopping waits for the folder to be removed.
        threading.Thread(target=self.run, name=f"job-{self._job}", daemon=False).start()

    def run(self) -> None:
        try:
            for attempt in range(TRIES):
                with suppress(_NoLongerWantedError):
                    if attempt:
                        self._update(was="discarded", state="running", message=WAITING)
                    with self._turn(), scratch_folder() as folder:
                        self._make(folder)
                        self._keep(folder)
                    return
        except (InputError, OSError, sa.exc.SQLAlchemyError) as error:
            self._fail(str(getattr(error, "orig", error)))

    @contextmanager
    def _turn(self) -> Iterator[None]:
        while not _one_at_a_time.acquire(timeout=BEAT_SECONDS):
            self._beat()
        try:
            yield
        finally:
            _one_at_a_time.release()

    def _make(self, folder: Path) -> None:
        with self._database.snapshot() as connection:
            before = fingerprint(connection, self._order.studies)
        self._update(fingerprint=before, started_ms=self._database.now_ms())
        if self._order.kind == "report":
            self._make_report(folder)
        else:
            out = folder / self._kind.files[0]
            self._export(folder, "Exporting the answers", self._order.study, out)

    def _export(self, folder: Path, stage: str, study: str, out: Path) -> None:
        arguments = (f"--study={study}", f"--format={self._kind.form}", out)
        self._python(folder, stage, "-m", "blick", "export", *arguments)

    def _make_report(self, folder: Path) -> None:
        data, out, options = folder / "data", folder / "report", self._order.options
        for study in self._order.studies:
            self._export(folder, "Exporting the answers (step 1 of 2)", study, data / study)
        fit = ["-m", "blick", "fit", str(data / self._order.study), *options.arguments()]
        if options.ratings:
            fit.append(f"--ratings={data / options.ratings}")
        stage = "Analysing and drawing (step 2 of 2)"
        self._python(folder, stage, *fit, "--out", out)
        self._python(folder, stage, "-m", "zipfile", "-c", folder / "report.zip", out)
        (out / "report.html").rename(folder / "report.html")

    def _python(self, folder: Path, stage: str, *arguments: str | Path) -> None:
        self._update(message=stage)
        # Not as arguments, where other users of the machine could read a database's password.
        environment = os.environ | {
            "BLICK_DATA": str(self._location.data),
            "BLICK_DATABASE": self._location.url or "",
            "OMP_NUM_THREADS": "1",
            "PYTHONIOENCODING": "utf-8",
            # What a killed command leaves behind then goes with the job's folder.
            "TMPDIR": str(folder),
        }
        with subprocess.Popen(
            [sys.executable, "-P", *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        ) as process:
            try:
                if sys.platform != "win32":
                    os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + NICENESS)
                complaint = self._wait(process)
            finally:
                process.kill()
        if process.returncode:
            self._beat()
            raise InputError(_explained(process.returncode, complaint, folder))

    def _wait(self, process: subprocess.Popen[bytes]) -> str:
        while True:
            with suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=BEAT_SECONDS)[1].decode(errors="replace")
            self._beat()

    def _keep(self, folder: Path) -> None:
        """In small transactions, so that no participant's save waits behind a large one."""
        for file in self._kind.files:
            with (folder / file).open("rb") as made:
                for number, data in enumerate(iter(partial(made.read, PART_BYTES), b"")):
                    self._update(part={"file": file, "number": number, "data": data})
        newest = sa.select(sa.func.coalesce(sa.func.max(participants.c.id), 0)).scalar_subquery()
        self._update(state="ready", message="", last_participant=newest)

    def _beat(self) -> None:
        if not threading.main_thread().is_alive():
            raise InputError("The server was stopped before it was done.")
        self._update()

    def _update(
        self, was: str = "running", part: dict[str, object] | None = None, **columns: object
    ) -> None:
        change = jobs.update().filter_by(id=self._job, state=was)
        change = change.values(last_seen_ms=self._database.now_ms(), **columns)
        with self._database.write() as connection:
            if not connection.execute(change).rowcount:
                raise _NoLongerWantedError
            if part:
                connection.execute(job_parts.insert(), part | {"job": self._job})

    def _fail(self, cause: str) -> None:
        try:
            with self._database.write() as connection:
                failed = jobs.update().filter_by(id=self._job).values(state="failed", message=cause)
                connection.execute(failed)
                connection.execute(job_parts.delete().filter_by(job=self._job))
        except sa.exc.SQLAlchemyError:
            _logger.error("The %s of %s failed: %s", self._kind.title, self._order.study, cause)


def _explained(code: int, complaint: str, folder: Path) -> str:
    complaint = complaint.replace(f"{folder / 'data'}{os.sep}", "").strip()
    if "Traceback" in complaint:
        _logger.error("%s", complaint)
        return f"{complaint.splitlines()[-1]} (The server's output has the details.)"
    return complaint.partition("Error: ")[2] or (
        f"The command was ended (code {code}). The machine may have run out of memory."
    )
