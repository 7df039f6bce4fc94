"""A user's own vectors, from a .npy file or from a column of lists."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from ceil.base.errors import CeilError
from ceil.base.files import user_path
from ceil.io.cells import as_text
from ceil.io.columns import find_column
from ceil.io.tables import UserTable


def read_vectors(path: str | Path) -> np.ndarray:
    """The rows × width array in a .npy file, as float32. A float32 file stays mapped, read-only."""
    try:
        # Unlike `np.load`, this opens no pickle and no archive.
        stored = np.lib.format.open_memmap(user_path(path), mode="r")
    except OSError as error:
        raise CeilError(f"{path} cannot be read: {error.strerror}. Check its path.") from error
    except Exception as error:  # a damaged header raises whatever Python's parser does
        raise CeilError(
            f"{path} is not a whole .npy file of numbers. "
            "Save the vectors with numpy.save(path, numpy.stack(vectors))."
        ) from error
    if stored.ndim != 2 or not stored.size or stored.dtype.kind not in "fiu":
        raise CeilError(
            f"{path} holds {stored.dtype} values in the shape {stored.shape}. "
            "Save one row of numbers for each text."
        )
    return np.asarray(stored, np.float32)


def column_vectors(user_table: UserTable, name: str) -> np.ndarray:
    """The lists in a column, as float32 rows × width. A missing cell is a row of NaN."""
    name = find_column(user_table, name)
    column = user_table.table.column(name)
    vectors, first = None, 0
    for row, cell in enumerate(column):
        place = f"{user_table.name}, row {row + 1}: the cell in {name!r}"
        vector = _vector(cell, place)
        if not vector.size:
            continue
        if vectors is None:
            vectors, first = np.full((len(column), vector.size), np.nan, np.float32), row
        if vector.size != vectors.shape[1]:
            raise CeilError(
                f"{place} has {vector.size:,} numbers where row {first + 1} has "
                f"{vectors.shape[1]:,}. Make all vectors with one model."
            )
        vectors[row] = vector
    if vectors is None:
        raise CeilError(f"{user_table.name} has no vector in {name!r}. Choose another column.")
    return vectors


def _vector(cell: pa.Scalar, place: str) -> np.ndarray:
    """One cell's numbers; none where it is missing."""
    if isinstance(cell, pa.ListScalar) and cell.is_valid:
        values = cell.values
        if pa.types.is_floating(values.type) and not values.null_count:
            return np.from_dlpack(values)  # many times quicker than through text
    text = as_text(cell.as_py()).strip()
    if "..." in text:
        raise CeilError(
            f"{place} is cut short with '...', as NumPy prints a long array. "
            "Write each vector with .tolist(), or save them as Parquet or .npy."
        )
    # A list of NumPy's scalars prints as [np.float32(0.1), np.float32(0.2)].
    numbers = text.replace("np.float32(", "").replace("np.float64(", "").replace("),", ",")
    try:
        if text and text[0] + text[-1] not in ("[]", "()", "{}"):
            raise ValueError(text)
        return np.array(numbers.strip("[](){}").replace(",", " ").split(), np.float32)
    except ValueError:
        raise CeilError(
            f"{place} is not a whole list of numbers such as [0.1, 0.2]: it starts with "
            f"{text[:30]!r}. Mend it, or choose another column."
        ) from None
