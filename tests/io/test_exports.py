"""Repeated columns, questions, zip archives, stray bytes, and row numbers that need a check."""

import io
import zipfile

import pytest

from ceil.base.errors import CeilError, CeilWarning
from ceil.io.arguments import class_names
from ceil.io.categories import read_answers
from ceil.io.cells import LIMITS
from ceil.io.columns import column_cells, column_texts, find_column, text_column
from ceil.io.pairs import read_pairs
from ceil.io.tables import read_table
from ceil.io.writers import write_parquet
from ceil.text.corpus import Corpus

pytestmark = pytest.mark.filterwarnings("error")
CSV = "id,text\n1,My parcel is late\n2,I paid too much\n"


def test_columns_of_one_name_give_all_their_values_also_after_parquet(read, tmp_path):
    source = read("id,Tag,Tag,Tag,Tag_9\n1,a,b,a,x\n2,,c,,x\n3,,,,x\n")
    write_parquet(source.table, tmp_path / "rows.parquet")
    for table in (source, read_table(tmp_path / "rows.parquet")):
        assert column_cells(table, "tag") == [["a", "b"], ["c"], []]
        assert column_cells(table, "Tag_2") == ["b", "c", ""]
        assert "the 3 columns named 'Tag' are read together" in table.notes[0]
    assert source.table.num_columns == 5


def test_one_question_in_two_columns_is_one_text(read):
    content = "id,Why?,Why?\n1,It came too late,\n2,,It cost too much\n3,It broke,It smelled\n"
    source = read(content)
    texts = column_texts(source, text_column(source, None))
    assert texts == ["It came too late", "It cost too much", "It broke\nIt smelled"]
    first = column_texts(read(content, wanted=["why?_1"]), "why?_1")
    assert first == ["It came too late", None, "It broke"]


def test_a_column_is_found_by_its_question_and_two_questions_are_no_repeats(read):
    ids = ",".join(['"{""ImportId"":""QID""}"'] * 3)
    source = read(f"Id,Q1,Q1\nResponse ID,Room type,What went wrong?\n{ids}\nR1,Single,No wifi\n")
    assert source.questions == {"Id": "Response ID", "Q1": "Room type", "Q1_2": "What went wrong?"}
    assert find_column(source, "\u200fwhat went wrong?") == "Q1_2"
    assert column_texts(source, "room type") == ["Single"]


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def test_the_one_table_of_a_zip_archive_is_read(read, monkeypatch):
    members = {"out/": "", "out/a.csv": CSV, "__MACOSX/out/._a.csv": "x", "README.txt": "Hello"}
    source = read(zipped(members), "in.zip")
    assert source.table.equals(read(CSV).table)
    assert "'out/a.csv'" in source.notes[0]
    with pytest.raises(CeilError, match=r"2 files \('out/a.csv', 'b.csv'\)"):
        read(zipped(members | {"b.csv": CSV}), "in.zip")
    monkeypatch.setitem(LIMITS, "MiB unpacked", 1)
    with pytest.raises(CeilError, match="limit of 1 MiB"):
        read(zipped({"a.csv": CSV * 30_000}), "in.zip")


def test_a_stray_byte_in_utf8_is_never_silent_and_its_line_can_be_found(read):
    content = "Größe ändern\n".encode() + b"It\x92s here\n"
    assert "name its encoding with --encoding" in read(content, "in.txt").notes[0]
    with pytest.raises(CeilError, match=r"line 2.*not utf-8"):
        read(content, "in.txt", encoding="utf-8")


TEXTS = ["Где моя посылка", "Hasło nie działa", "Thanks 🙂", "Верните деньги"]
CORPUS = Corpus.of(TEXTS, first_number=1)


def test_answers_whose_texts_became_question_marks_go_by_their_rows(read):
    rows = "row,text,label\n4,??????? ??????,money\n2,Haslo nie dziala,login\n3,Thanks ??,none\n"
    assert read_answers(read(rows), CORPUS) == {3: "money", 1: "login", 2: "none"}
    with pytest.raises(CeilError, match=r"label was saved as.*CSV UTF-8"):
        read_answers(read(rows.replace("money", "??????")), CORPUS)
    with pytest.raises(CeilError, match="No answer"):
        read_answers(read(rows + "1,??? ?,\n"), CORPUS)


def test_pairs_go_by_rows_that_fit_and_never_by_rows_that_hold_other_words(read):
    header = "a,b,link,text_a,text_b\n1,4,must,??? ??? ???????,??????? ??????\n"
    assert [tuple(pair) for pair in read_pairs(read(header), CORPUS)[0]] == [(0, 3)]
    other = read("a,b,link,text_a,text_b\n1,2,must,The door sticks,The lamp is broken\n")
    with (
        pytest.warns(CeilWarning, match="another input"),
        pytest.raises(CeilError, match="No pair"),
    ):
        read_pairs(other, CORPUS)


def test_a_bare_number_below_a_hidden_row_is_refused(read):
    assert len(read_pairs(read("a,b,link\n1,2,must\n"), CORPUS, above_hidden=2)[0]) == 1
    with pytest.raises(CeilError, match=r"row 3 may count.*--hidden-rows"):
        read_pairs(read("a,b,link\n1,3,must\n"), CORPUS, above_hidden=2)
    with pytest.raises(CeilError, match="row 3 may count"):
        read_answers(read("row,label\n3,praise\n"), CORPUS, above_hidden=2)
    with_text = read("row,text,label\n4,Thanks 🙂,praise\n")
    assert read_answers(with_text, CORPUS, above_hidden=2) == {2: "praise"}


@pytest.mark.parametrize(
    ("encoding", "line"),
    [("cp1251", "Где моя посылка, я забыл пароль"), ("gbk", "我的包裹在哪里，请把钱退给我")],
)
def test_a_code_page_below_many_english_rows_is_noted_and_can_be_named(read, encoding, line):
    content = ("Where is my parcel\n" * 5000 + f"{line}\n" * 20).encode(encoding)
    assert "name its encoding with --encoding" in read(content, "in.txt").notes[0]
    assert column_texts(read(content, "in.txt", encoding=encoding), "text")[-1] == line


def test_labels_such_as_a_question_mark_are_no_class():
    with pytest.warns(CeilWarning, match="count as unknown"):
        assert class_names(["tax", "N/A", "?", "-"]) == ["tax", None, None, None]
