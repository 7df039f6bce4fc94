"""GRAPH as its callers see it, on planted topics."""

from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load, save
from sklearn.metrics import adjusted_rand_score

from ceil.base.neighbours import unit
from ceil.base.settings import GraphSettings
from ceil.cluster.graph import assign, choose_k, fit_graph, partition_score
from ceil.cluster.guidance import Guidance

SETTINGS = GraphSettings()


def topics(sizes, noise=0.8, seed=0):
    """Texts that mix a topic's words with common ones, vectors around its centre, and truth."""
    centres = np.random.default_rng(0).standard_normal((len(sizes), 32))
    rng = np.random.default_rng(seed + 1)
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    texts = [
        " ".join(
            [f"topic{topic}word{word}" for word in rng.integers(5, size=3)]
            + [f"common{word}" for word in rng.integers(20, size=3)]
            + [f"only{seed}x{row}"]
        )
        for row, topic in enumerate(truth)
    ]
    return texts, unit(centres[truth] + noise * rng.standard_normal((len(truth), 32))), truth


@pytest.mark.parametrize("sizes", [[40, 40], [30] * 8, [300, 80, 30, 12, 6, 5], [8, 8, 8]])
def test_planted_topics_are_found(sizes):
    texts, vectors, truth = topics(sizes)
    fit = fit_graph(texts, vectors, len(sizes), SETTINGS)
    assert adjusted_rand_score(truth, fit.labels) > 0.97


def test_words_tell_apart_topics_that_the_vectors_do_not():
    texts, vectors, truth = topics([350] * 3, noise=100)
    with_words = fit_graph(texts, vectors, 3, SETTINGS)
    without = fit_graph([""] * len(texts), vectors, 3, SETTINGS)
    assert adjusted_rand_score(truth, with_words.labels) > 0.8
    assert adjusted_rand_score(truth, without.labels) < 0.1


@pytest.mark.parametrize(
    ("n_texts", "k"),
    [(1, 1), (2, 1), (2, 2), (3, 2), (4, 2), (30, 1), (30, 15), (30, 29), (30, 30)],
)
@pytest.mark.parametrize("alike", [False, True])
@pytest.mark.filterwarnings("error")
def test_every_cluster_is_used(n_texts, k, alike):
    texts, vectors, _ = topics([n_texts])
    if alike:
        texts, vectors = ["!" * row for row in range(n_texts)], vectors[[0] * n_texts]
    fit = fit_graph(texts, vectors, k, SETTINGS)
    assert sorted(set(fit.labels)) == list(range(k))
    assert ((fit.confidence >= 0) & (fit.confidence <= 1)).all()
    labels, confidence = assign(fit.state, ["", "new words"], vectors[[0, 0]])
    assert set(labels) <= set(range(k))
    assert np.isfinite(confidence).all()
    assert 1 <= choose_k(texts, vectors, SETTINGS) <= n_texts
    assert np.isfinite(partition_score(texts, vectors, fit.labels, SETTINGS))


def test_texts_without_words_are_clustered_by_their_vectors():
    texts, vectors, truth = topics([40] * 3, noise=0.5)
    texts[:10] = ["🙂" * (row + 1) for row in range(10)]
    assert adjusted_rand_score(truth, fit_graph(texts, vectors, 3, SETTINGS).labels) == 1


@pytest.mark.parametrize(
    "off",
    ["lexical_weight", "sharpness", "smoothing", "skew", "refinements", "balance"],
)
def test_easy_topics_are_found_without_any_one_part(off):
    texts, vectors, truth = topics([40] * 3, noise=0.5)
    fit = fit_graph(texts, vectors, 3, replace(SETTINGS, **{off: 0}))
    assert adjusted_rand_score(truth, fit.labels) == 1


@pytest.mark.parametrize("off", ["lexical_weight", "sharpness", "smoothing", "refinements"])
def test_turning_a_part_off_changes_the_clusters_of_hard_topics(off):
    texts, vectors, _ = topics([150, 60, 30, 10], noise=3)
    whole, without = (
        fit_graph(texts, vectors, 8, settings).labels
        for settings in (SETTINGS, replace(SETTINGS, **{off: 0}))
    )
    assert adjusted_rand_score(whole, without) < 1


def test_skew_keeps_a_large_class_whole_that_ward_s_linkage_splits():
    texts, vectors, truth = topics([500] + [4] * 7, noise=0.6)
    whole, without = (
        adjusted_rand_score(truth, fit_graph(texts, vectors, 8, replace(SETTINGS, skew=s)).labels)
        for s in (100, 0)
    )
    assert whole > without


def test_a_second_fit_gives_the_same_result():
    texts, vectors, _ = topics([50] * 4, noise=3)
    first, second = (fit_graph(texts, vectors, 7, SETTINGS) for _ in range(2))
    np.testing.assert_array_equal(first.labels, second.labels)
    np.testing.assert_array_equal(first.confidence, second.confidence)


def test_the_clustered_vectors_are_float32_of_unit_length():
    texts, vectors, _ = topics([20, 20])
    clustered = fit_graph(texts, vectors.astype(np.float64), 2, SETTINGS).vectors
    assert clustered.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(clustered, axis=1), 1, atol=1e-5)


def test_a_text_between_two_topics_is_the_least_confident():
    texts, vectors, truth = topics([40, 40], noise=0.5)
    between = unit(vectors[truth == 0].mean(axis=0) + vectors[truth == 1].mean(axis=0))
    fit = fit_graph([*texts, "topic0word1 topic1word1"], np.vstack([vectors, between]), 2, SETTINGS)
    assert fit.confidence.argmin() == len(texts)


def test_new_texts_join_their_topic_after_a_trip_through_safetensors():
    texts, vectors, truth = topics([50, 30, 20])
    new_texts, new_vectors, new_truth = topics([10, 10, 10], seed=1)
    fit = fit_graph(texts, vectors, 3, SETTINGS)
    labels, _ = assign(load(save(fit.state)), new_texts, new_vectors)
    assert adjusted_rand_score([*truth, *new_truth], [*fit.labels, *labels]) == 1


def test_a_new_text_gets_the_same_result_alone_as_in_a_batch():
    texts, vectors, _ = topics([30] * 3, noise=3)
    new_texts, new_vectors, _ = topics([4] * 3, noise=3, seed=1)
    state = fit_graph(texts, vectors, 5, SETTINGS).state
    labels, confidence = assign(state, new_texts, new_vectors)
    for row, text in enumerate(new_texts):
        label, sure = assign(state, [text], new_vectors[[row]])
        assert (label[0], sure[0]) == (labels[row], confidence[row])


def test_no_new_texts_give_no_labels():
    texts, vectors, _ = topics([10, 10])
    labels, confidence = assign(fit_graph(texts, vectors, 2, SETTINGS).state, [], vectors[:0])
    assert labels.shape == confidence.shape == (0,)


@pytest.mark.parametrize("sizes", [[8] * 3, [60] * 4, [90, 70, 50, 40, 30, 20], [20] * 25])
def test_the_chosen_k_is_near_the_planted_one(sizes):
    texts, vectors, _ = topics(sizes)
    assert choose_k(texts, vectors, SETTINGS) == pytest.approx(len(sizes), rel=0.2)


def test_the_score_falls_as_more_texts_are_misplaced():
    texts, vectors, truth = topics([40] * 4)
    scores = [
        partition_score(texts, vectors, (truth + (np.arange(160) < wrong)) % 4, SETTINGS)
        for wrong in (0, 4, 16, 64)
    ]
    assert (np.diff(scores) < 0).all()


@pytest.mark.parametrize("n_known", [10, 16])
def test_a_chosen_k_leaves_room_for_the_classes_that_have_no_labels(n_known, monkeypatch):
    # A choice that would otherwise be the least there is.
    monkeypatch.setattr("ceil.cluster.graph.linkage._PRICE", 100)
    texts, vectors, truth = topics([40] * 16)
    shown = (truth < n_known) & (np.random.default_rng(0).random(len(truth)) < 0.4)
    assert choose_k(texts, vectors, SETTINGS) == 2
    guidance = Guidance.from_arrays(np.where(shown, truth, -1), (), ())
    assert choose_k(texts, vectors, SETTINGS, guidance) == pytest.approx(16, abs=1)


def test_with_no_k_the_planted_topics_are_found():
    texts, vectors, truth = topics([90, 70, 50, 40, 30, 20])
    assert adjusted_rand_score(truth, fit_graph(texts, vectors, 0, SETTINGS).labels) > 0.97


@pytest.mark.parametrize("k", [5, 0])
def test_a_flood_gets_a_cluster_and_leaves_the_others_whole(k):
    texts, vectors, truth = topics([30] * 4)
    alert = unit(np.random.default_rng(9).standard_normal((1, 32)))
    counts = np.r_[np.ones(120), 200]
    fit = fit_graph([*texts, "disk full"], np.vstack([vectors, alert]), k, SETTINGS, None, counts)
    assert adjusted_rand_score([*truth, 4], fit.labels) == 1
    assert fit.confidence[-1] > 0.5
    assert assign(fit.state, ["disk full"], alert)[0] == fit.labels[-1]


def test_a_much_repeated_text_in_the_thick_of_a_topic_stays_with_it():
    texts, vectors, truth = topics([30] * 4)
    vectors[0] = unit(vectors[truth == truth[0]].mean(axis=0))
    fit = fit_graph(texts, vectors, 4, SETTINGS, None, np.r_[200, np.ones(119)])
    assert adjusted_rand_score(truth, fit.labels) == 1
