import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from ceil.base.settings import AggregateSettings, Settings
from ceil.cluster.methods import METHODS
from ceil.train.aggregate import aggregate_clusters
from ceil.train.exchange import exchange_clusters


def classes_of(sizes, seed=0):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed).normal(size=(len(truth), 32))
    return (np.eye(32)[truth] + 0.12 * noise).astype(np.float32), truth


def mistaken(vectors, truth):
    """The first class in halves, and the last two as one."""
    labels = np.minimum(truth, truth.max() - 1)
    labels[(truth == 0) & (vectors[:, -1] > 0)] = truth.max()
    return labels


def test_the_halves_of_a_large_class_pay_for_parting_two_small_ones():
    vectors, truth = classes_of([600, 200, 20, 20])
    assert adjusted_rand_score(truth, exchange_clusters(vectors, mistaken(vectors, truth))) == 1


def test_right_clusters_stay_and_the_given_labels_are_not_written_to():
    vectors, truth = classes_of([600, 200, 20, 3, 1])
    truth.flags.writeable = False
    assert exchange_clusters(vectors, truth).tolist() == truth.tolist()


@pytest.mark.parametrize("seed", range(20))
def test_every_cluster_keeps_a_text(seed):
    random = np.random.default_rng(seed)
    count, points = random.integers(1, 9), random.normal(size=(random.integers(1, 30), 4))
    labels = np.r_[np.arange(count), random.integers(count, size=40)]
    vectors = points[random.integers(len(points), size=len(labels))]  # With many copies.
    assert np.unique(exchange_clusters(vectors, labels)).tolist() == list(range(count))


def test_aggregation_exchanges_after_sccl_and_cdcc_alone_and_leaves_dropped_texts_out():
    vectors, truth = classes_of([600, 200, 20, 20])
    labels, kept = mistaken(vectors, truth), np.arange(len(truth)) != 5

    def small_ones_apart(settings):
        classes = aggregate_clusters(vectors, labels, kept, settings)
        assert classes[5] == -1
        return classes[-1] != classes[-21]

    assert small_ones_apart(METHODS["CDCC_CEIL"].settled(Settings()).aggregate)
    assert not small_ones_apart(METHODS["GMM_CEIL"].settled(Settings()).aggregate)
    assert not small_ones_apart(AggregateSettings(method="none", exchange=True))
