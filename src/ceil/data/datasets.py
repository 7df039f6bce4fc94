"""Reads a catalog entry's file into ids, texts and labels."""

import json
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ceil.data.corpus import text_hashes
from ceil.data.readers import column_texts, find_column, read_table, text_column
from ceil.errors import CeilError, CeilWarning
from ceil.settings.dataset import Dataset

#: A text and its label.
Row = tuple[Any, Any]


def load_dataset(path: Path, dataset: Dataset) -> pa.Table:
    """`id`, `text` and `label`, in the order of the texts' hashes. An id is a row number from 1."""
    reader = {"table": _table_rows, "rakib": _rakib_rows, "clinc": _clinc_rows}[dataset.format]
    found = reader(path, dataset)
    rows = {number: row for number, row in enumerate(found, start=1) if row[0]}
    if not rows:
        raise CeilError(f"{path} holds no texts.")
    if blank := len(found) - len(rows):
        warnings.warn(f"{path}: left out {blank} rows with no text.", CeilWarning, stacklevel=2)
    if dataset.unambiguous:
        rows = _unambiguous(rows)
    texts, labels = zip(*rows.values(), strict=True)
    table = pa.table({"id": list(rows), "text": texts, "label": pa.array(labels, pa.string())})
    return table.take(np.argsort(text_hashes(texts), kind="stable")[: dataset.sample])


def _table_rows(path: Path, dataset: Dataset) -> list[Row]:
    table = read_table(path)
    for note in table.notes:
        warnings.warn(note, CeilWarning, stacklevel=2)
    texts = column_texts(table, text_column(table, dataset.text, "the dataset's `text` key"))
    if dataset.label is None:
        return [(text, None) for text in texts]
    return list(zip(texts, column_texts(table, find_column(table, dataset.label)), strict=True))


def _rakib_rows(path: Path, dataset: Dataset) -> list[Row]:
    rows = []
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, start=1):
            label, tab, text = line.partition("\t")
            if line.strip() and not tab:
                raise CeilError(f"{path}, line {number}: expected a label, a tab and a text.")
            rows.append((text.strip(), label.strip()))
    return rows


def _clinc_rows(path: Path, dataset: Dataset) -> list[Row]:
    return [(text.strip(), label) for text, label in json.loads(path.read_bytes())["train"]]


def _unambiguous(rows: dict[int, Row]) -> dict[int, Row]:
    labels, first = defaultdict(set), dict[str, int]()
    for number, (text, label) in rows.items():
        labels[text].add(label)
        first.setdefault(text, number)
    return {number: rows[number] for text, number in first.items() if len(labels[text]) == 1}
