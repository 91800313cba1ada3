import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from blick_analysis.text.evaluation import estimate, mean_rho, spearman
from blick_analysis.text.space import Space, unit

CHIMERAS = [
    ("the ___ hunts with paws @@ a ___ bites", {"wolf": 5, "bus": 1}),
    ("a slice of baked ___ @@ sweet ___", {"pear": 4, "drill": 2, "zzz": 1}),
    ("the ___ drives @@ fuel and ___", {"van": 3, "flute": 3}),
]


@pytest.fixture
def evaluate(blick, model):
    def run(*arguments):
        return json.loads(
            blick("text", "evaluate", *arguments, "--vectors", model, "--json").stdout
        )

    return run


def write_chimeras(path, order=1, sentences=2):
    rows = []
    for number, (text, ratings) in enumerate(CHIMERAS):
        probes, numbers = (
            ",".join(map(str, x[::order])) for x in zip(*ratings.items(), strict=True)
        )
        rows.append(f"{number}\t{'@@'.join(text.split('@@')[:sentences])}\t{probes}\t{numbers}\n")
    path.write_text("".join(rows), encoding="utf-8")
    return path


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=8))
def test_spearman_is_scipys_or_zero(pairs):
    first, second = [a for a, _ in pairs], [b for _, b in pairs]
    defined = len(set(first)) > 1 and len(set(second)) > 1
    assert spearman(first, second) == pytest.approx(spearmanr(first, second)[0] if defined else 0)


def test_ranks_start_at_one_and_ties_count_against():
    directions = unit(np.array([[1, 0], [1, 1], [0, 1], [-1, 0]], dtype=np.float32))
    space = Space("compass", ["e", "ne", "n", "w"], directions, np.ones(4), np.zeros(4))
    queries = np.array([[5, 1], [5, 1], [5, 1], [0, 0]], dtype=float)
    assert list(space.ranks(queries, ["e", "ne", "w", "e"])) == [1, 2, 4, 4]


def test_intervals_match_the_standard_error_and_respect_items():
    values = np.random.default_rng(0).normal(size=400)
    low, high = estimate("mean", values, np.mean, 0)["mean_interval"]
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)
    thrice = mean_rho(np.tile(values, 3), np.tile(np.arange(400), 3), 0)
    assert thrice["rho_interval"] == pytest.approx([low, high])


def test_definitions(evaluate, definition_files, tmp_path):
    path, out = tmp_path / "test", tmp_path / "out"
    path.write_bytes(definition_files[1].read_bytes() + b"zzz\t___ is a cat\n")
    results = evaluate("definitions", path, "--learner", "all", "--out", out)
    assert list(results["learners"]) == ["ours", "sum", "nonce2vec", "w2v"]
    assert (results["vocabulary_size"], results["coverage"]) == (66, 20 / 21)
    ranks = np.loadtxt(out / "tables/items.csv", delimiter=",", skiprows=1, usecols=1)
    assert results["mrr"] == pytest.approx(np.mean(1 / ranks))
    assert results["median_rank"] == np.median(ranks) <= 12
    assert results["mrr_interval"][0] < results["mrr"] < results["mrr_interval"][1]
    assert "Rank of the true vector" in (out / "figures/ranks.svg").read_text(encoding="utf-8")
    assert "nonce2vec" in (out / "figures/table.svg").read_text(encoding="utf-8")


def test_test_words_are_never_fitted_on(evaluate, definition_files, tmp_path):
    train, test = definition_files
    (tmp_path / "both").write_bytes(train.read_bytes() + test.read_bytes())
    clean, mixed = (
        evaluate("definitions", test, "--learner", "weighted", "--train", file)
        for file in (train, tmp_path / "both")
    )
    assert mixed == clean
    assert clean["fitted_on"] == 40


def test_chimeras(evaluate, tmp_path):
    short, long = write_chimeras(tmp_path / "a", sentences=1), write_chimeras(tmp_path / "b")
    results = evaluate("chimeras", short, long, "--out", tmp_path / "out")
    assert results["rho"] == pytest.approx(2 / 3)  # Two items are right, and one is undefined.
    assert list(results["files"]) == ["1 sentence", "2 sentences"]
    assert (results["coverage"], results["unknown_words"]) == (6 / 7, ["zzz"])
    assert (tmp_path / "out/figures/agreement.pdf").is_file()


def test_the_order_of_probes_changes_nothing(evaluate, tmp_path):
    forward, backward = (
        evaluate("chimeras", write_chimeras(tmp_path / "c", order), "--learner", "all")
        for order in (1, -1)
    )
    assert forward == backward


def test_an_item_with_no_known_word_scores_worst(evaluate, tmp_path):
    (tmp_path / "d").write_text("cat\t___ zzz\n", encoding="utf-8")
    (tmp_path / "c").write_text("1\t___ zzz\tcat,car\t5,1\n", encoding="utf-8")
    assert evaluate("definitions", tmp_path / "d")["median_rank"] == 66
    assert evaluate("chimeras", tmp_path / "c")["rho"] == 0


def test_every_word_of_a_space_can_be_hidden_at_once(blick, tmp_path):
    (tmp_path / "glove").write_text("cat 1 0.1\ndog 1 0.2\ncar 0 1\n", encoding="utf-8")
    (tmp_path / "d").write_text("cat\t___ dog\ndog\t___ cat\ncar\t___ dog\n", encoding="utf-8")
    arguments = ("definitions", tmp_path / "d", "--vectors", tmp_path / "glove")
    assert "ours .444 [.333; .500] 2 [2; 3]" in " ".join(
        blick("text", "evaluate", *arguments).stdout.split()
    )
