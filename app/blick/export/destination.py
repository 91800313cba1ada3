"""Putting an export in place only once it is whole, and never over other people's files."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from blick.export.dataset import STUDY_FILE
from blick_analysis.errors import InputError


@contextmanager
def scratch_beside(out: Path) -> Iterator[Path]:
    """A folder on the same disk as `out`, so that moving files there is quick and atomic."""
    parent = out if out.is_dir() else out.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=parent, prefix=".blick-") as scratch:
        yield Path(scratch)


@contextmanager
def staged_file(out: Path) -> Iterator[Path]:
    if out.is_dir():
        raise InputError(f"{out} is a folder, and this export is one file. Give a file's name.")
    with scratch_beside(out) as scratch:
        yield scratch / out.name
        (scratch / out.name).replace(out)


@contextmanager
def staged_folder(out: Path, study: str) -> Iterator[Path]:
    """An empty folder that becomes `out`: a folder, or a zip file if its name ends in .zip."""
    if out.suffix.lower() == ".zip":
        with staged_file(out) as archive:
            folder = archive.parent / "dataset"
            folder.mkdir()
            yield folder
            made = shutil.make_archive(str(archive.parent / "made"), "zip", folder)
            Path(made).replace(archive)
        return
    if out.exists() and not (out.is_dir() and _may_fill(out, study)):
        raise InputError(
            f"{out} already exists and is not an earlier export of these data. "
            "Give a new folder, so that nothing is overwritten."
        )
    with scratch_beside(out) as folder:
        yield folder
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            target = out / path.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)


def _may_fill(out: Path, study: str) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        earlier = json.loads((out / STUDY_FILE).read_bytes())
        return bool(earlier["name"] == study)
    return not any(out.glob("[!.]*"))
