"""The large runs behind docs/text.md.

    python benchmarks/text.py corpus DATA corpus.txt
    blick text train corpus.txt --out dictionaries.model
    python benchmarks/text.py run DATA --skip-gram dictionaries.model

DATA is the folder of Herbelot & Baroni's definitions and chimeras. `run` exits with 1 if a
requirement is missed.
"""

import gzip
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np

from blick_analysis.text.context import Learned
from blick_analysis.text.evaluation import definition_ranks, estimate
from blick_analysis.text.learners import make_learner, suitable_learners
from blick_analysis.text.loading import load_space
from blick_analysis.text.scores import Scores, name_files, score_chimeras, score_definitions
from blick_analysis.text.skipgram import Nonce2Vec
from blick_analysis.text.space import Space
from blick_analysis.text.tasks import Definition, read_chimeras, read_definitions
from blick_analysis.text.tokens import Sentence

TRAIN, TEST = "nonce.definitions.700.train", "nonce.definitions.300.test"
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("data", type=FOLDER)
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--share", type=FOLDER, default="/usr/share", show_default=True)
def corpus(data: Path, out: Path, share: Path) -> None:
    """Join Debian's dict-gcide and wordnet-base, without the entries of the defined words."""
    defined = {d.word for name in (TRAIN, TEST) for d in read_definitions(data / name)}
    entries = [*gcide(share / "dictd/gcide.dict.dz"), *wordnet(share / "wordnet")]
    kept = [text for heads, text in entries if not defined & {head.lower() for head in heads}]
    np.random.default_rng(0).shuffle(kept)  # Alphabetical order would favour the last letters.
    out.write_text("\n".join(kept), encoding="utf-8")
    print(f"Kept {len(kept):,} of {len(entries):,} entries.")


def gcide(path: Path) -> Iterator[tuple[list[str], str]]:
    text = gzip.decompress(path.read_bytes()).decode("latin-1")
    for entry in re.split(r"\n\n(?=\S)", text):
        heads = [re.sub(r'[*"`]', "", head) for head in re.findall(r"\\([^\\]*)\\", entry)]
        # Without pronunciations, etymologies and the names of sources.
        plain = re.sub(r"\\[^\\]*\\|\[[^\]]*\]|--[A-Z][\w. ]*", " ", entry)
        yield heads + entry.split()[:1], " ".join(plain.split())


def wordnet(folder: Path) -> Iterator[tuple[list[str], str]]:
    for path in sorted(folder.glob("data.*")):
        for line in path.read_text(encoding="latin-1").splitlines():
            if not line.startswith(" "):  # The licence is indented.
                fields, gloss = line.split(" | ", 1)
                cells = fields.split()
                heads = [head.split("(")[0] for head in cells[4 : 4 + 2 * int(cells[3], 16) : 2]]
                yield heads, f"{' '.join(heads)} {gloss}"


class StartingVector(Nonce2Vec):
    """Nonce2Vec before its first step."""

    def learn(self, sentences: Sequence[Sentence], rng: np.random.Generator) -> Learned:
        rows = self.starting_words(sentences, rng)
        return Learned(self.model.space.vectors(rows).sum(axis=0), {})


@main.command()
@click.argument("data", type=FOLDER)
@click.option("--vectors", help="Where en_core_web_lg is, if it was not fetched.")
@click.option("--skip-gram", help="A space made by `blick text train`.")
def run(data: Path, vectors: str | None, skip_gram: str | None) -> None:
    """Score every learner on the test files, with and without the training definitions."""
    train, test = read_definitions(data / TRAIN), read_definitions(data / TEST)
    paths = sorted(data.glob("chimeras.*.test.txt"))
    files = name_files({path: read_chimeras(path) for path in paths})

    def score(space: Space, fit_on: Sequence[Definition]) -> tuple[Scores, Scores]:
        names = ["ours", "weighted"] if fit_on else suitable_learners(space, fitted=False)
        definitions = score_definitions(space, test, names, fit_on)
        chimeras = score_chimeras(space, files, names, fit_on)
        print(f"\n## {space.name}, {'with' if fit_on else 'without'} --train\n")
        print(definitions, chimeras, sep="\n\n", flush=True)
        return definitions, chimeras

    space = load_space(vectors)
    _, unfitted = score(space, ())
    definitions, chimeras = score(space, train)
    met = {
        "MRR of at least 0.12": definitions.results["mrr"] >= 0.12,
        "median rank of at most 50": definitions.results["median_rank"] <= 50,
        "rho of at least 0.39": min(chimeras.results["rho"], unfitted.results["rho"]) >= 0.39,
    }
    time_ranking(space, train, test)
    if skip_gram:
        space = load_space(skip_gram)
        score(space, ())
        score(space, train)
        met["nonce2vec beats w2v and its starting vector"] = steps_help(space, test)
    for requirement, passed in met.items():
        print("met:" if passed else "MISSED:", requirement)
    raise SystemExit(not all(met.values()))


def time_ranking(space: Space, train: Sequence[Definition], test: Sequence[Definition]) -> None:
    """Against the product of the two matrices, which no exact ranking can avoid."""
    known = [definition for definition in test if definition.word in space.row_of]
    learner = make_learner("ours", space, train, {definition.word for definition in known})
    start = time.process_time()
    definition_ranks(learner, space, known, seed=0)
    ranking = time.process_time() - start
    np.matmul(space.directions[: len(known)], space.directions.T)
    product = time.process_time() - start - ranking
    print(f"\nLearning and ranking: {ranking:.1f} s of CPU, {ranking / product:.1f} x the product")


def steps_help(space: Space, test: Sequence[Definition], seeds: int = 10) -> bool:
    """Compare over several seeds, since all three learners are random."""
    known = [definition for definition in test if definition.word in space.row_of]
    hidden = {definition.word for definition in known}
    learners = {name: make_learner(name, space, hidden=hidden) for name in ("nonce2vec", "w2v")}
    learners["starting vector"] = StartingVector(space, hidden)
    print(f"\n## {space.name}, over {seeds} seeds\n")
    reciprocals, medians = {}, {}
    for name, learner in learners.items():
        ranks = np.array([definition_ranks(learner, space, known, seed) for seed in range(seeds)])
        reciprocals[name], medians[name] = (1 / ranks).mean(axis=0), np.median(ranks)
        print(f"{name}: MRR {reciprocals[name].mean():.4f}, median rank {medians[name]:,.0f}")
    gain = reciprocals["nonce2vec"] - reciprocals["starting vector"]
    print(estimate("mrr_gain_over_start", gain, np.mean, seed=0))
    return all(
        reciprocals["nonce2vec"].mean() > reciprocals[other].mean()
        and medians["nonce2vec"] < medians[other]
        for other in ("w2v", "starting vector")
    )


if __name__ == "__main__":
    main()
