"""Non-answers have cluster −1, and every count is a plain pivot of the rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import tiny
from command import ceil
from words import Words

from ceil import CEIL, CeilWarning
from ceil.codebook.fit import fit_codebook

EMPTY = ["n/a", "no comment", "???", "nothing to add", "asdf", "none"]
TEXTS, N = [*tiny.TEXTS, *EMPTY * 5], len(tiny.TEXTS)
FLAGS = ["--text=text", "--vectors=vector", "-k", 3, "--by=shop", "--format=xlsx"]
LEVELS = ["cluster", "theme", "subcluster", "second_cluster"]


def estimator(k=3, **more):
    return CEIL(k, model=Words(), **more)


def check_unplaced(table):
    assert (table[LEVELS] == -1).all(axis=None)
    assert table.filter(regex="_name|confidence").isna().all(axis=None)
    assert table["outlier"].all()


@pytest.mark.parametrize("vectors", [None, np.array(Words().encode(TEXTS))])
def test_non_answers_get_no_cluster_and_move_no_other_text(vectors, tmp_path):
    model = estimator().fit(TEXTS, vectors=vectors)
    check_unplaced(model.assignments_[N:])
    alone = estimator().fit(tiny.TEXTS, vectors=None if vectors is None else vectors[:N])
    assert model.labels_[:N].tolist() == alone.labels_.tolist()
    pd.testing.assert_frame_equal(model.summary(), alone.summary())
    model.save(tmp_path)
    loaded = CEIL.load(tmp_path, model=Words())
    pd.testing.assert_frame_equal(loaded.assignments_, model.assignments_)
    pd.testing.assert_frame_equal(loaded.assign(TEXTS, vectors=vectors), model.assignments_)


def test_new_non_answers_get_none_through_edits_and_updates():
    model = estimator().fit(TEXTS).edit({0: "Both", 1: "Both"})
    check_unplaced(model.assign(["no idea", "N/A"]))
    check_unplaced(model.update([*TEXTS, "no idea", "n/a"]).assignments_[N:])


def test_a_label_or_a_pair_keeps_a_non_answer_in_its_cluster():
    labels = [None] * len(TEXTS)
    labels[0] = labels[N] = "Mine"
    model = estimator().fit(TEXTS, known_labels=labels, must_link=[(1, N + 1)])
    for found in model.labels_, model.predict(TEXTS), model.update([*TEXTS, "x"]).labels_:
        assert model.names_[found[N]] == "Mine"
        assert found[N + 1] == found[1] >= 0
        assert found[N + 2] == -1


def test_non_answers_may_outnumber_the_answers_but_codes_are_clustered():
    assert estimator(2).fit([*tiny.TEXTS[:4], *EMPTY]).labels_[4:].tolist() == [-1] * 6
    assert estimator().fit([*"abcdefghijklmnopqrstuvwxyz", tiny.TEXTS[0]]).labels_.min() == 0
    assert estimator(raw=True).fit(TEXTS).labels_.min() == 0
    with pytest.warns(CeilWarning, match="4 clusters need more than the 3 distinct texts"):
        assert set(estimator(4).fit([*tiny.TEXTS[:3], *EMPTY]).labels_) == {0, 1, 2, 3}


@pytest.mark.filterwarnings("ignore:Groups with too few")
def test_a_group_of_few_answers_or_none_gives_its_non_answers_no_cluster(tmp_path):
    groups = ["a", "b"] * (N // 2) + ["a", "b", "few", "few", "none", "none"] * 5
    groups[0] = "few"
    model = estimator().fit(TEXTS, groups=groups)
    check_unplaced(model.assignments_[N:])
    assert model.summary().groupby("group")["count"].sum()["few"] == 1
    model.report(tmp_path / "page.html")
    model.save(tmp_path / "model")
    loaded = CEIL.load(tmp_path / "model", model=Words())
    pd.testing.assert_frame_equal(loaded.assignments_, model.assignments_)
    pd.testing.assert_frame_equal(loaded.assign(TEXTS, groups=groups), model.assignments_)
    with pytest.warns(CeilWarning, match="does not know get cluster -1: 'c'"):
        page = loaded.report(texts=["n/a", TEXTS[0], "none"], groups=["c", "c", "a"])
    assert page.contents.data()["uncounted"] == {"with no answer": 2, "of unknown groups": 1}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With two blank rows, and a text that is far from every cluster."""
    monkeypatch.chdir(tmp_path)
    rows = pd.DataFrame({"text": [*TEXTS, "", "", "zebra crossing"]})
    rows["vector"] = Words().encode(rows["text"].replace("", "blank").tolist())
    rows["shop"] = np.arange(len(rows)) % 2
    rows.to_parquet("in.parquet")
    rows[-5:].assign(shop=2).to_parquet("new.parquet")
    return ceil("cluster", "in.parquet", "--out=out", *FLAGS)


def check_counts(folder, n_placed):
    rows = pd.read_parquet(f"{folder}/assignments.parquet")
    check_unplaced(rows[rows["text"].isin(EMPTY)])
    sizes, clusters = rows["cluster_name"].value_counts(), pd.read_csv(f"{folder}/clusters.csv")
    assert sizes.sum() == n_placed
    assert clusters.set_index("name")["size"].to_dict() == sizes.to_dict()
    np.testing.assert_allclose(clusters["share"], clusters["size"] / n_placed, atol=1e-6)
    sheets = pd.read_excel(f"{folder}/assignments.xlsx", sheet_name=None, engine="openpyxl")
    for table in sheets["summary"], sheets["breakdown"].query("column != 'source'"):
        assert table.groupby("name")["count"].sum().to_dict() == sizes.to_dict()


def test_the_files_and_the_terminal_agree_with_a_pivot(folder):
    check_counts("out", N + 1)
    assert pd.read_parquet("out/assignments.parquet")["outlier"].iloc[-1]
    assert f"{N + 1} texts in 3 clusters" in folder.stdout
    assert "2 rows with no text, 30 rows with no answer" in folder.stdout


def test_no_question_is_about_a_non_answer(folder):
    ceil("suggest", "out", "-n", 500)
    ceil("suggest", "out", "-n", 500, "--texts")
    for name in "pairs", "answers":
        asked = pd.read_csv(f"out/{name}.csv", keep_default_na=False).filter(like="text")
        assert len(asked) > 10
        assert not asked.isin(EMPTY).any(axis=None)


def fit_as_0_2_0(*arguments):
    """Non-answers are outliers in their nearest cluster, and nothing else marks them."""
    model = fit_codebook(*arguments)
    seen = model.codebook.seen
    seen = seen.placed(replace(seen.placement, non_answer=np.zeros(len(seen.hashes), bool)))
    return model.holding(replace(model.codebook, seen=seen, non_answers="among outliers"))


def test_a_model_of_0_2_0_finds_its_non_answers_once_it_has_the_texts(folder, monkeypatch):
    monkeypatch.setattr("ceil.codebook.groups.fit_codebook", fit_as_0_2_0)
    ceil("cluster", "in.parquet", "--out=old", *FLAGS)
    model, rows = CEIL.load("old/model"), pd.read_parquet("in.parquet")[:-3]
    assert model.labels_[: len(TEXTS)].min() == 0
    check_unplaced(model.assign(rows["text"], vectors=rows["vector"])[N:])
    ceil("update", "old", "new.parquet", "--vectors=vector", "--out=next")
    check_counts("next", N + 2)
    assert "no answer: 30 rows" in ceil("apply", "old").stderr
    check_counts("old", N + 1)
    assert "no answer" not in ceil("apply", "old").output
