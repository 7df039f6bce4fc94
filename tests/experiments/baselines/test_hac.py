import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.ensemble import IsolationForest
from sklearn.metrics import adjusted_rand_score

from ceil.base import neighbours
from ceil.cluster import Clustering
from ceil.experiments.baselines.hac import (
    cores,
    cut,
    isolation_depths,
    reclassify,
    sparsified_distances,
)
from ceil.experiments.baselines.words import tf_idf


def topical_counts(labels, random):
    rates = np.where(np.arange(60) // 20 == labels[:, None], 0.4, 0.01)
    return sparse.csr_array(random.poisson(rates).astype(np.float32))


@pytest.mark.parametrize(("n_texts", "n_clusters"), [(23, 4), (40, 3), (31, 10)])
def test_sparsification_in_blocks_is_that_of_the_whole_matrix(n_texts, n_clusters, monkeypatch):
    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", 200)
    vectors = neighbours.unit(np.random.default_rng(n_texts).random((n_texts, 5)))
    cosines = (vectors @ vectors.T).astype(float)
    np.fill_diagonal(cosines, np.nan)
    z = (cosines - np.nanmean(cosines, 1)[:, None]) / np.nanstd(cosines, 1)[:, None]
    best = np.argsort(-squareform(np.maximum(z, z.T), checks=False))
    best = best[: n_texts * (n_texts // n_clusters - 1)]
    expected = np.ones(n_texts * (n_texts - 1) // 2)
    expected[best] -= squareform(cosines, checks=False)[best]
    np.testing.assert_allclose(sparsified_distances(vectors, n_clusters), expected, atol=1e-6)


def test_the_cut_is_that_of_scipy_and_survives_ties():
    merges = linkage(np.random.default_rng(0).random((30, 2)), "ward")
    for k in (1, 4, 29):
        assert adjusted_rand_score(cut(merges, k), fcluster(merges, k, "maxclust")) == 1
    assert set(cut(linkage(np.zeros((9, 2)), "ward"), 4)) == {0, 1, 2, 3}


@pytest.mark.parametrize("n_rows", [30, 300])
def test_isolation_depths_are_those_of_scikit_learn(n_rows):
    random = np.random.default_rng(0)
    rows = tf_idf(topical_counts((np.arange(n_rows) < 4).astype(int), random))
    forest = IsolationForest(n_estimators=400, bootstrap=True, random_state=0).fit(rows.toarray())
    n = min(n_rows, 256)
    expected = -np.log2(-forest.score_samples(rows.toarray()))
    expected *= 2 * (np.log(n - 1) + np.euler_gamma) - 2 * (n - 1) / n
    found = isolation_depths(rows, random, n_trees=400)
    # Two seeds of scikit-learn's own forest correlate by 0.95.
    assert np.corrcoef(found, expected)[0, 1] > 0.9
    assert found.mean() == pytest.approx(expected.mean(), rel=0.03)


def test_a_core_drops_a_tenth_is_capped_and_prefers_its_former_members():
    random = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], [60, 20, 1])
    before = np.arange(81) < 40
    kept = cores(topical_counts(labels, random), labels, before, 30, random)
    assert np.bincount(labels[kept]).tolist() == [30, 18, 1]
    assert not kept[40:60].any()


def test_reclassification_mends_wrong_labels():
    random = np.random.default_rng(0)
    truth = np.arange(150) % 3
    noisy = np.where(np.arange(150) < 30, (truth + 1) % 3, truth)
    start = Clustering(noisy, np.ones(150), {})
    found = reclassify(topical_counts(truth, random), start, 10, random)
    assert (found.labels == truth).mean() > 0.95
