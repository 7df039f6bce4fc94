"""Reads a catalog entry's file into ids, texts and labels."""

import warnings
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ceil.errors import CeilError, CeilWarning
from ceil.experiments.config import Dataset
from ceil.text.corpus import text_hashes

#: A text and its label.
Row = tuple[Any, Any]


def load_dataset(path: Path, dataset: Dataset) -> pa.Table:
    """`id`, `text`, `label` and any `group`, in the order of the texts' hashes.

    An id is a row number from 1.
    """
    reader = import_module(dataset.reader)
    found = reader.read_rows(path, dataset)
    rows = {number: row[:2] for number, row in enumerate(found, start=1) if row[0]}
    if not rows:
        raise CeilError(f"{path} holds no texts.")
    if blank := len(found) - len(rows):
        warnings.warn(f"{path}: left out {blank} rows with no text.", CeilWarning, stacklevel=2)
    groups = dict.fromkeys(rows, "")
    if dataset.group_by:
        groups = {number: found[number - 1][2] or "" for number in rows}
        # No cluster spans groups, so one label in two groups is two classes.
        rows = {n: (text, label and f"{groups[n]}: {label}") for n, (text, label) in rows.items()}
    if dataset.unambiguous:
        rows = _unambiguous(rows, groups)
    texts, labels = zip(*rows.values(), strict=True)
    table = pa.table({"id": list(rows), "text": texts, "label": pa.array(labels, pa.string())})
    if dataset.group_by:
        table = table.append_column("group", pa.array([groups[number] for number in rows]))
    return table.take(np.argsort(text_hashes(texts), kind="stable")[: dataset.sample])


def _unambiguous(rows: dict[int, Row], groups: dict[int, str]) -> dict[int, Row]:
    labels, first = defaultdict(set), dict[tuple[str, str], int]()
    for number, (text, label) in rows.items():
        labels[groups[number], text].add(label)
        first.setdefault((groups[number], text), number)
    return {number: rows[number] for key, number in first.items() if len(labels[key]) == 1}
