import numpy as np
import pytest

from ceil.cluster.graph.linkage import weigh_counts

LOGS = np.log(np.arange(1, 201))


def curve(*peaks):
    """Its merit has a peak of each height at each K."""
    return 0.18 * LOGS + np.max([top - 0.05 * abs(LOGS - np.log(k)) for k, top in peaks], axis=0)


@pytest.mark.parametrize("k", [4, 27, 90])
def test_one_peak_is_found_exactly_and_is_clear(k):
    best, least, most = weigh_counts(curve((k, 0)), 3000)
    assert best == k
    assert most < 1.5 * least


def test_far_peaks_of_nearly_one_height_cause_no_jump_and_are_told_of():
    one, other = (weigh_counts(curve((12, lead), (40, 0)), 200) for lead in (0.0002, -0.0002))
    assert other.best / one.best < 1.35
    assert one.least <= 12 < 40 <= one.most


def test_a_large_file_does_not_fall_to_three_clusters_for_a_slight_lead():
    assert weigh_counts(curve((3, 0.005), (20, 0)), 1540).best == 20
