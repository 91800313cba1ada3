"""Private temporary folders for jobs. A killed server's are removed by the next to start."""

import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from blick.monitoring.jobs import SILENT_SECONDS

PREFIX = "blick-job-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Touch it while it is in use: other servers on this machine remove an idle one."""
    with tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def remove_abandoned() -> None:
    """Remove the idle folders now, and later those that turn out to be idle."""
    found = list(Path(tempfile.gettempdir()).glob(f"{PREFIX}*"))
    _remove_idle(found)
    if any(folder.exists() for folder in found):
        later = threading.Timer(2 * SILENT_SECONDS, _remove_idle, [found])
        later.daemon = True
        later.start()


def _remove_idle(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - SILENT_SECONDS:
                shutil.rmtree(folder)
