"""The files that several commands read and write."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from joblib import cpu_count
from platformdirs import user_cache_path

from ceil.cli.terminal import printable, say
from ceil.errors import CeilError
from ceil.io import UserTable, find_column, read_table, text_column
from ceil.io.files import user_path
from ceil.io.writers import WRITERS, add_columns, check_fits_excel

_MOST_THREADS = 8
_LARGEST = 10


def thread_count(asked: int | None) -> int:
    return asked or min(cpu_count(), _MOST_THREADS)


def cache_folder() -> Path | None:
    folder = user_path(os.environ.get("CEIL_CACHE") or user_cache_path("ceil"))
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    say(f"Warning: cannot write to {folder}, so nothing is cached. CEIL_CACHE names another.")
    return None


def read_input(
    file: str, column: str | None, sheet: str, **others: str | None
) -> tuple[UserTable, str]:
    """The user's table, and the name of its text column, which is none of the `others`."""
    source = read_table(file)
    for note in source.notes:
        say(note)
    roles = {find_column(source, name): role for role, name in others.items() if name is not None}
    found = text_column(source, column, besides=roles)
    if found in roles:
        held, flag = {"labels": ("labels", "--labels"), "group_by": ("groups", "--group-by")}[
            roles[found]
        ]
        raise CeilError(
            f"The column {found!r} cannot hold both the texts and the {held}. "
            f"Check --text and {flag}."
        )
    if column is None:
        say(f"Taking the texts from the column {found!r}. --text chooses another.")
    if sheet == "xlsx":  # Before the work, rather than after it.
        check_fits_excel(source.table, "assignments.xlsx")
    return source, found


def assignment_files(sheet: str) -> list[str]:
    return ["assignments.parquet", f"assignments.{sheet}"]


def write_assignments(folder: Path, table: pa.Table, new: Mapping[str, Any], sheet: str) -> None:
    table, notes = add_columns(table, new)
    for note in notes:
        say(note)
    for name in assignment_files(sheet):
        WRITERS[Path(name).suffix](table, folder / name)


def print_largest(labels: np.ndarray, names: Sequence[str]) -> None:
    sizes = np.bincount(labels[labels >= 0], minlength=len(names))
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    print(f"{sizes.sum():,} texts in {len(order):,} clusters:\n\n  cluster    texts  name")
    for cluster in order[:_LARGEST]:
        print(f"  {cluster:7} {sizes[cluster]:8,}  {printable(names[cluster])}")
    print(f"  and {len(order) - _LARGEST:,} more\n" if len(order) > _LARGEST else "")
