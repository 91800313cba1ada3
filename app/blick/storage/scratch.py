"""Private temporary folders. They hold people's answers, so a killed process's must not stay."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

# Whatever has such a name may be deleted, so it must be one that nobody would choose.
PREFIX = ".blick-scratch-"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """An empty folder in `parent`, or else in the system's place for temporary files."""
    remove_abandoned(parent)
    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, dir=parent, ignore_cleanup_errors=True) as top,
        FileLock(Path(top, "lock")),
    ):
        (folder := Path(top, "work").resolve()).mkdir()
        yield folder


def remove_abandoned(parent: Path | None = None) -> None:
    """A folder gets its contents only once it is locked, and the lock ends with its process."""
    for work in list(Path(parent or tempfile.gettempdir()).glob(f"{PREFIX}*/work")):
        with suppress(OSError):  # It is in use, or is another user's.
            with FileLock(work.parent / "lock", blocking=False):
                pass
            shutil.rmtree(work.parent)
