import numpy as np
import pyarrow as pa
import pytest

from ceil.base.errors import CeilError
from ceil.experiments import tables
from ceil.text.corpus import Corpus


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
