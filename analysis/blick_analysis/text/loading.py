"""Find the space that `--vectors` names, and open it from the cache after the first time."""

import json
import shutil
import sys
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from blick_analysis.formats.errors import InputError
from blick_analysis.text.cache import cache_folder, fingerprint, made_once
from blick_analysis.text.extra import UnavailableError, require
from blick_analysis.text.fetching import RECOMMENDED, fetched_folder
from blick_analysis.text.formats import read_space
from blick_analysis.text.space import Space

_LAYOUT = 1  # Raise it when reading or storing changes, to retire what is cached.


def load_space(vectors: str | None = None, language: str | None = None) -> Space:
    """Open a file, a spaCy model's folder or an installed model. The default is `RECOMMENDED`."""
    source = locate(vectors or RECOMMENDED).resolve()
    # gensim keeps large arrays in files beside the model.
    parts = source.iterdir() if source.is_dir() else source.parent.glob("*.npy")
    files = sorted({source, *(part for part in parts if str(part).startswith(str(source)))})
    state = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    versions = cache_folder() / "spaces" / fingerprint(str(source), language)

    def convert(folder: Path) -> None:
        print(f"Reading {vectors or RECOMMENDED}. Later starts use a cache.", file=sys.stderr)
        _store(read_space(source, language), folder)

    current = made_once(versions / fingerprint(_LAYOUT, state), convert)
    for outdated in set(versions.glob("[!.]*")) - {current}:
        shutil.rmtree(outdated, ignore_errors=True)
    return _open(current)


def locate(name: str) -> Path:
    """The file, or the spaCy `vocab` folder, that a name stands for."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    folders = [path]
    if name.isidentifier() and (package := find_spec(name)):
        folders += map(Path, package.submodule_search_locations or [])
    if name == RECOMMENDED:
        folders.append(fetched_folder())
    for folder in folders:
        # An installed or unpacked model lies one or two folders below its package.
        for depth in ("", "*/", "*/*/"):
            found = sorted(folder.glob(f"{depth}vocab/strings.json"))
            if len(found) > 1:
                raise InputError(f"{folder} holds several spaCy models. Give one model's folder.")
            if found:
                return found[0].parent
    if path.is_dir():
        raise InputError(f"{name} is a folder with no spaCy model. For other vectors, give a file.")
    advice = (
        f"Run `blick text fetch` to get the recommended ones ({RECOMMENDED}), or give --vectors "
        "a spaCy model, a gensim model, or a word2vec or GloVe file."
    )
    if name != RECOMMENDED:
        raise InputError(f"There are no vectors called {name}. {advice}")
    require("spacy", "pooch")
    raise UnavailableError(f"No word vectors are installed. {advice}")


def _store(space: Space, folder: Path) -> None:
    for field in fields(space):
        if isinstance(value := getattr(space, field.name), np.ndarray):
            np.save(folder / field.name, value)
    text = json.dumps({"name": space.name, "words": space.words})
    (folder / "words.json").write_text(text, encoding="utf-8")


def _open(folder: Path) -> Space:
    try:
        parts = json.loads((folder / "words.json").read_bytes())
        parts |= {file.stem: np.asarray(np.load(file, "r")) for file in folder.glob("*.npy")}
        return Space(**parts)
    except (OSError, ValueError, EOFError, TypeError) as error:
        raise InputError(f"The cache is damaged. Delete {folder} and try again.") from error
