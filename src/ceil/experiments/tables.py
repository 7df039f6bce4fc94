"""The Parquet and safetensors files between stages. Each says what format it is in."""

import hashlib
import json
from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ceil.base.errors import CeilError, check_format
from ceil.base.files import whole_file
from ceil.experiments.job import job_record
from ceil.experiments.records import stored_about
from ceil.text.corpus import Corpus

FORMAT = 1
FilePath = str | PathLike[str]


def write_table(path: FilePath, table: pa.Table, **about: Any) -> None:
    """Write `table`, with `about`, the format version and the job's record in its metadata."""
    table = table.replace_schema_metadata(_stamp(about, _serialized(table)))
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
        draft.write_bytes(save(weights, _stamp(about, save(weights))))


def read_weights(path: FilePath) -> dict[str, np.ndarray]:
    read_about(path)
    with safe_open(path, "np") as file:
        return {name: file.get_tensor(name) for name in list(file.keys())}


def write_words(path: FilePath, vectors: Mapping[str, np.ndarray], **about: Any) -> None:
    matrix = np.stack(list(vectors.values())) if vectors else np.empty((0, 1), np.float32)
    words = pa.array(list(vectors), pa.string())
    write_table(path, pa.table({"word": words, "vector": _to_arrow(matrix)}), **about)


def read_words(path: FilePath) -> dict[str, np.ndarray]:
    table = read_table(path)
    return dict(zip(table["word"].to_pylist(), to_numpy(table["vector"]), strict=True))


def read_about(path: FilePath) -> dict[str, Any]:
    """What was stored beside a table or weights."""
    try:
        about = stored_about(path)
    except (pa.ArrowInvalid, SafetensorError, KeyError, TypeError) as error:
        raise CeilError(f"{path} is cut off, or not ceil's. Delete it and run again.") from error
    check_format(path, about["format"], FORMAT)
    return about


def _stamp(about: Mapping[str, Any], held: Any) -> dict[str, str]:
    record = job_record() | {"contents": hashlib.sha256(held).hexdigest()[:16]}
    return {"ceil": json.dumps({"format": FORMAT, **about, "record": record})}


def _serialized(table: pa.Table) -> pa.Buffer:
    plain, sink = table.replace_schema_metadata().combine_chunks(), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, plain.schema) as stream:
        stream.write_table(plain)
    return sink.getvalue()


class TextTables:
    """A dataset's tables have a row for each id; stages have one for each distinct text."""

    def __init__(self, texts_path: FilePath) -> None:
        table = read_table(texts_path)
        self._ids = table["id"]
        self._corpus = Corpus.of(table["text"].to_pylist())
        self.texts, self.counts = self._corpus.texts, self._corpus.counts
        #: Of each distinct text's first row.
        self.first_ids = self._ids.to_numpy()[self._corpus.first_rows]

    def read(self, path: FilePath, column: str) -> np.ndarray:
        table = read_table(path, ["id", column])
        if not table["id"].equals(self._ids):
            raise CeilError(f"{path} is for other texts than the dataset's. Delete it and rerun.")
        return to_numpy(table[column])[self._corpus.first_rows]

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
        return array.values.to_numpy().reshape(len(array), array.type.list_size)
    return array.to_numpy(zero_copy_only=False)


def _to_arrow(values: np.ndarray) -> pa.Array:
    flat = pa.array(values.ravel())
    return flat if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])
