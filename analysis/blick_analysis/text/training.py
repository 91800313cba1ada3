"""Train a skip-gram space on a corpus, with gensim."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from tqdm import tqdm

from blick_analysis.formats.errors import InputError
from blick_analysis.text.extra import require
from blick_analysis.text.tokens import SLOT, tokenize

_LONGEST_LINE = 10_000  # words; gensim ignores the rest of a longer sentence


@dataclass(frozen=True)
class Training:
    """Named as in gensim. Only one worker gives the same space from the same seed."""

    vector_size: int = 200
    window: int = 5
    min_count: int = 5
    epochs: int = 5
    workers: int = 1
    seed: int = 0


def train_space(corpus: Path, out: Path, settings: Training) -> tuple[int, int]:
    """Save a gensim model as the one file `out`. Returns its numbers of words and tokens."""
    require("gensim")
    from gensim import utils
    from gensim.models import Word2Vec
    from gensim.models.word2vec import LineSentence

    if out.exists():
        raise InputError(f"{out} already exists. Delete it, or give another --out.")
    progress = partial(tqdm, unit_scale=True, mininterval=0.5 if sys.stderr.isatty() else 20)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        # Tokenized once, since gensim reads the corpus again for each epoch.
        tokens = Path(scratch, "tokens.txt")
        with tokens.open("w", encoding="utf-8") as file:
            file.writelines(progress(_tokenized_lines(corpus), "Reading", unit=" lines"))
        sentences = LineSentence(str(tokens), _LONGEST_LINE)
        model = Word2Vec(sg=1, negative=5, sample=0.001, **asdict(settings))
        model.build_vocab(sentences)
        if len(model.wv) < 2:
            raise InputError(
                f"{corpus.name} has fewer than two words that occur {settings.min_count} times. "
                "Give a larger corpus, or a lower --min-count."
            )
        total = model.corpus_total_words * settings.epochs
        with progress(desc="Training", total=total, unit=" words") as bar:

            class Counted:
                def __iter__(self) -> Iterator[list[str]]:
                    for sentence in sentences:
                        bar.update(len(sentence))
                        yield sentence

            model.train(Counted(), total_words=model.corpus_total_words, epochs=settings.epochs)
        draft = Path(scratch, f"draft{out.suffix}")
        # Given a name instead of an open file, gensim would put large arrays in other files.
        with utils.open(str(draft), "wb") as file:
            model.save(file)
        draft.replace(out)
    return len(model.wv), model.corpus_total_words


def _tokenized_lines(corpus: Path) -> Iterator[str]:
    from gensim import utils

    # Streamed, because a corpus may be larger than memory. `open` also unpacks .gz and .bz2.
    try:
        with utils.open(str(corpus), encoding="utf-8-sig") as file:
            for line in file:
                if "\0" in line:
                    raise UnicodeError("it holds null bytes")
                yield " ".join(word for word in tokenize(line) if word != SLOT) + "\n"
    except (UnicodeError, EOFError) as error:
        raise InputError(f"{corpus.name} is not UTF-8 text ({error}). Save it as UTF-8.") from error
