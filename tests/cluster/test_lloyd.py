"""Our k-means and mixture end where scikit-learn's do, from the same seed."""

import numpy as np
import pytest
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.mixture import GaussianMixture

from ceil.base.settings import GMMSettings
from ceil.cluster import Task, gmm, kmeans
from ceil.cluster.lloyd import Points

CASES = pytest.mark.parametrize(
    ("seed", "k", "dtype"), [(0, 2, "f4"), (1, 7, "f4"), (2, 30, "f4"), (3, 12, "f8")]
)


def overlapping(seed, dtype):
    random = np.random.default_rng(seed)
    classes = random.integers(9, size=500)
    noise = random.normal(size=(500, 12)) * random.uniform(0.5, 1.5, (9, 12))[classes]
    return (3 + random.normal(size=(9, 12))[classes] + noise).astype(dtype)


@CASES
def test_each_start_takes_the_texts_that_scikit_learn_takes(seed, k, dtype):
    points, random = Points(overlapping(seed, dtype)), np.random.RandomState(seed)
    expected = [kmeans_plusplus(points.centred, k, random_state=random)[1] for _ in range(3)]
    np.testing.assert_array_equal(points.plus_plus(k, 3, seed), expected)


@CASES
def test_k_means_ends_where_scikit_learn_does(seed, k, dtype):
    vectors = overlapping(seed, dtype)
    expected, found = (
        KMeans(k, n_init=4, random_state=seed).fit(vectors),
        kmeans.kmeans(vectors, k, 4, seed),
    )
    np.testing.assert_array_equal(found.labels, expected.labels_)
    np.testing.assert_allclose(found.state["centres"], expected.cluster_centers_, atol=1e-5)
    assert found.state["centres"].dtype == dtype


def test_a_centre_with_no_text_moves_to_the_farthest_one():
    end = Points(np.array([[0.0], [1], [2], [9]])).lloyd(np.array([[1.0], [100]]))
    assert end.labels.tolist() == [0, 0, 0, 1]
    assert end.centres.tolist() == [[1], [9]]
    assert end.inertia == pytest.approx(2)


@CASES
@pytest.mark.parametrize("covariance", ["diag", "spherical"])
def test_the_mixture_is_the_one_that_scikit_learn_fits(seed, k, dtype, covariance):
    vectors = overlapping(seed, dtype)
    floor = 0.1 * vectors.var(axis=0).mean()
    expected = GaussianMixture(
        k, covariance_type=covariance, reg_covar=floor, tol=0.01, n_init=3, random_state=seed
    ).fit(vectors)
    settings = GMMSettings(covariance, floor=0.1, tolerance=0.01, restarts=3)
    found = gmm.cluster(Task([], vectors, np.ones(500), k, seed), settings)
    np.testing.assert_array_equal(found.labels, expected.predict(vectors))
    parts = {"weights": "weights_", "means": "means_", "variances": "covariances_"}
    for ours, theirs in parts.items():
        np.testing.assert_allclose(found.state[ours], getattr(expected, theirs), atol=2e-3)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
def test_as_many_clusters_as_distinct_vectors_hold_one_each(scale):
    random = np.random.default_rng(0)
    for seed in range(30):
        k = int(random.integers(1, 12))
        classes = random.permutation(np.arange(k).repeat(random.integers(1, 30, k)))
        vectors = (scale * (5 + random.normal(size=(k, 6)))).astype("f4")[classes]
        task = Task([], vectors, np.ones(len(vectors)), k, seed)
        for found in kmeans.kmeans(vectors, k, 1, seed), gmm.cluster(task, GMMSettings(floor=1e-4)):
            assert len(set(found.labels)) == len(set(zip(classes, found.labels, strict=True))) == k
