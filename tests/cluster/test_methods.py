from dataclasses import replace

import numpy as np
import pytest
import tiny
from sklearn.cluster import AgglomerativeClustering
from sklearn.mixture import GaussianMixture

from ceil.base.errors import CeilError
from ceil.base.metrics import score_clusters
from ceil.base.settings import Settings
from ceil.cluster import Task, gmm, graph, kmeans
from ceil.cluster.methods import METHODS, MODEL_METHODS
from ceil.cluster.step import NUMBERS, cluster_step

BASE_ROWS = [name for name in MODEL_METHODS if not METHODS[name].iterations]


def step_of(name, encoder, k=3, previous=None, counts=None, **overrides):
    method = METHODS[name]
    settings = replace(getattr(Settings(), method.clusterer), **overrides)
    settings = Settings(**{method.clusterer: settings})
    counts = np.ones(len(encoder.texts)) if counts is None else counts
    task = Task(encoder.texts, encoder.embed(), counts, k or 0, 0, encoder=encoder)
    return cluster_step(method, settings, task, previous)


@pytest.fixture(scope="module")
def encoder(encoder_for):
    return encoder_for(prompted=False)


@pytest.mark.parametrize("name", BASE_ROWS)
def test_each_clusterer_finds_the_subjects_and_assigns_them_again(encoder, name):
    step = step_of(name, encoder)
    found = step.clustering
    assert score_clusters(tiny.LABELS, found.labels)["acc"] > 0.9
    assert ((found.confidence >= 0) & (found.confidence <= 1)).all()
    vectors = replace(encoder, weights=step.weights).embed()
    labels, _ = METHODS[name].load().assign(found.state, encoder.texts, vectors)
    np.testing.assert_array_equal(found.state[NUMBERS][labels], found.labels)


@pytest.mark.parametrize("name", BASE_ROWS)
@pytest.mark.parametrize("k", [1, 2, 59, 60])
def test_any_k_up_to_the_number_of_texts_gives_k_clusters(encoder, name, k):
    assert set(step_of(name, encoder, k).clustering.labels) == set(range(k))


@pytest.mark.parametrize("name", ["SCCL", "CDCC"])
@pytest.mark.parametrize(
    ("depth", "views"), [("stream", "dropout"), ("top", "dropout"), ("all", "words")]
)
def test_contrastive_clusterers_tune_the_encoder_repeatably(encoder_for, name, depth, views):
    encoder = encoder_for(depth=depth)
    own = {"views": views, "projection": 8, "smooth": False}
    step, again = (step_of(name, encoder, **own) for _ in range(2))
    assert np.abs(step.clustering.vectors - encoder.embed()).max() > 0.01
    np.testing.assert_array_equal(step.clustering.vectors, again.clustering.vectors)
    np.testing.assert_array_equal(
        step.clustering.vectors, replace(encoder, weights=step.weights).embed()
    )


@pytest.mark.parametrize("covariance", ["diag", "spherical"])
def test_the_mixture_assigns_as_scikit_learn_does(covariance):
    random = np.random.default_rng(0)
    points = random.normal(size=(300, 4)) * random.choice([0.5, 2], (300, 1))
    model = GaussianMixture(4, covariance_type=covariance, random_state=0).fit(points)
    state = {"weights": model.weights_, "means": model.means_, "variances": model.covariances_}
    np.testing.assert_array_equal(gmm.assign(state, [], points)[0], model.predict(points))


def test_k_means_confidence_compares_the_two_nearest_centres():
    state = {"centres": np.array([[0.0], [4.0], [9.0]])}
    labels, confidence = kmeans.assign(state, [], np.array([[1.0], [6.5]]))
    assert labels.tolist() == [0, 1]
    assert confidence == pytest.approx([1 - 1 / 3, 0])


def test_collapsed_vectors_are_an_error_and_not_one_cluster(encoder):
    task = Task(encoder.texts, np.ones((60, 4), np.float32), np.ones(60), 3, 0)
    with pytest.raises(CeilError, match="only 1 distinct groups, but 3"):
        kmeans.cluster(task, Settings().kmeans)


def test_clusters_are_numbered_by_their_rows(encoder):
    counts = np.repeat([1, 5, 2], 20)
    labels = step_of("KMEANS", encoder, counts=counts).clustering.labels
    assert labels[::20].tolist() == [2, 0, 1]


def test_the_gate_keeps_a_better_iteration_and_passes_the_last_through_after_a_worse(
    encoder, monkeypatch
):
    scores = iter([0.5, 0.6, 0.55])
    monkeypatch.setattr(graph, "score", lambda *arguments: next(scores))
    weights, steps = encoder.open().weights(), [None]
    for iteration in range(4):
        tuned = {name: value + iteration / 100 for name, value in weights.items()}
        state = replace(encoder, weights=tuned, iteration=iteration)
        steps.append(step_of("GRAPH_CEIL", state, previous=steps[-1]))
    _, _, best, worse, after = steps
    assert [step.accepted for step in steps[1:]] == [True, True, False, False]
    for step in (worse, after):
        assert step.clustering is best.clustering
        assert step.weights is best.weights


def test_the_centres_of_wards_tree_are_those_of_scikit_learns():
    points = np.random.default_rng(0).normal(size=(200, 5))
    labels = AgglomerativeClustering(7).fit_predict(points)
    expected = [points[labels == cluster].mean(axis=0).tolist() for cluster in range(7)]
    np.testing.assert_allclose(sorted(kmeans.ward_centres(points, 7).tolist()), sorted(expected))


@pytest.mark.parametrize("seed", range(3))
def test_a_start_from_wards_tree_finds_small_classes_that_random_starts_miss(seed):
    random = np.random.default_rng(seed)
    classes = random.permutation(np.repeat(np.arange(40), [100] * 5 + [4] * 35))
    points = random.normal(size=(40, 50))[classes] + 0.5 * random.normal(size=(len(classes), 50))
    plain, with_ward = (kmeans.kmeans(points, 40, 2, seed, ward=ward) for ward in (False, True))
    assert score_clusters(classes, plain.labels)["acc"] < 0.95
    assert score_clusters(classes, with_ward.labels)["acc"] == 1


def test_too_few_distinct_vectors_are_an_error_from_any_start():
    with pytest.raises(CeilError, match="only 2 distinct groups"):
        kmeans.kmeans(np.eye(2).repeat(5, axis=0), 3, 1, 0, ward=True)
