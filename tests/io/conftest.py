import pytest

from ceil.io.grid import Layout
from ceil.io.tables import read_table


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.csv", **layout):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, Layout(**layout))

    return read
