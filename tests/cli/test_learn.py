"""`ceil learn`, `ceil undo`, and rows that are recoded in a spreadsheet."""

import shutil
import uuid
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import tiny
from command import ceil
from workshop import write_rows

from ceil import CEIL
from ceil.review.journal import DECISION, Journal

TEXTS = [*tiny.TEXTS, "=my invoice refund", "", "n/a"]


@pytest.fixture(scope="module")
def first(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    cells = [(text, "ab"[row % 2], f"2024-01-{1 + row % 28:02}") for row, text in enumerate(TEXTS)]
    write_rows(folder / "in.csv", cells, ["text", "shop", "day"])
    options = "-k", 3, "--model", tiny_model, "--by", "shop", "--date", "day"
    ceil("cluster", folder / "in.csv", "--out", folder / "out", *options)
    ceil("cluster", folder / "in.csv", "--out", folder / "book", "--format", "xlsx", *options)
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(first, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first, tmp_path / "own"))


def sheet(path="out/assignments.csv"):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def save(table, path="out/assignments.csv", **how):
    table.to_csv(path, index=False, **how)


def names(folder="out"):
    return pd.read_parquet(f"{folder}/assignments.parquet")["cluster_name"].fillna("").tolist()


def tables(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.csv")}


def teach(labels, folder="out"):
    write_rows("a.csv", [(row + 1, label) for row, label in labels.items()], ["row", "label"])
    return ceil("learn", folder, "--answers", "a.csv").stdout


def test_two_waves_keep_names_themes_definitions_columns_and_options():
    table = sheet("out/clusters.csv")
    own = {"name": ["A", "B", "C"], "theme_name": ["X", "X", "Y"], "Owner": ["Ann", "", "=Cy"]}
    save(table.assign(definition=["One", "Two", "Three"], **own), "out/clusters.csv")
    said = teach({0: table["name"][int(sheet()["cluster"][20])]})  # By its old name.
    assert "edits in out are applied first" in said
    assert f"1  from {names()[1]} ({sheet()['cluster'][1]}) to {names()[20]}" in said
    write_rows(
        "new.csv", [(f"about {t}", "a", "2024-02-01") for t in tiny.TEXTS], ["text", "shop", "day"]
    )
    ceil("update", "out", "new.csv", "--out", "next")
    teach({70: "c"}, "next")
    kept = sheet("next/clusters.csv")
    assert kept[list(own)].to_dict("list") == own | {"Owner": ["Ann", "", "'=Cy"]}
    assert kept["definition"].tolist() == ["One", "Two", "Three"]
    assert (names("next")[0], names("next")[70]) == (names()[20], "C")
    assert {"breakdown.csv", "trends.csv"} <= set(tables("next"))


def test_undo_takes_back_each_step_and_restores_every_table():
    states = [tables()]
    save(sheet("out/clusters.csv").assign(name=["One", "one", "Two"]), "out/clusters.csv")
    assert "edits that are not applied" in ceil("undo", "out", status=1).stderr
    ceil("apply", "out")
    states.append(tables())
    assert "New: cluster 3, Three" in teach({0: "Three", 20: "Two", 40: "One"})
    assert "nothing new to learn" in teach({0: "Three"})
    for state in states[::-1]:
        assert "moved" in ceil("undo", "out").stdout
        assert tables() == state
    assert "nothing to undo" in ceil("undo", "out", status=1).stderr


def test_the_command_and_python_learn_alike(tiny_model):
    labels = {0: "Mine", 5: "Yours", 25: "Yours", 45: "Ours"}
    model = CEIL.load("out/model").learn(TEXTS, known_labels=labels)
    teach(labels)
    assert model.assignments_["cluster_name"].fillna("").tolist() == names()


def test_rows_are_recoded_by_name_or_number_in_any_order_and_the_file_is_kept():
    table, expected = sheet(), names()
    table.loc[[0, 60, 62], "cluster_name"] = [expected[20].upper(), "New", "New"]
    table.loc[1, "cluster"] = table["cluster"][40]
    table.loc[2, "cluster_name"] = ""
    expected[0], expected[1], expected[60], expected[62] = expected[20], expected[40], "New", "New"
    save(table.assign(mine="x").drop(index=[7, 8])[::-1], sep=";", encoding="utf-16")
    edited = Path("out/assignments.csv").read_bytes()
    assert "4 rows moved" in ceil("apply", "out").stdout
    assert names() == sheet()["cluster_name"].tolist() == expected
    assert Path("out/edited/assignments-1.csv").read_bytes() == edited


def test_a_workbook_is_recoded_too_and_an_update_takes_that_along():
    book = openpyxl.load_workbook("book/assignments.xlsx")
    book.worksheets[0]["E2"] = "New"
    book.create_sheet("Pivot", 0)["A1"] = "mine"
    book.save("book/assignments.xlsx")
    write_rows("new.csv", [("my parcel is odd", "a", "2024-02-01")], ["text", "shop", "day"])
    ceil("update", "book", "new.csv", "--out", "next")
    ceil("apply", "book")
    for folder in "book", "next":
        assert [row for row, name in enumerate(names(folder)) if name == "New"] == [0]


def test_a_sheet_that_was_open_during_a_round_moves_no_row_back():
    table = sheet()
    teach({0: "Mine", 1: "Mine", 2: "Mine", 20: "Mine", 21: "Mine", 22: "Mine"})
    expected = names()
    table.loc[50, "cluster_name"], expected[50] = "New", "New"
    save(table)
    ceil("apply", "out")
    assert names() == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"cluster": "9"}, "row 2: there is no cluster 9"),
        ({"cluster": "nine"}, "row 2: there is no cluster 'nine'"),
        ({"cluster": "1", "cluster_name": "New"}, "and not 'New'"),
        ({"text": "something else"}, "row 2: its text is not one of"),
    ],
)
def test_a_bad_recode_changes_nothing_and_names_its_row(cells, message):
    table = sheet()
    table.loc[0, list(cells)] = list(cells.values())
    save(table)
    before = tables()
    assert message in ceil("apply", "out", status=1).stderr
    assert tables() == before


def test_words_in_the_table_or_a_file_of_categories_hold_for_new_rows_too():
    table = sheet("out/clusters.csv")
    save(table.assign(words=["", "", "late; Lost"]), "out/clusters.csv")
    ceil("apply", "out")
    write_rows("c.csv", [("Stuck", "stuck")], ["name", "words"])
    ceil("learn", "out", "--categories", "c.csv")
    write_rows("new.csv", [["invoice LOST"], ["password stuck"]], ["text"])
    ceil("predict", "out/model", "new.csv", "--out", "new")
    assert names("new") == [table["name"][2], "Stuck"]
    found = {name for text, name in zip(TEXTS, names(), strict=True) if "late" in text}
    assert found == {table["name"][2]}


def test_the_labels_of_an_updates_rows_are_learnt(tiny_model):
    write_rows("in.csv", [(text, "Mine" * (row == 0)) for row, text in enumerate(tiny.TEXTS)])
    ceil("cluster", "in.csv", "--labels", "label", "-k", 3, "--out", "one", "--model", tiny_model)
    write_rows("new.csv", [("my password is odd", "Mine")])
    assert "ceil learn two" in ceil("update", "one", "new.csv", "--out", "two").stderr
    ceil("learn", "two")
    assert names("two")[60] == "Mine"


def decide(*decisions, folder="out"):
    lines = [DECISION.validate_python(own | {"id": uuid.uuid4().hex}) for own in decisions]
    Journal(Path(folder, "review.jsonl")).add(lines)


def recode(row, name, table=None):
    table = sheet() if table is None else table
    table.loc[row, "cluster_name"] = name
    save(table)
    return ceil("apply", "out")


def test_a_recode_outranks_an_earlier_decision_that_was_not_learnt_yet():
    decide({"do": "label", "label": "Mine", "texts": TEXTS[:5]})
    recode(1, "Yours")
    ceil("learn", "out")
    assert names()[:3] == ["Mine", "Yours", "Mine"]


def test_a_decision_that_only_confirms_is_overruled_by_a_later_answer():
    teach({0: "Mine"})
    decide({"do": "label", "label": "Mine", "texts": TEXTS[:1]})
    ceil("learn", "out")
    teach({0: "Yours"})
    ceil("learn", "out")
    assert names()[0] == "Yours"


def test_a_stray_stays_out_of_its_groups_label_with_no_plan_of_the_review():
    decide({"do": "stray", "texts": TEXTS[:1]}, {"do": "label", "label": "A", "texts": TEXTS[1:15]})
    ceil("learn", "out")
    assert names()[0] != "A" == names()[1]


def test_a_sheet_from_before_a_swap_of_names_moves_no_row():
    table, clusters = sheet(), sheet("out/clusters.csv")
    save(clusters.assign(name=clusters["name"][[1, 0, 2]].tolist()), "out/clusters.csv")
    ceil("apply", "out")
    save(table.assign(mine="x"))
    ceil("apply", "out")
    assert sheet()["cluster"].tolist() == table["cluster"].tolist()


def test_a_name_that_is_typed_back_in_an_old_sheet_is_told_of():
    table, was = sheet(), names()[60]
    save(sheet("out/clusters.csv").assign(name=["A", "B", "C"]), "out/clusters.csv")
    recode(60, "New", table)
    assert "opened before you recoded" in recode(60, was, table).stderr


@pytest.mark.parametrize("flags", [(), ("--encoding", "cp1252")])
def test_a_sheet_is_read_sorted_rounded_filled_in_and_in_another_code_page(tiny_model, flags):
    texts = [*tiny.TEXTS, "café parcel 😀 late", ""]
    write_rows("odd.csv", [(text, 1) for text in texts], ["text", "n"])
    ceil("cluster", "odd.csv", "--out", "odd", "-k", 3, "--model", tiny_model)
    table, expected = sheet("odd/assignments.csv"), names("odd")
    table.loc[[60, 61], "cluster_name"], expected[60] = "New", "New"
    table["confidence"] = pd.to_numeric(table["confidence"]).round(1)
    save(table[::-1], "odd/assignments.csv", encoding="cp1252", errors="replace")
    assert "with no text get no cluster" in ceil("apply", "odd", *flags).stderr
    assert names("odd") == expected


def test_a_folder_whose_steps_are_all_undone_may_be_replaced(tiny_model):
    recode(0, "New")
    ceil("undo", "out")
    ceil("cluster", "in.csv", "--out", "out", "-k", 2, "--model", tiny_model)
    assert sheet("out/clusters.csv")["cluster"].tolist() == ["0", "1"]


def test_the_last_rounds_file_leads_to_the_new_one():
    for name in ("answers", "answers_2"):
        ceil("suggest", "out", "--texts", "-n", 3)
        save(sheet(f"out/{name}.csv").assign(label="Mine"), f"out/{name}.csv")
        said = ceil("learn", "out", "--answers", "out/answers.csv").stdout
    assert "ceil learn out --answers out/answers_2.csv" in said
