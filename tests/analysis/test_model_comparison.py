"""The comparison of models, with `--individual` and `--holdout`, from data set to report."""

import json

import numpy as np
import pandas as pd
import pytest

from blick_analysis import Dataset, InputError, design_tree, load_dataset, ratings_tree
from blick_analysis.individual import ingredients
from blick_analysis.models import folds
from blick_analysis.models.library import built_in
from blick_analysis.pipeline import fit
from blick_analysis.scoring import compare_models
from tests.analysis import made, simulated
from tests.analysis.simulated import ALTERNATIVES, CLASSIC

MODELS = built_in()


@pytest.fixture
def only(monkeypatch):
    """Each ingredient costs a fit in each fold."""
    every = ingredients.INGREDIENTS

    def keep(*names):
        monkeypatch.setattr(ingredients, "INGREDIENTS", {name: every[name] for name in names})

    keep()
    return keep


def run(choices, participants=None, **options):
    dataset = Dataset(made.OBJECTS, choices, participants=participants)
    return compare_models(dataset, design_tree(dataset.items), **options)


def on_public_data(folder):
    dataset = load_dataset(folder).select()
    comparison = compare_models(dataset, design_tree(dataset.items), individual=True)
    found = comparison.to_json()
    bits = {name: score["bits_per_trial"] for name, score in found["model_comparison"].items()}
    return comparison, found["individual"], bits


def test_lewis_and_frank_give_the_known_scores_and_the_order_effect(shared, only):
    only("lapses")
    comparison, individual, bits = on_public_data(shared / "data" / "lewis-frank")
    assert bits["bayes_basic"] == pytest.approx(2.51, abs=0.02)
    assert bits["rule"] > bits["bayes_basic"] + 0.3
    assert bits["table"] < 2.19
    assert bits["individual"] < 1.85
    assert individual["ingredients"]["lapses"]["bits_saved"] > 0.2
    assert comparison.tables["individual_people"].groupby("person")["fold"].nunique().max() == 1

    effect = individual["order_effect"]
    assert effect["observed"]["three-first"]["d"] == pytest.approx(-0.1545, abs=0.001)
    assert abs(effect["no_learning"]["difference"]["d"]) < 0.3
    assert "reproduces the order effect" in comparison.findings[-1]
    assert len(comparison.figures()) == 4


def test_choe_and_papafragou_favour_the_learners_who_heed_alternatives(shared, only):
    only("alternatives")
    comparison, individual, bits = on_public_data(shared / "data" / "choe-papafragou")
    assert comparison.verdict.winner == "pragmatic"
    assert bits["individual"] < 2.35
    assert individual["ingredients"]["alternatives"]["bits_saved"] > 0.2
    assert individual["parameters"]["named"] < individual["parameters"]["unnamed"] < 1
    assert np.isnan(individual["parameters"]["size_principle"])
    assert comparison.individual.population.typical["size_principle"] == 1
    misses = comparison.misses.set_index(["model", "trials", "objects"])
    cell = "1 example, named alternative (basic)", "basic"
    assert misses["clear"]["bayes_basic", *cell]
    assert not misses["clear"]["pragmatic", *cell]


@pytest.mark.parametrize("name", ["exemplar", "pragmatic"])
def test_the_model_that_made_the_data_wins_and_misses_nothing(name):
    comparison = run(simulated.from_model(MODELS[name], 60, CLASSIC + ALTERNATIVES * 2))
    assert comparison.verdict.winner == name
    assert MODELS[name].label in comparison.findings[0]
    assert "clearly best" in comparison.findings[0]
    clear = comparison.misses.groupby("model")["clear"].any()
    assert (clear[name], clear["rule"]) == (False, True)


def test_models_that_predict_alike_get_no_winner():
    comparison = run(simulated.from_model(MODELS["bayes_basic"], 40, beta=8))
    verdict = comparison.verdict
    assert {"bayes_basic", "pragmatic"} <= {verdict.best, *verdict.close}
    assert "rule" not in verdict.close
    assert (verdict.winner, verdict.fits_nothing) == (None, False)
    assert "cannot tell" in comparison.findings[0]
    best, *others = comparison.to_json()["model_comparison"].values()
    assert best["difference"] == 0
    for other in others:
        assert other["difference"] == pytest.approx(
            other["bits_per_trial"] - best["bits_per_trial"]
        )


@pytest.mark.parametrize("rate", [0.5, 0.1, np.linspace(0, 0.9, 30)[:, None], 0, 1])
def test_no_model_fits_answers_that_ignore_the_examples(rate):
    answers = np.random.default_rng(0).random((len(CLASSIC), 30, len(made.TEST))) < rate
    comparison = run(simulated.choices(CLASSIC, answers))
    assert comparison.fits_nothing
    assert comparison.to_json()["model_verdict"]["winner"] is None
    assert [sentence[:13] for sentence in comparison.findings] == ["No model fits"]


def test_nobody_helps_to_fit_their_own_fold(only):
    choices = made.choices(6, children=True)
    people = made.participants(6, person=["a", "a", "b", "c", "", ""])
    changed = choices.assign(selected=choices["selected"] ^ (choices["participant"] == "p0"))
    before, after = (
        run(one, people, individual=True).tables["individual_people"] for one in (choices, changed)
    )
    assert before["person"].tolist() == ["a", "a", "b", "c", "p4", "p5"]
    for column, margin in (
        ("bits_individual", 1e-6),
        ("bits_table", 1e-6),
        ("bits_bayes_basic", 0.03),
    ):
        assert after[column][1] == pytest.approx(before[column][1], abs=margin)
        assert after[column][2] != pytest.approx(before[column][2], abs=max(margin, 1e-3))


def test_same_numbers_whatever_the_order_of_rows(only):
    choices = made.choices(3, children=True)
    one, other = (
        run(c, individual=True) for c in (choices, choices.sample(frac=1, random_state=0))
    )
    pd.testing.assert_frame_equal(one.scores, other.scores)


def test_holdout_scores_known_people_as_strangers_and_reports_them():
    choices, people = made.choices(1), made.participants(1, person=["ann"])
    twice = pd.concat([choices, choices.assign(participant="p1")], ignore_index=True)
    other = Dataset(made.OBJECTS, twice, participants=made.participants(2, person=["ann", "bo"]))
    results = run(choices, people, holdout=other, individual=True)
    known, stranger = results.tables["holdout"].to_dict("records")
    for name, entry in results.entries.items():
        assert known[f"bits_{name}"] == pytest.approx(stranger[f"bits_{name}"])
        if entry.fit:
            assert known[f"bits_{name}"] == pytest.approx(
                -entry.fit.log_probabilities.mean() / np.log(2)
            )
    assert (known["overlaps"], stranger["overlaps"]) == (True, False)
    assert results.to_json()["holdout"]["overlap"]["people"] == 1
    assert "share 1 person" in results.findings[-1]
    assert "only one person" in results.findings[0]


def test_holdout_with_other_objects_and_other_trials_uses_its_own_tree():
    objects = made.OBJECTS.assign(object="new " + made.OBJECTS["object"], rated_as="")
    choices = simulated.from_model(MODELS["pragmatic"], 2, CLASSIC + ALTERNATIVES)
    names = [*choices.filter(regex="examples|object").columns.drop("teacher_examples")]
    renamed = choices.assign(
        **{c: choices[c].str.replace(r"([^|]+)", r"new \1", regex=True) for c in names}
    )
    same, other = (
        run(made.choices(1), holdout=one, individual=True).to_json()["holdout"]
        for one in (Dataset(made.OBJECTS, choices), Dataset(objects, renamed))
    )
    assert (same["same_objects"], other["same_objects"]) == (True, False)
    assert other["bits_per_trial"] == pytest.approx(same["bits_per_trial"], rel=0.15)


@pytest.mark.parametrize(
    ("tree", "new"), [("untidy", {}), ("design", {}), ("design", {"dalmatian-5": "new"})]
)
def test_a_holdout_keeps_what_was_learned_of_the_objects_that_it_shares(tree, new, only):
    choices = simulated.from_model(MODELS["bayes_basic"], 12, CLASSIC)
    choices.loc[choices["object"] == "dalmatian-4", "selected"] = 0  # Only typicality says so.
    holdout = Dataset(made.OBJECTS.replace(new), choices.replace({"object": new}))
    found = compare_models(
        Dataset(made.OBJECTS, choices), simulated.TREES[tree], holdout=holdout, individual=True
    ).to_json()
    assert found["holdout"]["same_objects"] == (not new)
    unseen = found["model_comparison"]["individual"]["bits_per_trial"]
    assert found["holdout"]["bits_per_trial"]["individual"] < unseen


def test_the_table_has_no_weight_for_earlier_answers_that_nobody_gave():
    once = run(simulated.from_model(MODELS["bayes"], 10, CLASSIC[:1])).entries["table"]
    assert np.isnan(list(once.parameters.values())).all()
    twice = run(simulated.from_model(MODELS["bayes"], 10, CLASSIC[:1] * 2)).entries["table"]
    assert np.isfinite(list(twice.parameters.values())).all()


def test_holdout_without_choices_is_refused():
    with pytest.raises(InputError, match="no choices"):
        run(made.choices(1), holdout=Dataset(made.OBJECTS))


@pytest.mark.parametrize("selected", [0, 1])
def test_two_people_who_always_give_the_same_answer(selected, only):
    results = run(made.choices(2, children=True).assign(selected=selected), individual=True)
    assert 0 <= results.to_json()["individual"]["bits_per_trial"]["individual"] < 5
    assert np.isfinite(results.tables["individual_people"].select_dtypes("number")).all(axis=None)


def test_a_tree_that_is_only_a_root(only):
    objects = made.OBJECTS.assign(subordinate="", basic="", superordinate="")
    dataset = Dataset(objects, made.choices(2, children=True))
    flat = ratings_tree(made.ratings(1).assign(rating=5), dataset.items)
    for tree in (design_tree(dataset.items), flat):
        bits = compare_models(dataset, tree, individual=True).scores["bits_per_trial"]
        assert bits.between(1, 15).all()


@pytest.mark.parametrize("individual", [True, False])
def test_report_on_yes_no_answers_with_a_rated_tree(individual, tmp_path, only):
    only("lapses", "everything")
    choices = made.choices(2, children=True).assign(teacher_examples=1)
    dataset = Dataset(made.OBJECTS.assign(image=""), choices, made.ratings(2))
    other = Dataset(made.OBJECTS, made.choices(3, seed=1, children=True))
    fit(dataset, individual=individual, holdout=other, draws=100).save(tmp_path)

    results = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    scores = results["holdout"]["bits_per_trial"]
    assert set(scores) == {*MODELS, "table", "blind", *["individual"] * individual}
    assert set(scores) == set(results["model_comparison"])
    assert ("individual" in results) == individual
    assert all(f"<td>{bits:.2f}</td>" in report for bits in scores.values())
    assert ("These data cannot show it" in report) == individual
    assert ("figure-individual_ingredients" in report) == individual


def test_a_tree_that_fits_badly_is_called_out(monkeypatch, only):
    only("typicality")
    monkeypatch.setattr(folds, "FOLDS", 2)
    dataset = Dataset(made.OBJECTS, made.choices(30))
    wrong = ratings_tree(made.ratings(1, noise=50), dataset.items)
    assert "redraws its categories" in compare_models(dataset, wrong, individual=True).cautions[0]
    assert not compare_models(dataset, simulated.DESIGN, individual=True).cautions
