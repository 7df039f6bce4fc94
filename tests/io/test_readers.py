import csv
import datetime
import gzip
import io
import json
import random
import subprocess
import sys
import zipfile
from contextlib import suppress

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ceil.base.errors import CeilError
from ceil.io.cells import LIMITS, to_column
from ceil.io.columns import column_texts, text_column
from ceil.io.tables import read_table

TEXTS = [
    "The crème brûlée torch won’t light",
    "Hello, I paid €12 too much",
    'It says "sent"; nothing came',
    "Where do I find my invoices?",
    "Too small, too late, too dear",
]
ROWS = [["ref", "message"], *([f"{number:03}", text] for number, text in enumerate(TEXTS))]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def delimited(rows=ROWS, **options):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n", **options}).writerows(rows)
    return stream.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.remove(book.worksheets[0])
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def parquet(table):
    pq.write_table(table, stream := io.BytesIO())
    return stream.getvalue()


def archive(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as packed:
        for name, text in members.items():
            packed.writestr(name, text)
    return stream.getvalue()


def texts(user_table):
    return column_texts(user_table, text_column(user_table, None))


CSV = delimited()
FORMATS = {
    "plain.csv": CSV,
    "tabs.tsv": delimited(delimiter="\t"),
    "lines.txt": "\n".join(TEXTS),
    "records.json": json.dumps(RECORDS, indent=2),
    "strings.json": json.dumps(TEXTS),
    "records.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "book.xlsx": workbook(Tickets=ROWS),
    "table.parquet": parquet(pa.Table.from_pylist(RECORDS)),
    "packed.csv.gz": gzip.compress(CSV.encode(), mtime=0),
    "packed.json.gz": gzip.compress(json.dumps(RECORDS).encode(), mtime=0),
}
LAYOUTS = {
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.txt": delimited(delimiter="\t").encode("utf-16"),
    "utf16-unmarked.csv": CSV.encode("utf-16-be"),
    "utf32.csv": CSV.encode("utf-32"),
    "windows.csv": delimited(delimiter=";").encode("cp1252"),
    "crlf.csv": delimited(lineterminator="\r\n"),
    "cr.csv": delimited(lineterminator="\r"),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "fenced.json": f"```json\n{json.dumps(RECORDS)}\n```",
    "two-row-header.csv": delimited(
        [["Fall", "", "Zeit"], ["Nr", "Anliegen", "Wann"], *([*r, "1.5.24"] for r in ROWS[1:])]
    ),
    "survey.csv": delimited([["Name", "How was it for you?"], *zip("ABCDE", TEXTS, strict=True)]),
    "pipes.csv": delimited(delimiter="|"),
    "all-quoted.csv": delimited(quoting=csv.QUOTE_ALL),
    "excel-hint.csv": "sep=;\n" + delimited(delimiter=";"),
    "space-after-comma.csv": "".join(f"{row[0]}, {delimited([row[1:]])}" for row in ROWS),
    "title.csv": "Feedback\n" + CSV,
    "title-with-comma.csv": "Shop export, May\n" + CSV,
    "title-padded.csv": "Feedback,\nExported:,1 May\n,\n" + CSV,
    "title-unusual-header.csv": "Liste, Mai\n\n" + delimited([["Nr", "Anliegen"], *ROWS[1:]]),
    "empty-rows.csv": "\n\n" + CSV.replace("\n", "\n\n,\n"),
    "spaced-header.csv": delimited([[" Ref ", "MESSAGE "], *ROWS[1:]]),
    "question-header.csv": delimited([["Nr", "What could we have done better?"], *ROWS[1:]]),
    "repeated-header.csv": delimited([*ROWS[:3], ROWS[0], *ROWS[3:]]),
    "trailing-commas.csv": CSV.replace("\n", ",,\n"),
    "index-column.csv": delimited([["", "said"], *ROWS[1:]]),
    "headerless.csv": delimited(ROWS[1:]),
    "headerless-labels.csv": delimited([text, "question"] for text in TEXTS),
    "one-column.csv": delimited(row[1:] for row in ROWS),
    "one-column-unquoted.csv": "\n".join(["text", *TEXTS]),
    "one-column-unusual.csv": "\n".join(["Anliegen", *TEXTS]),
    "one-column-title.csv": "\n".join(["Export of May", "", "text", *TEXTS]),
    "one-column-title-unusual.csv": "\n".join(["Export of May", "", "Anliegen", *TEXTS]),
    "one-column-comments.csv": "\n".join(["# Exported: May", "# By: Ann", "Anliegen", *TEXTS]),
    "one-column-headerless.csv": "\n".join(TEXTS),
    "lines-with-header.txt": "\n".join(["text", *TEXTS]),
    "lines-with-gaps.txt": "\r\n\r\n".join(TEXTS),
    "wrapped.json": json.dumps({"count": 5, "tags": ["a"], "results": RECORDS}),
    "nested.json": json.dumps([{"id": 1, "fields": {"body": text}} for text in TEXTS]),
    "arrays.json": json.dumps(ROWS),
    "by-column.json": json.dumps({"id": list(range(5)), "text": TEXTS}),
    "by-index.json": json.dumps({"text": dict(enumerate(TEXTS))}),
    "split.json": json.dumps({"columns": ROWS[0], "index": [], "data": ROWS[1:]}),
    "by-key.json": json.dumps(dict(ROWS[1:])),
    "strings.jsonl": "\n".join(map(json.dumps, TEXTS)),
    "title.xlsx": workbook(Tickets=[[None, "May"], [], *([None, *row] for row in ROWS)]),
    "cover.xlsx": workbook(Cover=[["Notes"], ["Exported in May"]], Empty=[], Tickets=ROWS),
}


@pytest.mark.parametrize("name", FORMATS | LAYOUTS)
def test_every_format_and_layout_gives_the_same_texts(read, name):
    assert texts(read((FORMATS | LAYOUTS)[name], name)) == TEXTS


@pytest.mark.parametrize("name", FORMATS)
def test_standard_input_is_recognised_by_content(monkeypatch, name):
    data = FORMATS[name].encode() if isinstance(FORMATS[name], str) else FORMATS[name]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    table = read_table("-")
    assert (table.name, texts(table), table.notes) == ("standard input", TEXTS, [])


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("windows.csv", "Windows-1252, as in 'crème'"),
        ("utf16-unmarked.csv", "utf-16-be"),
        ("utf16.txt", "UTF-16"),
        ("title.csv", "skipped the title above line 2"),
        ("headerless.csv", "no header"),
        ("cover.xlsx", "read the sheet 'Tickets'"),
        ("wrapped.json", "'results'"),
        ("one-column-unusual.csv", "was read as the header"),
    ],
)
def test_guesses_are_said_aloud(read, name, said):
    (note,) = read(LAYOUTS[name], name).notes
    assert said in note


@pytest.mark.parametrize(
    ("encoding", "lines"),
    [
        ("cp1252", ["Größe ändern", "¿Dónde está mi pedido?", "Não recebi a informação"]),
        ("cp1252", ["At the café"]),
        ("cp1251", ["Где моя посылка", "Я забыл пароль и не могу войти", "Верните деньги"]),
        ("cp1250", ["Zapomniałem hasła", "Przesyłka nie dotarła", "Proszę o zwrot pieniędzy"]),
        ("cp932", ["荷物がまだ届きません", "パスワードを忘れました", "返金をお願いします"]),
        ("gb18030", ["我的包裹在哪里", "我忘记了密码，不能登录", "请把钱退给我，这个东西不好用"]),
    ],
)
def test_older_encodings_are_told_apart(read, encoding, lines):
    assert texts(read("\n".join(lines).encode(encoding), "in.txt")) == lines


@pytest.mark.parametrize("name", ["plain.csv", "bom.csv", "records.json"])
def test_utf8_and_ascii_need_no_note(read, name):
    assert not read((FORMATS | LAYOUTS)[name], name).notes


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_a_file_counts(read, encoding):
    lines = ["Where is my parcel"] * 20_000 + ["The café won’t take it"]
    assert texts(read("\n".join(lines).encode(encoding), "in.txt"))[-1] == lines[-1]


def test_a_named_encoding_overrides_the_guess(read):
    table = read(b"At the caf\xe9", "in.txt", encoding="Windows-1251")
    assert (texts(table), table.notes) == (["At the cafй"], [])


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (CSV, "klingon", "'klingon' is not the name of an encoding"),
        (CSV, "base64", "not the name of an encoding"),
        (LAYOUTS["windows.csv"], "utf-8", "line 2.*not utf-8"),
        ("naïve café\n".encode() + "déjà vu\n".encode("cp1252"), "utf-8", "line 2.*not utf-8"),
        (LAYOUTS["utf16.txt"], "latin-1", "is not latin-1"),
    ],
)
def test_a_wrong_encoding_is_refused(read, content, encoding, message):
    with pytest.raises(CeilError, match=message):
        read(content, encoding=encoding)


@pytest.mark.parametrize(
    "lines",
    [
        ["Hello, where is it", "Thanks, got it", "Sorry, wrong size"],
        ['"Fast" they said', '"unclosed', 'a 5" screen', '"all quoted"'],
        ["[urgent] call me", "{name} was not filled in"],
        ["refund", "late parcel", "paid 1,200 twice"],
        ["NA", "null", "007", "1e5"],
        ["a\u2028b", "c\x0cd"],
    ],
)
def test_lines_are_never_split_or_unquoted(read, lines):
    assert texts(read("\n".join(lines), "in.txt")) == lines


@pytest.mark.parametrize("lines", [["Hello, where is it", "Thanks, got it"], ["red,green", "a,b"]])
def test_one_column_with_a_comma_in_every_text(read, lines):
    assert texts(read("\n".join(["text", *lines]))) == lines


def test_a_short_text_between_gaps_is_no_header(read):
    lines = [TEXTS[0], "Thanks", TEXTS[3], "My parcel is late"]
    assert texts(read("\n\n".join(lines))) == lines


def test_one_column_is_known_by_its_name_where_there_is_no_suffix(read):
    assert texts(read('review_text\n"Late, again"\nFine\n', "in")) == ["Late, again", "Fine"]
    assert texts(read("Change the text\nFine\n", "in")) == ["Change the text", "Fine"]


def test_tabs_without_quoting_keep_their_quotes(read):
    lines = ['"Fast" they said', '"never closed']
    assert texts(read(f"id\ttext\n1\t{lines[0]}\n2\t{lines[1]}\n", "in.tsv")) == lines


def test_cells_are_kept_as_typed(read):
    typed = ["NA", "null", "007", "1e5", " padded ", "TRUE", "two\r\nlines"]
    table = read(delimited([["text", "other"], *zip(typed, typed, strict=True)])).table
    assert table.to_pydict() == {"text": typed, "other": typed}


def test_a_row_without_text_stays(read):
    assert texts(read("id,text\n1,\n2,  \n3\n4,here\n")) == [None, None, None, "here"]
    assert texts(read('["a", null, ""]', "in.json")) == ["a", None, None]


def test_repeated_and_blank_headers_lose_nothing(read):
    row = read("text,text,,text_2\na,b,c,d\n").table.to_pylist()[0]
    assert row == {"text": "a", "text_3": "b", "column_3": "c", "text_2": "d"}
    assert read('[{"a": 1, "a": 2}]', "in.json").table.to_pylist() == [{"a": 1, "a_2": 2}]


def test_json_keeps_types_and_falls_back_to_text(read):
    records = [
        {"n": 1, "mixed": 1, "tags": ["a"], "huge": 2**70, "none": {}, "text": "cut \ud83d"},
        {"n": 2, "mixed": "x", "tags": [], "late": True},
    ]
    table = read(json.dumps(records), "in.json").table
    assert table.to_pydict() == {
        "n": [1, 2],
        "mixed": ["1", "x"],
        "tags": [["a"], []],
        "huge": [str(2**70), None],
        "none": ["{}", None],
        "text": ["cut \ufffd", None],
        "late": [None, True],
    }
    assert pq.read_table(io.BytesIO(parquet(table))).equals(table)


def test_xlsx_keeps_types_and_texts_that_look_like_formulas(read):
    noon = datetime.datetime(2024, 5, 1, 12)
    rows = [["id", "text", "when"], [1, "=> call me", noon], [2, 404, None], [3, "007", None]]
    assert read(workbook(Data=rows), "in.xlsx").table.to_pydict() == {
        "id": [1, 2, 3],
        "text": ["=> call me", "404", "007"],
        "when": [noon, None, None],
    }


def test_parquet_is_unchanged(read):
    table = pa.table({"n": pa.array([1, None], pa.int8()), "text": pa.array(["a", None])})
    assert read(parquet(table), "in.parquet").table.equals(table)


FAULTS = {
    "nothing.csv": (b"", "is empty"),
    "blank.txt": (" \n\n", "is empty"),
    "header-only.csv": ("id,text\n", "is empty"),
    "nothing.json": ("[]", "is empty"),
    "nothing.xlsx": (workbook(Empty=[]), "is empty"),
    "noise.csv": (random.Random(0).randbytes(2000), "binary"),
    "zeros.csv": (bytes(100), "binary"),
    "old.xls": (b"\xd0\xcf\x11\xe0" + bytes(50), "password-protected or damaged"),
    "page.csv": ("<!DOCTYPE html><p>Sign in", "HTML"),
    "other.zip": (archive(a="b", c="d"), "zip archive of 2 files"),
    "cut.csv.gz": (FORMATS["packed.csv.gz"][:-20], "cut-off"),
    "cut.xlsx": (FORMATS["book.xlsx"][:-200], "cut-off"),
    "cut.parquet": (FORMATS["table.parquet"][:-20], "cut-off"),
    "cut.json": ('[\n{"text": "a"},\n{"text": "b', "line 3"),
    "cut.jsonl": ('{"text": "a"}\n{"text":\n', "line 2"),
    "cut-row.csv": ("id,text,day\n1,a b,Mon\n2,c", "line 3.*cut off"),
    "cut-character.csv": ("id,text\n1,café 5 €".encode()[:-1], "line 2.*cut off"),
    "cut-utf16.csv": (CSV.encode("utf-16")[:-1], "line 6.*cut off"),
    "open-quote.csv": ('id,text\n1,"two\nlines"\n2,"open\n3,more\n', "line 4.*never closed"),
    "open-quote-early.csv": ('id,text\n1,"open\n2,"a, b"\n', "line 2.*not closed"),
    "open-quote-one-column.csv": ('text\nfine\n"open\nmore\n', "line 3.*never closed"),
    "open-quote-one-column-early.csv": ('text\n"open\n"a, b"\n', "line 2.*not closed"),
    "bare-comma.csv": ("id,text\n1,fine\n2,well, no\n", "line 3: 3 cells.*has 2"),
    "two-lists.json": ('{"train": [{"a": 1}], "test": [{"a": 2}]}', "'train', 'test'"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_file_is_named_with_its_cause(read, name):
    content, cause = FAULTS[name]
    with pytest.raises(CeilError, match=f"{name}.*{cause}"):
        read(content, name)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(CeilError, match=r"gone\.csv does not exist"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(CeilError, match="is a folder"):
        read_table(tmp_path)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("limit", "fits", "message"),
    [("rows", 5, "4 rows"), ("characters in a cell", len(TEXTS[0]), "33 characters")],
)
def test_limits_are_exact_and_named(read, monkeypatch, name, limit, fits, message):
    monkeypatch.setitem(LIMITS, limit, fits)
    read(FORMATS[name], name)
    monkeypatch.setitem(LIMITS, limit, fits - 1)
    with pytest.raises(CeilError, match=f"limit of {message}"):
        read(FORMATS[name], name)


@pytest.mark.parametrize("name", ["in.gz", "in.xlsx"])
def test_the_size_limit_counts_unpacked_bytes(read, monkeypatch, name):
    monkeypatch.setitem(LIMITS, "MiB unpacked", 1)
    rows = [[f"{number}" + "a" * 30_000] for number in range(40)]
    packed = workbook(Data=rows) if name == "in.xlsx" else gzip.compress(delimited(rows).encode())
    with pytest.raises(CeilError, match="limit of 1 MiB unpacked"):
        read(packed, name)


@pytest.mark.parametrize("depth", [65, 100_000])
def test_deep_json_is_refused(read, depth):
    with pytest.raises(CeilError, match="limit of 64 levels"):
        read("[" * depth + "]" * depth, "in.json")


def test_plain_files_are_read_and_written_without_heavy_libraries(tmp_path):
    for name in ("plain.csv", "records.jsonl"):
        (tmp_path / name).write_bytes(FORMATS[name].encode())
    code = """
import sys, ceil.base.files, ceil.io.folder
assert not {"numpy", "pyarrow"} & set(sys.modules)
import numpy
from ceil.io.tables import read_table
from ceil.io import writers
for path in sys.argv[1:]:
    new = {"cluster": numpy.arange(5), "confidence": numpy.ones(5, "f"), "name": ["a"] * 5}
    writers.write_csv(writers.add_columns(read_table(path).table, new)[0], path)
assert not {"pandas", "openpyxl"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code, *tmp_path.iterdir()], check=True)


seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@seeded
@given(
    cells=st.lists(st.text('ab ,;|"\t\r\né中', max_size=15), min_size=1, max_size=8),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_well_formed_table_reads_back(tmp_path_factory, cells, delimiter, encoding):
    rows = [["id", "text"], *enumerate(cells)]
    path = tmp_path_factory.mktemp("round") / "in.csv"
    path.write_bytes(delimited(rows, delimiter=delimiter, lineterminator="\r\n").encode(encoding))
    assert read_table(path).table["text"].to_pylist() == cells


@seeded
@given(st.sampled_from(sorted(FORMATS | LAYOUTS)), st.floats(0, 1), st.binary(max_size=3))
def test_damage_never_gives_a_traceback(tmp_path_factory, name, place, patch):
    content = (FORMATS | LAYOUTS)[name]
    data = content.encode() if isinstance(content, str) else content
    cut = int(place * len(data))
    path = tmp_path_factory.mktemp("damage") / name
    path.write_bytes(data[:cut] + (patch and patch + data[cut + len(patch) :]))
    with suppress(CeilError):
        texts(read_table(path))


@seeded
@given(
    st.sampled_from([st.text(), st.integers(-(2**63), 2**63 - 1), st.floats()])
    .flatmap(lambda cell: st.lists(st.none() | cell, max_size=20))
    .filter(lambda cells: set(cells) - {None})
)
def test_columns_are_laid_out_as_arrow_does_it(cells):
    assert to_column(cells).equals(pa.array(cells, from_pandas=True))
