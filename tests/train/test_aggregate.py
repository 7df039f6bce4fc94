import numpy as np

from ceil.base.settings import AggregateSettings
from ceil.train.aggregate import aggregate_clusters


def merged(degrees, above_degrees):
    angles = np.radians(degrees)
    settings = AggregateSettings(method="delta", delta=np.cos(np.radians(above_degrees)))
    labels, kept = np.arange(len(angles)), np.ones(len(angles), bool)
    return aggregate_clusters(
        np.c_[np.cos(angles), np.sin(angles)], labels, kept, settings
    ).tolist()


def test_the_closest_pair_merges_first_and_its_centroid_is_measured_again():
    # 10° and 18° merge at 14°, which is then too far from 0°.
    assert merged([0, 10, 18, 90], 12) == [0, 1, 1, 2]
    assert merged([0, 10, 18, 90], 15) == [0, 0, 0, 1]


def test_two_classes_always_remain():
    assert merged([0, 1, 3], 90) == [0, 0, 1]


def test_spread_joins_halves_of_a_loose_class_but_not_tight_classes_that_lie_closer():
    random = np.random.default_rng(0)
    axes = np.eye(64)
    centres = [axes[0] + 0.3 * axes[1], axes[0] - 0.3 * axes[1]]
    centres += [axes[2] + 0.2 * axes[3], axes[2] - 0.2 * axes[3], axes[4]]
    labels = np.repeat(np.arange(5), 50)
    spreads = np.array([0.15, 0.15, 0.01, 0.01, 0.01])[labels, None]
    vectors = np.array(centres)[labels] + spreads * random.normal(size=(250, 64))
    kept = np.arange(250) != 7
    # A shift and a scale that are common to all vectors change nothing.
    for shown in (vectors, 3 * vectors + 10):
        classes = aggregate_clusters(shown, labels, kept, AggregateSettings())
        assert classes[::50].tolist() == [0, 0, 1, 2, 3]
        assert classes[7] == -1
