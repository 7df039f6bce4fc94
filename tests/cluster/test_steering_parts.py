from itertools import product

import numpy as np
import pytest
from scipy import sparse
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ceil.base.metrics import score_clusters
from ceil.base.neighbours import unit
from ceil.base.settings import AggregateSettings, FilterSettings, GraphSettings
from ceil.cluster.graph import fit_graph
from ceil.cluster.graph.classifier import fit_classifier, text_weights
from ceil.cluster.graph.constraints import learn_metric, steer_edges, steer_micro_clusters
from ceil.cluster.graph.linkage import apply_merges, merge_order
from ceil.cluster.graph.suggest import suggest_pairs
from ceil.cluster.guidance import Guidance
from ceil.train.aggregate import aggregate_clusters
from ceil.train.filter import filter_clusters


def groups_of(classes, must=(), cannot=()):
    return Guidance.from_arrays(np.array(classes), must, cannot)


def blobs(rng, centres, size=40, spread=0.15):
    truth = np.repeat(np.arange(len(centres)), size)
    return unit(np.array(centres)[truth] + spread * rng.normal(size=(len(truth), 8))), truth


def test_a_must_link_brings_a_text_into_a_known_class():
    groups = groups_of([-1, 1, 0, -1, -1, -1], must=[(0, 1), (3, 4)], cannot=[(4, 5)])
    assert groups.of_text.tolist() == [1, 1, 0, 2, 2, 3]
    assert groups.tied.tolist() == [True] * 5 + [False]
    first, second = np.array([(0, 2), (0, 1), (3, 5), (2, 5)]).T
    assert groups.parted(first, second).tolist() == [True, False, True, False]


@pytest.mark.parametrize("seed", range(10))
def test_classes_and_must_links_are_placed_as_a_search_of_all_labellings_would(seed):
    rng = np.random.default_rng(seed)
    odds = rng.normal(size=(6, 3))
    odds[5, 2] += 9  # So that no cluster has to be filled.
    odds[:3, 2] -= 9
    found = groups_of([0, 0, 1, -1, -1, -1], must=[(3, 4)]).place(odds)
    allowed = (x for x in product(range(3), repeat=6) if x[0] == x[1] != x[2] and x[3] == x[4])
    assert tuple(found) == max(allowed, key=lambda labels: odds[range(6), labels].sum())


@pytest.mark.parametrize("seed", range(20))
def test_any_labels_come_to_keep_the_constraints_and_then_stay(seed):
    rng = np.random.default_rng(seed)
    truth, vectors = np.arange(40) % 5, rng.normal(size=(40, 4))
    pairs = rng.permutation(40).reshape(-1, 2)
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    groups = groups_of(np.where(np.arange(40) < 3, truth, -1), pairs[same], pairs[~same])
    labels = groups.enforce(rng.permutation(np.arange(40) % 6), vectors)
    assert (len(set(labels)), len(set(labels[:3]))) == (6, 3)
    np.testing.assert_array_equal(labels[pairs[:, 0]] == labels[pairs[:, 1]], same)
    np.testing.assert_array_equal(groups.enforce(labels, vectors), labels)


def test_the_metric_shrinks_the_direction_in_which_a_class_varies():
    vectors = np.array([[1, 0], [-1, 0]] * 50 + [[0, 1]], np.float32)
    lengths = np.linalg.norm(learn_metric(vectors, groups_of([0] * 100 + [-1])), axis=1)
    # 99 degrees of freedom, all along the first axis, beside a prior of 10 on each.
    assert lengths[0] / lengths[1] == pytest.approx((10 / (2 * 99 + 10)) ** 0.5)
    plain = learn_metric(vectors, groups_of([-1] * 101, cannot=[(0, 1)]))
    np.testing.assert_allclose(plain @ plain.T, np.eye(2), atol=1e-6)


def test_edges_are_cut_between_classes_and_added_within_them():
    edges = sparse.csr_array(np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.float32))
    steered = steer_edges(edges, groups_of([0, 1, 0])).toarray()
    np.testing.assert_allclose(steered, [[0, 0, 1], [0, 0, 0], [1, 0, 0]], atol=0.01)


def test_known_classes_never_merge_and_a_pair_sways_the_rest():
    centroids = np.array([[0.0], [0.01], [5], [6], [7.5]])

    def merged(k, **pairs):
        _, evidence = steer_micro_clusters(np.arange(5), groups_of([0, 1, -1, -1, -1], **pairs))
        return apply_merges(merge_order(centroids, np.ones(5), 1, k, evidence), 5)

    assert merged(2)[0] != merged(2)[1]
    assert merged(4).tolist() == [0, 1, 2, 2, 3]
    assert merged(4, cannot=[(2, 3)]).tolist() == [0, 1, 2, 3, 3]
    assert merged(4, must=[(3, 4)]).tolist() == [0, 1, 2, 3, 3]


def test_a_few_labels_regroup_whole_blobs_and_a_new_class_still_appears():
    rng, axes = np.random.default_rng(0), np.eye(8)
    centres = [axes[0], axes[0] + 0.8 * axes[1], axes[2], axes[2] + 0.8 * axes[3], axes[4]]
    vectors, blob = blobs(rng, centres, spread=0.08)
    truth = np.array([0, 1, 0, 1, 2])[blob]  # Against the geometry.
    classes = np.where((np.arange(200) % 8 == 0) & (truth < 2), truth, -1)

    def acc(groups):
        found = fit_graph([""] * 200, vectors, 3, GraphSettings(), groups)
        return score_clusters(truth, found.labels)["acc"]

    assert acc(None) < 0.7
    assert acc(groups_of(classes)) > 0.95


def test_constrained_texts_survive_the_filter_and_bar_merges():
    vectors, blob = blobs(np.random.default_rng(0), np.eye(8)[[0, 0, 1, 2]])
    stray = np.where(np.arange(160) == 80, 3, blob)
    free = np.full(160, -1)
    pair = groups_of(free, cannot=[(80, 81)])
    assert not filter_clusters(vectors, stray, FilterSettings())[80]
    assert filter_clusters(vectors, stray, FilterSettings(), pair)[80]

    def classes(groups):
        return aggregate_clusters(vectors, blob, free < 0, AggregateSettings(), groups).max() + 1

    labelled = np.select([np.arange(160) == 0, np.arange(160) == 40], [0, 1], -1)
    assert classes(None) == 3
    assert classes(groups_of(labelled)) == classes(groups_of(free, cannot=[(40, 0)])) == 4


@pytest.mark.parametrize(("n_texts", "count"), [(2, 5), (5, 100), (160, 30)])
def test_suggestions_are_distinct_and_never_settled(n_texts, count):
    vectors, labels = blobs(np.random.default_rng(0), np.eye(8)[:4])
    vectors, labels = vectors[:n_texts], labels[:n_texts]
    first = suggest_pairs(vectors, labels, None, count, 0)
    assert len({frozenset(pair) for pair in first.tolist()}) == min(
        count, n_texts * (n_texts - 1) // 2
    )
    same = labels[first[:, 0]] == labels[first[:, 1]]
    answered = groups_of([-1] * n_texts, first[same], first[~same])
    second = suggest_pairs(vectors, labels, answered, count, 0)
    assert len(second) == (count if n_texts == 160 else 0)
    assert not set(map(tuple, first.tolist())) & set(map(tuple, second.tolist()))


def test_a_labelled_text_counts_as_ten_copies_in_the_classifier():
    random = np.random.default_rng(0)
    vectors, labels = random.normal(size=(30, 8)).astype(np.float32), np.arange(30) % 3
    vectors[1] = -vectors[0]  # So that copies of the two leave the centre alone.
    vectors[2:] -= vectors[2:].mean(axis=0)
    words = sparse.csr_array((random.random((30, 12)) < 0.3).astype(np.float32))
    groups = groups_of([0, 1] + [-1] * 28)
    weighed = fit_classifier(vectors, words, labels, text_weights(30, groups))
    rows = np.r_[np.arange(30), [0, 1] * 9]
    copied = fit_classifier(vectors[rows], words[rows], labels[rows], text_weights(48, None))
    for name, values in copied.items():
        np.testing.assert_allclose(weighed[name], values, atol=1e-3)


def test_the_classifier_points_where_a_shrunk_linear_discriminant_does():
    random, labels = np.random.default_rng(0), np.arange(300) % 3
    noise = random.normal(size=(300, 6)) * [3, 1, 1, 0.3, 0.3, 0.1]
    vectors = unit(random.normal(size=(3, 6))[labels] + noise).astype(np.float32)
    state = fit_classifier(vectors, sparse.csr_array((300, 0)), labels, np.ones(300, np.float32))
    centred = unit(vectors - vectors.mean(axis=0))
    expected = LinearDiscriminantAnalysis("lsqr", shrinkage=0.75).fit(centred, labels).coef_
    np.testing.assert_allclose(unit(state["weights"]), unit(expected), atol=0.01)
