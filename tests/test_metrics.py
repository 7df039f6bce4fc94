from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from ceil.metrics import score_clusters


@pytest.mark.parametrize("seed", range(40))
def test_scores_equal_scikit_learns_and_a_search_of_all_matchings(seed):
    random = np.random.default_rng(seed)
    truth, found = (random.integers(random.integers(1, 5), size=1 + seed) for _ in range(2))
    scores = score_clusters(truth, found)
    assert scores["nmi"] == pytest.approx(normalized_mutual_info_score(truth, found), abs=1e-9)
    assert scores["ari"] == pytest.approx(adjusted_rand_score(truth, found), abs=1e-9)
    best = max((np.array(order)[found] == truth).mean() for order in permutations(range(4)))
    assert scores["acc"] == pytest.approx(best)


def test_purity_forgives_a_split_class_and_accuracy_does_not():
    scores = score_clusters(list("aaaabb"), [0, 0, 1, 1, 2, 0])
    assert (scores["acc"], scores["purity"]) == pytest.approx((3 / 6, 5 / 6))


def test_labels_from_one_or_as_strings_score_the_same():
    found = [0, 0, 1, 1, 2]
    expected = score_clusters([0, 1, 1, 2, 2], found)
    assert score_clusters([1, 2, 2, 3, 3], found) == expected
    assert score_clusters(list("xyyzz"), found) == expected
