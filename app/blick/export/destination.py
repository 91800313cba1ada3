"""Putting an export in place only once it is whole, and never over anything else."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from blick.export.codebook import PICTURE_FILES, SENTENCE_FILES
from blick.export.dataset import STUDY_FILE
from blick.export.psych_ds import DESCRIPTION_FILE
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.folder import Folder, psych_ds_name

_TABLES = ("participants.csv", "steps.csv", *PICTURE_FILES, *SENTENCE_FILES)
_OWN_FILES = (DESCRIPTION_FILE, *_TABLES, *(psych_ds_name(Path(name).stem) for name in _TABLES))


@contextmanager
def staged_file(out: Path) -> Iterator[Path]:
    if out.exists():
        raise InputError(f"{out} already exists. Give a new name, so that nothing is overwritten.")
    with _scratch_beside(out) as scratch:
        yield scratch / out.name
        (scratch / out.name).replace(out)


@contextmanager
def staged_folder(out: Path, study: str, created_utc: str | None) -> Iterator[Path]:
    """An empty folder that becomes `out`: a folder, or a zip file if its name ends in .zip.

    When the study was first served tells one database's from another's. A simulation has no such
    time, and so replaces only another simulation.
    """
    if out.suffix.lower() == ".csv":
        raise InputError(f"A data set is several CSV files. Give a folder's name, like {out.stem}.")
    if out.exists() and not _may_replace(out, study, created_utc):
        earlier = f"export of {study} from this database" if created_utc else "simulation"
        raise InputError(
            f"{out} already exists and is not an earlier {earlier}. "
            "Give a new name, so that nothing is overwritten."
        )
    with _scratch_beside(out) as scratch:
        (folder := scratch / "dataset").mkdir()
        yield folder
        if out.suffix.lower() == ".zip" and not out.is_dir():
            Path(shutil.make_archive(str(folder), "zip", folder)).replace(out)
        else:
            _move_files(folder, out)


def _move_files(folder: Path, out: Path) -> None:
    # Tables left from another format would still hold people who have since withdrawn.
    stale = [name for name in _OWN_FILES if not (folder / name).exists()]
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        target = out / path.relative_to(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        path.replace(target)
    for name in stale:
        (out / name).unlink(missing_ok=True)


def _may_replace(out: Path, study: str, created_utc: str | None) -> bool:
    with suppress(InputError, ValueError, LookupError, TypeError):
        earlier = json.loads(Folder(out).read(STUDY_FILE) or b"")
        if created_utc is None:
            return "simulation" in earlier
        return (earlier["name"], earlier["created_utc"]) == (study, created_utc)
    return out.is_dir() and not any(out.glob("[!.]*"))


@contextmanager
def _scratch_beside(out: Path) -> Iterator[Path]:
    """A folder on the same disk as `out`, so that moving files there is quick and atomic."""
    parent = out if out.is_dir() else out.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=parent, prefix=".blick-") as scratch:
        yield Path(scratch)
