"""`--individual` and `--holdout`, from data set to report."""

import json

import numpy as np
import pandas as pd
import pytest

from blick_analysis.dataset.loading import Dataset, load_dataset
from blick_analysis.formats.errors import InputError
from blick_analysis.individual import analyse, scoring
from blick_analysis.pipeline import fit
from blick_analysis.tree.hierarchy import design_tree, ratings_tree
from tests.analysis import made


@pytest.fixture
def few_ingredients(monkeypatch):
    """Each ingredient costs a fit in each fold."""
    monkeypatch.setattr(scoring, "INGREDIENTS", {"lapses": scoring.INGREDIENTS["lapses"]})


def run(choices, participants=None, **options):
    dataset = Dataset(made.OBJECTS, choices, participants=participants)
    return analyse(dataset, design_tree(dataset.items), **options)


def test_lewis_and_frank_need_under_half_the_bits_and_show_the_order_effect(
    shared, few_ingredients
):
    dataset = load_dataset(shared / "data" / "lewis-frank")
    results = analyse(dataset, design_tree(dataset.items))
    found = results.to_json()["individual"]
    assert found["bits_per_trial"]["bayes_basic"] == pytest.approx(4.1, abs=0.06)
    assert found["bits_per_trial"]["individual"] < 1.88
    assert found["ingredients"]["lapses"]["bits_saved"] > 0.2
    assert results.tables["individual_people"].groupby("person")["fold"].nunique().max() == 1

    effect = found["order_effect"]
    assert effect["observed"]["three-first"]["d"] == pytest.approx(-0.1545, abs=0.001)
    assert effect["reproduced"]
    assert abs(effect["no_learning"]["difference"]["d"]) < 0.3
    assert "reproduces the order effect" in results.findings[1]
    assert len(results.figures()) == 3


def test_nobody_helps_to_fit_their_own_fold(few_ingredients):
    choices = made.choices(6, children=True)
    people = made.participants(6, person=["a", "a", "b", "c", "", ""])
    changed = choices.assign(selected=choices["selected"] ^ (choices["participant"] == "p0"))
    before, after = (run(one, people).tables["individual_people"] for one in (choices, changed))
    assert before["person"].tolist() == ["a", "a", "b", "c", "p4", "p5"]
    for column in ("bits_individual", "bits_bayes_basic"):
        assert after[column][1] == pytest.approx(before[column][1], abs=1e-6)
        assert after[column][2] != pytest.approx(before[column][2], abs=1e-3)


def test_same_numbers_whatever_the_order_of_rows(few_ingredients):
    choices = made.choices(3, children=True)
    assert run(choices).to_json() == run(choices.sample(frac=1, random_state=0)).to_json()


def test_holdout_scores_known_people_as_strangers_and_reports_them():
    choices, people = made.choices(1), made.participants(1, person=["ann"])
    twice = pd.concat([choices, choices.assign(participant="p1")], ignore_index=True)
    other = Dataset(made.OBJECTS, twice, participants=made.participants(2, person=["ann", "bo"]))
    results = run(choices, people, holdout=other)
    known, stranger = results.tables["holdout"].to_dict("records")
    assert known["bits_individual"] == pytest.approx(stranger["bits_individual"])
    assert (known["overlaps"], stranger["overlaps"]) == (True, False)
    assert results.to_json()["holdout"]["overlap"]["people"] == 1
    assert "share 1 person" in results.findings[-1]
    assert "only one person" in results.findings[0]


def test_holdout_with_other_objects_uses_its_own_tree():
    objects = made.OBJECTS.assign(object="new " + made.OBJECTS["object"], rated_as="")
    choices = made.choices(2, seed=1)
    renamed = choices.assign(
        object="new " + choices["object"],
        examples="new " + choices["examples"].str.replace("|", "|new "),
    )
    same, other = (
        run(made.choices(1), holdout=one).to_json()["holdout"]
        for one in (Dataset(made.OBJECTS, choices), Dataset(objects, renamed))
    )
    assert (same["same_objects"], other["same_objects"]) == (True, False)
    assert other["bits_per_trial"] == pytest.approx(same["bits_per_trial"], rel=0.1)


def test_holdout_without_choices_is_refused():
    with pytest.raises(InputError, match="no choices"):
        run(made.choices(1), holdout=Dataset(made.OBJECTS))


@pytest.mark.parametrize("selected", [0, 1])
def test_two_people_who_always_give_the_same_answer(selected, few_ingredients):
    results = run(made.choices(2, children=True).assign(selected=selected))
    assert 0 <= results.to_json()["individual"]["bits_per_trial"]["individual"] < 5
    assert np.isfinite(results.tables["individual_people"].select_dtypes("number")).all(axis=None)


def test_a_tree_that_is_only_a_root(few_ingredients):
    objects = made.OBJECTS.assign(subordinate="", basic="", superordinate="")
    dataset = Dataset(objects, made.choices(2, children=True))
    for tree in (
        design_tree(dataset.items),
        ratings_tree(made.ratings(1).assign(rating=5), dataset.items),
    ):
        bits = analyse(dataset, tree).to_json()["individual"]["bits_per_trial"]
        assert 1 < bits["individual"] < 15


@pytest.mark.parametrize("individual", [True, False])
def test_report_on_yes_no_answers_with_a_rated_tree(individual, tmp_path):
    choices = made.choices(2, children=True).assign(teacher_examples=1)
    dataset = Dataset(made.OBJECTS.assign(image=""), choices, made.ratings(2))
    other = Dataset(made.OBJECTS, made.choices(3, seed=1, children=True))
    fit(dataset, individual=individual, holdout=other, draws=100).save(tmp_path)

    results = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    scores = results["holdout"]["bits_per_trial"]
    assert set(scores) == ({"bayes_basic", "individual"} if individual else {"bayes_basic"})
    assert all(f"<td>{bits:.2f}</td>" in report for bits in scores.values())
    assert ("individual" in results) == ("These data cannot show it" in report) == individual
    assert ("figure-individual_ingredients" in report) == individual
    if individual:
        assert set(results["individual"]["ingredients"]) == set(scoring.INGREDIENTS)


def test_a_tree_that_fits_badly_is_called_out(monkeypatch):
    monkeypatch.setattr(scoring, "INGREDIENTS", {"typicality": scoring.INGREDIENTS["typicality"]})
    monkeypatch.setattr(scoring, "FOLDS", 2)
    dataset = Dataset(made.OBJECTS, made.choices(30))
    wrong = ratings_tree(made.ratings(1, noise=50), dataset.items)
    assert "redraws its categories" in analyse(dataset, wrong).cautions[0]
    assert not analyse(dataset, design_tree(dataset.items)).cautions
