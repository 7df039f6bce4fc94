"""Any file that `ceil cluster` reads."""

import warnings
from pathlib import Path

from ceil.data.readers import column_texts, read_table, text_column
from ceil.errors import CeilWarning
from ceil.settings.dataset import Dataset


def read_rows(path: Path, dataset: Dataset) -> list[tuple[str | None, str | None]]:
    table = read_table(path)
    for note in table.notes:
        warnings.warn(note, CeilWarning, stacklevel=2)
    texts = column_texts(table, text_column(table, dataset.text, "the dataset's `text` key"))
    if dataset.label is None:
        return [(text, None) for text in texts]
    return list(zip(texts, column_texts(table, dataset.label), strict=True))
