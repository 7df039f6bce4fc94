import numpy as np
import pytest
from scipy import stats

from ceil.experiments.significance import holm, paired_test


@pytest.mark.parametrize("seed", range(5))
def test_the_paired_test_is_scipys(seed):
    first, second = np.random.default_rng(seed).random((2, 2 + seed))
    expected = stats.ttest_rel(first, second)
    found = paired_test(first - second)
    np.testing.assert_allclose(found[1:], [*expected.confidence_interval(), expected.pvalue])


@pytest.mark.parametrize(
    "differences", [[2.0], [2.0, 2.0, 2.0], [30.3 - 28.3, 81.1 - 79.1, 2 + 1e-13]]
)
def test_differences_that_do_not_vary_get_no_interval_and_no_p_value(differences):
    np.testing.assert_allclose(paired_test(np.array(differences)), [2, np.nan, np.nan, np.nan])


def test_holms_p_values_equal_those_worked_by_hand():
    # In order, 5 × 0.005, 4 × 0.01, 3 × 0.03, 2 × 0.04 raised to the one before, and 0.7.
    found = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005, 0.7]))
    np.testing.assert_allclose(found, [0.04, 0.09, np.nan, 0.09, 0.025, 0.7])
    assert holm(np.array([0.6, 0.7])).tolist() == [1, 1]


def test_equal_rows_differ_in_one_table_of_twenty():
    scores = np.random.default_rng(0).normal(size=(600, 5, 3))
    p_values = [[paired_test(row - rows[0]).p for row in rows[1:]] for rows in scores]
    assert np.mean([min(each) < 0.05 for each in p_values]) > 0.12
    assert 0.02 < np.mean([holm(np.array(each)).min() < 0.05 for each in p_values]) < 0.07
