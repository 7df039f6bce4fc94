"""Survey headers, `--header`, `--sheet`, and workbooks as their users see them."""

import csv
import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest

from ceil.base.errors import CeilError
from ceil.io.grid import Layout
from ceil.io.tables import read_table

TEXTS = ["My parcel is late", "I paid too much", "The app forgets me", "Nobody rang back"]
QUESTION = "What went wrong? Please tell us in your own words."
ANSWERS = [[f"2026-03-0{n + 1} 10:00", 100, f"R_{n}x", text] for n, text in enumerate(TEXTS)]
SHORT = ["StartDate", "Progress", "ResponseId", "Q2"]
LONG = ["Start Date", "Progress", "Response ID", QUESTION]
IDS = [f'{{"ImportId":"{name}"}}' for name in SHORT]


@pytest.fixture(params=["csv", "xlsx"])
def read(request, tmp_path):
    def read(rows, **layout):
        path = tmp_path / f"in.{request.param}"
        if request.param == "xlsx":
            book(Data=rows).save(path)
        else:
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(rows)
        return read_table(path, Layout(**layout))

    return read


def book(**sheets):
    made = openpyxl.Workbook()
    made.remove(made.active)
    for title, rows in sheets.items():
        sheet = made.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return made


@pytest.fixture
def reopen(tmp_path):
    def reopen(made, **layout):
        made.save(tmp_path / "in.xlsx")
        return read_table(tmp_path / "in.xlsx", Layout(**layout))

    return reopen


@pytest.mark.parametrize(
    ("header", "said"),
    [
        ([SHORT, LONG], "line 2 belongs"),
        ([SHORT, LONG, IDS], "lines 2 and 3 belong"),
        ([SHORT, IDS], "line 2 belongs"),
        ([SHORT, [], LONG, [" "], IDS], "lines 3 and 5 belong"),
        ([SHORT, ["", *LONG[1:]], ["", *IDS[1:]]], "lines 2 and 3 belong"),
        ([SHORT, ["Startdatum", "Fortschritt", "Antwort-ID", "Was ging schief?"]], "line 2"),
    ],
)
def test_qualtrics_further_headers_are_no_answers(read, header, said):
    found = read(header + ANSWERS)
    assert found.table["Q2"].to_pylist() == TEXTS
    assert said in found.notes[0]


def test_a_column_can_be_asked_for_by_its_question(read):
    table = read([SHORT, LONG, IDS, *ANSWERS], wanted=[QUESTION.upper()]).table
    assert table.column_names == [*SHORT[:3], QUESTION]


def test_surveymonkeys_options_join_their_questions(read):
    rows = [
        ["Respondent ID", "Start Date", "Why did you write?", "", QUESTION],
        ["", "", "Delivery", "Other (please specify)", "Open-Ended Response"],
        *([900 + n, "03/01/2026", "Delivery", "", text] for n, text in enumerate(TEXTS)),
    ]
    table = read(rows).table
    assert table.column_names[2:4] == [f"Why did you write? - {end}" for end in rows[1][2:4]]
    assert table[QUESTION].to_pylist() == TEXTS


@pytest.mark.parametrize("first", [["n/a", "n/a", "n/a"], ["", "", ""], ["none", "unknown", "R_9"]])
def test_a_first_answer_with_gaps_is_no_header(read, first):
    assert read([SHORT, [*first, "It broke"], *ANSWERS]).table["Q2"][0].as_py() == "It broke"


def test_a_wanted_name_shows_the_header_of_a_wide_survey(read):
    names = [f"Please rate part {n} of your stay with us." for n in range(219)] + [QUESTION]
    rows = [names, *(["Good"] * 219 + [text] for text in TEXTS)]
    assert read(rows, wanted=[QUESTION]).table[QUESTION].to_pylist() == TEXTS


def test_a_wanted_name_that_is_only_a_value_moves_no_header(read):
    kinds = ["Fault", "Feedback", "Fault", "Praise"]
    rows = [["id", "kind", "message"], *zip(range(4), kinds, TEXTS, strict=True)]
    assert read(rows, wanted=["feedback"]).table["message"].to_pylist() == TEXTS


def test_the_users_header_row_overrules_every_guess(read):
    rows = [["id", "message", "x", "y"], [], SHORT, LONG, *ANSWERS]
    assert read(rows, header=3).table["Q2"].to_pylist() == [QUESTION, *TEXTS]
    assert read(rows, header=4).table[QUESTION].to_pylist() == TEXTS
    assert read(rows, header=0).table["column_2"][0].as_py() == "message"
    for line in (2, 99):
        with pytest.raises(CeilError, match=f"no row that starts on line {line}"):
            read(rows, header=line)


@pytest.mark.parametrize(("flag", "layout"), [("sheet", {"sheet": "A"}), ("header", {"header": 1})])
def test_a_flag_that_the_format_has_no_use_for_is_refused(tmp_path, flag, layout):
    (tmp_path / "in.json").write_text('["a text"]')
    with pytest.raises(CeilError, match=f"Leave out --{flag}"):
        read_table(tmp_path / "in.json", Layout(**layout))


@pytest.mark.parametrize(
    ("number_format", "value", "shown"),
    [
        ("000000", 1, "000001"),
        ("000", 12345, "12345"),
        ('"T-"0000', 42, "T-0042"),
        (r"00000\-0000", 21340001, "02134-0001"),
        ("0", 7, 7),
        ("0.00", 7, 7),
        ("#,##0", 7000, 7000),
        ("yyyy-mm-dd", datetime.datetime(2026, 3, 1), datetime.date(2026, 3, 1)),
        ("yyyy-mm-dd", datetime.datetime(2026, 3, 1, 9), datetime.datetime(2026, 3, 1, 9)),
    ],
)
def test_codes_and_dates_read_as_they_show(reopen, number_format, value, shown):
    made = book(Data=[["ticket", "message"], [value, TEXTS[0]]])
    made["Data"]["A2"].number_format = number_format
    assert reopen(made).table["ticket"].to_pylist() == [shown]


def test_a_merged_cell_fills_its_rows_and_a_merged_title_stays_a_title(reopen):
    rows = [["March"], ["message", "team"], [TEXTS[0], "North"], [TEXTS[1]], [], [TEXTS[2]]]
    made = book(Data=rows)
    for cells in ("A1:B1", "B3:B5"):
        made["Data"].merge_cells(cells)
    assert reopen(made).table.to_pydict() == {"message": TEXTS[:3], "team": ["North"] * 2 + [None]}


def test_the_sheet_of_answers_is_found_or_named(reopen):
    made = book(
        Fields=[["variable", "description"], *zip(SHORT, LONG, strict=True), ["a", "b"]],
        March=[SHORT, *ANSWERS],
        April=[["id", "Q9"], [1, "All is well"]],
    )
    assert reopen(made).table["Q2"].to_pylist() == TEXTS
    for layout in ({"sheet": "april "}, {"sheet": "3"}, {"wanted": ["q9"]}):
        assert reopen(made, **layout).table["Q9"].to_pylist() == ["All is well"]
    with pytest.raises(CeilError, match=r"no sheet 'May'.*'Fields', 'March', 'April'"):
        reopen(made, sheet="May")


def test_xls_is_read():
    """The file was written by xlwt, with model-written texts."""
    assert read_table(Path(__file__).with_name("tickets.xls")).table.to_pydict() == {
        "team": ["North", "North"],
        "opened": [datetime.date(2026, 3, 1), datetime.date(2026, 3, 2)],
        "count": [1, 2],
        "message": ["My parcel is late", "I paid €12 too much"],
    }


def test_ods_is_read(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = (f"<table:table-row>{cell.format(text)}</table:table-row>" for text in ["text", *TEXTS])
    sheet = f'<table:table table:name="A">{"".join(rows)}</table:table>'
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as packed:
        packed.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        packed.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        packed.writestr("content.xml", f"<office:spreadsheet>{sheet}</office:spreadsheet>")
    (tmp_path / "in.ods").write_bytes(stream.getvalue())
    assert read_table(tmp_path / "in.ods").table["text"].to_pylist() == TEXTS
