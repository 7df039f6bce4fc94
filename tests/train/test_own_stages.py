"""A researcher's functions in the place of the loop's stages."""

import sys
from dataclasses import replace
from types import ModuleType

import numpy as np
import pytest
import tiny
from torch.nn import functional

from ceil.base.errors import CeilError
from ceil.base.settings import (
    AggregateSettings,
    CDCCSettings,
    ClassifySettings,
    FilterSettings,
    VerbalizeSettings,
)
from ceil.base.validation import parse_settings
from ceil.cluster import Task, external
from ceil.train import cdcc
from ceil.train.aggregate import aggregate_clusters
from ceil.train.classify import classify
from ceil.train.filter import filter_clusters
from ceil.train.verbalize import verbalize

TEXTS = ["a", "bb", "ccc", "d", "ee", "fff"]
LABELS = np.array([0, 0, 1, 1, 2, 2])
VECTORS = np.eye(3, dtype=np.float32)[LABELS]


@pytest.fixture
def named(monkeypatch):
    """Gives a function an import path."""
    monkeypatch.setitem(sys.modules, "ideas", module := ModuleType("ideas"))

    def name(function):
        module.idea = function
        return "ideas.idea"

    return name


def test_a_filter_gets_its_parameters_and_the_texts_that_it_asks_for(named):
    def long(vectors, labels, texts, least):
        return np.array([len(text) >= least for text in texts])

    settings = FilterSettings(named(long), parameters={"least": "2"})
    kept = filter_clusters(VECTORS, LABELS, settings, texts=TEXTS)
    assert kept.tolist() == [False, True, True, False, True, True]


def test_a_cluster_that_a_filter_empties_is_no_class():
    classes = aggregate_clusters(VECTORS, LABELS, LABELS != 1, AggregateSettings())
    assert classes.tolist() == [0, 0, -1, -1, 1, 1]


def test_an_aggregations_classes_are_numbered_from_zero_over_the_kept_texts(named):
    settings = AggregateSettings(named(lambda vectors, labels, kept: np.array([7, 7, 7, -1, 3, 3])))
    kept = np.array([True, False, True, True, True, True])
    assert aggregate_clusters(VECTORS, LABELS, kept, settings).tolist() == [1, -1, 1, -1, 0, 0]


@pytest.mark.parametrize(
    ("function", "parameters", "message"),
    [
        (lambda vectors, labels: np.array([0, 2]), {}, "a boolean for each text"),
        (lambda vectors, labels: labels == 0, {}, "fewer than two clusters"),
        (lambda vectors, labels: labels >= 0, {"shar": 1}, "unexpected keyword argument 'shar'"),
        (lambda vectors, labels, share: labels >= 0, {}, "missing a required argument: 'share'"),
    ],
)
def test_a_faulty_filter_is_named(named, function, parameters, message):
    with pytest.raises(CeilError, match=f"filter.method: ideas.idea .*{message}"):
        filter_clusters(VECTORS, LABELS, FilterSettings(named(function), parameters=parameters))


def test_a_verbalizer_that_repeats_tfidf_gives_the_same_label_words(named, vocabulary):
    classes = np.unique_inverse(tiny.LABELS).inverse_indices
    usual = verbalize(tiny.TEXTS, classes, vocabulary, VerbalizeSettings(3))
    rankings = [[each.word for each in usual if each.cluster == n] + ["more"] for n in range(3)]
    settings = VerbalizeSettings(3, method=named(lambda texts, classes: rankings))
    own = verbalize(tiny.TEXTS, classes, vocabulary, settings)
    assert own == [replace(each, weight=1) for each in usual]
    rankings[2] = []
    with pytest.raises(CeilError, match="one word or more for each of the 3 classes"):
        verbalize(tiny.TEXTS, classes, vocabulary, settings)


def test_a_loss_that_rebuilds_cdccs_gives_its_vectors(named, encoder_for):
    def loss(batch, weight):
        return batch.paper_loss + weight * cdcc.category_loss(batch.vectors, batch.soft, None, 0.25)

    encoder = encoder_for(prompted=False)
    task = Task(tiny.TEXTS, encoder.embed(), np.ones(60), 5, 0, encoder=encoder)
    bare = CDCCSettings(category_weight=0, loss=named(loss))
    usual = cdcc.cluster(task, CDCCSettings()).vectors
    rebuilt, without = (
        cdcc.cluster(task, replace(bare, parameters={"weight": weight})).vectors
        for weight in (1, 0)
    )
    assert np.abs(rebuilt - usual).max() < np.abs(without - usual).max() / 10
    with pytest.raises(CeilError, match=r"cdcc\.loss: .* with a gradient"):
        cdcc.cluster(task, replace(bare, loss=named(lambda batch: batch.paper_loss.detach())))


def test_a_classifiers_loss_takes_the_place_of_cross_entropy(named, encoder_for, vocabulary):
    def smoothed(scores, targets, by):
        return functional.cross_entropy(scores, targets, label_smoothing=by)

    classes = np.unique_inverse(tiny.LABELS).inverse_indices
    words = verbalize(tiny.TEXTS, classes, vocabulary, VerbalizeSettings())

    def weights(**settings):
        found = classify(encoder_for(), classes, words, ClassifySettings(**settings), 0)
        return np.concatenate([each.ravel() for each in found.values()])

    assert np.array_equal(weights(), weights(loss=named(smoothed), parameters={"by": 0.0}))
    assert not np.allclose(weights(), weights(loss=named(smoothed), parameters={"by": 0.9}))


def test_a_clusterer_may_ask_for_the_texts():
    class ByLength:
        def fit_predict(self, vectors, texts):
            return [len(text) for text in texts]

    found = external.cluster(Task(TEXTS, VECTORS, np.ones(6), 0, 0), ByLength())
    assert found.labels.tolist() == [0, 1, 2, 0, 1, 2]


def test_a_plain_class_gets_k_and_the_seed():
    class Turns:
        def __init__(self, n_clusters=2, random_state=None):
            self.n_clusters, self.random_state = n_clusters, random_state

        def fit_predict(self, vectors):
            return (np.arange(len(vectors)) + self.random_state) % self.n_clusters

    class Hiding(Turns):
        def __init__(self, n_clusters=2):
            self.k = n_clusters

    task = Task(TEXTS, VECTORS, np.ones(6), 3, 1)
    assert external.cluster(task, Turns()).labels.tolist() == [1, 2, 0, 1, 2, 0]
    with pytest.raises(CeilError, match=r"as self\.n_clusters"):
        external.cluster(task, Hiding())


def test_a_later_layer_changes_one_parameter_and_another_function_starts_with_none():
    first = {"filter": {"method": "a.b", "parameters": {"x": 1, "y": 2}}}
    changed = parse_settings(first, {"filter": {"parameters": {"y": 3}}})
    assert changed.filter.parameters == {"x": 1, "y": 3}
    assert parse_settings(first, {"filter": {"method": "a.c"}}).filter.parameters == {}
