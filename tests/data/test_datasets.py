import hashlib
import json

import numpy as np
import pyarrow as pa
import pytest

from ceil.data import tables
from ceil.data.corpus import Corpus
from ceil.data.datasets import load_dataset
from ceil.data.download import fetch
from ceil.errors import CeilError, CeilWarning
from ceil.settings.dataset import Dataset


def loaded(tmp_path, content, name="file.csv", **entry):
    (tmp_path / name).write_bytes(content)
    table = load_dataset(tmp_path / name, Dataset(**entry))
    return [tuple(row.values()) for row in table.sort_by("id").to_pylist()]


def test_benchmark_lines_keep_quotes_and_lose_their_endings(tmp_path):
    content = b'1\t"open quote\t\r\n2\tNA\r\n1\tlast line'
    rows = loaded(tmp_path, content, format="rakib")
    assert rows == [(1, '"open quote', "1"), (2, "NA", "2"), (3, "last line", "1")]


def test_a_benchmark_line_with_no_tab_is_named(tmp_path):
    with pytest.raises(CeilError, match="line 2"):
        loaded(tmp_path, b"1\tfine\nbroken\n", format="rakib")


def test_clinc_gives_its_training_split_alone(tmp_path):
    content = json.dumps({"oos_train": [["x", "oos"]], "train": [["hello", "greet"]]}).encode()
    assert loaded(tmp_path, content, format="clinc") == [(1, "hello", "greet")]


def test_unambiguous_keeps_each_text_with_one_label_once(tmp_path):
    content = b"text,group\nmilk,dairy\nmilk,dairy\nice,frozen\nice,drinks\n,dairy\ntea,drinks\n"
    with pytest.warns(CeilWarning, match="1 rows with no text"):
        rows = loaded(tmp_path, content, text="text", label="group", unambiguous=True)
    assert rows == [(1, "milk", "dairy"), (6, "tea", "drinks")]


@pytest.mark.parametrize("seed", range(5))
def test_a_corpus_forgets_the_order_and_can_restore_it(seed):
    random = np.random.default_rng(seed)
    texts = [f"text {n}" for n in random.integers(30, size=50)]
    corpus = Corpus.of(texts)
    assert corpus.texts == Corpus.of(sorted(texts)).texts != sorted(set(texts))
    assert [corpus.texts[row] for row in corpus.rows] == texts


def test_stage_tables_have_a_row_for_each_id(tmp_path):
    texts = pa.table({"id": [7, 8, 9], "text": ["a", "b", "a"]})
    tables.write_table(tmp_path / "texts.parquet", texts)
    stage = tables.TextTables(tmp_path / "texts.parquet")
    vectors = np.array([[ord(text), 0] for text in stage.texts], np.float32)
    stage.write(tmp_path / "stage.parquet", {"vector": vectors})
    stored = tables.read_table(tmp_path / "stage.parquet").to_pydict()
    assert stored == {"id": [7, 8, 9], "vector": [[97, 0], [98, 0], [97, 0]]}
    np.testing.assert_array_equal(stage.read(tmp_path / "stage.parquet", "vector"), vectors)


def test_cut_off_and_newer_tables_are_refused(tmp_path):
    path = tmp_path / "table.parquet"
    tables.write_table(path, pa.table({"id": [1]}), format=tables.FORMAT + 1)
    with pytest.raises(CeilError, match="Upgrade ceil"):
        tables.read_table(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(CeilError, match="cut off"):
        tables.read_table(path)


class TestFetch:
    SHA256 = hashlib.sha256(b"data").hexdigest()

    @pytest.fixture(autouse=True)
    def _no_mirror(self, monkeypatch):
        monkeypatch.delenv("CEIL_DATA", raising=False)

    def test_the_url_serves_where_there_is_no_mirror(self, tmp_path):
        (tmp_path / "remote").write_bytes(b"data")
        fetch((tmp_path / "remote").as_uri(), self.SHA256, tmp_path / "out" / "set.tsv")
        assert (tmp_path / "out" / "set.tsv").read_bytes() == b"data"

    def test_the_mirror_comes_first_and_is_checked_too(self, tmp_path, monkeypatch):
        monkeypatch.setenv("CEIL_DATA", str(tmp_path))
        (tmp_path / "set.tsv").write_bytes(b"tampered")
        with pytest.raises(CeilError, match=f"should have {self.SHA256}"):
            fetch((tmp_path / "absent").as_uri(), self.SHA256, tmp_path / "out" / "set.tsv")
        assert not list((tmp_path / "out").iterdir())

    def test_with_neither_the_error_names_every_way_out(self, tmp_path):
        with pytest.raises(CeilError, match=r"set\.tsv from file:.*absent.*CEIL_DATA.*make demo"):
            fetch((tmp_path / "absent").as_uri(), self.SHA256, tmp_path / "set.tsv")


def test_labels_are_never_taken_for_the_texts_or_the_groups(tmp_path):
    (path := tmp_path / "in.csv").write_text("item,subject\nred sock,Socks and other clothes\n")
    assert load_dataset(path, Dataset(label="subject"))["text"].to_pylist() == ["red sock"]
    for keys in ({"text": "Subject"}, {"group_by": "Subject"}):
        with pytest.raises(CeilError, match="a column each"):
            load_dataset(path, Dataset(label="subject", **keys))
