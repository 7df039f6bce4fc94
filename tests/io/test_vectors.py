import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from ceil.base.errors import CeilError
from ceil.io.columns import text_column
from ceil.io.tables import UserTable, read_table
from ceil.io.vectors import column_vectors, read_vectors
from ceil.io.writers import WRITERS

VECTORS = np.random.default_rng(0).normal(size=(4, 40)).astype(np.float32) * [1e-6, *[1] * 39]
TEXTS = ["late", "broken", "lost", "refund"]
SAVERS = {
    "in.csv": lambda frame, path: frame.to_csv(path, index=False),
    "in.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "in.parquet": lambda frame, path: frame.to_parquet(path),
    "in.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("kind", [np.ndarray.tolist, np.asarray, list])
def test_vectors_read_back_as_pandas_wrote_them_and_are_not_the_text(tmp_path, name, kind):
    cells = [kind(VECTORS[0]), None, *map(kind, VECTORS[2:])]
    SAVERS[name](pd.DataFrame({"said": TEXTS, "Embedded text": cells}), tmp_path / name)
    table = read_table(tmp_path / name)
    vectors = column_vectors(table, "embedded_text")
    assert vectors.dtype == np.float32
    assert np.isnan(vectors[1]).all()
    np.testing.assert_allclose(vectors[[0, 2, 3]], VECTORS[[0, 2, 3]], atol=1e-6)
    assert text_column(table, None) == "said"


@pytest.mark.parametrize("suffix", WRITERS)
def test_vectors_survive_our_writers(tmp_path, suffix):
    lists = pa.FixedSizeListArray.from_arrays(VECTORS.astype(np.float32).ravel(), 40)
    WRITERS[suffix](pa.table({"text": TEXTS, "v": lists}), tmp_path / "out")
    vectors = column_vectors(read_table(tmp_path / "out"), "v")
    np.testing.assert_array_equal(vectors, VECTORS.astype(np.float32))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([None, [1.0, 2.0], [1.0]], "row 3.*1 numbers where row 2 has 2"),
        ([[1.0, 2.0], [1.0, None]], "row 2.*not a whole list"),
        (["[1, 2]", str(np.zeros(2000))], r"row 2.*cut short.*tolist"),
        (["[1, 2]", "[1, 2"], "row 2.*not a whole list"),
        (["[1, 2]", "[1, two]"], "row 2.*not a whole list"),
        (["[[1, 2], [3, 4]]"], "row 1.*not a whole list"),
        ([1.5], "row 1.*not a whole list"),
        ([None, " ", "[]"], "no vector in 'v'"),
    ],
)
def test_a_faulty_cell_is_named_by_its_row(cells, message):
    with pytest.raises(CeilError, match=message):
        column_vectors(UserTable(pa.table({"v": cells}), "in.csv"), "v")


@pytest.mark.parametrize("dtype", ["float16", "float32", ">f8", "int8"])
def test_a_npy_file_gives_float32(tmp_path, dtype):
    np.save(tmp_path / "v.npy", np.array([[1, 2], [3, 4]], dtype))
    vectors = read_vectors(tmp_path / "v.npy")
    assert (vectors.dtype, vectors.tolist()) == (np.float32, [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda path: None, "cannot be read"),
        (lambda path: path.write_bytes(b""), "not a whole .npy"),
        (lambda path: path.write_bytes(pickle.dumps(VECTORS)), "not a whole .npy"),
        (lambda path: np.save(path, VECTORS.astype(object)), "not a whole .npy"),
        (lambda path: np.save(path, VECTORS[0]), r"shape \(40,\)"),
        (lambda path: np.save(path, [TEXTS]), "one row of numbers"),
    ],
)
def test_another_file_is_refused(tmp_path, save, message):
    save(tmp_path / "v.npy")
    with pytest.raises(CeilError, match=message):
        read_vectors(tmp_path / "v.npy")


def test_a_vector_too_long_for_excel_is_refused_there_and_whole_in_csv(tmp_path):
    vector = np.random.default_rng(0).normal(size=3072).astype(np.float32)
    table = pa.table({"text": ["late"], "v": [vector]})
    with pytest.raises(CeilError, match=r"row 2.*'v'.*Write CSV"):
        WRITERS[".xlsx"](table, tmp_path / "out.xlsx")
    WRITERS[".csv"](table, tmp_path / "out.csv")
    np.testing.assert_array_equal(column_vectors(read_table(tmp_path / "out.csv"), "v"), [vector])
