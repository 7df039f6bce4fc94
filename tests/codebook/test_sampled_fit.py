"""Fitting on a sample, and assigning the rest in shards."""

import numpy as np
import pytest
import tiny
from words import Words

from ceil import CEIL, CeilWarning
from ceil.base.metrics import score_clusters
from ceil.encoding import embed
from ceil.text.corpus import Corpus

IN_ORDER = Corpus.of(tiny.TEXTS).texts
SAMPLE, REST = IN_ORDER[:36], IN_ORDER[36:]


@pytest.fixture
def make(tiny_model):
    def model(method="GRAPH", shard=10):
        scale = {"sample": len(SAMPLE), "shard": shard}
        options = {"n_iterations": int(method != "GRAPH"), "settings": {"scale": scale}}
        return CEIL(3, method=method, model=tiny_model, **options)

    return model


@pytest.mark.parametrize("method", ["GRAPH", "GMM_CEIL"])
def test_it_equals_a_fit_on_the_sample_and_a_predict(make, method, monkeypatch):
    by_hand = make(method, shard=1000).fit(SAMPLE).predict(tiny.TEXTS)
    sizes, encode = [], embed.run_layers
    monkeypatch.setattr(
        embed, "run_layers", lambda *a, **k: sizes.append(len(a[0])) or encode(*a, **k)
    )
    labels = make(method).fit_predict(tiny.TEXTS)
    del sizes[1]  # The candidates for names.
    assert sizes == [36, 10, 10, 4]
    assert score_clusters(by_hand, labels)["acc"] == 1
    assert score_clusters(tiny.LABELS, labels)["acc"] > 0.9


@pytest.mark.parametrize("subject", tiny.SUBJECTS)
def test_clusters_are_numbered_by_all_rows_in_every_part_of_the_model(make, subject, tmp_path):
    own = [text for text, label in zip(tiny.TEXTS, tiny.LABELS, strict=True) if label == subject]
    texts = tiny.TEXTS + [next(text for text in REST if text in own)] * 9
    make().fit(texts).save(tmp_path)
    model, nouns = CEIL.load(tmp_path), tiny.SUBJECTS[subject][0]
    assert np.bincount(model.labels_).tolist() == [29, 20, 20]
    assert {texts[row] for row in model.typical_[0]} <= set(own)
    assert set(nouns.split()) & set(" ".join(model.keywords_[0]).split())
    assert model.predict([f"my {nouns}"]).tolist() == [0]


def test_a_flood_outside_the_sample_gets_its_own_cluster():
    floods = (f"website down {word}" for word in ("again", "today", "now", "still", "here"))
    flood = next(text for text in floods if text not in Corpus.of([*SAMPLE, text]).texts[:36])
    model = CEIL(4, model=Words(), settings={"scale": {"sample": len(SAMPLE)}})
    labels = model.fit_predict([*tiny.TEXTS, *[flood] * 100])
    assert np.bincount(labels).tolist() == [100, 20, 20, 20]


def test_labels_and_pairs_outside_the_sample_hold(make):
    labels = ["mine" if text == REST[0] else None for text in tiny.TEXTS]
    apart = next(t for t in REST if tiny.TEXTS.index(t) // 20 != tiny.TEXTS.index(REST[0]) // 20)
    model = make().fit(tiny.TEXTS, known_labels=labels, must_link=[(REST[0], apart)])
    assert model.assign([REST[0], apart])["cluster_name"].tolist() == ["mine", "mine"]


def test_texts_cut_in_several_shards_get_one_warning(make):
    model = make(shard=2).fit(SAMPLE)
    with pytest.warns(CeilWarning, match="5 of 5 distinct texts had to be cut") as caught:
        model.predict([f"{n} " + "my parcel " * 50 for n in range(5)])
    assert len(caught) == 1
