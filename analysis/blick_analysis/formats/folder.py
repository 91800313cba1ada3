"""The files of a data set, in a folder or in its zip."""

import hashlib
import posixpath
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.grids import TABLE_ENDINGS
from blick_analysis.formats.tables import folded

LARGEST_FILE = 2**30  # bytes; ten thousand participants take a fifth of this
_CLUTTER = ("desktop.ini", "thumbs.db", "__macosx", "icon\r")
_TABLES = ("objects", "choices", "ratings", "participants", "probe_ratings")


class Folder:
    """Reads files by relative name, in any letter case, and never from outside the data set."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not self.path.exists():
            raise InputError(f"{path} does not exist. Give a data set's folder, or its zip.")
        if self.path.suffix.lower() == ".xlsx":
            raise InputError(
                f"{path} is one workbook. Give a folder with a file for each table, such as "
                "objects.xlsx and choices.csv, or its zip."
            )
        self._zipped = not self.path.is_dir()
        self._names = self._list_zip() if self._zipped else self._list_directory()

    def has(self, name: str) -> bool:
        return folded(name) in self._names

    def table_name(self, stem: str) -> str | None:
        """The file that holds a table, under its own name or Psych-DS's."""
        return table_file(stem, self.has) or next(filter(self.has, [psych_ds_name(stem)]), None)

    def read(self, name: str) -> bytes | None:
        """The file's bytes, or None if the data set has no such file."""
        name = posixpath.normpath(name.replace("\\", "/"))
        if not self._zipped:
            path = (self.path / self._names.get(folded(name), name)).resolve()
            inside = path.is_relative_to(self.path.resolve())
            return read_file(path) if inside and path.is_file() else None
        if not self.has(name):
            return None
        try:
            with zipfile.ZipFile(self.path) as archive:
                member = archive.getinfo(self._names[folded(name)])
                _check_size(name, member.file_size)
                return archive.read(member)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise InputError(f"{self.path}: cannot unpack {name}: {error}") from error

    def _list_directory(self) -> dict[str, str]:
        paths = sorted([*self.path.iterdir(), *self.path.glob("*/*")])
        names = (path.relative_to(self.path).as_posix() for path in paths)
        return {folded(name): name for name in names}

    def _list_zip(self) -> dict[str, str]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                names = [
                    name for name in archive.namelist() if not is_clutter(name.removeprefix("./"))
                ]
        except zipfile.BadZipFile as error:
            raise InputError(
                f"{self.path} is neither a folder nor a zip. Give the folder that holds the files."
            ) from error
        tables = {stem + end for stem in _TABLES for end in TABLE_ENDINGS}
        roots = {posixpath.dirname(n) for n in names if posixpath.basename(n).lower() in tables}
        root = min(roots, key=len, default="")
        prefix = f"{root}/" if root else ""
        if not all(f"{other}/".startswith(prefix) for other in roots):
            raise InputError(
                f"{self.path} holds several data sets ({', '.join(sorted(roots))}). "
                "Unpack it and give one."
            )
        return {folded(n.removeprefix(prefix)): n for n in names if n.startswith(prefix)}


def is_clutter(relative: str) -> bool:
    """What systems and editors leave among people's files."""
    return any(
        part.startswith((".", "~$")) or part.lower() in _CLUTTER for part in relative.split("/")
    )


def table_file(stem: str, exists: Callable[[str], object]) -> str | None:
    """`STEM.csv`, or whichever other ending a spreadsheet gave it. Text goes before a workbook."""
    return next(filter(exists, (stem + ending for ending in TABLE_ENDINGS)), None)


def psych_ds_name(stem: str) -> str:
    """Where a Psych-DS data set has a table. A keyword's value takes letters and digits only."""
    return f"data/task-{stem.replace('_', '')}_data.csv"


def read_file(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    _check_size(path.name, path.stat().st_size)
    return path.read_bytes()


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _check_size(name: str, size: int) -> None:
    if size > LARGEST_FILE:
        raise InputError(f"{name} is larger than the limit of {LARGEST_FILE // 2**20} MB.")
