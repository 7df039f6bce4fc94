"""What `ceil cluster` and `ceil predict` both read and write."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ceil.cli.terminal import printable, say
from ceil.data.readers import UserTable, column_texts, read_table, text_column
from ceil.data.writers import add_columns, check_fits_excel, write_csv, write_xlsx

_MOST_THREADS = 8
_LARGEST = 10


def thread_count(asked: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return asked or min(cores or 1, _MOST_THREADS)


def read_texts(file: str, column: str | None, sheet: str) -> tuple[UserTable, list[str | None]]:
    source = read_table(file)
    for note in source.notes:
        say(note)
    found = text_column(source, column)
    if column is None:
        say(f"Taking the texts from the column {found!r}. --text chooses another.")
    if sheet == "xlsx":  # Before the work, rather than after it.
        check_fits_excel(source.table, "assignments.xlsx")
    return source, column_texts(source, found)


def assignment_files(sheet: str) -> list[str]:
    return ["assignments.parquet", f"assignments.{sheet}"]


def write_assignments(folder: Path, table: pa.Table, new: Mapping[str, Any], sheet: str) -> None:
    columns = {name: pa.array(values, from_pandas=True) for name, values in new.items()}
    table, notes = add_columns(table, columns)
    for note in notes:
        say(note)
    pq.write_table(table, folder / "assignments.parquet")
    (write_xlsx if sheet == "xlsx" else write_csv)(table, folder / f"assignments.{sheet}")


def print_largest(labels: np.ndarray, names: Sequence[str]) -> None:
    sizes = np.bincount(labels[labels >= 0], minlength=len(names))
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    print(f"{sizes.sum():,} texts in {len(order):,} clusters:\n\n  cluster    texts  name")
    for cluster in order[:_LARGEST]:
        print(f"  {cluster:7} {sizes[cluster]:8,}  {printable(names[cluster])}")
    print(f"  and {len(order) - _LARGEST:,} more\n" if len(order) > _LARGEST else "")
