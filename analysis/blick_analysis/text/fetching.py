"""Download the recommended vectors from their publisher."""

import shutil
import tempfile
from pathlib import Path

from blick_analysis.formats.errors import InputError
from blick_analysis.text.cache import cache_folder, made_once
from blick_analysis.text.extra import require

RECOMMENDED = "en_core_web_lg"
RELEASE = f"{RECOMMENDED}-3.8.0"
URL = f"https://github.com/explosion/spacy-models/releases/download/{RELEASE}/{RELEASE}.tar.gz"
SHA256 = "7a3c89f3243950000a102c5f124277bbbde2dec467d548eee28b23bd1938ed62"


def fetched_folder() -> Path:
    """Outside the Python environment, where neither `uv sync` nor an upgrade removes it."""
    return cache_folder() / RELEASE


def fetch_vectors(url: str = URL, sha256: str = SHA256) -> Path:
    require("pooch", "spacy")
    import pooch

    def download(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            try:
                pooch.retrieve(url, sha256, path=scratch, processor=pooch.Untar(), progressbar=True)
            except (OSError, ValueError) as error:
                raise InputError(
                    f"Could not download {url} ({str(error)[:200]}). Try again, or unpack that "
                    "file by hand and give its folder to --vectors."
                ) from error
            model = next(Path(scratch).rglob("vocab/strings.json")).parents[1]
            for part in model.iterdir():
                shutil.move(part, folder)

    pooch.get_logger().setLevel("WARNING")
    return made_once(fetched_folder(), download)
