import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tiny
from command import ceil
from workshop import write_rows

from ceil import CEIL, CeilError

NEW = [f"about {text}" for text in tiny.TEXTS]


@pytest.fixture(scope="module")
def first(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    write_rows(folder / "in.csv", [[text, "x"] for text in ["", *tiny.TEXTS]], ["text", "kind"])
    ceil("cluster", folder / "in.csv", "-k", 6, "--out", folder / "out", "--model", tiny_model)
    return folder


@pytest.fixture
def sheet(first, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first, tmp_path / "own"))
    return pd.read_csv("out/clusters.csv", dtype=str)


def contents():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


def rows():
    return pd.read_parquet("out/assignments.parquet")


def test_edits_reach_the_rows_the_table_the_report_and_the_model(sheet, monkeypatch):
    before, predicted = rows()[1:], CEIL.load("out/model").predict(NEW)
    sheet.loc[[0, 1, 4], "name"] = ["=Money", "Both", " both"]
    sheet.loc[5, "theme_name"] = "Alone"
    sheet[::-1].to_csv("out/clusters.csv", sep=";", index=False, encoding="utf-16")
    with monkeypatch.context() as patch:
        patch.delattr("ceil.codebook.encoder.embed_texts")
        ceil("apply", "out")

    after, table = rows()[1:], pd.read_csv("out/clusters.csv")
    assert after["cluster"].tolist() == before["cluster"].replace(4, 1).tolist()
    assert after["subcluster"].equals(before["subcluster"])
    assert table["cluster"].tolist() == [0, 1, 2, 3, 5]
    assert table["name"][:2].tolist() == ["'=Money", "Both"]
    assert table["size"].tolist() == after["cluster"].value_counts().sort_index().tolist()
    assert (after["theme_name"] == "Alone").tolist() == (after["cluster"] == 5).tolist()
    assert after.groupby("cluster")["theme"].nunique().max() == 1
    page = Path("out/report.html").read_text("utf-8")
    shown = json.loads(re.search(r'application/json"[^>]*>(.*?)</script>', page, re.S)[1])
    assert [each["number"] for each in shown["clusters"]] == table["cluster"].tolist()
    clusters = np.take(shown["islands"]["clusters"], shown["entries"]["island"])
    assert clusters.tolist() == after["cluster"].tolist()
    assert "<title>in.csv" in page
    model = CEIL.load("out/model")
    assert model.predict(NEW).tolist() == np.where(predicted == 4, 1, predicted).tolist()
    assert (model.n_clusters_, model.names_[0]) == (5, "=Money")

    assert "Nothing is changed" in ceil("apply", "out").stdout
    ceil("suggest", "out", "-n", 2)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("cluster", "9", "row 4: there is no cluster '9'"),
        ("cluster", "two", "row 4: there is no cluster 'two'"),
        ("cluster", "0", "row 4: cluster 0 is in row 2 too"),
        ("name", " ", "row 4: cluster 2 has no name"),
        ("theme_name", "", "row 4: cluster 2 has no theme_name"),
        (None, None, "no row for cluster 2"),
    ],
)
def test_a_bad_edit_changes_nothing_and_names_its_row(sheet, column, value, message):
    sheet.loc[0, "name"] = "Fine"
    if column:
        sheet.loc[2, column] = value
    sheet.drop(index=[] if column else [2]).to_csv("out/clusters.csv", index=False)
    before = contents()
    assert message in ceil("apply", "out", status=1).stderr
    assert contents() == before
    assert "changed since" in ceil("cluster", "in.csv", "--out", "out", status=1).stderr


def test_applied_edits_are_not_replaced_by_a_new_run_or_an_update(sheet):
    shutil.copytree("out", "before")
    sheet.loc[0, "name"] = "Mine"
    sheet.to_csv("out/clusters.csv", index=False)
    for _ in range(2):
        ceil("apply", "out")
    applied = contents()
    for command in (["cluster", "in.csv"], ["update", "before", "in.csv"]):
        assert "edits that you have applied" in ceil(*command, "--out", "out", status=1).stderr
    assert contents() == applied


def test_another_runs_file_is_refused_unless_its_sizes_and_keywords_are_deleted(sheet):
    other = sheet.assign(name=[f"Name {n}" for n in range(6)], keywords="other, words")
    other.assign(size="99").to_csv("out/clusters.csv", index=False)
    before = contents()
    assert "is from another run" in ceil("apply", "out", status=1).stderr
    assert contents() == before
    for accepted in (other, other.drop(columns=["size", "keywords"])):
        accepted.to_csv("out/clusters.csv", index=False)
        ceil("apply", "out")
        assert set(rows()["cluster_name"][1:]) == set(other["name"])


def test_the_users_own_columns_stay_and_follow_a_merge(sheet):
    sheet["Owner"] = ["=Ann", "Bo", None, "Bo", "Cy", "Di"]
    sheet.loc[[1, 3, 4], "name"] = "Three"
    sheet[::-1].to_csv("out/clusters.csv", index=False)
    for _ in range(2):
        ceil("apply", "out")
        table = pd.read_csv("out/clusters.csv", keep_default_na=False)
        assert table["Owner"].tolist() == ["'=Ann", "Bo; Cy", "", "Di"]


def test_the_users_own_columns_outlive_a_download_and_stay_out_of_the_page(sheet):
    def applied(table):
        table.to_csv("out/clusters.csv", index=False)
        said.append(ceil("apply", "out").stdout)
        return pd.read_csv("out/clusters.csv", keep_default_na=False).drop(columns=sheet.columns)

    said = []
    applied(sheet.assign(Owner=["=Ann", "Bo", None, "Secret", "Cy", "Di"]))
    assert "with your edits" in said[0]
    sheet.loc[[1, 4], "name"] = "Both"
    owners = ["'=Ann", "Bo; Cy", "", "Secret", "Di"]
    assert applied(sheet).to_dict("list") == {"Owner": owners}
    assert not re.search("Secret|Owner", Path("out/report.html").read_text("utf-8"))

    merged = sheet.drop(index=4)
    merged.to_csv("out/clusters.csv", index=False)
    ceil("update", "out", "in.csv", "--out", "next")
    assert pd.read_csv("next/clusters.csv", keep_default_na=False)["Owner"].tolist() == owners
    assert list(applied(merged.assign(Lead=owners))) == ["Lead"]
    assert list(applied(merged.assign(Lead=""))) == list(applied(merged)) == []


@pytest.mark.parametrize("seed", range(20))
def test_any_edits_equal_relabelling_the_rows_by_hand(first, seed):
    model, rng = CEIL.load(first / "out/model"), np.random.default_rng(seed)
    for _ in range(2):
        before = model.assignments_[1:]
        live = np.unique(before["cluster"])
        names = {number: str(rng.choice(list("abcd"))) for number in rng.choice(live, 3)}
        wanted = before["cluster"].map(names).fillna(before["cluster_name"])
        lowest = before["cluster"].groupby(wanted).transform("min")
        moved = {rng.choice(lowest): str(rng.choice([*model.theme_names_, "new"]))}
        themes = lowest.map(before.groupby("cluster")["theme_name"].first().to_dict() | moved)
        alone = lowest.groupby(themes).transform("nunique") == 1
        was = before.groupby("cluster").first().loc[lowest].set_axis(lowest.index)
        follows = alone & (themes == was["theme_name"]) & (themes == was["cluster_name"])
        themes = themes.mask(follows & ~wanted.isin(themes), wanted)
        after = model.edit(names, moved).assignments_[1:]
        assert after["cluster"].tolist() == lowest.tolist()
        assert after["cluster_name"].tolist() == wanted.tolist()
        assert after["theme_name"].tolist() == themes.tolist()
        assert after.groupby("theme_name")["theme"].nunique().max() == 1


def test_a_renamed_theme_keeps_its_number_and_a_merge_takes_one_theme(first):
    model = CEIL.load(first / "out/model")
    themes = model.themes_.copy()
    model.edit(themes=dict.fromkeys(model.labels_[themes == 0], "Mine"))
    assert (model.themes_.tolist(), model.theme_names_[0]) == (themes.tolist(), "Mine")
    with pytest.raises(CeilError, match="Clusters 0 and 1 have one name"):
        model.edit({0: "a", 1: "a"}, {0: "x", 1: "y"})
    assert model.n_clusters_ == 6


def test_a_theme_named_after_its_only_cluster_follows_it_to_a_free_name(first):
    model = CEIL.load(first / "out/model").edit({0: "One"}, {0: "One", 1: "Two"})

    def theme_after(name):
        rows = model.edit({0: name}).assignments_
        return rows["theme_name"][rows["cluster"] == 0].iloc[0]

    names = ["Refunds", "REFUNDS", "two", "Returns"]
    assert [theme_after(name) for name in names] == ["Refunds", "REFUNDS", "REFUNDS", "REFUNDS"]


def test_repeated_text_columns_are_joined(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cut = [text.partition(" is ") for text in tiny.TEXTS]
    write_rows("in.csv", [(a, f"is {b}") for a, _, b in cut] + [("", "")], ["subject", "body"])
    columns = "--text", "subject", "--text", "body"
    ceil("cluster", "in.csv", "-k", 3, "--out", "out", "--model", tiny_model, "--raw", *columns)
    alone = CEIL(3, model=tiny_model, raw=True).fit([f"{a}\nis {b}" for a, _, b in cut])
    np.testing.assert_allclose(rows()["confidence"][:60], alone.confidence_, atol=1e-4)
    ceil("suggest", "out", "-n", 1)
    assert "\nis " in pd.read_csv("out/pairs.csv")["text_a"][0]
