"""A toy language of five topics, and a skip-gram space that is trained on it."""

import random
import sys

import pytest
from click.testing import CliRunner

from blick.cli import main
from blick_analysis.text.loading import load_space

pytest.importorskip("gensim", reason="needs the text extra: uv run --extra text pytest")

TOPICS = {
    "animal": "cat dog fox wolf rabbit horse fur paws tail hunts sleeps bites",
    "food": "apple pear bread soup onion cheese sweet baked slice tastes kitchen plate",
    "vehicle": "car truck bus train van tractor wheels engine drives road brakes fuel",
    "music": "piano violin drum flute guitar trumpet tune plays melody concert chord band",
    "tool": "hammer saw axe drill spade knife blade handle cuts wood sharp workshop",
}
FUNCTION_WORDS = ["the", "a", "and", "of", "with", "is"]


@pytest.fixture(scope="session")
def topics():
    return {name: words.split() for name, words in TOPICS.items()}


@pytest.fixture(scope="package", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BLICK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def blick():
    def run(*arguments, fails=False, **options):
        result = CliRunner().invoke(main, map(str, arguments), catch_exceptions=False, **options)
        assert bool(result.exit_code) == fails, result.output
        return result

    return run


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, topics):
    rng = random.Random(0)
    lines = []
    for _ in range(4000):
        words = rng.sample(rng.choice(list(topics.values())), 6) + rng.choices(FUNCTION_WORDS, k=4)
        rng.shuffle(words)
        lines.append(" ".join(words).capitalize() + ".")
    path = tmp_path_factory.mktemp("corpus") / "toy.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def model(blick, corpus):
    path = corpus.with_suffix(".model")
    blick("text", "train", corpus, "--out", path, "--dimensions", 16, "--epochs", 10)
    return path


@pytest.fixture(scope="package")
def space(model, _own_cache):
    return load_space(str(model))


@pytest.fixture(scope="session")
def definition_files(tmp_path_factory, topics):
    """Definitions to fit on and to test on, with no word defined in both."""
    folder, rng = tmp_path_factory.mktemp("definitions"), random.Random(1)
    for name, part in (("train", slice(0, 8)), ("test", slice(8, 12))):
        rows = [
            f"{word}\t___ is a {' '.join(rng.sample([w for w in words if w != word], 5))}\n"
            for words in topics.values()
            for word in words[part]
        ]
        (folder / name).write_text("".join(rows), encoding="utf-8")
    return folder / "train", folder / "test"


@pytest.fixture
def without(monkeypatch):
    """Makes libraries look as if they were not installed."""

    def remove(*libraries):
        for name in libraries:
            monkeypatch.setitem(sys.modules, name, None)

    return remove
