"""Read the files of the two tasks: definitions, and chimeras with their human ratings."""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.folder import read_file
from blick_analysis.formats.grids import decode
from blick_analysis.text.tokens import SLOT, Sentence, fold, tokenize


@dataclass(frozen=True)
class Definition:
    word: str
    sentence: Sentence


@dataclass(frozen=True)
class Chimera:
    """`ratings` is in alphabetical order, because the files' order gives the answer away."""

    name: str
    sentences: tuple[Sentence, ...]
    ratings: dict[str, float]


def numbered_lines(data: bytes, name: str) -> list[tuple[int, str]]:
    """The lines that hold text. Unlike `splitlines`, only CR and LF end one."""
    if name.startswith("chimeras.dataset."):
        # The published chimeras mix encodings, so that no reading of them is right throughout.
        data = data.decode(errors="replace").encode()
    lines = enumerate(io.StringIO(decode(data, name), newline=None), start=1)
    if found := [(number, line.strip()) for number, line in lines if line.strip()]:
        return found
    raise InputError(f"{name} is empty.")


def read_definitions(path: Path) -> list[Definition]:
    definitions = []
    for place, (word, text) in _rows(path, ("the word", "its definition")):
        sentence = tokenize(text, word)
        if SLOT not in sentence:
            raise InputError(
                f"{place}: the definition has neither {SLOT} nor {word!r} in it. "
                f"Write it as a sentence, such as '{SLOT} is a small animal'."
            )
        definitions.append(Definition(fold(word), sentence))
    return definitions


def read_chimeras(path: Path) -> list[Chimera]:
    """A few published items have no slot, so those are kept, unless no item has one."""
    chimeras = []
    columns = ("an id", "sentences joined by @@", "probes", "ratings")
    for place, (name, text, probe_list, rating_list) in _rows(path, columns):
        probes = [fold(probe.strip()) for probe in probe_list.split(",")]
        ratings = [_rating(cell, place) for cell in rating_list.split(",")]
        if len(probes) != len(ratings):
            raise InputError(
                f"{place}: {len(probes)} probes but {len(ratings)} ratings. "
                "Join both with commas, and write decimals with a point."
            )
        if len(set(probes)) < len(probes):
            raise InputError(f"{place}: a probe is listed twice.")
        sentences = tuple(filter(None, map(tokenize, text.split("@@"))))
        chimeras.append(Chimera(name, sentences, dict(sorted(zip(probes, ratings, strict=True)))))
    if not any(SLOT in sentence for chimera in chimeras for sentence in chimera.sentences):
        raise InputError(f"{path.name}: no sentence has {SLOT} where the new word stands.")
    return chimeras


def _rows(path: Path, columns: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    for number, line in numbered_lines(read_file(path), path.name):
        place = f"{path.name}, line {number}"
        cells = [cell.strip().strip('"') for cell in line.split("\t")]
        if len(cells) != len(columns):
            raise InputError(
                f"{place}: expected {len(columns)} fields with tabs between them "
                f"({'; '.join(columns)}) and no header, but found {len(cells)}."
            )
        yield place, cells


def _rating(cell: str, place: str) -> float:
    try:
        rating = float(cell)
    except ValueError:
        rating = math.nan
    if not math.isfinite(rating):
        raise InputError(f"{place}: the rating {cell.strip()!r} is not a number.")
    return rating
