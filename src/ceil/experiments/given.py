"""What a researcher brings beside a dataset: vectors for its texts, and other tools' clusters."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from ceil.base.errors import CeilError, quote
from ceil.experiments.config import Dataset
from ceil.experiments.datasets import read_rows
from ceil.io.arguments import as_matrix
from ceil.io.columns import column_texts
from ceil.io.grid import Layout
from ceil.io.tables import UserTable, read_table
from ceil.io.vectors import column_vectors, read_vectors
from ceil.text.words import fold


def own_vectors(source: Path, dataset: Dataset, file: str | None, ids: np.ndarray) -> np.ndarray:
    """The vectors of the source's rows with these numbers, from `file` or else from a column."""
    name = file or f"{source}, column {dataset.vectors!r}"
    found = read_vectors(file) if file else column_vectors(read_table(source), str(dataset.vectors))
    if len(found) != (n_rows := len(read_rows(source, dataset))):
        raise CeilError(
            f"{name} has {len(found):,} vectors for the {n_rows:,} rows of {source}. "
            "Save one for each row, in the file's order."
        )
    vectors = as_matrix(found[ids - 1], name)
    if len(faulty := ids[~np.isfinite(vectors).all(axis=1)]):
        raise CeilError(f"{name}: row {faulty.min():,} has a text and no whole vector. Mend it.")
    return vectors


def read_assignments(
    path: Path, column: str, source: Path, dataset: Dataset, ours: pa.Table
) -> pa.Array:
    """Another tool's cluster for each row of `ours`, the dataset's `id` and `text`, from 0."""
    table, ids = read_table(path, Layout(header=1)), ours["id"].to_numpy()
    numbers = _row_numbers(table, [row[0] for row in read_rows(source, dataset)], ours)
    clusters = dict(zip(numbers, column_texts(table, column), strict=True))
    if missing := [number for number in ids.tolist() if clusters.get(number) is None]:
        raise CeilError(
            f"{path} has no {column!r} for {len(missing):,} of the dataset's texts, first for row "
            f"{min(missing):,} of {source}. A score is of all texts: give each one a cluster."
        )
    _, labels, sizes = np.unique(
        [str(clusters[number]) for number in ids.tolist()], return_inverse=True, return_counts=True
    )
    return pa.array(np.argsort(np.argsort(-sizes, kind="stable"))[labels])


def _row_numbers(table: UserTable, texts: list[str | None], ours: pa.Table) -> list[int]:
    """Which of the source's rows each of the table's is: by `text`, by `id`, or in order."""
    names = set(map(fold, table.table.column_names))
    cells = column_texts(table, "id") if "id" in names else []
    numbers = [int(cell) if cell and cell.isdecimal() else 0 for cell in cells]
    if "text" in names:
        # The workflow's own table of texts has them cleaned, and no longer as the source does.
        cleaned = dict(zip(*ours.select(["id", "text"]).to_pydict().values(), strict=True))
        from_ours = list(map(cleaned.get, numbers)) == column_texts(table, "text")
        return numbers if from_ours else _by_text(table, texts)
    if numbers:
        if len(set(numbers)) < len(numbers) or not 0 < min(numbers) <= max(numbers) <= len(texts):
            raise CeilError(
                f"{table.name}: its `id` must be the dataset's row numbers, from 1 to "
                f"{len(texts):,} and each once. Mend them, or give a column `text`."
            )
        return numbers
    if len(table.table) != len(texts):
        raise CeilError(
            f"{table.name} has {len(table.table):,} rows, and the dataset {len(texts):,}. "
            "Give a row for each, or a column `text` or `id`."
        )
    return list(range(1, len(texts) + 1))


def _by_text(table: UserTable, texts: list[str | None]) -> list[int]:
    """A text's copies take the table's rows with that text in turn."""
    rows: dict[str | None, list[int]] = {}
    for number, text in reversed(list(enumerate(texts, start=1))):
        rows.setdefault(text, []).append(number)
    numbers = []
    for text in column_texts(table, "text"):
        if text and not rows.get(text):
            raise CeilError(
                f"{table.name} has the text {quote(text)} more often than the dataset has. "
                "Is it another dataset's? If the tool changed the texts, give `id` in their place."
            )
        numbers.append(rows[text].pop() if text else 0)
    return numbers
