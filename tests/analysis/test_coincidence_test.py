"""The test behind the report's verdict, against SciPy's."""

import numpy as np
import pytest
from scipy import stats

from blick_analysis.stats.cells import CELLS
from blick_analysis.stats.effects import COINCIDENCE_CELLS, coincidence_p

ONE, THREE, OTHER_ONE, OTHER_THREE = np.random.default_rng(0).random((4, 12))
ABSENT = np.full(12, np.nan)


def rates(one, three):
    table = np.full((len(one), len(CELLS)), np.nan)
    table[:, COINCIDENCE_CELLS] = np.column_stack([one, three])
    return table


def test_within_participants_it_is_the_paired_test():
    assert coincidence_p(rates(ONE, THREE)) == pytest.approx(stats.ttest_rel(ONE, THREE).pvalue)


def test_between_participants_it_is_welchs():
    table = np.vstack([rates(ONE, ABSENT), rates(ABSENT, THREE)])
    assert coincidence_p(table) == pytest.approx(
        stats.ttest_ind(ONE, THREE, equal_var=False).pvalue
    )


def test_two_groups_are_compared_on_their_differences():
    welch = stats.ttest_ind(ONE - THREE, OTHER_ONE - OTHER_THREE, equal_var=False)
    p = coincidence_p(rates(ONE, THREE), rates(OTHER_ONE, OTHER_THREE))
    assert p == pytest.approx(welch.pvalue)


def test_it_is_undefined_without_both_kinds_or_without_variance():
    assert np.isnan(coincidence_p(rates(ONE, ABSENT)))
    assert np.isnan(coincidence_p(rates(np.ones(5), np.zeros(5))))
