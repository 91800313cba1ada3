"""Putting an export in place: only once it is whole, and all of it or none.

It is built among the system's temporary files, so that one that is killed leaves nothing where it
could be published.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from blick.export.dataset import STUDY_FILE
from blick.export.earlier import NEW_NAME, tables_in
from blick.export.psych_ds import DESCRIPTION_FILE
from blick.storage.scratch import remove_abandoned, scratch_folder
from blick_analysis.formats.errors import InputError


@contextmanager
def staged_file(out: Path) -> Iterator[Path]:
    """A path whose file becomes `out`, which must be new."""
    if out.exists():
        raise InputError(f"{out} already exists. {NEW_NAME}")
    with scratch_folder() as scratch:
        yield scratch / out.name
        _put_file(scratch / out.name, out)


@contextmanager
def staged_dataset(out: Path) -> Iterator[Path]:
    """An empty folder that becomes `out`: a folder, or a zip file if its name ends in .zip.

    It replaces a data set that is there. `blick.export.earlier` says whether it may.
    """
    if out.suffix.lower() == ".csv":
        raise InputError(f"A data set is several CSV files. Give a folder's name, like {out.stem}.")
    with scratch_folder() as scratch:
        (folder := scratch / "dataset").mkdir()
        yield folder
        if out.suffix.lower() == ".zip" and not out.is_dir():
            _put_file(Path(shutil.make_archive(str(folder), "zip", folder)), out)
        else:
            _put_folder(folder, out)


def _put_file(file: Path, out: Path) -> None:
    with _scratch_beside(out) as near:
        Path(shutil.move(file, near)).replace(out)


def _put_folder(folder: Path, out: Path) -> None:
    """All the old files leave before a new one comes, and any failure undoes every move."""
    files = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    out.mkdir(parents=True, exist_ok=True)
    remove_abandoned(out)
    # Tables left from another format would still hold people who have since withdrawn.
    old = {*files, *map(Path, [DESCRIPTION_FILE, *tables_in(out)])}
    with _scratch_beside(out) as near, ExitStack() as undo:

        def move(name: Path, source: Path, target: Path) -> None:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                (source / name).rename(target / name)
            except PermissionError as error:
                raise InputError(
                    f"{out / name} cannot be replaced. If it is open in a program such as Excel, "
                    f"close it and export again. {out} has not been changed."
                ) from error
            undo.callback((target / name).rename, source / name)

        shutil.move(folder, near / "new")
        for name in sorted(old, key=_says_whose_it_is):
            if (out / name).exists():
                move(name, out, near / "old")
        for name in sorted(files, key=_says_whose_it_is, reverse=True):
            move(name, near / "new", out)
        undo.pop_all()


def _says_whose_it_is(name: Path) -> bool:
    """These leave last and come first, so that an export killed midway can be replaced."""
    return name.name in (STUDY_FILE, "codebook.csv") or "participants" in name.name


@contextmanager
def _scratch_beside(out: Path) -> Iterator[Path]:
    """A folder on the same disk as `out`, so that each move is atomic."""
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    only_within = out.is_dir() and (os.path.ismount(out) or not os.access(out.parent, os.W_OK))
    with scratch_folder(out if only_within else out.parent) as scratch:
        yield scratch
