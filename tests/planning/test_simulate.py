"""`blick simulate`: any study gives a whole, marked and repeatable data set."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from blick.schedule.plan import sample_plans
from blick.schedule.steps import Sample
from blick.simulation.answers import simulate_answers
from blick.study.folders import BUILT_INS
from blick.study.loading import load_study
from blick_analysis import fit
from blick_analysis.models.library import built_in
from tests.support.sites import built_in_study, read_csv

EVERY_FACTOR = {
    "order": '["one-first", "three-first"]',
    "timing": '["simultaneous", "sequential"]',
    "blocking": '["mixed", "blocked"]',
    "labels": '["different", "same"]',
    "sampling": '["teacher", "learner"]',
    "example_sets": '["all", "one", "three"]',
    "ratings": '["share", "nobody"]',
    "listed": '[["dalmatian-1", "green-pepper-1"], ["cat"]]',
}


def answered_plans(study):
    """Each cell's plan and answers, once the server's own check has taken every answer."""
    rng, names = np.random.default_rng(0), {name: name for name in study.objects}
    for plan in sample_plans(study):
        answers = simulate_answers(study, plan, rng)
        assert list(answers) == list(range(len(plan)))
        for step, answer in zip(plan, answers.values(), strict=True):
            assert step.checked(json.loads(json.dumps(answer.value)), names) == answer.value
            assert 200 < answer.rt_ms < 300_000
        yield plan, answers


@pytest.mark.parametrize("name", BUILT_INS)
def test_a_built_in_study_gives_a_marked_data_set(name, simulate):
    assert list(answered_plans(built_in_study(name).study))
    folder = simulate(name, 4)
    people = read_csv(folder / "participants.csv")
    assert [(p["status"], p["simulated"]) for p in people] == [("finished", "1")] * 4
    assert json.loads((folder / "study.json").read_bytes())["simulated"] is True
    table = {"sentences": "probe_ratings", "norming": "typed_answers"}.get(name, "choices")
    rows = read_csv(folder / f"{table}.csv")
    assert {row["participant"] for row in rows} == {f"simulated-0-000{n}" for n in (1, 2, 3, 4)}
    if name != "sentences":
        results = fit(folder, draws=100)
        assert results.simulated
        assert results.participants["analysed"] == 4


def test_every_factor_is_answered_and_learners_pick_the_planned_examples(own_study):
    study = load_study(str(own_study("online", **EVERY_FACTOR))).study
    picks = {
        frozenset(answers[number].value["picked"])
        for plan, answers in answered_plans(study)
        for number, step in enumerate(plan)
        if isinstance(step, Sample) and step.examples == ["dalmatian-1"]
    }
    planned = ({"dalmatian-2", "dalmatian-3"}, {"mutt", "terrier"}, {"pig", "toucan"})
    assert {frozenset(pair) for pair in planned} <= picks
    assert len(picks) == 4  # and one for the listed set


@pytest.mark.parametrize("learner", ["adults", *built_in(), "individual", "null"])
def test_every_learner_answers_a_study_with_alternatives(learner, simulate):
    rows = read_csv(simulate("contrast", 2, "--learner", learner) / "choices.csv")
    assert {row["selected"] for row in rows} == {"0", "1"}


@pytest.mark.parametrize(
    "bounds", ["", "min = 0.2\nmax = 0.3", "max = -5", "min = 1000", "min = 3\nmax = 3"]
)
def test_a_number_question_is_answered_within_its_bounds(bounds, own_study):
    folder = own_study("order-effects")
    with (folder / "study.toml").open("a", encoding="utf-8") as file:
        file.write(f'\n[[questions]]\nname = "x"\nprompt = "?"\ntype = "number"\n{bounds}\n')
    for plan, answers in answered_plans(load_study(str(folder)).study):
        assert "x" in answers[len(plan) - 1].value


def test_a_seed_settles_the_files_and_a_larger_sample_extends_a_smaller(simulate):
    def files(people, seed, out):
        folder = simulate("online", people, "--seed", seed, out=out)
        return {path.name: path.read_bytes() for path in folder.glob("*.*")}

    first = files(2, 5, "a")
    assert files(2, 5, "b") == first
    assert files(3, 5, "c")["choices.csv"].startswith(first["choices.csv"])
    assert files(2, 6, "d")["choices.csv"].replace(b"-6-", b"-5-") != first["choices.csv"]


@pytest.mark.parametrize("name", ["data", "data.zip"])
def test_only_a_simulation_is_overwritten(name, simulate, blick, tmp_path):
    simulate("children", 1, out=name)
    assert fit(simulate("children", 2, out=name), draws=100).participants["total"] == 2

    # An export in which one simulated person stands among real ones.
    real = simulate("children", 1, out="real")
    (real / "study.json").write_text('{"name": "children", "simulated": true}')
    out = shutil.make_archive(real, "zip", real) if name.endswith(".zip") else real
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert "is not an earlier simulation" in blick("simulate", "children", "--out", out).output
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nowhere", "neither a folder"),
        ("--learner rule --beta 2", "takes no --beta"),
        ("--learner individual --effect 1", "takes no --effect"),
        ("--learner oracle", "Choose from adults, bayes"),
        ("--learner exemplar --parameter height=2", "has no parameter height"),
        ("--learner pragmatic --parameter implicature=2", "needs implicature from 0 to 1, not 2"),
        ("sampling --effect 0.5", "write --effect sampling=0.5"),
        ("sampling --rate one=0.5", "no such trial"),
        ("sampling --rate teacher=40", "not in the range"),
        ("sampling --rate teacher=1", "the rate can be from 0.01 to 0.9"),
        ("sampling --rate teacher,learner=0.2", "two levels of sampling"),
        ("sampling --rate 0.2 --rate teacher=0.5 --rate learner=0.5", "cannot all hold"),
        ("children --rate age_months:40=0.2", "the lowest and the highest age_months"),
        ("children --rate age_months:3=0.2 --rate age_months:6=0.4", "from 12 to 216"),
        ("--learner individual --noise 0", "takes no --noise"),
        ("--noise nan", "not a number"),
        ("--effect big", "not a valid"),
        ("--effect 1 --effect 2", "two effects"),
        ("children --effect 9", "d can be from"),
        ("--effect three-first=0", "no level of this study"),
        ("order-effects --effect first=0", "Choose from one-first, three-first"),
        ("order-effects --effect one-first=0 --effect sequential=0", "one factor at a time"),
        ("sentences --learner rule", "has no learner"),
    ],
)
@pytest.mark.usefixtures("small_pools")
def test_a_wrong_option_is_named_and_nothing_is_written(arguments, cause, blick, tmp_path):
    result = blick("simulate", *arguments.split(), "--out", tmp_path / "data")
    assert result.exit_code != 0
    assert cause in result.output
    assert not (tmp_path / "data").exists()


def test_a_pilot_must_rate_every_object(blick, tmp_path):
    (tmp_path / "pilot.csv").write_text("participant,object_a,object_b,rating\na,cat,bear,5\n")
    result = blick("simulate", "--ratings", tmp_path / "pilot.csv", "--out", tmp_path / "data")
    assert "no rating of 43 objects, such as dalmatian-1" in result.output


def test_only_a_careless_few_are_flagged(simulate):
    people = pd.read_csv(simulate("order-effects", 120) / "participants.csv")
    assert 0.03 < (people["flags"] == "other_domain").mean() < 0.25
