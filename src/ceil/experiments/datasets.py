"""A catalog entry's file: fetching it, and reading its format into ids, texts and labels."""

import json
import os
import shutil
import warnings
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import pyarrow as pa

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.files import whole_file
from ceil.experiments.config import Dataset
from ceil.io.columns import column_texts, find_column, text_column
from ceil.io.tables import read_table
from ceil.text.cleaning import Cleaner
from ceil.text.corpus import Corpus, text_hashes, tidy
from ceil.text.duplicates import near_duplicates

#: A text and its label.
Row = tuple[Any, Any]


def fetch(url: str, sha256: str, target: Path) -> None:
    """Put the file at `target`, from the `CEIL_DATA` folder if that holds one of the same name."""
    import pooch

    folder, address = os.environ.get("CEIL_DATA"), urlsplit(url)
    local = Path(url2pathname(address.path)) if address.scheme == "file" else None
    if folder and (mirrored := Path(folder).expanduser() / target.name).is_file():
        local = mirrored
    with whole_file(target) as draft:
        try:
            if local:
                shutil.copyfile(local, draft)
            else:
                kind = pooch.FTPDownloader if address.scheme == "ftp" else pooch.HTTPDownloader
                kind(timeout=60)(url, str(draft), None)
        except (OSError, ValueError) as error:
            state = f"it is {folder}, which lacks the file" if folder else "it is not set"
            raise CeilError(
                f"Cannot download {target.name} from {url} ({error}). Put the file in a folder "
                f"and name that in CEIL_DATA ({state}). `make demo` needs no dataset."
            ) from error
        if (found := pooch.file_hash(str(draft))) != sha256.lower():
            raise CeilError(
                f"{local or url} has the SHA-256 {found}, but {target.name} should have {sha256}. "
                "Fetch it again, or correct the dataset's `sha256`."
            )


def load_dataset(path: Path, dataset: Dataset) -> pa.Table:
    """`id`, `text`, `label` and any `group`, in the order of the texts' hashes.

    An id is a row number from 1.
    """
    found = read_rows(path, dataset)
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
    if not dataset.raw:
        texts = _cleaned(texts, path)
    table = pa.table({"id": list(rows), "text": texts, "label": pa.array(labels, pa.string())})
    if dataset.group_by:
        table = table.append_column("group", pa.array([groups[number] for number in rows]))
    return table.take(np.argsort(text_hashes(texts), kind="stable")[: dataset.sample])


def read_rows(path: Path, dataset: Dataset) -> Sequence[tuple[Any, ...]]:
    """Every row of the file: its text, its label and, in a table, its group."""
    if dataset.format == "table":
        return _table_rows(path, dataset)
    return _rakib_rows(path, dataset) if dataset.format == "rakib" else _clinc_rows(path, dataset)


def _cleaned(texts: Sequence[str], path: Path) -> tuple[str, ...]:
    """Each text as the estimator would fit on it."""
    corpus = Corpus.of(texts)
    cleaner = Cleaner.learn(corpus.texts)
    if cleaner.summary:
        warnings.warn(f"{path}: {cleaner.summary}", CeilWarning, stacklevel=2)
    corpus = corpus.rewritten(cleaner.clean(corpus.texts))
    return tuple(corpus.texts_at(near_duplicates(corpus.texts)[corpus.rows]))


def _unambiguous(rows: dict[int, Row], groups: dict[int, str]) -> dict[int, Row]:
    labels, first = defaultdict(set), dict[tuple[str, str], int]()
    for number, (text, label) in rows.items():
        labels[groups[number], text].add(label)
        first.setdefault((groups[number], text), number)
    return {number: rows[number] for key, number in first.items() if len(labels[key]) == 1}


def _table_rows(path: Path, dataset: Dataset) -> list[tuple[str | None, ...]]:
    """Each row's text, label and group, from any file that `ceil cluster` reads."""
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


def _rakib_rows(path: Path, dataset: Dataset) -> list[tuple[str, str]]:
    """`label<TAB>text` lines with no header and no quoting, as Rakib et al. distribute them."""
    rows = []
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, start=1):
            label, tab, text = line.partition("\t")
            if line.strip() and not tab:
                raise CeilError(f"{path}, line {number}: expected a label, a tab and a text.")
            rows.append((tidy(text), label.strip()))
    return rows


def _clinc_rows(path: Path, dataset: Dataset) -> list[tuple[str, str]]:
    """One split of CLINC150's JSON. The out-of-scope texts are splits of their own."""
    splits, split = json.loads(path.read_bytes()), dataset.split or "train"
    if split not in splits:
        raise CeilError(
            f"{path} has no split {split!r}. Set the dataset's `split` to one of: "
            f"{', '.join(splits)}."
        )
    return [(tidy(text), label) for text, label in splits[split]]
