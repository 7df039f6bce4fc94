"""Cleaning, floods, outliers and the three levels, as the estimator joins them."""

import numpy as np
import pandas as pd
import pytest
import tiny
from command import ceil
from sklearn.metrics import adjusted_rand_score
from words import SUBJECT_OF, Words
from workshop import write_rows

from ceil import CEIL

WRAPPED = [
    f'<div class="mail"><p>{text}</p></div>' if row % 2 else f"{text} https://x.example/t?id={row}"
    for row, text in enumerate(tiny.TEXTS)
]
ALERTS = [f"ALERT disk usage on node {n} passed {n % 9 + 90} percent" for n in range(200)]


def fit(texts, k=3, **options):
    return CEIL(k, model=Words(), **options).fit(texts)


def test_wrapped_texts_are_clustered_as_the_clean_ones_unless_raw():
    clean, wrapped, raw = fit(tiny.TEXTS), fit(WRAPPED), fit(WRAPPED, raw=True)
    pd.testing.assert_frame_equal(wrapped.assignments_, clean.assignments_)
    assert (clean.cleaning_, raw.cleaning_) == ("", "")
    assert "markup from 30" in wrapped.cleaning_
    assert (set(wrapped.model.got), set(raw.model.got)) == (set(tiny.TEXTS), set(WRAPPED))


def test_a_saved_model_cleans_new_texts_as_it_did_its_own(tmp_path):
    footer = "\nThis message was checked by Acme Mail and is meant for its addressee alone."
    fit([text + footer for text in tiny.TEXTS]).save(tmp_path)
    model = CEIL.load(tmp_path, model=Words())
    assert model.predict(["my parcel is gone" + footer]) == model.labels_[20]
    assert model.model.got == ["my parcel is gone"]


def test_texts_that_differ_only_in_their_wrappers_can_still_be_clustered():
    assert len(set(fit([f"<p>my parcel</p> https://x.example/{n}" for n in range(5)]).labels_)) == 3
    assert len(set(fit(ALERTS).labels_)) == 3


def test_a_flood_is_encoded_once_and_stays_together():
    model = fit([*tiny.TEXTS, *ALERTS], 4)
    assert len(model.model.got) == 61
    assert adjusted_rand_score([*tiny.LABELS, *["alert"] * 200], model.labels_) == 1
    assert not model.outliers_[60:].any()
    assert model.predict(["ALERT disk usage on node 999 passed 80 percent"]) == [0]


def test_a_label_on_one_of_a_flood_holds():
    labels = [None] * 258 + ["mine", "yours"]
    model = CEIL(5, model=Words()).fit([*tiny.TEXTS, *ALERTS], known_labels=labels)
    assert model.assignments_["cluster_name"][258:].tolist() == ["mine", "yours"]


def test_non_answers_and_strays_are_outliers_and_only_strays_keep_a_cluster():
    odd = ["n/a", "x", "No comment.", "zebras graze quietly"]
    model = fit(tiny.TEXTS + odd)
    assert np.flatnonzero(model.outliers_).tolist() == [60, 61, 62, 63]
    assert adjusted_rand_score(tiny.LABELS, model.labels_[:60]) == 1
    assert (model.labels_[60:] >= 0).tolist() == [False, False, False, True]
    assert model.confidence_[63] <= 0.1 < model.confidence_[:60].min()
    new = model.assign(["none", "???", "violins sound sweet", "my parcel courier is here"])
    assert new["outlier"].tolist() == [True, True, True, False]
    assert new["confidence"][2] <= 0.1


def test_a_labelled_text_is_no_outlier_and_codes_are_not_non_answers():
    model = CEIL(4, model=Words()).fit([*tiny.TEXTS, "n/a"], known_labels=[None] * 60 + ["blank"])
    assert (model.outliers_[60], model.confidence_[60]) == (False, 1)
    assert fit(list("abcdefghijklmnopqrstuvwxyz")).outliers_.mean() < 0.1


@pytest.mark.parametrize("method", ["GRAPH", "KMEANS"])
@pytest.mark.parametrize("k", [None, 1, 2, 9])
def test_the_levels_are_nested_named_and_kept_for_new_texts(method, k, tmp_path):
    words = [*SUBJECT_OF, *"red green blue late early lost".split()]
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(words, 3)) for _ in range(400)]
    fitted = fit(texts[:300], k, method=method)
    fitted.save(tmp_path)
    rows = CEIL.load(tmp_path, model=Words()).assign(texts)
    pd.testing.assert_frame_equal(rows[:300], fitted.assignments_)
    for below, above in [("subcluster", "cluster"), ("cluster", "theme")]:
        assert rows.groupby(below)[above].nunique().max() == 1
    for level in ("theme", "cluster", "subcluster"):
        names = rows.groupby(level)[f"{level}_name"].first()
        assert names.index.tolist() == list(range(names.str.casefold().nunique()))
    assert all((np.diff(np.bincount(own)) <= 0).all() for own in (fitted.themes_, fitted.labels_))
    unsplit = rows[rows.groupby("cluster")["subcluster"].transform("nunique") == 1]
    assert unsplit["subcluster_name"].tolist() == unsplit["cluster_name"].tolist()


def test_no_theme_or_subcluster_spans_groups():
    groups = ["a", "b"] * 30
    model = CEIL(3, model=Words()).fit(tiny.TEXTS, groups=groups)
    rows = model.assignments_.assign(group=groups)
    for level in ("theme", "cluster", "subcluster"):
        assert rows.groupby(level)["group"].nunique().max() == 1
    later = model.assign(tiny.TEXTS[1::2], groups=groups[1::2])
    assert later.to_numpy().tolist() == model.assignments_[1::2].to_numpy().tolist()


def test_the_command_keeps_the_users_text_and_counts_non_answers_apart(
    tiny_model, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    write_rows("in.csv", [[text] for text in [*WRAPPED, *["n/a"] * 40]], ["text"])
    options = ["in.csv", "-k", 3, "--out", "out", "--model", tiny_model]
    result = ceil("cluster", *options)
    rows, clusters = pd.read_parquet("out/assignments.parquet"), pd.read_csv("out/clusters.csv")
    assert rows["text"][:60].tolist() == WRAPPED
    assert rows["outlier"][60:].all()
    assert "40 rows with no answer" in result.stdout
    assert "markup from 30" in result.stderr
    assert list(clusters)[-4:] == ["theme_name", "share", "definition", "words"]
    assert clusters["size"].sum() == 60
    shares = rows["cluster"][:60].value_counts(normalize=True).sort_index()
    np.testing.assert_allclose(clusters["share"], shares, atol=1e-6)
    assert "removed" not in ceil("cluster", *options, "--raw").stderr
