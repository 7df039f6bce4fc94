"""Themes and subclusters, on planted hierarchies."""

import numpy as np
import pytest
from safetensors.numpy import load, save
from sklearn.metrics import adjusted_rand_score

from ceil.base.neighbours import unit
from ceil.base.settings import GraphSettings
from ceil.cluster import Clustering, Task
from ceil.cluster.tree import assign_subclusters, grow_tree


def planted(seed=0):
    """Three themes of three clusters. The first four clusters have two subclusters each."""
    rng = np.random.default_rng(seed)
    clusters = np.repeat(np.arange(9), 40)
    subclusters = 2 * clusters + (np.arange(360) % 2) * (clusters < 4)
    axes = np.eye(48)
    vectors = axes[clusters // 3] + 0.8 * axes[3 + clusters] + 0.7 * axes[12 + subclusters]
    return unit(vectors + 0.08 * rng.standard_normal((360, 48))), clusters, subclusters


def tree_of(vectors, labels):
    task = Task([""] * len(labels), vectors, np.ones(len(labels)), labels.max() + 1, 0)
    return grow_tree(task, Clustering(labels, np.ones(len(labels)), {}), GraphSettings())


def test_related_clusters_share_a_theme_and_only_mixed_ones_are_split():
    vectors, clusters, subclusters = planted()
    tree = tree_of(vectors, clusters)
    assert adjusted_rand_score(np.arange(9) // 3, tree.themes) == 1
    assert adjusted_rand_score(subclusters, tree.subclusters) == 1


def test_new_texts_join_their_subcluster_after_a_trip_through_safetensors():
    vectors, clusters, _ = planted()
    tree = tree_of(vectors, clusters)
    found = assign_subclusters(load(save(tree.arrays)), clusters, planted(seed=1)[0])
    np.testing.assert_array_equal(found, tree.subclusters)


@pytest.mark.parametrize(("n_texts", "k"), [(1, 1), (2, 1), (2, 2), (90, 1), (90, 7), (90, 90)])
@pytest.mark.parametrize("alike", [False, True])
@pytest.mark.filterwarnings("error")
def test_levels_are_nested_and_every_number_is_used(n_texts, k, alike):
    rng = np.random.default_rng(0)
    vectors = unit(np.ones((n_texts, 8)) if alike else rng.standard_normal((n_texts, 8)))
    labels = np.arange(n_texts) % k
    tree = tree_of(vectors, labels)
    parents = tree.arrays["parents"]
    assert (len(tree.themes), set(tree.themes)) == (k, set(range(tree.themes.max() + 1)))
    assert set(tree.subclusters) == set(range(len(parents)))
    np.testing.assert_array_equal(parents[tree.subclusters], labels)
    others = rng.permutation(labels)
    np.testing.assert_array_equal(parents[assign_subclusters(tree.arrays, others, vectors)], others)
