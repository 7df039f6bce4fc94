import random

import pandas as pd
import pyarrow as pa
import pytest

from ceil import CeilError, CeilWarning
from ceil.io.pairs import COLUMNS, read_pairs
from ceil.io.tables import read_table
from ceil.io.writers import write_csv, write_xlsx
from ceil.text.corpus import Corpus

pytestmark = pytest.mark.filterwarnings("error::ceil.CeilWarning")

TEXTS = ["lost card", "new pin, please", "=1+1", "007", "2", "2024", "Fee", "fee", None]


@pytest.fixture
def read(tmp_path):
    def run(content=None, name="pairs.csv", texts=TEXTS):
        if content is not None:
            (tmp_path / name).write_text(content, "utf-8")
        pairs, skipped = read_pairs(read_table(tmp_path / name), Corpus.of(texts))
        return [(pair.rows[0] + 1, pair.rows[1] + 1, pair.must) for pair in pairs], skipped

    return run


@pytest.mark.parametrize(
    "content",
    [
        "a,b,link\n1,3,must\n4,7,cannot\n",
        "1,3,must\n4,7,cannot\n",
        "Link ;note; B;A\n MUST ;sure;3.0; 1\nCannot-link;;7;4\n",
        "My answers\n\na,b,link\n1,3,must\n\n4,7,can not\n",
        "a,b,link\nLost  Card,'=1+1,must\n007,Fee,cannot\n",
        '[{"a": 1, "b": "=1+1", "link": "must"}, {"a": "007", "b": 7, "link": "cannot"}]',
    ],
)
def test_every_spelling_gives_the_same_pairs(read, content):
    assert read(content) == ([(1, 3, True), (4, 7, False)], 0)


def test_typed_formats_are_read_and_unanswered_pairs_counted(read, tmp_path):
    frame = pd.DataFrame({"a": [1, None, 4], "b": [3, 5, 7], "link": ["must", " ", None]})
    frame.to_excel(tmp_path / "p.xlsx", index=False)
    frame.to_parquet(tmp_path / "p.parquet")
    assert read(name="p.xlsx") == read(name="p.parquet") == ([(1, 3, True)], 2)


def test_a_number_that_is_also_a_text_is_read_like_its_partner_aloud(read):
    assert read("a,b,link\n2024,1,must\n'2,1,must\n")[0] == [(6, 1, True), (5, 1, True)]
    with pytest.warns(CeilWarning, match="pair 1 as rows; .*pair 2 as texts"):
        assert read("a,b,link\n2,1,must\n2,fee,must\n")[0] == [(2, 1, True), (5, 8, True)]


@pytest.mark.parametrize("row", ["1,000", "1.000", "1 000", "1000.0", "１０００", "it’s 1000"])
def test_a_row_is_found_as_a_spreadsheet_spells_it(read, row):
    texts = [f"it's {number}" for number in range(1, 1001)]
    assert read(f'a,b,link\n1,"{row}",must\n', texts=texts)[0] == [(1, 1000, True)]


def test_unknown_texts_are_reported_and_left_out(read):
    with pytest.warns(CeilWarning, match=r"'FEE' \(.*pair 1\); 'lost' \(.*pair 3\)"):
        assert read("a,b,link\n1,FEE,must\n1,3,must\nlost,1,cannot\n") == ([(1, 3, True)], 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,link\n1,3,must\n0,3,must\n", "pair 2: there is no row 0.*from 1 to 9"),
        ("a,b,link\n1,10,must\n", "no row 10"),
        ("a,b,link\n1,-3,must\n", "no row -3"),
        ("a,b,link\n1,3,maybe\n", "pair 1: the link is 'maybe'"),
        ("a,b,link\n1,,must\n", "b is empty"),
        ("a,b,answer\n1,3,must\n", "needs one column 'link'.*header a,b,link"),
        ("a,b,link\nT-1,T-2,must\n", "No pair .* fits the input"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(read, content, message):
    with pytest.raises(CeilError, match=message):
        read(content)


def test_suggestions_follow_their_texts_when_the_rows_have_moved(read):
    content = "a,b,link,text_a,text_b\n1,2,must,ant,bee\n2,3,cannot,bee,cat\n1,4,must,ant,dog\n"
    with pytest.warns(CeilWarning) as caught:
        assert read(content, texts=["cat", "bee", "ant"])[0] == [(3, 2, True), (2, 1, False)]
    assert "another input" in str(caught[0].message)
    assert "'dog'" in str(caught[1].message)


def test_a_text_that_a_spreadsheet_rewrote_keeps_its_row(read):
    with pytest.warns(CeilWarning, match="used as given.*'7'"):
        assert read("a,b,link,text_a,text_b\n1,4,must,lost card,7\n", texts=[*TEXTS, "7"])[0] == [
            (1, 4, True)
        ]


@pytest.mark.parametrize("seed", range(20))
def test_what_we_write_is_read_back_whatever_the_texts(read, tmp_path, seed):
    draw = random.Random(seed)
    pieces = [*"=+-@'\",;|\t\n 0123é", "must", "text", "a", "link", "NA"]
    texts = ["".join(draw.choices(pieces, k=draw.randint(1, 4))).strip() or "x" for _ in range(12)]
    rows = [(*draw.sample(range(1, 13), 2), draw.choice(["must", "cannot", None])) for _ in texts]
    cells = [(a, b, link, texts[a - 1], texts[b - 1]) for a, b, link in rows]
    name, write = [("p.csv", write_csv), ("p.xlsx", write_xlsx)][seed % 2]
    write(pa.table(list(zip(*cells, strict=True)), names=COLUMNS), tmp_path / name)
    expected = [(a, b, link == "must") for a, b, link in rows if link]
    assert read(name=name, texts=texts) == (expected, 12 - len(expected))
