import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from command import ceil
from exports import cluster, edit, files, rows, save, text, tickets

from ceil.review.journal import Journal, Label


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def week1():
    cluster(file := save("w1.csv", tickets(range(90))))
    return file


def update(folder, file, out, *more, status=0):
    return ceil("update", folder, *file, "--out", out, *more, status=status).stderr


def counts(folder):
    table = pd.read_csv(f"{folder}/breakdown.csv").query("column != 'source'")
    return table.groupby("value")["count"].sum().to_dict()


def survey(name, numbers, questions):
    """As Qualtrics writes one. `questions` has each wording's cells, in the survey's order."""
    table = tickets(numbers, id=None, text=None, status=None, **questions)
    ids = [json.dumps({"ImportId": wording}) for wording in questions]
    names = [f"Q{number}" for number, _ in enumerate(questions, 1)]
    file = save(name, table.assign(text=list(map(text, numbers))))
    pd.DataFrame([list(questions), ids, *table.to_numpy()], columns=names).to_csv(name, index=False)
    return file


def test_a_cumulative_export_adds_its_new_rows_and_revises_the_old():
    cluster(save("w1.csv", tickets(range(90), id="{:03}".format, note="mine")), "--by", "status")
    later = tickets(range(125), id=float, status=lambda n: "closed" if n < 10 else "open")
    later.loc[3, "text"], later.loc[4, "text"] = text(1000), ""
    said = update("g", save("all.xlsx", later[::-1]), "g2")
    before, after = rows("g"), rows("g2")
    assert after["id"].astype(int).tolist() == [*range(90), *range(124, 89, -1)]
    assert after["status"][:90].tolist() == ["closed"] * 10 + ["open"] * 80
    assert after["note"].isna().tolist() == [False] * 90 + [True] * 35
    assert after["cluster"][:90].drop([3, 4]).equals(before["cluster"].drop([3, 4]))
    assert after["cluster"][3:5].tolist() == [before["cluster"][1], -1]
    assert counts("g2") == {"closed": 9, "open": 115}
    assert "by the column 'id'" in said
    assert "90 of the 125 rows of all.xlsx. Changed since, and given the later values: 10." in said


@pytest.mark.parametrize("named", [(), ("--id", "Ticket")])
def test_an_id_is_followed_to_its_new_name(week1, named):
    later = tickets(range(80, 125), status="closed").rename(columns={"id": "Ticket"})
    assert "'Ticket' of w2.csv has the values of 'id'" in update(
        "g", save("w2.csv", later), "g2", *named
    )
    assert rows("g2")["id"].tolist() == tickets(range(125))["id"].astype(str).tolist()


def test_a_rewritten_text_that_nothing_ties_to_its_row_is_pointed_out():
    cluster(save("w1.csv", tickets(range(90), id=None)))
    later = tickets(range(125), id=None)
    later.loc[40, "text"] = text(1000)
    said = update("g", save("w2.csv", later.sample(frac=1, random_state=0)), "g2")
    assert "counts twice, unless --id names a column that tells it: row 41." in said


def test_an_id_is_known_though_every_text_is_spaced_and_quoted_anew(week1):
    update("g", save("w2.csv", tickets(range(125), text=lambda n: f"“{text(n)}  ”")), "g2")
    assert len(rows("g2")) == 125


@pytest.mark.parametrize("command", [("update", "g"), ("predict", "g/model")])
def test_another_of_the_runs_columns_does_not_stand_in_for_the_text(week1, command):
    file = save("w2.csv", later := tickets(range(125)))
    later.drop(columns="text").to_csv("w2.csv", index=False)
    assert "--text" in ceil(*command, *file, "--out", "x", status=1).stderr


def test_a_file_that_is_given_again_adds_nothing_and_turns_nothing_back(week1):
    update("g", save("w2.csv", tickets(range(125), status="closed")), "g2")
    assert "nothing is added" in update("g2", week1, "g3")
    pd.testing.assert_frame_equal(rows("g3"), rows("g2"))


def test_an_empty_id_adds_every_row_of_that_file_alone(week1):
    update("g", week1, "twice", "--id", "")
    assert len(rows("twice")) == 180
    update("twice", save("w2.csv", tickets(range(90, 100))), "g3")
    update("g3", save("again.xlsx", tickets(range(90, 110))), "g4")
    assert len(rows("g4")) == 200


def test_the_id_that_was_named_holds_for_later_files():
    cluster(save("w1.csv", tickets(range(90), id=None, code="c{}".format)), "--id", "Code")
    later = tickets(range(80, 100), id=None, code="c{}".format, status="closed")
    later.loc[0, "text"] += " again"
    assert "by the column 'code'" in update("g", save("w2.csv", later), "g2")
    assert rows("g2")["text"][80:].tolist() == later["text"].tolist()
    restarted = save("w3.csv", tickets(range(100, 120), id=None, code=lambda n: f"c{n - 100}"))
    assert "mostly with other texts" in update("g2", restarted, "g3", status=1)


def test_a_blank_cell_of_a_later_export_wipes_no_label():
    labelled = tickets(range(90), kind=lambda n: "Bills" if n in (0, 3) else "")
    cluster(save("w1.csv", labelled), "--labels", "kind")
    update("g", save("w2.csv", tickets(range(99), kind="")), "g2")
    assert (rows("g2")["kind"] == "Bills").sum() == 2


def test_a_rating_is_one_segment_whether_a_file_has_it_as_text_or_as_a_number():
    cluster(save("w1.csv", tickets(range(90), stars=lambda n: n % 2 + 4)), "--by", "stars")
    file = save("w2.csv", later := tickets(range(90, 120), stars=lambda n: n % 2 + 4.0))
    later.to_parquet("w2.parquet")
    update("g", ["w2.parquet", *file[1:]], "g2")
    assert counts("g2") == {"4": 60, "5": 60}


@pytest.mark.parametrize("names", [("w2.csv", "w3.csv"), ("export.csv", "export.csv")])
def test_a_second_update_into_one_folder_does_not_drop_the_first(week1, names):
    for _ in range(2):
        update("g", save(names[0], tickets(range(90, 120))), "g2")
    held, third = files(Path("g2")), save(names[1], tickets(range(120, 160)))
    said = update("g", third, "g2", status=1)
    assert "30 rows that these would lack" in said
    assert "update g2 itself" in said
    assert "holds the rows of" in cluster(week1, out="g2", status=1).stderr
    assert files(Path("g2")) == held
    update("g2", third, "g3")
    assert rows("g3")["id"].astype(int).tolist() == list(range(160))


def test_an_update_replaces_one_that_it_has_all_rows_of_but_never_a_later_one(week1):
    second = save("w2.csv", tickets(range(120)))
    update("g", second, "g2", "--id", "")
    update("g", second, "g2")
    update("g", save("w3.csv", tickets(range(150), status="closed")), "g2")
    assert len(rows("g2")) == 150
    update("g", second, "g2", status=1)
    update("g", save("stale.csv", tickets(range(150))), "g2", status=1)


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text("{")])
def test_a_folder_that_cannot_say_whether_it_has_edits_is_not_replaced(week1, harm):
    cluster(week1, out="other")
    edit("g", name=["A", "B", "C"])
    ceil("apply", "g")
    harm(Path("g/run.json"))
    held = files(Path("g"))
    cluster(week1, status=1)
    update("other", week1, "g", status=1)
    ceil("predict", "other/model", *week1, "--out", "g", status=1)
    assert files(Path("g")) == held


def test_answers_are_replaced_only_while_their_file_is_there_or_others_are_given(week1):
    for name in ("round1.csv", "round2.csv"):
        pd.DataFrame({"row": [1], "text": text(0), "label": "Bills"}).to_csv(name, index=False)
    cluster(week1, "--answers", "round1.csv")
    cluster(week1)
    cluster(week1, "--answers", "round1.csv")
    Path("round1.csv").unlink()
    assert "round1.csv, which is gone" in cluster(week1, status=1).stderr
    cluster(week1, "--answers", "round2.csv")


@pytest.mark.parametrize("applied", [True, False])
def test_names_merges_and_the_users_own_columns_carry_on(week1, applied):
    edit("g", name=["Mine", "Both", "Both"], theme_name="All", Owner=["Ann", "Bo", "Cy"])
    if applied:
        ceil("apply", "g")
    update("g", save("w2.csv", tickets(range(90, 120))), "g2")
    update("g2", save("w3.csv", tickets(range(120, 150))), "g3")
    table = pd.read_csv("g3/clusters.csv")[["name", "size", "Owner"]]
    assert table.to_numpy().tolist() == [["Mine", 50, "Ann"], ["Both", 100, "Bo; Cy"]]


def test_the_decisions_of_both_folders_reviews_carry_on(week1):
    second = save("w2.csv", tickets(range(90, 120)))
    for folder, number in (("g", 0), ("g2", 100), ("g", 1)):
        decision = Label(id=str(number), do="label", label=folder, texts=[text(number)])
        Journal(Path(folder, "review.jsonl")).add([decision])
        update("g", second, "g2")
    ceil("review", "g2", "--export", "labelled.csv")
    labels = pd.read_csv("labelled.csv")["reviewed_label"].dropna()
    assert labels.to_dict() == {0: "g", 1: "g", 100: "g2"}


def room(number):
    return "Single" if number % 2 else "Double"


@pytest.fixture
def renumbered():
    first = survey("w1.csv", range(90), {"Room type": room, "What went wrong?": text})
    cluster(first, "--by", "Q1", "--show", "Q1")
    questions = {"Your e-mail": "p{}@example.org".format, "What did you like?": "the kind staff"}
    return survey(
        "w2.csv", range(90, 120), questions | {"What went wrong": text, "Room type": room}
    )


def test_an_update_follows_each_question_to_its_new_number(renumbered):
    assert "was 'Q2', and is 'Q3'" in update("g", renumbered, "g2")
    third = {"What did you like?": "the view", "Room type": room, "What went wrong?": text}
    update("g2", survey("w3.csv", range(120, 150), third), "g3")
    after = rows("g3")
    assert after["Q2"].tolist() == list(map(text, range(150)))
    assert after["Q2_2"].value_counts().to_dict() == {"the kind staff": 30, "the view": 30}
    assert counts("g3") == {"Double": 75, "Single": 75}
    assert "example.org" not in Path("g3/report.html").read_text("utf-8")


def test_predict_follows_each_question_to_its_new_number(renumbered):
    ceil("predict", "g/model", *renumbered, "--out", "p")
    assert counts("p") == {"Double": 15, "Single": 15}
    page = Path("p/report.html").read_text("utf-8")
    assert (text(100) in page, "kind staff" in page, "example.org" in page) == (True, False, False)


@pytest.mark.parametrize("command", [("update", "g"), ("predict", "g/model")])
def test_a_question_that_has_changed_is_not_taken_for_the_old_one(renumbered, command):
    said = ceil(*command, *renumbered, "--text", "Q2", "--out", "x", status=1).stderr
    assert "That question is now 'Q3'" in said
    other = survey("w3.csv", range(90, 120), {"Floor": "top", "What could be better?": text})
    assert "'Q2' has changed" in ceil(*command, *other, "--out", "x", status=1).stderr
    said = ceil(*command, *other, "--text", "Q2", "--out", "x").stderr
    assert "no column 'Q1' that asks 'Room type'" in said
    assert '"top"' not in Path("x/report.html").read_text("utf-8")


@pytest.mark.parametrize("command", [("update", "g"), ("predict", "g/model")])
def test_a_week_with_day_and_month_turned_is_that_week(command):
    first = tickets(range(90), day=lambda n: f"{15 + n % 14}/02/2025 09:30")
    cluster(save("w1.csv", first), "--date", "day")
    later = save("w2.csv", tickets(range(90, 118), day=lambda n: f"03/{1 + n % 7:02}/2025 17:45"))
    said = ceil(*command, *later, "--out", "x", "--date-format", "mdy").stderr
    assert "2025-03-01 to 2025-03-07" in said
    if command[0] == "update":
        assert "2025-03-01 to 2025-03-07" in ceil(*command, *later, "--out", "x").stderr
        assert "2025-02-15 to 2025-03-07" in ceil("apply", "x").stderr
        assert rows("x")["day"][90].endswith("17:45")
    else:
        assert "--date-format" in ceil(*command, *later, "--out", "x", status=1).stderr


def test_a_cumulative_export_whose_dates_are_spelled_anew_changes_no_row():
    first = tickets(range(90), id=None, day=lambda n: f"2025-03-{1 + n // 5:02}")
    cluster(save("w1.csv", first), "--date", "day")
    later = tickets(range(125), id=None, day=lambda n: f"{1 + n // 5}.3.2025")
    said = update("g", save("w2.csv", later), "g2")
    assert "counted once: 90 of" in said
    assert "Changed since" not in said


def test_columns_of_one_name_stack_however_many_each_export_has():
    header = ["id", "text", "status", "Labels", "Labels", "Labels"]
    cluster(save("w1.csv", tickets(range(90), a="vip", b="late"), header=header[:5]), "--by=Labels")
    update("g", save("w2.csv", tickets(range(60, 120), a="solved"), header=header[:4]), "g2")
    assert counts("g2") == {"vip": 60, "late": 60, "solved": 60}
    third = tickets(range(120, 130), a="vip", b="late", c="angry")
    update("g2", save("w3.csv", third, header=[name.lower() for name in header]), "g3")
    assert counts("g3") == {"vip": 70, "late": 70, "solved": 60, "angry": 10}


def test_what_a_later_workbook_hides_stays_hidden(week1):
    file = save("w2.xlsx", tickets(range(90, 120), salary="secret"))
    book = openpyxl.load_workbook("w2.xlsx")
    book.active.column_dimensions["D"].hidden = book.active.row_dimensions[5].hidden = True
    book.save("w2.xlsx")
    update("g", file, "g2", "--hidden-rows", "--report-columns", "--format", "xlsx")
    assert len(rows("g2")) == 120
    ceil("apply", "g2")
    assert "secret" not in Path("g2/report.html").read_text("utf-8")
    assert openpyxl.load_workbook("g2/assignments.xlsx").active.column_dimensions["D"].hidden


def test_a_repeated_column_that_was_saved_under_two_names_is_pointed_out():
    file = save("w1.csv", tickets(range(90), **{"tag": "a", "tag.1": "b"}))
    said = ceil("cluster", *file, "-k", 3, "--out", "g", "--by", "tag").stderr
    assert "'tag.1' is not counted with 'tag'" in said
