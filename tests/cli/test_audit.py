"""`ceil audit`, `--weight` and waves."""

import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import tiny
from command import ceil
from workshop import write_rows

from ceil import CEIL

TEXTS = [*tiny.TEXTS, "=my invoice refund"]


@pytest.fixture(scope="module")
def first(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    cells = [(text, "ab"[row % 2], 3 if row < 20 else 1) for row, text in enumerate(TEXTS)]
    write_rows(folder / "in.csv", cells, ["text", "shop", "w"])
    options = "-k", 3, "--model", tiny_model, "--by", "shop", "--weight", "w"
    ceil("cluster", folder / "in.csv", "--out", folder / "out", *options)
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(first, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first, tmp_path / "own"))


def names(folder="out"):
    return pd.read_parquet(f"{folder}/assignments.parquet")["cluster_name"].to_numpy()


def filled(path="a.csv", folder="out"):
    table = pd.read_csv(path)
    return table.assign(label=names(folder)[table["row"] - 1])


def audit(n=30):
    ceil("audit", "out", "-n", n, "--out", "a.csv")
    filled().to_csv("a.csv", index=False)
    return ceil("audit", "out", "--answers", "a.csv")


def test_the_file_is_blind_and_its_shares_are_pythons():
    ceil("audit", "out", "-n", 99, "--out", "a.csv")
    drawn = pd.read_csv("a.csv")
    assert (list(drawn), drawn["label"].notna().any()) == (["row", "text", "label"], False)
    assert "'=my invoice refund" in drawn["text"].tolist()
    assert set(pd.read_csv("a-codes.csv")["name"]) == {*names(), "No answer"}
    model, table, rows = CEIL.load("out/model"), filled()[:30], pd.read_csv("in.csv")
    table.sort_values("row").to_csv("a.csv", index=False, sep=";", encoding="utf-16")
    assert "audit of 30 rows" in ceil("audit", "out", "--answers", "a.csv").stdout
    model.audit(answers=dict(zip(table["row"] - 1, table["label"], strict=True)))
    found = pd.read_csv("out/shares.csv", keep_default_na=False)
    assert list(found) == "column value cluster name counted share low high audited".split()
    expected = model.shares(rows["shop"], weights=rows["w"])
    pd.testing.assert_frame_equal(found, expected, atol=1e-6, check_dtype=False)
    assert pd.read_csv("out/clusters.csv")["recall"].tolist() == [1, 1, 1]
    assert "Nothing is changed" in ceil("apply", "out").stdout


def test_a_workbook_offers_the_codes_and_is_read_back():
    ceil("audit", "out", "-n", 10, "--out", "a.xlsx")
    book = openpyxl.load_workbook("a.xlsx")
    (rule,) = book["a"].data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("C2:C11", "'codes'!$A$2:$A$5")
    assert not rule.showErrorMessage
    book["a"]["C2"] = book["codes"]["A2"].value
    book.active = 1
    book.save("a.xlsx")
    assert "audit of 1 row," in ceil("audit", "out", "--answers", "a.xlsx").stdout


def test_the_weight_is_kept_until_it_is_turned_off():
    def share():
        return pd.read_csv("out/clusters.csv").set_index("name")["share"][names()[0]]

    weights, own = pd.read_csv("in.csv")["w"], names() == names()[0]
    ceil("apply", "out")
    assert share() == pytest.approx(weights[own].sum() / weights.sum(), abs=1e-6)
    ceil("apply", "out", "--weight", "")
    assert share() == pytest.approx(own.mean(), abs=1e-6)


def test_an_update_names_each_rows_file_compares_them_and_asks_for_a_draw():
    audit()
    Path("next").mkdir()
    new = [(f"{text} again {n}", "a", 1) for n, text in enumerate(tiny.TEXTS[:20] * 2)]
    write_rows("next/in.csv", new, ["text", "shop", "w"])
    assert "audit of their own" in ceil("update", "out", "next/in.csv", "--out", "two").stdout
    sources = pd.read_csv("two/assignments.csv")["source"]
    assert sources.tolist() == ["in.csv"] * 61 + ["in.csv (2)"] * 40
    high = pd.read_csv("two/breakdown.csv").query("column == 'source' and verdict == 'high'")
    assert (names("two")[-1], "in.csv (2)") in zip(high["name"], high["value"], strict=True)
    ceil("audit", "two", "-n", 15, "--by", "source")
    assert pd.read_csv("two/audit.csv")["row"].min() > 61


def test_a_wave_with_no_weights_is_refused():
    write_rows("new.csv", [("my parcel is odd", "a")], ["text", "shop"])
    said = ceil("update", "out", "new.csv", "--out", "two", status=1).stderr
    assert "no column 'w' of weights" in said


def test_nothing_replaces_an_audit_but_starting_afresh(tiny_model):
    audit()
    assert "already there" in ceil("audit", "out", "--out", "a.csv", status=1).stderr
    again = ceil("cluster", "in.csv", "--out", "out", "--model", tiny_model, status=1)
    assert "an audit" in again.stderr
    ceil("audit", "out", "--afresh")
    assert not Path("out/shares.csv").exists()


def test_files_that_are_no_audit_are_refused():
    ceil("suggest", "out", "--texts", "-n", 5)
    filled("out/answers.csv").to_csv("b.csv", index=False)
    assert "no blind audit" in ceil("audit", "out", "--answers", "b.csv", status=1).stderr
    ceil("audit", "out", "-n", 5)
    assert "no labels" in ceil("audit", "out", "--answers", "out/audit.csv", status=1).stderr
