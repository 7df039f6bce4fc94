"""The Parquet and safetensors files between stages. Each says what format it is in."""

import json
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ceil.errors import CeilError, check_format
from ceil.io.files import whole_file
from ceil.text.corpus import Corpus

FORMAT = 1
FilePath = str | PathLike[str]


def write_table(path: FilePath, table: pa.Table, **about: Any) -> None:
    """Write `table`, with `about` and the format version in its metadata."""
    table = table.replace_schema_metadata(_stamp(about))
    # Vectors neither repeat nor compress, and trying costs more than writing them.
    small = [field.name for field in table.schema if not pa.types.is_fixed_size_list(field.type)]
    with whole_file(path) as draft:
        pq.write_table(
            table,
            draft,
            use_dictionary=small,
            write_statistics=small,
            compression=dict.fromkeys(small, "zstd"),
            write_page_checksum=True,
        )


def read_table(path: FilePath, columns: list[str] | None = None) -> pa.Table:
    read_about(path)
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        try:
            return file.read(columns, use_threads=False)
        except (OSError, pa.ArrowInvalid) as error:
            raise CeilError(f"{path} is damaged ({error}). Delete it and run again.") from error


def write_weights(path: FilePath, weights: dict[str, np.ndarray], **about: Any) -> None:
    with whole_file(path) as draft:
        draft.write_bytes(save(weights, _stamp(about)))


def read_weights(path: FilePath) -> dict[str, np.ndarray]:
    read_about(path)
    with safe_open(path, "np") as file:
        return {name: file.get_tensor(name) for name in list(file.keys())}


def read_about(path: FilePath) -> dict[str, Any]:
    """What was stored beside a table or weights."""
    try:
        if str(path).endswith(".safetensors"):
            with safe_open(path, "np") as file:
                about: dict[str, Any] = json.loads(file.metadata()["ceil"])
        else:
            about = json.loads(pq.read_schema(path).metadata[b"ceil"])
    except (pa.ArrowInvalid, SafetensorError, KeyError, TypeError) as error:
        raise CeilError(f"{path} is cut off, or not ceil's. Delete it and run again.") from error
    check_format(path, about["format"], FORMAT)
    return about


def made_with(tables: Iterable[FilePath]) -> dict[str, list[Any]]:
    """The `hardware` and the `models` that these tables name, for a table made from them."""
    abouts = list(map(read_about, tables))
    return {
        "hardware": sorted({name for about in abouts for name in about["hardware"]}),
        "models": sorted({tuple(model) for about in abouts for model in about.get("models", [])}),
    }


def has_vectors(path: FilePath) -> bool:
    return "vector" in pq.read_schema(path).names


def _stamp(about: Mapping[str, Any]) -> dict[str, str]:
    return {"ceil": json.dumps({"format": FORMAT, **about})}


class TextTables:
    """A dataset's tables have a row for each id; stages have one for each distinct text."""

    def __init__(self, texts_path: FilePath) -> None:
        table = read_table(texts_path)
        self._ids = table["id"]
        self._corpus = Corpus.of(table["text"].to_pylist())
        self.texts, self.counts = self._corpus.texts, self._corpus.counts

    def read(self, path: FilePath, column: str) -> np.ndarray:
        table = read_table(path, ["id", column])
        if not table["id"].equals(self._ids):
            raise CeilError(f"{path} is for other texts than the dataset's. Delete it and rerun.")
        return to_numpy(table[column])[self._corpus.first_rows]

    def read_vectors(self, clusters: FilePath, embeddings: FilePath) -> np.ndarray:
        """The vectors that were clustered: the clusterer's own, or else the encoder's."""
        return self.read(clusters if has_vectors(clusters) else embeddings, "vector")

    def write(self, path: FilePath, columns: Mapping[str, np.ndarray | None], **about: Any) -> None:
        """Write `id` and the columns that are not None."""
        arrays = {
            name: _to_arrow(values[self._corpus.rows])
            for name, values in columns.items()
            if values is not None
        }
        write_table(path, pa.table({"id": self._ids, **arrays}), **about)


def to_numpy(column: pa.ChunkedArray) -> np.ndarray:
    array = column.combine_chunks()
    if pa.types.is_fixed_size_list(array.type):
        return array.values.to_numpy().reshape(len(array), -1)
    return array.to_numpy(zero_copy_only=False)


def _to_arrow(values: np.ndarray) -> pa.Array:
    flat = pa.array(values.ravel())
    return flat if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])
