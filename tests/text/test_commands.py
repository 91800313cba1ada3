import gzip
import json

import numpy as np
import pytest

from blick_analysis.text import encoder
from blick_analysis.text.loading import load_space


def test_learn_prints_neighbours_and_context_words(blick, model, topics):
    arguments = ("text", "learn", "--vectors", model, "--word", "Wug", "The wug hunts a rabbit.")
    found = json.loads(blick(*arguments, "--file", "-", "--json", input="Wugs zzz\n").stdout)
    assert set(found["neighbours"]) <= set(topics["animal"])
    assert set(list(found["context_words"])[:2]) == {"hunts", "rabbit"}
    assert (found["unknown_words"], found["unused_sentences"]) == (["zzz"], [2])
    assert "Sentence 2 has no known word" in blick(*arguments, "Wugs zzz").stdout


def test_a_word_that_the_space_has_is_learned_like_any_other(blick, model):
    known, new = (
        json.loads(
            blick("text", "learn", "--vectors", model, "--json", "--word", w, f"{w} bites").stdout
        )
        for w in ("piano", "wug")
    )
    assert known["context_words"] == new["context_words"] == {"bites": 1}
    assert known["rank"] > 12
    assert new["rank"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "at least one sentence"),
        (["the ___ sleeps", "the cat sleeps"], "Sentence 2 has no ___"),
        (["--word", "wug", "the cat sleeps"], "neither 'wug' nor ___"),
        (["zzz ___ qqq"], "knows none of the words"),
        (["--learner", "sum", "the ___"], "left out every context word"),
    ],
)
def test_learn_explains_what_it_cannot_use(blick, model, arguments, message):
    assert message in blick("text", "learn", "--vectors", model, *arguments, fails=True).stderr


def test_missing_vectors_and_libraries_say_what_to_run(blick, corpus, without):
    without("en_core_web_lg")
    assert "blick text fetch" in blick("text", "learn", "a ___ purrs", fails=True).stderr
    without("gensim", "spacy", "pooch")
    for command in (["learn", "a ___ purrs"], ["train", corpus], ["fetch"]):
        assert "uv sync --extra text" in blick("text", *command, fails=True).stderr


def test_offline_the_encoder_names_the_way_out(
    blick, model, definition_files, tmp_path, monkeypatch
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    encoder._model.cache_clear()
    arguments = ("text", "learn", "--vectors", model, "--train", definition_files[0], "___ bites")
    assert "the learner `weighted`" in blick(*arguments, fails=True).stderr
    assert "bites" in blick(*arguments, "--learner", "weighted").stdout


def test_training_is_seeded_shows_progress_and_overwrites_nothing(blick, corpus, tmp_path):
    packed = tmp_path / "toy.txt.gz"
    packed.write_bytes(gzip.compress(corpus.read_bytes()))
    for source, name in ((corpus, "a"), (packed, "b")):
        result = blick("text", "train", source, "--out", tmp_path / name, "--epochs", 1)
        assert "66 words from 40,000 tokens" in result.stdout
        assert "Training: 100%" in result.stderr
    assert np.array_equal(*(load_space(str(tmp_path / name)).directions for name in "ab"))
    assert "exists" in blick("text", "train", corpus, "--out", tmp_path / "a", fails=True).stderr


@pytest.mark.parametrize(
    ("content", "message"), [(b"too few words", "--min-count"), (b"caf\xe9 noir", "not UTF-8")]
)
def test_a_corpus_that_cannot_be_used_leaves_nothing(blick, tmp_path, content, message):
    (tmp_path / "corpus").write_bytes(content)
    result = blick("text", "train", tmp_path / "corpus", "--out", tmp_path / "out", fails=True)
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["corpus"]


def test_a_large_space_is_still_one_file(blick, tmp_path):
    # gensim stores arrays of more than 10 × 2²⁰ numbers apart, unless it is kept from it.
    (tmp_path / "corpus").write_text("\n".join(f"w{n}" for n in range(5300)), encoding="utf-8")
    options = ("--dimensions", 2000, "--min-count", 1, "--epochs", 1)
    blick("text", "train", tmp_path / "corpus", "--out", tmp_path / "large", *options)
    assert load_space(str(tmp_path / "large")).output_weights.shape == (5300, 2000)
