"""The one test behind every comparison, against SciPy and closed forms."""

import numpy as np
import pytest
from scipy import stats

from blick_analysis.stats.contrasts import compare, crossed, holm

RANDOM = np.random.default_rng(0)
A, B, C, D = RANDOM.random((4, 12)) * [[1], [2], [3], [1]]


def apart(*groups):
    """Each group's values in a column of its own."""
    return np.vstack(
        [
            np.where(np.arange(len(groups)) == at, own[:, None], np.nan)
            for at, own in enumerate(groups)
        ]
    )


def assert_same(test, scipys):
    assert (test.statistic, test.df, test.p) == pytest.approx(
        (scipys.statistic, scipys.df, scipys.pvalue)
    )
    assert (test.low, test.high) == pytest.approx(tuple(scipys.confidence_interval()))


def test_within_people_it_is_the_paired_test():
    assert_same(compare(np.column_stack([A, B]), crossed(2)), stats.ttest_rel(B, A))


def test_between_people_it_is_welchs():
    assert_same(compare(apart(A, B[:7]), crossed(2)), stats.ttest_ind(B[:7], A, equal_var=False))


def test_an_interaction_of_within_and_between_is_welchs_test_of_the_differences():
    rates = np.full((24, 4), np.nan)
    rates[:12, :2], rates[12:, 2:] = np.column_stack([A, B]), np.column_stack([C, D])
    assert_same(compare(rates, crossed(2, 2)), stats.ttest_ind(D - C, B - A, equal_var=False))


def test_three_groups_get_welchs_analysis_of_variance():
    test, welch = (
        compare(apart(A, B[:7], C), crossed(3)),
        stats.f_oneway(A, B[:7], C, equal_var=False),
    )
    assert (test.statistic, test.p) == pytest.approx(tuple(welch))


def test_a_covariate_gets_the_slope_of_a_regression():
    test, line = compare(A[:, None], crossed(), covariate=C), stats.linregress(C, A)
    assert (test.difference, test.p) == pytest.approx((line.slope, line.pvalue))


def test_two_people_with_both_levels_do_not_take_over():
    low, high = RANDOM.normal(0, 1, 30), RANDOM.normal(1.5, 1, 30)
    test = compare(np.vstack([apart(low, high), [[0, 1], [1, 1]]]), crossed(2))
    assert test.difference == pytest.approx((high.sum() + 2 - low.sum() - 1) / 32)
    assert test.p < 0.001


@pytest.mark.parametrize("levels", [2, 3])
@pytest.mark.parametrize("missing", [0, 0.3, 0.6])
def test_false_alarms_stay_near_5_percent_whoever_has_which_levels(levels, missing):
    random = np.random.default_rng(levels)
    rates = random.normal(size=(3000, 30, 1)) + random.normal(size=(3000, 30, levels))
    rates[random.random(rates.shape) < missing] = np.nan
    p = compare(rates, crossed(levels)).p
    assert 0.03 < np.mean(p < 0.05) < 0.065
    assert p[7] == pytest.approx(compare(rates[7], crossed(levels)).p)


def test_without_variance_it_is_a_sign_test_and_without_people_nothing():
    assert compare(np.tile([0.0, 1], (8, 1)), crossed(2)).p == 2 * 0.5**8
    assert compare(np.ones((8, 2)), crossed(2)).p == 1
    assert np.isnan(compare(apart(A, B[:1]), crossed(2)).p)


def test_holms_correction():
    corrected = holm(np.array([0.04, np.nan, 0.01, 0.03]))
    assert corrected == pytest.approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)
