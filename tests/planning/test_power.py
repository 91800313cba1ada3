"""`blick power`, against the closed form for normal scores and against what was stated."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from blick.schedule.steps import RATING_SCALE
from blick.simulation.design import design_of, rated_objects, rating_schemes
from blick.simulation.planning import plan_study
from blick.simulation.population import expected_people
from blick.study.loading import load_study
from blick_analysis import design_tree, ratings_tree
from blick_analysis.planning import Assumptions, Goal, Raters, power_of, recovery_curves
from blick_analysis.planning.comparisons import coincidence
from blick_analysis.planning.power import ASSUMED, NULL, Curve, Experiments
from blick_analysis.planning.recovery import findable, found
from blick_analysis.tree.similarity import similarities
from tests.support.designs import build
from tests.support.sites import built_in_study

pytestmark = pytest.mark.usefixtures("small_pools")


def curves_of(study, largest, by=(), **assumed):
    study = load_study(str(study)).study
    people = expected_people(study, Assumptions(**assumed), by)
    goal = Goal(runs=1500, largest=largest)
    parts = power_of(design_of(study, people.raters, 0), people, by, goal, 0)[1]
    return {(curve.test, curve.assumption): curve for part in parts for curve in part.curves}


def normal_pool(within):
    pool = np.random.default_rng(0).normal([0, 0.5], 1, (2, 100_000, 1, 2))
    if not within:
        pool[0, ..., 1] = pool[1, ..., 0] = np.nan
    return coincidence(pool.reshape(-1, 1, 2))


def curve_for(family, largest):
    experiments = Experiments(2, 2, Goal(largest=largest), np.random.default_rng(0))
    return experiments.curves(family, ASSUMED)[0]


@pytest.mark.parametrize(("within", "alpha"), [(True, 0.05), (False, 0.05), (True, 0.025)])
def test_power_for_normal_scores_is_the_noncentral_t(within, alpha):
    """Beside a second test that finds nothing, Holm's correction halves α."""
    nothing = coincidence(np.ones((200_000, 1, 2)))
    curve = curve_for([normal_pool(within), *[nothing] * (alpha < 0.05)], 128)
    sizes = curve.participants[curve.participants >= 6]
    freedom, shift = (sizes - 1, (sizes / 2) ** 0.5) if within else (sizes - 2, (sizes / 4) ** 0.5)
    expected = stats.ncf.sf(stats.t.isf(alpha / 2, freedom) ** 2, 1, freedom, (0.5 * shift) ** 2)
    assert curve.power[-len(sizes) :] == pytest.approx(expected, abs=0.03)


def test_a_learner_without_the_effect_gives_only_false_positives():
    curves = curves_of("children", 120, learner="similarity")
    assert list(curves) == [("effect", ASSUMED), ("effect", NULL)]
    for curve in curves.values():
        assert curve.d == pytest.approx(0, abs=0.03)
        assert curve.power[curve.participants >= 36].mean() == pytest.approx(0.05, abs=0.012)
        assert curve.needed(0.8) is None


def test_a_contrast_is_planned_within_participants_and_pair_by_pair():
    curves = curves_of("contrast", 90)
    test = "alternative after one example"
    needed = {name.removeprefix(test): curve.needed(0.8) for (name, _), curve in curves.items()}
    assert len(needed) == 4  # Nothing is supposed of the lists, which only counterbalance.
    assert needed[""] <= needed[", none against named"] < needed[", none against unnamed"]
    assert "none 40%, unnamed 28% and named 8%" in curves[test, ASSUMED].size


def test_an_own_factor_is_planned_for_a_medium_effect_or_for_stated_rates(tmp_path):
    folder = build("instructions", tmp_path)
    ((factor, (first, second)),) = load_study(
        str(folder)
    ).study.settings.factors.model_extra.items()
    test = f"{factor} after one example"
    curves = curves_of(folder, 200, [factor], rates={first: 0.3, second.upper(): 0.55})
    assert f"{first} 30%, {second} 55%" in curves[test, ASSUMED].size
    stated = curves_of(folder, 200, [factor], effects={factor: 0.5})[test, ASSUMED]
    assert stated.d == pytest.approx(0.5, abs=0.02)
    supposed = curves_of("sampling", 200, ["family"])
    medium = supposed["family after subordinate examples", "if there is a medium effect"]
    assert 116 <= medium.needed(0.8) <= 140  # The textbook's answer is 128.


def test_an_interaction_needs_more_people_than_the_difference_that_makes_it():
    rates = {"teacher": 0.2, "learner,a": 0.2, "learner,b": 0.6}
    curves = curves_of("sampling", 600, ["sampling", "family"], rates=rates)
    crossed = curves["sampling:family after subordinate examples", ASSUMED]
    assert "learner with a 20% and learner with b 60%" in crossed.size
    simple = curves_of("sampling", 100, ["sampling"], rates={"teacher": 0.2, "learner": 0.6})
    assert crossed.needed(0.8) > 3 * next(iter(simple.values())).needed(0.8)


def test_a_covariate_is_planned_as_a_slope():
    curves = curves_of("children", 200, rates={"age_months:36": 0.3, "age_months:66": 0.6})
    curve = curves["age_months after one example", ASSUMED]
    assert float(curve.size.rpartition(" ")[2]) == pytest.approx(1, abs=0.1)
    assert 0.3 < curve.power[-1] < 0.8


def test_a_lucky_point_is_not_the_sample_size():
    sizes, power = np.array([2, 3, 4, 5]), np.array([0.5, 0.81, 0.79, 0.9])
    curve = Curve("effect", "", 1.0, "", "", sizes, power, sizes)
    assert (curve.needed(0.8), curve.needed(0.95)) == (5, None)


def test_categories_count_as_found_just_when_fit_finds_them():
    study, rng = built_in_study("classic").study, np.random.default_rng(0)
    raters, objects = Raters(design_tree(study.objects), noise=1.5), rated_objects(study)
    pairs, categories = list(combinations(objects, 2)), findable(raters.tree, objects)
    rater, counts = np.repeat(np.arange(10), 100), set()
    for _ in range(10):
        pair = np.concatenate([rng.permutation(len(pairs))[:100] for _ in range(10)])
        likeness = raters.likeness(pairs)[pair].reshape(10, -1)
        ratings = raters.rate(likeness, RATING_SCALE, rng).ravel() + rng.random(len(pair))
        table = pd.DataFrame(pairs, columns=["object_a", "object_b"]).iloc[pair]
        tree = ratings_tree(table.assign(participant=rater, rating=ratings), study.objects)
        exact = sum(category.overlap == 1 for category in tree.categories)
        assert found(categories, similarities(rater, pair, ratings, len(objects))).sum() == exact
        counts.add(exact)
    assert len(counts) > 1


def test_without_noise_one_full_rater_recovers_the_tree():
    study = built_in_study("classic").study
    own, every_pair = rating_schemes(study, [741])
    assert len(own.deal(0)) == 403
    raters, rng = Raters(design_tree(study.objects), noise=0), np.random.default_rng(0)
    (point,) = recovery_curves(raters, rated_objects(study), [every_pair], RATING_SCALE, 0.8, rng)
    assert (point.raters, point.coverage, point.whole_tree) == (1, 1, 1)


def test_the_command_answers_and_draws(blick, tmp_path):
    options = ["order-effects", "--effect", 1.3, "--effect", "three-first=0", "--pairs", 741]
    printed = blick("power", *options, "--participants", 60, "--out", tmp_path).output
    assert printed.startswith("SIMULATED")
    for assumption in ("learner adults", "correlate at r =", "d is pooled", "within participants"):
        assert assumption in printed
    table = pd.read_csv(tmp_path / "tables/power.csv")
    order = table.query("test == 'order' and assumption == 'as assumed'")
    assert order["d"].iloc[0] == pytest.approx(1.3, abs=0.02)
    needed = order[order["power"] >= 0.8]["participants"].min()
    assert f"(d differs by {order['d'].iloc[0]:.2f}): {needed} participants for 80%" in printed
    assert "timing, if the effect vanishes with sequential" in printed
    recovery = pd.read_csv(tmp_path / "tables/tree_recovery.csv")
    assert recovery["whole_tree"].iloc[0] < 0.8 < recovery["whole_tree"].iloc[-1]
    assert table["simulated"].all()
    for name in ("power", "tree_recovery"):
        assert b"SIMULATED DATA" in (tmp_path / f"figures/{name}.svg").read_bytes()
        assert (tmp_path / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")


def test_a_seed_settles_the_plan():
    def tables(seed):
        study, assumed = built_in_study("children").study, Assumptions(seed=seed, rating_noise=0.3)
        return plan_study(study, assumed, Goal(runs=200, largest=20), pairs_each=[741]).tables

    first, again, other = tables(1), tables(1), tables(2)
    assert all(again[name].equals(first[name]) for name in ("power", "tree_recovery"))
    assert not other["power"].equals(first["power"])


def test_a_study_without_the_contrast_still_plans_its_ratings(blick, own_study, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/power.csv").write_text("from an earlier plan")
    study = own_study(example_sets='"one"', ratings='"nobody"')
    result = blick("power", study, "--pairs", 741, "--rating-noise", 0, "--out", tmp_path)
    assert "cannot show the suspicious-coincidence effect" in result.output
    assert [path.name for path in (tmp_path / "tables").iterdir()] == ["tree_recovery.csv"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("sentences", "is a sentences study"),
        ("norming", "has nothing to compare"),
        ("--pairs 742", "study's 741 pairs"),
        ("sampling --by colour", "has no column colour"),
        ("sampling --by set_size", "No like trials differ in set_size"),
        ("children --by age_months", "--rate age_months:20=0.3"),
    ],
)
def test_what_cannot_be_planned_is_refused(arguments, cause, blick, tmp_path):
    result = blick("power", *arguments.split(), "--out", tmp_path)
    assert result.exit_code == 1
    assert cause in result.output
