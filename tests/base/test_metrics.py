from itertools import permutations

import numpy as np
import pytest

from ceil.base.metrics import score_clusters


@pytest.mark.parametrize("seed", range(40))
def test_accuracy_equals_a_search_of_all_matchings(seed):
    random = np.random.default_rng(seed)
    truth, found = (random.integers(random.integers(1, 5), size=1 + seed) for _ in range(2))
    scores = score_clusters(truth, found)
    best = max((np.array(order)[found] == truth).mean() for order in permutations(range(4)))
    assert scores["acc"] == pytest.approx(best)


def test_scores_of_a_split_class_equal_those_worked_by_hand():
    scores = score_clusters(list("aabb"), [0, 0, 1, 2])
    # Mutual information is 1 bit, and 2/3 by chance. The entropies are 1 and 1.5 bits.
    expected = {"acc": 3 / 4, "nmi": 1 / 1.25, "ami": (1 / 3) / (1.25 - 2 / 3), "ari": 4 / 7}
    assert scores == pytest.approx(expected | {"purity": 1})


def test_purity_forgives_a_split_class_and_accuracy_does_not():
    scores = score_clusters(list("aaaabb"), [0, 0, 1, 1, 2, 0])
    assert (scores["acc"], scores["purity"]) == pytest.approx((3 / 6, 5 / 6))


def test_labels_from_one_or_as_strings_score_the_same():
    found = [0, 0, 1, 1, 2]
    expected = score_clusters([0, 1, 1, 2, 2], found)
    assert score_clusters([1, 2, 2, 3, 3], found) == expected
    assert score_clusters(list("xyyzz"), found) == expected
