"""`blick power`, against SciPy's tests and the closed form for normal scores."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from blick.schedule.answers import RATING_SCALE
from blick.simulation.design import design_of, rated_objects, rating_schemes
from blick.simulation.planning import plan_study
from blick.simulation.population import Assumptions, population_of
from blick.study.loading import load_study
from blick_analysis import ratings_tree
from blick_analysis.planning.contrasts import effect_contrast, is_within, rejection_rates
from blick_analysis.planning.pool import simulate_pool
from blick_analysis.planning.power import NULL, Curve, Goal, power_curves
from blick_analysis.planning.raters import Raters
from blick_analysis.planning.recovery import findable, found, recovery_curve
from blick_analysis.stats.effects import p_values
from blick_analysis.tree.hierarchy import design_tree
from tests.support.sites import built_in_study


def curves_of(study, largest, **assumed):
    population = population_of(study, Assumptions(**assumed))
    design = design_of(study, population.raters, 0)
    rates = simulate_pool(design, population.learner_for, 0)
    null = simulate_pool(design, lambda _: population.null, 0)
    curves = power_curves(design, rates, null, Goal(largest=largest), np.random.default_rng(0))
    return is_within(rates), {(curve.test, curve.assumption): curve for curve in curves}


def test_p_values_are_scipys():
    rng = np.random.default_rng(0)
    a, b = rng.normal(0.5, 1, 9), rng.normal(0, 3, 14)

    def ours(*groups):
        return p_values(*np.array([(g.mean(), g.var(ddof=1), len(g)) for g in groups]).T)

    assert ours(a) == pytest.approx(stats.ttest_1samp(a, 0).pvalue)
    assert ours(a, -b) == pytest.approx(stats.ttest_ind(a, b, equal_var=False).pvalue)
    assert np.isnan(ours(np.ones(5)))


@pytest.mark.parametrize("within", [True, False])
def test_power_for_normal_scores_is_the_noncentral_t(within):
    rng, sizes = np.random.default_rng(0), np.array([20, 60, 128])
    pool = rng.normal([0.5, 0], 1, (2, 200_000, 2))
    if not within:
        pool[0, :, 1] = pool[1, :, 0] = np.nan
    freedom, shift = (sizes - 1, (sizes / 2) ** 0.5) if within else (sizes - 2, (sizes / 4) ** 0.5)
    critical = stats.t.isf(0.025, freedom)
    expected = stats.ncf.sf(critical**2, 1, freedom, (0.5 * shift) ** 2)
    power = rejection_rates(effect_contrast(pool), sizes, 0.05, 4000, rng)
    assert power == pytest.approx(expected, abs=0.025)


@pytest.mark.parametrize(("name", "within"), [("order-effects", True), ("children", False)])
def test_the_false_positive_rate_is_nominal(name, within):
    paired, curves = curves_of(built_in_study(name).study, 120, learner="similarity")
    assert paired == within
    assert len(curves) == (6 if within else 2)
    for curve in curves.values():
        assert curve.d == pytest.approx(0, abs=0.03)
        assert curve.power[curve.participants >= 36].mean() == pytest.approx(0.05, abs=0.01)
        assert curve.needed(0.8) is None


def test_examples_that_the_learner_picks_remove_the_effect(own_study):
    study = load_study(str(own_study(sampling='["teacher", "learner"]'))).study
    _, curves = curves_of(study, 60, effects={"": 1.0})
    difference = curves["sampling", "as assumed"]
    assert difference.d == pytest.approx(1.0, abs=0.03)
    assert difference.needed(0.8) > curves["effect", "as assumed"].participants[0]
    assert curves["sampling", NULL].power.max() < 0.07


def test_a_lucky_point_is_not_the_sample_size():
    curve = Curve("effect", "", 1.0, np.array([2, 3, 4, 5]), np.array([0.5, 0.81, 0.79, 0.9]))
    assert (curve.needed(0.8), curve.needed(0.95)) == (5, None)


def test_categories_count_as_found_just_when_fit_finds_them():
    study, rng = built_in_study("classic").study, np.random.default_rng(0)
    raters, objects = Raters(design_tree(study.objects), noise=1.5), rated_objects(study)
    pairs, categories = list(combinations(objects, 2)), findable(raters.tree, objects)
    counts = set()
    for _ in range(10):
        ratings = raters.rate(raters.likeness(pairs), RATING_SCALE, rng) + rng.random(len(pairs))
        table = pd.DataFrame(pairs, columns=["object_a", "object_b"])
        tree = ratings_tree(table.assign(participant="p", rating=ratings), study.objects)
        exact = sum(category.overlap == 1 for category in tree.categories)
        assert found(categories, ratings).sum() == exact
        counts.add(exact)
    assert len(counts) > 1


def test_without_noise_one_full_rater_recovers_the_tree():
    study = built_in_study("classic").study
    own, every_pair = rating_schemes(study, [741])
    assert len(own.deal(0)) == 403
    raters, rng = Raters(design_tree(study.objects), noise=0), np.random.default_rng(0)
    (point,) = recovery_curve(raters, rated_objects(study), every_pair, RATING_SCALE, rng)
    assert (point.raters, point.coverage, point.whole_tree) == (1, 1, 1)


def test_the_command_answers_and_draws(blick, tmp_path):
    options = ["order-effects", "--effect", "three-first=0", "--pairs", 741, "--rating-noise", 1]
    printed = blick("power", *options, "--out", tmp_path).output
    assert printed.startswith("SIMULATED")
    assert "within participants" in printed
    table = pd.read_csv(tmp_path / "tables/power.csv")
    order = table.query("test == 'order' and assumption == 'as assumed'")
    needed = order[order["power"] >= 0.8]["participants"].min()
    assert f"(d differs by {order['d'].iloc[0]:.2f}): {needed} participants for 80%" in printed
    recovery = pd.read_csv(tmp_path / "tables/tree_recovery.csv")
    assert recovery["whole_tree"].iloc[0] < 0.8 < recovery["whole_tree"].iloc[-1]
    assert table["simulated"].all()
    for name in ("power", "tree_recovery"):
        assert b"SIMULATED DATA" in (tmp_path / f"figures/{name}.svg").read_bytes()
        assert (tmp_path / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")


def test_a_seed_settles_the_plan():
    def tables(seed):
        study, assumed = built_in_study("children").study, Assumptions(seed=seed, rating_noise=0.3)
        return plan_study(study, assumed, Goal(runs=200, largest=20), [741]).tables

    first, again, other = tables(1), tables(1), tables(2)
    assert all(again[name].equals(first[name]) for name in ("power", "tree_recovery"))
    assert not other["power"].equals(first["power"])


def test_a_study_without_the_contrast_still_plans_its_ratings(blick, own_study, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/power.csv").write_text("from an earlier plan")
    study = own_study(example_sets='"one"')
    result = blick("power", study, "--pairs", 741, "--rating-noise", 0, "--out", tmp_path)
    assert "cannot show the suspicious-coincidence effect" in result.output
    assert [path.name for path in (tmp_path / "tables").iterdir()] == ["tree_recovery.csv"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("sentences", "is a sentences study"), ("--pairs 742", "study's 741 pairs")],
)
def test_what_cannot_be_planned_is_refused(arguments, cause, blick, tmp_path):
    result = blick("power", *arguments.split(), "--out", tmp_path)
    assert result.exit_code == 1
    assert cause in result.output
