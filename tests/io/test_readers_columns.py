from collections import Counter
from importlib.resources import files

import pyarrow as pa
import pytest

from ceil.base.errors import CeilError
from ceil.io.columns import column_texts, find_column, text_column
from ceil.io.tables import UserTable, read_table

ROWS = range(20)
SENTENCES = [f"parcel {row} has not arrived yet" for row in ROWS]
NOT_TEXT = {
    "id": [f"T-{row}" for row in ROWS],
    "amount": list(ROWS),
    "sent": [f"Monday {row} May 2024" for row in ROWS],
    "link": [f"https://example.com/help/my-late-parcel/{row}" for row in ROWS],
    "customer": [f"Ann {chr(65 + row)}oe" for row in ROWS],
    "team": ["Returns and refunds", "Billing and tax"] * 10,
}


def table(**columns):
    return UserTable(pa.table(columns), "in.csv")


@pytest.mark.parametrize("wanted", ["Ticket Body", "ticket body", " TICKET  BODY ", "ticket_body"])
def test_a_name_is_found_whatever_its_case_and_spaces(wanted):
    assert find_column(table(**{"id": [1], "Ticket Body": ["a"]}), wanted) == "Ticket Body"


def test_names_that_differ_in_case_need_the_exact_one():
    both = table(Text=["a"], text=["b"])
    assert text_column(both, "Text") == "Text"
    with pytest.raises(CeilError, match="'Text' and 'text'"):
        find_column(both, "TEXT")


def test_an_unknown_name_lists_the_columns():
    with pytest.raises(CeilError, match=r"in\.csv has no column 'txt'.*'id' and 'body'"):
        text_column(table(id=[1], body=["a"]), "txt")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("said", SENTENCES),
        ("said", [f"我的包裹{row}还没有到" for row in ROWS]),
        ("said", [None] * 19 + SENTENCES[:1]),
        ("search_query", [f"sh{chr(97 + row)}e" for row in ROWS]),
        ("message", ["same"] * 20),
        ("text", ["😀", "123"] * 10),
    ],
)
def test_one_obvious_text_column_is_taken(name, cells):
    assert text_column(table(**NOT_TEXT, **{name: cells}), None) == name


def test_several_candidates_are_listed_with_the_option():
    with pytest.raises(CeilError, match=r"two columns .*'subject' and 'body'.*--column.*'id'"):
        text_column(table(id=ROWS, subject=SENTENCES, body=SENTENCES), None, "--column")


def test_no_candidate_lists_the_columns():
    with pytest.raises(CeilError, match=r"no column that looks like text.*'a' and 'b'.*--text"):
        text_column(table(a=[1], b=["2"]), None)


def test_any_type_of_column_gives_texts():
    typed = table(n=[1.5, float("nan"), None], kind=pa.array(["a", " ", "a"]).dictionary_encode())
    assert column_texts(typed, "n") == ["1.5", None, None]
    assert column_texts(typed, "kind") == ["a", None, "a"]


def test_texts_that_look_the_same_are_the_same():
    cells = ["café au lait", " café au lait\x00", "cafe\u0301\xa0au lait", "\x1b[1mcafé au lait"]
    assert column_texts(table(text=cells), "text") == cells[:1] * 4


def test_the_bundled_example_has_distinct_texts_in_eight_classes():
    example = read_table(str(files("ceil") / "example.csv"))
    assert len(set(column_texts(example, text_column(example, None)))) == 320
    assert len(Counter(column_texts(example, "label"))) == 8
    assert not example.notes
