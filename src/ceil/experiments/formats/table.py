"""Any file that `ceil cluster` reads."""

import warnings
from pathlib import Path

from ceil.errors import CeilError, CeilWarning
from ceil.experiments.config import Dataset
from ceil.io import column_texts, find_column, read_table, text_column


def read_rows(path: Path, dataset: Dataset) -> list[tuple[str | None, ...]]:
    """Each row's text, label and group."""
    table = read_table(path)
    for note in table.notes:
        warnings.warn(note, CeilWarning, stacklevel=2)
    taken = [find_column(table, name) for name in (dataset.label, dataset.group_by) if name]
    column = text_column(table, dataset.text, "the dataset's `text` key", besides=taken)
    if len({column, *taken}) <= len(taken):
        raise CeilError(f"{path}: `text`, `label` and `group_by` need a column each. Check them.")
    columns = [column, dataset.label, dataset.group_by]
    cells = [column_texts(table, name) if name else [None] * len(table.table) for name in columns]
    return list(zip(*cells, strict=True))
