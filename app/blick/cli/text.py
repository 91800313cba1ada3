import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

if TYPE_CHECKING:
    from blick_analysis.text import Definition

LEARNERS = ("ours", "weighted", "sum", "nonce2vec", "w2v")
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SEED = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)


def _learning_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option(
            "--vectors",
            metavar="V",
            help="A spaCy model's name or folder, a gensim model, or a word2vec or GloVe file. "
            "The default is en_core_web_lg.",
        ),
        click.option(
            "--language",
            metavar="CODE",
            help="Of vectors that come without word counts. The default is a spaCy model's own, "
            "or en.",
        ),
        click.option("--train", type=_FILE, help="Definitions to fit on: word, tab, text."),
        _SEED,
        click.option("--json", "as_json", is_flag=True, help="Print the results as JSON."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.group()
def text() -> None:
    """Learn a new word from a few sentences."""


@text.command()
def fetch() -> None:
    """Download the recommended vectors, en_core_web_lg (400 MB)."""
    from blick_analysis.text import fetch_vectors, load_space

    folder = fetch_vectors()
    click.echo(f"Ready: {len(load_space().words):,} words, in {folder}")


@text.command()
@click.argument("sentences", nargs=-1)
@click.option("--word", default="", help="The new word, where it is not written as ___.")
@click.option("--file", type=click.File("rb"), help="More sentences, one a line; - reads stdin.")
@click.option("--learner", type=click.Choice(LEARNERS), default="ours", show_default=True)
@click.option(
    "--top", type=click.IntRange(1), default=10, show_default=True, help="Words in each list."
)
@_learning_options
def learn(
    sentences: tuple[str, ...],
    file: BinaryIO | None,
    vectors: str | None,
    language: str | None,
    train: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Show a new word's neighbours, and the context words that mattered.

    \b
    blick text learn --word wug "The wug purred and licked its paws."
    """
    from blick_analysis.text import (
        describe,
        example_sentences,
        learn_word,
        load_space,
        numbered_lines,
    )

    lines = numbered_lines(file.read(), "The --file") if file else []
    examples = example_sentences([*sentences, *(line for _, line in lines)], settings["word"])
    definitions = _definitions(train)
    found = learn_word(load_space(vectors, language), examples, train=definitions, **settings)
    click.echo(json.dumps(found) if as_json else describe(found))


@text.command()
@click.argument("task", type=click.Choice(["definitions", "chimeras"]))
@click.argument("files", metavar="FILE...", type=_FILE, nargs=-1, required=True)
@click.option(
    "--learner",
    "learners",
    type=click.Choice([*LEARNERS, "all"]),
    multiple=True,
    default=["ours"],
    show_default=True,
    help="Repeat it to compare. all is every learner that the space allows.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the table, the plot and each item's score.",
)
@_learning_options
def evaluate(
    task: str,
    files: tuple[Path, ...],
    learners: tuple[str, ...],
    out: Path | None,
    vectors: str | None,
    language: str | None,
    train: Path | None,
    seed: int,
    as_json: bool,
) -> None:
    """Score learners on definitions, or against people's ratings of chimeras."""
    from blick_analysis.text import (
        load_space,
        name_files,
        read_chimeras,
        read_definitions,
        score_chimeras,
        score_definitions,
        suitable_learners,
    )

    # The files are read first, so that a mistake in one shows before a slow first start.
    fit_on = _definitions(train)
    if task == "definitions":
        definitions = [one for file in files for one in read_definitions(file)]
    else:
        chimeras = name_files({file: read_chimeras(file) for file in files})
    space = load_space(vectors, language)
    names = [name for name in learners if name != "all"]
    if "all" in learners:
        names += suitable_learners(space, fitted=bool(fit_on))
    if task == "definitions":
        scores = score_definitions(space, definitions, names, fit_on, seed)
    else:
        scores = score_chimeras(space, chimeras, names, fit_on, seed)
    click.echo(scores.json_text() if as_json else str(scores))
    if out:
        scores.save(out)
        click.echo(f"Wrote the figures and tables to {out}", err=True)


@text.command()
@click.argument("corpus", type=_FILE)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The default is the corpus's name with .model, in the current folder.",
)
@click.option(
    "--dimensions", "vector_size", type=click.IntRange(2, 2000), default=200, show_default=True
)
@click.option("--window", type=click.IntRange(1, 100), default=5, show_default=True)
@click.option(
    "--min-count",
    type=click.IntRange(1),
    default=5,
    show_default=True,
    help="Rarer words are left out.",
)
@click.option("--epochs", type=click.IntRange(1), default=5, show_default=True)
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    default=1,
    show_default=True,
    help="More are faster, but then the seed no longer fixes the result.",
)
@_SEED
def train(corpus: Path, out: Path | None, **settings: int) -> None:
    """Train a skip-gram space, which every learner can use.

    CORPUS is UTF-8 text with a sentence or paragraph on each line. It may be .gz or .bz2.
    """
    from blick_analysis.text import Training, train_space

    out = out or Path(f"{corpus.stem}.model")
    words, tokens = train_space(corpus, out, Training(**settings))
    click.echo(f"Learned {words:,} words from {tokens:,} tokens. Use them with --vectors {out}")


def _definitions(path: Path | None) -> "list[Definition]":
    from blick_analysis.text import read_definitions

    return read_definitions(path) if path else []
