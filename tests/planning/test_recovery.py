"""What is put into `simulate` comes back out of `fit`."""

import json

import numpy as np
import pandas as pd
import pytest

from blick_analysis import Evidence, design_tree, fit, load_dataset, predict
from blick_analysis.estimation import Estimation
from blick_analysis.models.library import built_in
from blick_analysis.models.paper import MODELS
from blick_analysis.planning import display_of
from blick_analysis.planning.learners import GUESS_RATE, ThresholdLearner, by_model
from blick_analysis.planning.raters import noisy_ratings
from tests.support.sites import built_in_study

DALMATIANS = ("dalmatian-1", "dalmatian-2", "dalmatian-3")


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("examples", "taught"), [(DALMATIANS[:1], 1), (DALMATIANS, 3), (DALMATIANS, 1)]
)
def test_choices_average_to_the_model(model, examples, taught):
    items = built_in_study("classic").study.objects
    tree = design_tree(items)
    bias = {"beta": 3} if model == "bayes_basic" else {}
    learner = ThresholdLearner(tree, by_model(built_in()[model], tree, bias), noise=0.2)
    trial = display_of(Evidence(examples, teacher_examples=taught), tree.objects, items)
    (chosen,) = learner.choose([trial], 20_000, np.random.default_rng(0))
    expected = predict(tree, examples, model, teacher_examples=taught, beta=3)
    assert chosen.mean(axis=0) == pytest.approx(0.8 * expected + 0.2 * GUESS_RATE, abs=0.015)


@pytest.mark.parametrize("beta", [1, 8, 40])
def test_beta_is_recovered(beta, simulate):
    results = fit(simulate("order-effects", 144, "--beta", beta, "--noise", 0), draws=200)
    found = results.summary.model("bayes_basic")
    assert found["beta_low"] < beta < found["beta_high"]
    assert found["beta"] == pytest.approx(beta, rel=0.3)


def test_mean_ratings_are_linear_in_likeness():
    likeness = np.tile([0, 0.25, 0.5, 0.75, 1], (40_000, 1))
    ratings = noisy_ratings(likeness, 9, 1.2, np.random.default_rng(0))
    assert np.diff(ratings.mean(axis=0), 2) == pytest.approx([0, 0, 0], abs=0.04)
    assert ratings[:, 2].std() == pytest.approx(1.2 * 2**0.5, rel=0.15)


@pytest.mark.parametrize("model", MODELS)
def test_the_generating_model_and_the_tree_are_recovered(model, simulate):
    results = fit(simulate("classic", 36, "--learner", model), draws=100)
    assert results.tree.source == "ratings"
    assert [category.overlap for category in results.tree.categories] == [1] * 9
    r2 = results.models.set_index("model")["r2"]
    if model == "bayes":  # bayes_basic contains it, and must gain next to nothing.
        assert r2.pop("bayes_basic") < r2["bayes"] + 0.005
    assert r2.idxmax() == model
    if model == "bayes_basic":  # An estimated tree widens the error of β.
        assert 4 < results.summary.model(model)["beta"] < 16


def test_individual_learners_show_the_order_effect(simulate):
    folder = simulate("order-effects", 100, "--learner", "individual")
    groups = fit(folder, by="order", draws=200).groups.table.set_index("group")
    assert groups.loc["one-first", "d_low"] > 0.5
    assert groups.loc["three-first", "d_difference_high"] < 0


def test_the_default_learner_resembles_the_papers_adults(simulate):
    cells = fit(simulate("order-effects", 144), draws=100).generalization
    one_example = cells[cells["kind"] == "one"]["mean"].tolist()
    assert one_example == pytest.approx([0.97, 0.76, 0.09, 0.0], abs=0.06)


def test_a_given_effect_is_recovered_in_each_condition(simulate):
    folder = simulate("order-effects", 240, "--effect", 1.3, "--effect", "three-first=0")
    groups = fit(folder, by="order", draws=100).groups.table
    assert dict(zip(groups["group"], groups["d"], strict=True)) == pytest.approx(
        {"one-first": 1.3, "three-first": 0}, abs=0.25
    )


def comparison(results, term, kind):
    found = results.conditions.to_json()
    return next(c for c in found if (c["term"], c["kind"], c["match"]) == (term, kind, "basic"))


def estimated(folder, *by):
    return Estimation(load_dataset(folder), by=by, draws=100).run()


def test_simulated_contrast_and_sampling_show_their_effects(simulate):
    contrast = comparison(estimated(simulate("contrast", 60)), "alternative", "one")
    assert contrast["levels"] == ["none", "unnamed", "named"]
    assert contrast["means"] == sorted(contrast["means"], reverse=True)
    sampling = comparison(estimated(simulate("sampling", 40, out="b")), "sampling", "subordinate")
    assert sampling["levels"] == ["teacher", "learner"]
    assert sampling["difference"] > 0
    assert contrast["clear"]
    assert sampling["clear"]


def test_a_covariates_rates_come_back_as_its_slope(simulate):
    folder = simulate("children", 400, "--rate", "age_months:36=0.1", "--rate", "age_months:66=0.7")
    low, high = comparison(estimated(folder, "age_months"), "age_months", "one")["interval"]
    assert 0.01 < low < 0.6 / 30 < high


def test_a_users_model_is_simulated_with_its_parameters(simulate, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from blick_analysis import Model\n"
        "def flat(tree, trial, share): return [share] * len(tree.objects)\n"
        "MODELS = [Model('Flat', flat, parameters={'share': (0, 1)})]\n"
    )
    options = ["--models", tmp_path / "mine.py", "--learner", "flat", "--parameter", "share=1"]
    folder = simulate("children", 2, *options, "--noise", 0)
    assert pd.read_csv(folder / "choices.csv")["selected"].all()
    truth = json.loads((folder / "study.json").read_bytes())["simulation"]
    assert (truth["learner"], truth["parameters"]) == ("Flat", {"share": 1})


def test_a_pilots_tree_replaces_the_designs(simulate, tmp_path):
    items = built_in_study("classic").study.objects
    features = pd.DataFrame(index=list(items))
    for level in ("subordinate", "basic", "superordinate"):
        names = pd.Series({name: item.category(level) or name for name, item in items.items()})
        features = features.join(pd.get_dummies(names, prefix=level, dtype=int))
    features["wild"] = 3 * features.index.isin(["bear", "seal"])
    features.to_csv(tmp_path / "pilot.csv", index_label="object")

    folder = simulate("classic", 12, "--features", tmp_path / "pilot.csv")
    truth = json.loads((folder / "study.json").read_bytes())["simulation"]["tree"]
    assert ["bear", "seal"] in [node["members"] for node in truth]
    nodes = fit(folder, draws=100).nodes.set_index("members")
    assert nodes.loc["bear|seal", "support"] == 1
