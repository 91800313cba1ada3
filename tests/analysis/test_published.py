"""Public data, against published values and an independent implementation."""

import json
import shlex

import pytest
from click.testing import CliRunner

from benchmarks.verdicts import unseen_raters
from blick.cli import main
from blick.cli.fit import fit as command
from blick_analysis import fit, load_dataset
from tests.analysis import made

PUBLISHED_D = {1: 1.27, 3: 1.10, 4: 0.02, 6: -0.04, 7: 1.43, 9: 1.27, 10: -0.43, 12: -0.18}


def run(dataset, out, *options):
    result = CliRunner().invoke(main, ["fit", str(dataset), "--out", str(out), *options])
    assert result.exit_code == 0, result.output
    return json.loads((out / "results.json").read_text(encoding="utf-8"))


def assert_matches(found, expected, path=()):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_matches(found[key], value, (*path, key))
    else:
        tolerance = {"rel": 0.05} if path[-1] == "beta" else {"abs": 0.002}
        assert found == pytest.approx(expected, **tolerance), path


def test_lewis_and_frank_match_the_independent_implementation(shared, monkeypatch):
    monkeypatch.chdir(shared / "data/lewis-frank")
    expected = json.loads((shared / "data/lewis-frank/expected.json").read_text(encoding="utf-8"))
    assert expected
    for options, values in expected.items():
        given = command.make_context("fit", [".", "--out", ".", *shlex.split(options)]).params
        keywords = {name: given[name] for name in ("where", "ratings", "epsilon")}
        found = made.without_models(fit(".", draws=100, **keywords)).to_json()
        assert_matches(found, values)
        assert found["tree"]["source"] == ("ratings" if "--ratings" in options else "design")
        inexact = any("Jaccard overlap for dog" in caution for caution in found["cautions"])
        assert inexact == ("--ratings" in options)


def test_by_experiment_gives_lewis_and_franks_table(shared):
    table = fit(shared / "data/lewis-frank", by="experiment", draws=200).tables["groups"]
    assert dict(zip(table["group"].astype(int), table["d"].round(2), strict=True)) == PUBLISHED_D
    assert table["group"].astype(int).is_monotonic_increasing
    one_first = table["conditions"].str.startswith("one-first")
    assert ((table["d_low"] > 0) == one_first).all()


def test_the_leuven_vegetables_get_their_tree_from_ratings_or_the_matrix(shared, tmp_path):
    folder = shared / "data/leuven-vegetables"
    tree = run(folder, tmp_path)["tree"]
    assert len(tree["nodes"]) == 29
    assert tree["nodes"][0]["members"] == ["cucumber", "zucchini"]
    assert "black salsify" in (tmp_path / "figures/tree.svg").read_text(encoding="utf-8")

    nodes = fit(load_dataset(folder), ratings=folder / "mean-matrix.csv").nodes
    assert nodes["members"].tolist() == ["|".join(node["members"]) for node in tree["nodes"]]
    assert nodes["height"].tolist() == pytest.approx([n["height"] for n in tree["nodes"]], abs=1e-6)


@pytest.mark.parametrize(
    ("data", "options", "kind", "means", "people", "t"),
    [
        (
            "choe-papafragou",
            "--by alternative --where experiment=contrast",
            "one",
            {"none": 0.397, "named": 0.083},
            [50, 50],
            7.49,
        ),
        (
            "choe-papafragou",
            "--by alternative --where experiment=label",
            "one",
            {"unnamed": 0.277, "named": 0.070},
            [43, 43],
            5.19,
        ),
        (
            "teacher-learner",
            "--by sampling --exclude picked_right!=1 --exclude other_kind_accepted>0 "
            "--exclude checks_passed<4 --exclude same_kind_accepted<=4",
            "subordinate",
            {"learner": 0.281, "teacher": 0.152},
            [101, 129],
            2.47,
        ),
    ],
)
def test_later_studies_give_scipys_tests(shared, tmp_path, data, options, kind, means, people, t):
    found = run(shared / "data" / data, tmp_path, *options.split(), "--draws", "100")
    place = (options.split()[1], kind, "basic")
    (one,) = (c for c in found["comparisons"] if (c["term"], c["kind"], c["match"]) == place)
    assert dict(zip(one["levels"], one["means"], strict=True)) == pytest.approx(means, abs=6e-4)
    assert (one["n"], round(abs(one["statistic"]), 2), one["clear"]) == (people, t, True)


def test_two_calibrated_ratings_a_pair_beat_plain_means_on_unseen_raters(shared):
    scores = unseen_raters(shared / "data/leuven-vegetables/ratings.csv", each=2, runs=10)
    assert scores["blick"] > scores["plain means"] + 0.05
