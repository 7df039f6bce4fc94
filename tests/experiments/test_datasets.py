import json

import pytest

from ceil.errors import CeilError, CeilWarning
from ceil.experiments.config import Dataset
from ceil.experiments.datasets import load_dataset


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


def test_a_clinc_entry_names_its_split(tmp_path):
    path = tmp_path / "clinc.json"
    path.write_text(json.dumps({"train": [["hello", "greet"]], "test": [["bye", "part"]]}))
    settings = Dataset(format="clinc", split="test").source_settings("text")
    assert load_dataset(path, Dataset(**settings))["text"].to_pylist() == ["bye"]
    with pytest.raises(CeilError, match=r"no split 'val'.*train, test"):
        load_dataset(path, Dataset(format="clinc", split="val"))


def test_labels_are_never_taken_for_the_texts_or_the_groups(tmp_path):
    (path := tmp_path / "in.csv").write_text("item,subject\nred sock,Socks and other clothes\n")
    assert load_dataset(path, Dataset(label="subject"))["text"].to_pylist() == ["red sock"]
    for keys in ({"text": "Subject"}, {"group_by": "Subject"}):
        with pytest.raises(CeilError, match="a column each"):
            load_dataset(path, Dataset(label="subject", **keys))
