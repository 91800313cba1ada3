"""Finding a study's files, wherever they are kept, and copying them for a lab to edit."""

import posixpath
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from importlib.resources import files
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.folder import is_clutter, table_file
from blick_analysis.formats.tables import folded

BUILT_IN_FOLDER = Path(str(files("blick_stimuli")))
SETTINGS_FILE = "study.toml"
_SHIPPED = {path.parent.name for path in BUILT_IN_FOLDER.glob(f"*/{SETTINGS_FILE}")}
BUILT_INS = ("classic", *sorted(_SHIPPED - {"classic"}))
PICTURE_PAGES = ("familiarization", "trials", "ratings", "break")
MAX_TEXT_BYTES = 1_000_000
MAX_DEPTH = 8


@dataclass(frozen=True)
class StudyFile:
    size: int
    read: Callable[[], bytes]
    # Where it is known already, a picture that has been served before is not read at all.
    sha256: str = ""


@dataclass(frozen=True)
class StudyFolder:
    """A study's files by their paths within it: on disk, in a zip or in a draft."""

    name: str
    files: Mapping[str, StudyFile]
    # The lab's folder on disk, if that is where the files are.
    path: Path | None = None
    # Gives an asset that is stored already, by its name, to save making it again.
    served: Callable[[str], bytes | None] = lambda _: None
    # The files that have been read.
    used: set[str] = field(default_factory=set, compare=False)

    def find(self, relative: str) -> str | None:
        """The file's real path. As on Windows and a Mac, letter case and accents' form are free."""
        typed = posixpath.normpath(relative.replace("\\", "/"))
        return typed if typed in self.files else self._by_folded_path.get(folded(typed))

    def table(self, stem: str) -> str | None:
        name = table_file(stem, self.find)
        return name and self.find(name)

    def listing(self, pattern: str) -> list[str]:
        """The paths that match. `*` stays within a folder, and `**` does not."""
        return sorted(
            path
            for path in self.files
            if fnmatchcase(folded(path), folded(pattern).replace("**/", "*"))
            and ("**" in pattern or path.count("/") == pattern.count("/"))
        )

    def overlaid(self, directory: str) -> "StudyFolder":
        """This folder with the files of one of its directories laid on top."""
        depth = directory.count("/") + 1
        on_top = {}
        for path in self.listing(f"{directory}/**"):
            within = path.split("/", depth)[-1]
            on_top[self.find(within) or within] = replace(
                self.files[path], read=partial(self.read, path, self.files[path].size), sha256=""
            )
        return replace(self, files={**self.files, **on_top})

    def file(self, relative: str, limit: int = MAX_TEXT_BYTES) -> StudyFile:
        if relative.startswith("/") or ".." in re.split(r"[/\\]", relative):
            raise _outside(relative)
        path = self.find(relative)
        if path is None:
            raise self._missing(relative)
        if self.files[path].size > limit:
            raise InputError(f"{relative}: the file is over the limit of {limit // 10**6} MB")
        self.used.add(path)
        return self.files[path]

    def read(self, relative: str, limit: int = MAX_TEXT_BYTES) -> bytes:
        return self.file(relative, limit).read()

    @cached_property
    def _by_folded_path(self) -> dict[str, str]:
        return {folded(path): path for path in sorted(self.files, reverse=True)}

    def _missing(self, relative: str) -> InputError:
        wanted = PurePosixPath(relative)
        # A link to a folder elsewhere is listed as a file.
        if self.path and any(self.find(str(parent)) for parent in wanted.parents):
            return _outside(relative)
        alike = (p for p in self.files if folded(PurePosixPath(p).stem) == folded(wanted.stem))
        hint = next((f"; did you mean {path}?" for path in alike), "")
        return InputError(f"{relative}: the file is missing{hint}")


def _outside(relative: str) -> InputError:
    # Studies are passed between labs: one must not publish other files of this machine.
    return InputError(
        f"{relative}: the file must lie inside the study's folder, and be no link out"
    )


def files_in(folder: Path) -> dict[str, StudyFile]:
    root, found = folder.resolve(), {}

    def read(path: Path, relative: str) -> bytes:
        if not path.resolve().is_relative_to(root):
            raise _outside(relative)
        try:
            return path.read_bytes()
        except OSError as error:
            raise InputError(f"{relative}: the file cannot be read: {error.strerror}") from error

    def add(directory: Path, depth: int) -> None:
        for path in sorted(directory.iterdir()):
            relative = normalize("NFC", path.relative_to(root).as_posix())
            # A study that was served from its own folder has participants' data in it.
            if is_clutter(relative) or relative == "blick-data" or not path.exists():
                continue
            if path.is_file() or not path.resolve().is_relative_to(root):
                found[relative] = StudyFile(path.stat().st_size, partial(read, path, relative))
            # A link back to a folder above would never end.
            elif depth < MAX_DEPTH and not directory.resolve().is_relative_to(path.resolve()):
                with suppress(PermissionError, NotADirectoryError):
                    add(path, depth + 1)

    add(root, 1)
    return found


def built_in(name: str) -> StudyFolder:
    """A built-in study holds only the files in which it differs from `classic`."""
    layers = (_shipped_files(layer) for layer in ("classic", name))
    return StudyFolder(name, {path: file for layer in layers for path, file in layer.items()})


def _shipped_files(name: str) -> dict[str, StudyFile]:
    # Not `files_in`: an installer may link each file to its cache.
    root = BUILT_IN_FOLDER / name
    paths = {path.relative_to(root).as_posix(): path for path in root.rglob("*") if path.is_file()}
    return {key: StudyFile(path.stat().st_size, path.read_bytes) for key, path in paths.items()}


def find_study(name_or_path: str) -> StudyFolder:
    """A folder of the user's own wins over the built-in study of the same name."""
    path = Path(name_or_path)
    folder = path.parent if path.name == SETTINGS_FILE else path
    if (folder / SETTINGS_FILE).is_file():
        return StudyFolder(_link_name(folder), files_in(folder), folder.resolve())
    if name_or_path in BUILT_INS:
        return built_in(name_or_path)
    raise InputError(
        f"{name_or_path} is neither a folder with a {SETTINGS_FILE} "
        f"nor a built-in study ({', '.join(BUILT_INS)})."
    )


def _link_name(folder: Path) -> str:
    name = re.sub(r"[^\w-]+", "-", folder.resolve().name).strip("-")[:100]
    if not name:
        raise InputError(f"{folder}: the folder's name is the study's: give it a letter or digit.")
    return name


def copy_study(source: StudyFolder, target: Path) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} already exists and is not an empty folder. Choose a new name.")
    for relative, file in source.files.items():
        (target / relative).parent.mkdir(parents=True, exist_ok=True)
        # Not a file copy: an installed package's files can be read-only.
        (target / relative).write_bytes(file.read())
