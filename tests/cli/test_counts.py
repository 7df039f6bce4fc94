import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from command import ceil

from ceil import CEIL, CeilError
from ceil.io.tables import read_table

WORDS = ["invoice refund", "parcel courier", "password login"]
OWN = ["--vectors", "vector", "-k", 3, "--method", "KMEANS"]
COUNT = ["--by", "Channel", "--by", "shop", "--date", "created"]


def tickets(n_rows, first_day, n_days):
    """Logins come late, and invoices by chat. One row has no text, and one fits nowhere."""
    random, subject = np.random.default_rng(n_rows), np.arange(n_rows) % 3
    days = random.integers(np.where(subject == 2, n_days // 2, 0), n_days)
    vectors = np.eye(8)[subject] + random.normal(0, 0.03, (n_rows, 8))
    vectors[1] = np.eye(8)[7]
    channels = random.choice(["=email", "chat", None], n_rows)
    return pd.DataFrame(
        {
            "text": ["", *(f"my {WORDS[own]} case {n}" for n, own in enumerate(subject[1:]))],
            "channel": np.where(subject == 0, "chat", channels),
            "shop": np.arange(n_rows) // 3 % 2,
            "created": (pd.Timestamp(first_day) + pd.to_timedelta(days, "D")).strftime("%d/%m/%Y"),
            "vector": list(vectors),
        }
    )


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counted")
    tickets(300, "2024-01-01", 90).to_parquet(folder / "in.parquet")
    tickets(60, "2024-04-01", 7).to_parquet(folder / "new.parquet")
    return folder, ceil("cluster", folder / "in.parquet", "--out", folder / "out", *OWN, *COUNT)


@pytest.fixture(autouse=True)
def _in_a_copy(first, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first[0], tmp_path / "own"))


def check_against_the_rows(folder, columns=("channel", "shop"), within=None):
    rows = pd.read_parquet(f"{folder}/assignments.parquet").query("cluster >= 0")
    rows["all"] = 0
    breakdown = pd.read_csv(f"{folder}/breakdown.csv", dtype={"value": str})
    assert tuple(breakdown["column"].unique()) == columns + ("source",) * ("source" in rows)
    for column, cells in breakdown.groupby("column"):
        values = rows[column].fillna("(blank)").astype(str).replace("=email", "'=email")
        cells = cells.set_index(["value", "cluster"])
        for name, kept in (("count", rows["cluster"] >= 0), ("outliers", rows["outlier"])):
            expected = pd.crosstab(values[kept], rows["cluster"][kept]).stack()
            assert cells[name][cells[name] > 0].to_dict() == expected[expected > 0].to_dict()
        totals = cells.groupby(["value", "group"] if within else "value")["count"].transform("sum")
        np.testing.assert_allclose(cells["share"], cells["count"] / totals, atol=1e-6)
    days = pd.to_datetime(rows["created"], format="%d/%m/%Y")
    for trend in pd.read_csv(f"{folder}/trends.csv").itertuples():
        late, own = days >= trend.since, rows["cluster"] == trend.cluster
        assert (trend.count_before, trend.count_after) == ((own & ~late).sum(), (own & late).sum())
        peers = rows[within or "all"].isin(rows[within or "all"][own])
        assert trend.share_after == pytest.approx(own[late & peers].mean(), abs=1e-6)


def test_the_files_equal_a_crosstab_and_the_findings_are_printed(first):
    check_against_the_rows("out")
    rows, printed = pd.read_parquet("out/assignments.parquet"), first[1].stdout
    assert rows["outlier"].any()
    invoices, logins = rows["cluster_name"][[3, 2]]
    assert logins in printed.split("Rising")[1].splitlines()[1]
    assert f"{invoices}: high in chat" in printed
    assert "No cluster's share clearly differs by shop." in printed
    assert "2024-01-01 to 2024-03-30, and are counted by week" in first[1].stderr


def test_python_gives_the_same_tables():
    model, rows = CEIL.load("out/model"), pd.read_parquet("in.parquet")
    breakdown = model.breakdown(rows[["channel", "shop"]]).drop(columns="value")
    for name, table in (("breakdown", breakdown), ("trends", model.trends(rows["created"]))):
        stored = pd.read_csv(f"out/{name}.csv")[table.columns]
        pd.testing.assert_frame_equal(table, stored, check_dtype=False, rtol=5e-3, atol=1e-6)
    summary, stored = model.summary(), pd.read_csv("out/clusters.csv")
    assert summary["count"].tolist() == stored["size"].tolist()
    assert summary["share"].round(6).tolist() == stored["share"].tolist()
    assert set(model.breakdown(list(rows["shop"]))["column"]) == {"segment"}
    with pytest.raises(CeilError, match="dates has 2 entries for 300 texts"):
        model.trends(["2024-01-01", "2024-01-02"])


@pytest.mark.parametrize("command", [("predict", "out/model"), ("update", "out")])
def test_later_files_are_counted_by_the_runs_columns_and_order_of_days(command):
    ceil(*command, "new.parquet", "--vectors", "vector", "--out", "later")
    check_against_the_rows("later")
    assert Path("later/report.html").is_file()
    pd.read_parquet("new.parquet").drop(columns="channel").to_parquet("less.parquet")
    said = ceil(*command, "less.parquet", "--vectors", "vector", "--out", "less").stderr
    assert "less.parquet has no column 'channel'" in said
    check_against_the_rows("less", ("shop",) if "predict" in command else ("channel", "shop"))
    wrong = [*command, "new.parquet", "--vectors", "vector", "--out", "x", "--by", "chanel"]
    assert "no column 'chanel'" in ceil(*wrong, status=1).stderr


def test_an_update_may_have_its_dates_in_another_order():
    new = pd.read_parquet("new.parquet")
    new["created"] = pd.to_datetime(new["created"], dayfirst=True).dt.strftime("%m/%d/%Y")
    new.to_parquet("us.parquet")
    command = ["update", "out", "us.parquet", "--vectors", "vector", "--out", "later"]
    assert "us.parquet run from 2024-04-01 to 2024-04-07" in ceil(*command).stderr
    said = ceil(*command, "--date-format", "mdy").stderr
    assert "us.parquet run from 2024-04-01 to 2024-04-07" in said
    assert "run from 2024-01-01 to 2024-04-07" in ceil("apply", "later").stderr


def test_too_many_columns_to_count_by_are_refused():
    names = [f"c{number}" for number in range(21)]
    pd.read_parquet("new.parquet").assign(**dict.fromkeys(names, "x")).to_parquet("wide.parquet")
    flags = [f"--by={name}" for name in names]
    said = ceil("cluster", "wide.parquet", "--out", "x", *OWN, *flags, status=1).stderr
    assert "21 columns, past the limit of 20" in said


def test_apply_counts_merged_clusters_and_other_columns():
    sheet = pd.read_csv("out/clusters.csv")
    sheet.loc[[0, 1], "name"] = "Both"
    sheet.to_csv("out/clusters.csv", index=False)
    ceil("apply", "out")
    check_against_the_rows("out")
    assert pd.read_csv("out/trends.csv")["cluster"].tolist() == [0, 2]
    ceil("apply", "out", "--by", "shop")
    check_against_the_rows("out", ("shop",))
    assert json.loads(Path("out/run.json").read_bytes())["by"] == ["shop"]
    ceil("apply", "out", "--by=", "--date=")
    assert not {"breakdown.csv", "trends.csv"} & {path.name for path in Path("out").iterdir()}


def test_letters_that_a_code_page_lacks_rename_and_merge_nothing():
    sheet = pd.read_csv("out/clusters.csv").assign(name=["配送", "返金", "Café"], theme_name="全部")
    sheet.to_csv("out/clusters.csv", index=False)
    ceil("apply", "out")
    sheet.replace("Café", "Cafés").to_csv("out/clusters.csv", encoding="cp1252", errors="replace")
    assert "CSV UTF-8" in ceil("apply", "out", "--encoding", "cp1252").stderr
    after = pd.read_csv("out/clusters.csv")
    assert (after["name"].tolist(), set(after["theme_name"])) == (
        ["配送", "返金", "Cafés"],
        {"全部"},
    )


@pytest.mark.parametrize("n_rows", [1, 2, 3])
def test_predict_counts_a_file_with_no_text_or_hardly_any(n_rows):
    pd.read_parquet("new.parquet")[:n_rows].to_parquet("few.parquet")
    ceil("predict", "out/model", "few.parquet", "--vectors", "vector", "--out", "few")
    assert pd.read_csv("few/breakdown.csv")["count"].sum() == 2 * (n_rows - 1)
    assert set(pd.read_csv("few/trends.csv")["trend"]) == {"steady"}


def test_apply_starts_without_the_slow_imports():
    command = [sys.executable, "-X", "importtime", "-m", "ceil", "apply", "out"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "ceil.report" in imported
    assert not imported & {"sklearn", "scipy.stats", "scipy.optimize", "onnxruntime", "torch"}


def test_shares_are_within_each_group():
    ceil("cluster", "in.parquet", "--out", "groups", *OWN, *COUNT, "--group-by", "shop")
    check_against_the_rows("groups", within="shop")


def test_the_workbook_has_the_tables_with_text_as_text():
    by = ["--by", "channel", "--by", "text", "--text", "text", "--date-format", "dmy"]
    ceil("predict", "out/model", "new.parquet", "--out", "x", *OWN[:2], *by, "--format", "xlsx")
    book = openpyxl.load_workbook("x/assignments.xlsx")
    assert book.sheetnames == ["assignments", "summary", "breakdown", "trends"]
    assert {cell.data_type for cell in book["breakdown"]["B"] if cell.value == "=email"} == {"s"}
    sheets = pd.read_excel("x/assignments.xlsx", sheet_name=None, engine="openpyxl")
    assert sheets["breakdown"]["count"].equals(pd.read_csv("x/breakdown.csv")["count"])
    assert sheets["summary"]["count"].sum() == 59
    assert read_table("x/assignments.xlsx").table.num_rows == 60


@pytest.mark.parametrize(
    ("file", "flags", "message"),
    [
        ("in.parquet", ["--by", "text", "--text", "text"], "past the limit of 250"),
        ("in.parquet", ["--date", "channel"], "no dates"),
        ("in.parquet", ["--date-format", "dmy"], "Name it with --date"),
        ("new.parquet", ["--date", "created"], "Give --date-format"),
    ],
)
def test_a_bad_column_is_refused_before_the_fit(file, flags, message, monkeypatch):
    monkeypatch.delattr(CEIL, "fit")
    assert message in ceil("cluster", file, "--out", "x", *flags, status=1).stderr
    assert not Path("x").exists()
