"""A user's own vectors, encoder and clusterer."""

import numpy as np
import pandas as pd
import pytest
import tiny
from command import ceil
from scipy import sparse
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline

from ceil import CEIL, CeilError

#: Classes that the texts' own words know nothing of.
TRUTH = np.arange(60) % 3
VECTORS = np.eye(8)[TRUTH] + np.random.default_rng(0).normal(0, 0.03, (60, 8))
TEXTS = [f"text{chr(97 + row % 26)}{chr(97 + row // 26)}" for row in range(60)]
NEW = ["one", "two", "three"]


class Lookup:
    def encode(self, texts):
        table = dict(zip([*TEXTS, *NEW], [*VECTORS, *np.eye(8)], strict=False))
        return [table[text] for text in texts]


def test_vectors_take_the_encoders_place_also_after_saving(tmp_path):
    CEIL(3, model="no/such-model").fit(TEXTS, vectors=VECTORS).save(tmp_path)
    model = CEIL.load(tmp_path)
    assert adjusted_rand_score(TRUTH, model.labels_) == 1
    assert model.predict(NEW, vectors=np.eye(8)[:3]).tolist() == model.labels_[:3].tolist()
    with pytest.raises(CeilError, match="needs them for new texts"):
        model.predict(NEW)
    with pytest.raises(CeilError, match="5 wide, and the model's were 8"):
        model.predict(NEW, vectors=np.ones((3, 5)))


@pytest.mark.filterwarnings("ignore:1 row has no text")
def test_blank_rows_need_no_vector_and_equal_texts_share_the_mean_of_theirs():
    vectors = pd.Series([*VECTORS, np.full(8, np.nan), VECTORS[1]])
    found = CEIL(3).fit_transform([*TEXTS, "", TEXTS[0]], vectors=vectors)
    mean = VECTORS[0] + VECTORS[1]
    np.testing.assert_allclose(found[[0, 61]], [mean / np.linalg.norm(mean)] * 2, atol=1e-6)
    assert not found[60].any()


def test_an_object_with_encode_equals_its_vectors_and_is_named_again_on_loading(tmp_path):
    model = CEIL(3, model=Lookup()).fit(TEXTS)
    np.testing.assert_array_equal(
        model.confidence_, CEIL(3).fit(TEXTS, vectors=VECTORS).confidence_
    )
    model.save(tmp_path)
    assert CEIL.load(tmp_path, model=Lookup()).predict(NEW).tolist() == model.labels_[:3].tolist()


@pytest.mark.parametrize(
    ("options", "vectors", "message"),
    [
        ({}, VECTORS[1:], "59 vectors for 60 rows"),
        ({}, VECTORS[:, 0], "rows of numbers"),
        ({}, [[1, 2], [3]] * 30, "all of one length"),
        ({}, np.where(np.arange(60)[:, None] == 7, np.nan, VECTORS), "row 7 is missing"),
        ({}, sparse.csr_array(VECTORS), "sparse"),
        ({}, np.ones((60, 8193)), "limit of 8,192"),
        ({"method": "GMM_CEIL"}, VECTORS, "tunes the encoder"),
        ({"method": "CDCC", "model": Lookup()}, None, "tunes the encoder"),
        ({"model": 3}, None, "an object with `encode`"),
        ({"method": KMeans}, VECTORS, "with fit_predict"),
        ({"method": DBSCAN(eps=1e-9)}, VECTORS, "every text for noise"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(options, vectors, message):
    with pytest.raises(CeilError, match=message):
        CEIL(3, **options).fit(TEXTS, vectors=vectors)


@pytest.mark.parametrize(
    ("k", "clusterer"),
    [
        (3, AgglomerativeClustering()),
        (None, AgglomerativeClustering(3)),
        (3, GaussianMixture(covariance_type="spherical")),
        (3, make_pipeline(PCA(4), KMeans(n_init=5))),
        (None, DBSCAN(eps=0.12, min_samples=8)),
    ],
)
def test_any_clusterer_is_a_method_and_its_model_needs_no_pickle(k, clusterer, tmp_path):
    before = repr(clusterer)
    CEIL(k, method=clusterer).fit(TEXTS, vectors=VECTORS).save(tmp_path)
    model = CEIL.load(tmp_path)
    assert adjusted_rand_score(TRUTH, model.labels_) == 1
    assert model.predict(NEW, vectors=np.eye(8)[:3]).tolist() == model.labels_[:3].tolist()
    assert repr(clusterer) == before


def test_a_clusterer_gets_the_encoders_vectors_and_keeps_the_constraints(tiny_model):
    model = CEIL(3, method=AgglomerativeClustering(), model=tiny_model).fit(tiny.TEXTS)
    alone = AgglomerativeClustering(3).fit_predict(model.transform(tiny.TEXTS))
    assert adjusted_rand_score(alone, model.labels_) == 1
    assert len(set(model.fit_predict(tiny.TEXTS, must_link=[(0, 20)])[[0, 20]])) == 1


@pytest.mark.parametrize("given", ["v.npy", "Embedding"])
def test_the_commands_take_a_file_or_a_column_of_vectors(given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("v.npy", VECTORS)
    pd.DataFrame({"text": TEXTS, "embedding": list(VECTORS)}).to_parquet("in.parquet")
    ceil("cluster", "in.parquet", "--vectors", given, "-k", 3, "--out", "out")
    old = pd.read_parquet("out/assignments.parquet")["cluster"]
    assert adjusted_rand_score(TRUTH, old) == 1
    ceil("suggest", "out", "-n", 2)
    assert len(pd.read_csv("out/pairs.csv")) == 2
    pd.DataFrame({"text": NEW, "embedding": list(np.eye(8)[:3])}).to_csv("new.csv", index=False)
    ceil("predict", "out/model", "new.csv", "--vectors", "embedding", "--out", "new")
    assert pd.read_csv("new/assignments.csv")["cluster"].tolist() == old[:3].tolist()
