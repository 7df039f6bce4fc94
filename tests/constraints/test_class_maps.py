from math import log

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from ceil import CeilError
from ceil.constraints import CosineKMeans, DiagonalMap, SVMap, TfidfMap

#: Counts of "my", "card", "lost", "bill" and "parcel".
COUNTS = np.array(
    [[1, 1, 1, 0, 0], [0, 2, 0, 0, 0], [1, 1, 0, 2, 0], [1, 0, 1, 0, 0], [3, 0, 1, 0, 1]]
)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    "y", [[0, 0, 1, 2, -1], [4, 4, 5, 9, np.nan], [*"aabc", None], np.array([*"aabc", -1])]
)
def test_the_tfidf_map_is_the_matrix_worked_by_hand(form, y):
    # The classes hold 5, 4 and 2 words. All use "my", two "card" and "lost", and one "bill".
    expected = [
        [0, 3 / 5 * log(3 / 2), 1 / 5 * log(3 / 2), 0, 0],
        [0, 1 / 4 * log(3 / 2), 0, 2 / 4 * log(3), 0],
        [0, 0, 1 / 2 * log(3 / 2), 0, 0],
    ]
    fitted = TfidfMap().fit(form(COUNTS), y)
    np.testing.assert_allclose(fitted.components_, expected, rtol=1e-6)
    images = fitted.transform(form(COUNTS))
    np.testing.assert_allclose(images[4], [log(1.5) / 5, 0, log(1.5) / 2], rtol=1e-6)
    assert fitted.predict(form(COUNTS)).tolist() == [y[i] for i in (0, 0, 2, 3, 3)]


def test_the_tfidf_map_refuses_encoder_vectors():
    with pytest.raises(CeilError, match=r"word counts only.*SVMap"):
        TfidfMap().fit(COUNTS - 0.5, [0, 0, 1, 2, -1])


@pytest.mark.parametrize("n_classes", [2, 4])
def test_svmap_holds_one_svm_for_each_class_whatever_the_scale(n_classes):
    random = np.random.default_rng(0)
    truth = np.arange(80) % n_classes
    X = random.normal(size=(80, 6)) + 2 * np.eye(6)[truth] + 1
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    fitted = SVMap().fit(30 * X, np.where(np.arange(80) < 50, truth, -1))
    svms = [LinearSVC(dual=False).fit(X[:50], truth[:50] == c) for c in range(n_classes)]
    expected = X @ np.concatenate([svm.coef_ for svm in svms]).T
    np.testing.assert_allclose(fitted.transform(30 * X), expected, atol=2e-3)
    scores = np.stack([svm.decision_function(X) for svm in svms], axis=1)
    np.testing.assert_array_equal(fitted.predict(30 * X), scores.argmax(axis=1))


@pytest.mark.parametrize("kind", [SVMap, TfidfMap])
@pytest.mark.parametrize("y", [None, [0, 0, -1, -1, -1]])
def test_fewer_than_two_classes_point_to_the_diagonal_map(kind, y):
    with pytest.raises(CeilError, match=r"two classes or more.*DiagonalMap"):
        kind().fit(COUNTS, y)


def test_texts_in_place_of_features_are_refused():
    with pytest.raises(CeilError, match="matrix of numbers"):
        SVMap().fit(["lost card", "late parcel"], [0, 1])


@pytest.mark.parametrize("first", [SVMap(), TfidfMap()])
def test_a_pipeline_chains_maps_and_seeds_its_clusters(first):
    texts = [f"my {thing} is {state}" for thing in ("card", "bill", "parcel") for state in "ab"]
    y = [1, -1, 2, -1, 0, -1]
    chain = make_pipeline(CountVectorizer(), first, DiagonalMap(), CosineKMeans(3))
    assert chain.fit_predict(texts, y).tolist() == [1, 1, 2, 2, 0, 0]
    assert chain.predict(["the bill", "a parcel"]).tolist() == [2, 0]


def test_a_pipeline_hands_pairs_to_the_diagonal_map():
    texts = [f"{colour} {thing}" for thing in ("card", "bill") for colour in ("red", "blue")]
    chain = make_pipeline(CountVectorizer(), DiagonalMap(), CosineKMeans(2))
    for pair in ((0, 1), (0, 2)):
        labels = chain.fit_predict(texts, diagonalmap__must_link=[pair])
        assert tuple(np.flatnonzero(labels == labels[0])) == pair


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator", [DiagonalMap(max_iter=3), SVMap(), TfidfMap(), CosineKMeans(seeded=False)], ids=str
)
def test_scikit_learns_own_checks_pass(estimator):
    check_estimator(estimator)
