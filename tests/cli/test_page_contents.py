"""Which of the input's columns and removed passages reach the page."""

import json
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import tiny
from command import ceil

FOOTER = "Ada of Accounts"


@pytest.fixture
def cluster(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [f"{text}\n-- \n{FOOTER}" if row < 24 else text for row, text in enumerate(tiny.TEXTS)]
    rows = pd.DataFrame({"text": texts, "channel": "chat", "ticket": "T-77", "salary": "EUR 900"})
    rows = rows.assign(email="ada@example.com", created="2024-03-04 17:45")
    rows.to_excel("in.xlsx", index=False, engine="openpyxl")
    book = openpyxl.load_workbook("in.xlsx")
    book.active.column_dimensions["D"].hidden = True
    book.save("in.xlsx")
    flags = ["--out=out", "--text=text", "-k", 3, "--model", tiny_model, "--method=KMEANS"]
    return lambda *more: ceil("cluster", "in.xlsx", *flags, *more)


def on_page(folder):
    page = Path(folder, "report.html").read_text("utf-8")
    return {cell for cell in ("T-77", "EUR 900", "ada@example", "17:45") if cell in page}


@pytest.mark.parametrize(
    ("flags", "shown"),
    [
        ([], set()),
        (["--by=channel", "--date=created", "--show=ticket"], {"T-77", "17:45"}),
        (["--date=created", "--no-report-columns"], set()),
        (["--report-columns"], {"T-77", "17:45", "ada@example"}),
    ],
)
def test_the_page_holds_only_the_columns_that_were_named(cluster, flags, shown):
    cluster(*flags, "--format=xlsx")
    assert on_page("out") == shown
    ceil("apply", "out")
    ceil("predict", "out/model", "in.xlsx", "--out=new", "--format=xlsx")
    for folder in "out", "new":
        assert on_page(folder) == shown
        sheet = openpyxl.load_workbook(f"{folder}/assignments.xlsx").active
        assert [sheet.column_dimensions[name].hidden for name in "CDE"] == [False, True, False]


def test_what_cleaning_removed_is_shown_with_its_count(cluster):
    assert f'24 rows: "{FOOTER}"' in cluster().stderr
    for _ in range(2):
        removed = pd.read_csv("out/removed.csv")[["passage", "rows"]]
        assert removed.to_numpy().tolist() == [[FOOTER, 24]]
        listed = re.search(r'"removed":(\[.*?\])', Path("out/report.html").read_text("utf-8"))
        assert [(own["passage"], own["rows"]) for own in json.loads(listed[1])] == [(FOOTER, 24)]
        ceil("apply", "out")
