import hashlib

import pytest

from ceil.errors import CeilError
from ceil.experiments.datasets import fetch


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
