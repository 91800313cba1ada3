"""Finding a study's files, and copying them for a lab to edit."""

import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from blick_analysis.formats.errors import InputError

BUILT_INS = ("classic", "online", "children", "order-effects", "sentences")
BUILT_IN_FOLDER = Path(str(files("blick_stimuli")))
SETTINGS_FILE = "study.toml"
PICTURE_PAGES = ("familiarization", "trials", "ratings", "break")
PICTURE_FILES = ("objects.csv", "pictures/", *(f"texts/{page}.md" for page in PICTURE_PAGES))
MAX_TEXT_BYTES = 1_000_000


@dataclass(frozen=True)
class StudyFolder:
    """A study's files. A built-in study holds only those that differ from `classic`."""

    name: str
    layers: tuple[Path, ...]

    def find(self, relative: str) -> Path | None:
        paths = (layer / relative for layer in self.layers)
        return next((path for path in paths if path.is_file()), None)

    def listing(self, pattern: str) -> dict[str, Path]:
        return {
            path.relative_to(layer).as_posix(): path
            for layer in reversed(self.layers)
            for path in sorted(layer.glob(pattern))
            if path.is_file() and not path.name.startswith(".")
        }

    def read(self, relative: str, limit: int = MAX_TEXT_BYTES) -> bytes:
        path = self.find(relative)
        if path is None:
            raise InputError(f"{relative}: the file is missing{self._hint(relative)}")
        # Studies are passed between labs: one must not publish other files of this machine.
        if Path(relative).is_absolute() or ".." in Path(relative).parts:
            raise InputError(f"{relative}: the file must lie inside the study's folder")
        if path.stat().st_size > limit:
            raise InputError(f"{relative}: the file is over the limit of {limit // 10**6} MB")
        return path.read_bytes()

    def _hint(self, missing: str) -> str:
        stem = Path(missing).stem.lower()
        for other in self.listing("*") | self.listing("*/*"):
            if Path(other).stem.lower() == stem:
                as_csv = missing.endswith(".csv") and not other.lower().endswith(".csv")
                return f"; save {other} as CSV" if as_csv else f"; did you mean {other}?"
        return ""


def built_in(name: str) -> StudyFolder:
    return StudyFolder(name, (BUILT_IN_FOLDER / name, BUILT_IN_FOLDER / "classic"))


def find_study(name_or_path: str) -> StudyFolder:
    """A folder of the user's own wins over the built-in study of the same name."""
    path = Path(name_or_path)
    folder = path.parent if path.name == SETTINGS_FILE else path
    if (folder / SETTINGS_FILE).is_file():
        return StudyFolder(_link_name(folder), (folder,))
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
    # The built-in sentences study has no use for the pictures that lie under it.
    unused = PICTURE_FILES if source == built_in("sentences") else ()
    for relative, path in source.listing("**/*").items():
        # A study that was served from its own folder has participants' data in it.
        if not relative.startswith((*unused, ".", "blick-data/")):
            (target / relative).parent.mkdir(parents=True, exist_ok=True)
            # Not a file copy: an installed package's files can be read-only.
            (target / relative).write_bytes(path.read_bytes())
