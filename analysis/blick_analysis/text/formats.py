"""Read a space from the files of spaCy, gensim, word2vec or GloVe, with their own libraries."""

import json
import pickle
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from blick_analysis.formats.errors import InputError
from blick_analysis.text.extra import require
from blick_analysis.text.space import Array, Space, unit
from blick_analysis.text.tokens import fold

_PICKLE = b"\x80"
_HEADER = re.compile(rb"\s*\d+\s+(\d+)\s*")


def read_space(path: Path, language: str | None) -> Space:
    """`path` is a file, or the `vocab` folder of a spaCy model."""
    try:
        return _read_spacy(path, language) if path.is_dir() else _read_file(path, language)
    except (ValueError, EOFError, TypeError, pickle.UnpicklingError) as error:
        raise InputError(
            f"{path} cannot be read as a spaCy model, a gensim model, or a word2vec or GloVe "
            f"file: {str(error)[:200]}"
        ) from error


def _read_spacy(vocab: Path, language: str | None) -> Space:
    require("spacy")
    from spacy.strings import StringStore
    from spacy.vectors import Vectors

    strings = StringStore().from_disk(vocab / "strings.json")
    table = Vectors(strings=strings)
    table.from_disk(vocab, exclude=["strings"])
    if not table.key2row:
        raise InputError(
            f"The spaCy model {vocab.parent.name} has no table of word vectors. "
            "Models whose names end in _md or _lg usually do."
        )
    meta = json.loads((vocab.parent / "meta.json").read_text(encoding="utf-8"))
    rows = {strings[key]: row for key, row in table.key2row.items() if key in strings}
    return _space(vocab.parent.name, rows, np.asarray(table.data), language or meta["lang"])


def _read_file(path: Path, language: str | None) -> Space:
    require("gensim")
    from gensim import models, utils

    with utils.open(str(path), "rb") as file:
        first, second = file.readline(2**20), file.readline(2**20)
    counts = output_weights = None
    if first.startswith(_PICKLE):
        model = utils.unpickle(str(path))
        if not isinstance(model, models.Word2Vec | models.KeyedVectors):
            raise InputError(f"{path} holds a {type(model).__name__}, not word vectors.")
        model = type(model).load(str(path))
        table = getattr(model, "wv", model)
        # Bare vectors often carry made-up counts, so only a whole model's are believed.
        if isinstance(model, models.Word2Vec):
            counts = table.expandos["count"].astype(float)
            output_weights = model.syn1neg if model.sg and model.negative else None
    else:
        header = _HEADER.fullmatch(first)
        table = models.KeyedVectors.load_word2vec_format(
            str(path),
            no_header=not header,
            binary=bool(header and not _is_text_row(second, int(header[1]))),
            unicode_errors="replace",
        )
    rows = {word: row for word, row in table.key_to_index.items() if isinstance(word, str)}
    return _space(path.name, rows, table.vectors, language or "en", counts, output_weights)


def _is_text_row(line: bytes, dimensions: int) -> bool:
    numbers = line.split()[1:]
    return len(numbers) == dimensions and b"".join(numbers).isascii()


def _space(
    name: str,
    rows: dict[str, int],
    vectors: Array,
    language: str,
    counts: Array | None = None,
    output_weights: Array | None = None,
) -> Space:
    """Of a word's spellings in upper and lower case, keep the first: files put it first for
    being the most frequent."""
    if not np.isfinite(vectors).all():
        raise InputError(f"{name} has vectors with missing or infinite numbers.")
    lengths = np.linalg.norm(vectors, axis=1)
    kept: dict[str, int] = {}
    for word, row in rows.items():
        if lengths[row]:
            kept.setdefault(fold(word), row)
    if len(kept) < 2:
        raise InputError(f"{name} holds fewer than two word vectors.")
    words, order = list(kept), list(kept.values())
    return Space(
        name,
        words,
        unit(vectors[order].astype(np.float32, copy=False)),
        lengths[order],
        _frequencies(words, language) if counts is None else counts[order] / counts.sum(),
        None if counts is None else counts[order],
        None if output_weights is None else output_weights[order],
    )


def _frequencies(words: Sequence[str], language: str) -> Array:
    require("wordfreq")
    from wordfreq import available_languages, get_frequency_dict

    if language not in available_languages():
        raise InputError(
            f"There are no word frequencies for the language {language!r}. "
            f"Give --language one of: {', '.join(sorted(available_languages()))}."
        )
    known = get_frequency_dict(language)
    return np.array([known.get(word, 0.0) for word in words])
