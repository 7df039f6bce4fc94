import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from ceil.base.errors import CeilError, CeilWarning
from ceil.experiments.config import Dataset
from ceil.experiments.datasets import fetch, load_dataset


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


SHA256 = hashlib.sha256(b"data").hexdigest()


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The address at which a server of the test's own offers `tmp_path`."""
    monkeypatch.delenv("CEIL_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "remote").write_bytes(b"data")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_url_serves_where_there_is_no_mirror(site, tmp_path):
    for name, folder in {"served": site, "local": tmp_path.as_uri()}.items():
        fetch(f"{folder}/remote", SHA256, tmp_path / "out" / name)
        assert (tmp_path / "out" / name).read_bytes() == b"data"


def test_the_mirror_comes_first_and_is_checked_too(site, tmp_path, monkeypatch):
    monkeypatch.setenv("CEIL_DATA", str(tmp_path))
    (tmp_path / "set.tsv").write_bytes(b"tampered")
    with pytest.raises(CeilError, match=f"should have {SHA256}"):
        fetch(f"{site}/remote", SHA256, tmp_path / "out" / "set.tsv")
    assert not list((tmp_path / "out").iterdir())


def test_with_neither_the_error_names_every_way_out(site, tmp_path):
    with pytest.raises(CeilError, match=r"set\.tsv from http:.*absent.*404.*CEIL_DATA.*make demo"):
        fetch(f"{site}/absent", SHA256, tmp_path / "set.tsv")


def test_texts_are_cleaned_and_floods_joined_unless_the_dataset_is_raw(tmp_path):
    texts = ["<p>my parcel is late</p>", *(f"disk usage of node {n} is high" for n in range(20))]
    (tmp_path / "in.txt").write_text("".join(f"a\t{text}\n" for text in texts))
    with pytest.warns(CeilWarning, match="removed markup from 1"):
        cleaned = load_dataset(tmp_path / "in.txt", Dataset(format="rakib")).sort_by("id")["text"]
    assert (cleaned[0].as_py(), len(cleaned), len(cleaned.unique())) == ("my parcel is late", 21, 2)
    raw = load_dataset(tmp_path / "in.txt", Dataset(format="rakib", raw=True))
    assert raw.sort_by("id")["text"].to_pylist() == texts
