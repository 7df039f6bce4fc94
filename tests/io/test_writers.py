import csv
import datetime

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ceil.base.errors import CeilError
from ceil.io.tables import read_table
from ceil.io.writers import add_columns, write_csv, write_xlsx

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1"]


def csv_rows(table, folder):
    write_csv(table, folder / "t.csv")
    with (folder / "t.csv").open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def xlsx_rows(table, folder):
    write_xlsx(table, folder / "t.xlsx")
    return list(openpyxl.load_workbook(folder / "t.xlsx").active.iter_rows())


def test_our_columns_come_last():
    new = {"cluster": np.array([0, -1]), "confidence": [0.5, float("nan")]}
    table, notes = add_columns(pa.table({"text": ["a", None]}), new)
    assert table.to_pydict() == {"text": ["a", None], "cluster": [0, -1], "confidence": [0.5, None]}
    assert not notes


def test_an_input_column_named_cluster_is_kept_too():
    given = pa.table({"cluster": ["x"], "cluster_input": ["y"]})
    table, notes = add_columns(given, {"cluster": [3]})
    assert table.to_pylist() == [{"cluster_input_2": "x", "cluster_input": "y", "cluster": 3}]
    assert "'cluster_input_2'" in notes[0]


def test_csv_disarms_formulas_also_in_the_header(tmp_path):
    rows = csv_rows(pa.table({"=x": FORMULAS}), tmp_path)
    assert rows == [[f"'{text}"] for text in ["=x", *FORMULAS]]


def test_csv_quotes_a_formula_behind_a_semicolon(tmp_path):
    write_csv(pa.table({"text": ["a;=1+1"]}), tmp_path / "t.csv")
    assert b'"a;=1+1"' in (tmp_path / "t.csv").read_bytes()


def test_csv_keeps_numbers_and_accents(tmp_path):
    table = pa.table({"a": [-1], "b": ["-2.5"], "c": np.float32([0.9]), "d": ["é"], "e": [None]})
    assert csv_rows(table, tmp_path)[1] == ["-1", "-2.5", "0.9", "é", ""]
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_xlsx_stores_text_as_text(tmp_path):
    texts = [*FORMULAS, "#N/A", "007", "<script>"]
    cells = [row[0] for row in xlsx_rows(pa.table({"text": texts}), tmp_path)[1:]]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]


def test_xlsx_keeps_what_excel_can_hold_and_spells_out_the_rest(tmp_path):
    noon = datetime.datetime(2024, 5, 1, 12)
    cases = [
        (-1, -1),
        (True, True),
        (noon, noon),
        (float("nan"), None),
        (float("inf"), "inf"),
        (2**60, str(2**60)),
        (noon.replace(tzinfo=datetime.UTC), "2024-05-01 12:00:00+00:00"),
        (datetime.date(1850, 1, 2), "1850-01-02"),
        (["a", "é"], '["a", "é"]'),
    ]
    table = pa.table({f"c{index}": [value] for index, (value, _) in enumerate(cases)})
    assert [cell.value for cell in xlsx_rows(table, tmp_path)[1]] == [kept for _, kept in cases]


@pytest.mark.parametrize(
    ("column", "message"),
    [(["x" * 32_768], r"row 2.*'text'.*32,767"), (pa.nulls(1_048_576), "1,048,575 rows")],
)
def test_xlsx_refuses_what_excel_would_cut_and_keeps_the_old_file(tmp_path, column, message):
    path = tmp_path / "t.xlsx"
    path.write_text("old")
    with pytest.raises(CeilError, match=message):
        write_xlsx(pa.table({"text": column}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(st.sampled_from("ab ,;\"'\r\n\té€中😀=\x0b"), max_size=12), min_size=1))
def test_written_texts_read_back(tmp_path_factory, write, tails):
    texts = [f"t{tail}" for tail in tails]
    path = tmp_path_factory.mktemp("round") / "table"
    write(pa.table({"id": range(len(texts)), "text": texts}), path)
    assert read_table(path).table["text"].to_pylist() == texts


def test_characters_that_xml_forbids_survive_xlsx(tmp_path):
    texts = ["bell\x07 nul\x00 \uffff", "looks like _x000D_ but is typed"]
    write_xlsx(pa.table({"text": texts}), tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").table["text"].to_pylist() == texts
