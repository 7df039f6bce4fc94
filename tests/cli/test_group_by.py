import json
import re

import command
import pandas as pd
import pytest
import tiny
from workshop import write_rows

from ceil import CEIL, CeilError
from ceil.cluster.methods import MODEL_METHODS

#: Two shops that share some texts, a shop with two texts, a row with no shop and one with no text.
ROWS = [
    *((text, "north") for text in tiny.TEXTS[:40]),
    *((text, "=south/..") for text in tiny.TEXTS[20:50]),
    ("my parcel", "tiny"),
    ("my login", "tiny"),
    ("my refund", ""),
    ("", "north"),
]


@pytest.fixture
def ceil(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows("in.csv", ROWS, ["text", "shop"])

    def run(name, *more, status=0):
        options = ["--model", tiny_model, "--method", "KMEANS"] * (name == "cluster")
        return command.ceil(name, *options, *more, status=status).output

    return run


def grouped(ceil, *more, k="2", **keywords):
    return ceil(
        "cluster", "in.csv", "--out", "out", "--group-by", "Shop", "-k", k, *more, **keywords
    )


def test_each_group_is_clustered_as_it_would_be_alone(ceil, tiny_model):
    grouped(ceil)
    rows, clusters = pd.read_parquet("out/assignments.parquet"), pd.read_csv("out/clusters.csv")
    assert rows["text"].fillna("").tolist() == [text for text, _ in ROWS]
    assert rows["cluster"].iloc[-1] == -1
    assert clusters["size"].tolist() == [20, 20, 20, 10, 1, 1, 1]
    assert rows["cluster"].value_counts()[range(7)].tolist() == clusters["size"].tolist()
    assert clusters["group"][:4].tolist() == ["'=south/..", "north", "north", "'=south/.."]
    for _, own in rows[:70].groupby("shop"):
        alone = CEIL(2, method="KMEANS", model=tiny_model).fit(own["text"])
        assert own["cluster_name"].tolist() == [alone.names_[label] for label in alone.labels_]
        assert own["cluster"].nunique() == 2


def test_small_groups_get_fewer_clusters_aloud(ceil):
    assert "too few distinct texts for 3 clusters get fewer: ''; 'tiny'" in grouped(ceil, k="3")


def test_the_report_has_every_groups_clusters_at_their_true_sizes(ceil, tmp_path):
    grouped(ceil, "--sample", "25")
    page = (tmp_path / "out/report.html").read_text("utf-8")
    data = json.loads(re.search(r'application/json"[^>]*>(.*?)</script>', page, re.S)[1])
    labels = [data["islands"]["clusters"][island] for island in data["entries"]["island"]]
    assert list(map(labels.count, range(7))) == [20, 20, 20, 10, 1, 1, 1]
    assert data["clusters"][1]["group"] == "north"
    for number, cluster in enumerate(data["clusters"]):
        assert {labels[row] for row in cluster["typical"]} == {number}


def test_predict_takes_each_rows_own_model(ceil):
    grouped(ceil)
    rows = pd.read_parquet("out/assignments.parquet")
    new = [("my courier parcel tracking", shop) for shop in ("north", "=south/..", "east")]
    write_rows("new.csv", [*new, ("", "north")], ["text", "branch"])
    assert "no column 'shop'" in ceil("predict", "out/model", "new.csv", "--out", "new", status=1)
    said = ceil("predict", "out/model", "new.csv", "--out", "new", "--group-by", "branch")
    found = pd.read_parquet("new/assignments.parquet")
    assert found["cluster"].tolist() == [rows["cluster"][20], rows["cluster"][40], -1, -1]
    assert found["cluster_name"][:2].tolist() == rows["cluster_name"][[20, 40]].tolist()
    assert found["outlier"][2:].tolist() == [True, False]
    assert "does not know get cluster -1: 'east'" in said


def test_pairs_hold_within_groups_and_are_named_by_the_files_rows(ceil):
    pairs = [(41, 70, "must"), (1, 70, "must"), (45, 46, "must"), (45, 46, "cannot")]
    write_rows("pairs.csv", pairs, ["a", "b", "link"])
    said = grouped(ceil, "--pairs", "pairs.csv")
    clusters = pd.read_parquet("out/assignments.parquet")["cluster"]
    assert clusters[40] == clusters[69] != clusters[0]
    assert "share no group are left out: rows 1 and 70" in said
    assert "rows 45 and 46" in said


def test_what_takes_one_model_says_so(ceil):
    grouped(ceil)
    assert "one group's rows" in ceil("suggest", "out", status=1)
    rows, model = pd.read_parquet("out/assignments.parquet")[:-1], CEIL.load("out/model")
    assert model.labels_.tolist() == [*model.predict(rows["text"], groups=rows["shop"]), -1]
    assert model.labels_[:-1].tolist() == rows["cluster"].tolist()
    with pytest.raises(CeilError, match="each text's group"):
        model.predict(rows["text"])
    assert CEIL.load("out/model/2").n_clusters_ == 2


def test_a_plain_run_replaces_a_grouped_one_whole(ceil, tmp_path):
    grouped(ceil)
    ceil("cluster", "in.csv", "--out", "out", "-k", "3")
    assert sorted(path.suffix for path in (tmp_path / "out/model").iterdir()) == [
        ".json",
        ".safetensors",
    ]


def test_the_texts_cannot_be_the_groups(ceil):
    assert "both the texts and the groups" in grouped(ceil, "--text", "shop", status=1)


def test_a_pair_of_texts_holds_in_the_group_that_has_both(ceil):
    # The first text's first row is in another group.
    write_rows("pairs.csv", [(tiny.TEXTS[20], tiny.TEXTS[45], "must")], ["a", "b", "link"])
    assert "left out" not in grouped(ceil, "--pairs", "pairs.csv")
    clusters = pd.read_parquet("out/assignments.parquet")["cluster"]
    assert clusters[40] == clusters[65]


@pytest.mark.parametrize("method", MODEL_METHODS)
def test_groups_of_one_text_or_of_texts_that_encode_alike_stop_nothing(ceil, method):
    rows = [("a", "one"), ("my parcel", "case"), ("My parcel", "case")]
    write_rows(
        "in.csv", [*rows, *((text, "few") for text in ("?", "!", "my login"))], ["text", "shop"]
    )
    grouped(ceil, "--text", "text", "--method", method, k="3")
    found = pd.read_parquet("out/assignments.parquet").groupby("shop")["cluster"].nunique()
    assert found.to_dict() == {"case": 1, "few": 2, "one": 1}


def test_a_k_below_one_groups_classes_fails_before_any_fit(ceil, monkeypatch):
    monkeypatch.setattr("ceil.codebook.groups.fit_codebook", None)
    rows = [
        (text, "z" if row < 3 else "a", row if row < 3 else "")
        for row, text in enumerate(tiny.TEXTS)
    ]
    write_rows("in.csv", rows, ["text", "shop", "known"])
    assert "group 'z': You have named 3 classes" in grouped(ceil, "--labels", "known", status=1)


def test_spellings_of_a_value_are_one_group(ceil):
    spellings = ["Email", "email", "Email", "\u200fEMAIL ", "Web"]
    rows = [(text, spellings[row % 5]) for row, text in enumerate(tiny.TEXTS)]
    write_rows("in.csv", rows, ["text", "shop"])
    grouped(ceil)
    sizes = pd.read_csv("out/clusters.csv").groupby("group")["size"].sum()
    assert sizes.to_dict() == {"Email": 48, "Web": 12}
    shares = pd.read_csv("out/clusters.csv").groupby("group")["share"].sum()
    assert shares.tolist() == pytest.approx([1, 1], abs=1e-5)
    write_rows("new.csv", [(tiny.TEXTS[0], "eMail\u200e")], ["text", "shop"])
    ceil("predict", "out/model", "new.csv", "--out", "new")
    first, new = (
        pd.read_csv(f"{folder}/assignments.csv")["cluster"][0] for folder in ("out", "new")
    )
    assert first == new
