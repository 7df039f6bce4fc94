"""Texts, labels, pairs, groups and vectors, as programs pass them to the estimator."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral, Number, Real
from typing import Any

import numpy as np
import pandas as pd

from ceil.base.errors import CeilError, CeilWarning, quote, warn_of
from ceil.cluster.guidance import Pair
from ceil.io.cells import as_text, whole_characters
from ceil.io.indexes import aligned, index_of, row_numbers
from ceil.text.corpus import Corpus, is_missing, one_column, tidy
from ceil.text.words import name_key

_WHOLE = re.compile(r"-?[0-9]+(\.0+)?")
_MINUS_ONE = re.compile(r"-1(\.0+)?")
_UNKNOWN = {"n/a", "#n/a", "<na>", "nan", "null", "-", "?"}
#: These may be classes too, as NA is beside EU.
_PLACEHOLDERS = {"na", "none", "-1"}
#: GRAPH decomposes a matrix of width × width.
_WIDEST = 8192


def given_corpus(texts: Any, vectors: Any) -> Corpus:
    corpus, index = Corpus.of(texts), index_of(texts)
    # Warnings and the report then give a row's label. A named index is a column, and stays out.
    numbers = row_numbers(index) if index is not None and index.name is None else None
    if numbers and max(map(abs, numbers)) < 2**53:  # As JavaScript needs.
        corpus = replace(corpus, numbers=np.array(numbers))
    if vectors is None:
        return corpus
    return corpus.with_vectors(as_matrix(aligned(vectors, index, "vectors"), "The vectors"))


def given_labels(given: Any, corpus: Corpus, index: pd.Index | None) -> dict[int, str]:
    """The known ones by position, from one for each row or from a mapping by position."""
    rows: Iterable[Any] = range(len(corpus.rows))
    if isinstance(given, Mapping):
        rows, given = [_row(key, "known_labels", corpus) for key in given], given.values()
    elif given is not None:
        given = aligned(given, index, "known_labels", gaps=True)
        given = one_a_row(given, "known_labels", len(corpus.rows))
    named = dict(zip(rows, class_names(given or ()), strict=False))
    if None in named:
        raise CeilError("known_labels names a text that is not in the input. Give its position.")
    return {row: name for row, name in named.items() if name}


def given_audit_labels(given: Any, n_rows: int) -> dict[int, str]:
    """By position, from a dict or from the table that `CEIL.audit` gave. A blank is ""."""
    if isinstance(given, pd.DataFrame) and "label" in given and "cluster_name" not in given:
        given = dict(zip(given.get("position", given.index), given["label"], strict=True))
    if not isinstance(given, Mapping):
        raise CeilError("answers must be the table that `audit` gave, or labels by position.")
    if beyond := [
        row for row in given if not isinstance(row, Integral) or row not in range(n_rows)
    ]:
        raise CeilError(f"answers holds {quote(beyond[0])}. Give positions from 0 to {n_rows - 1}.")
    return {int(row): _spelling(label, row) for row, label in given.items()}


def given_groups(given: Any, corpus: Corpus, index: pd.Index | None) -> list[str] | None:
    """Each row's group. Rows with none are the group ""."""
    if given is None:
        return None
    values = one_a_row(aligned(given, index, "groups"), "groups", len(corpus.rows))
    return [_spelling(value, row) for row, value in enumerate(values)]


def given_pairs(given: Any, name: str, corpus: Corpus) -> list[Pair]:
    """The argument `must_link` or `cannot_link`. Each end is a position or a text."""
    if given is None:
        return []
    if hasattr(given, "shape"):  # Iterating a DataFrame would give its columns' names.
        given = np.asarray(given, dtype=object)
    if not _is_collection(given):
        raise CeilError(f"{name} must be a list of pairs, such as [(0, 5)]; not {quote(given)}.")
    pairs, unknown = [], []
    for number, item in enumerate(given):
        place = item.place if isinstance(item, Pair) else f"{name}[{number}]"
        ends = list(item) if _is_collection(item) else []
        if len(ends) != 2:
            raise CeilError(
                f"{place} is {quote(item)}, not a pair. Pass a list of pairs, such as [(0, 5)]."
            )
        first, second = (_row(end, place, corpus) for end in ends)
        if first is None or second is None:
            unknown.append(f"{quote(ends[first is not None])} ({place})")
        else:
            pairs.append(Pair((first, second), name == "must_link", place))
    warn_of("Pairs that name a text which is not in the input are left out", unknown)
    return pairs


def as_matrix(given: Any, what: str) -> np.ndarray:
    """Rows of numbers, from an array, a table, or a list or column of vectors."""
    if hasattr(given, "toarray"):
        raise CeilError(f"{what} are sparse. Make them dense, as scikit-learn's TruncatedSVD does.")
    if hasattr(given, "detach"):  # A tensor, perhaps on a GPU.
        given = given.detach().float().cpu()
    try:
        matrix = np.asarray(given)
        if matrix.dtype == object:
            matrix = np.array(matrix.tolist(), dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise CeilError(f"{what} must be rows of numbers, all of one length.") from error
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or not matrix.shape[1]:
        raise CeilError(
            f"{what} must be rows of numbers, one for each text; not {matrix.dtype} values "
            f"of shape {matrix.shape}."
        )
    if matrix.shape[1] > _WIDEST:
        raise CeilError(
            f"{what} are {matrix.shape[1]:,} wide, past the limit of {_WIDEST:,}. "
            "Reduce them first, as PCA does."
        )
    return matrix


def class_names(values: Iterable[Any]) -> list[str | None]:
    """Missing and blank labels are unknown, and so is −1 where the numbers are all whole."""
    values = list(values)
    names = [_spelling(value, row) for row, value in enumerate(values)]
    numbers = [row for row, value in enumerate(values) if names[row] and isinstance(value, Number)]
    if all(_WHOLE.fullmatch(names[row]) for row in numbers):
        for row in numbers:
            # Gaps turn a column of integers into floats.
            names[row] = "" if values[row] == -1 else names[row].partition(".")[0]
    if all(_WHOLE.fullmatch(name) for name in names if name):
        names = ["" if _MINUS_ONE.fullmatch(name) else name for name in names]
    unknown = sorted({name for name in names if name.casefold() in _UNKNOWN})
    warn_of("These labels count as unknown, as empty ones do", list(map(quote, unknown)))
    names = ["" if name in unknown else name for name in names]
    usual = _usual_spellings(Counter(filter(None, names)))
    for name in sorted(set(usual.values())):
        if name.casefold() in _PLACEHOLDERS:
            _warn(f"The label {name!r} counts as a class. If it means unknown, leave it empty.")
    return [usual.get(name) for name in names]


def one_a_row(given: Any, name: str, n_rows: int) -> list[Any]:
    if not _is_collection(given):
        raise CeilError(f"{name} must be a list with one entry for each text; not {quote(given)}.")
    values = list(one_column(given, name))
    if len(values) != n_rows:
        raise CeilError(
            f"{name} has {len(values):,} entries for {n_rows:,} texts. "
            "Give one for each text, with None where it is unknown."
        )
    return values


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _row(end: Any, place: str, corpus: Corpus) -> int | None:
    if isinstance(end, str):
        return corpus.find(end)
    if isinstance(end, Real) and not isinstance(end, bool):
        position = float(end)
        if position.is_integer() and 0 <= position < len(corpus.rows):
            return int(position)
    raise CeilError(
        f"{place} holds {quote(end)}. Give a text, or its position from 0 to "
        f"{len(corpus.rows) - 1}."
    )


def _spelling(value: Any, row: int) -> str:
    if is_missing(value):
        return ""
    if isinstance(value, list | tuple | set | dict | np.ndarray):
        raise CeilError(
            f"Label {row} (from 0) is {type(value).__name__}. Give each text one label, or none."
        )
    return tidy(whole_characters(as_text(value)))


def _usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """Labels that differ only in case or spaces are one class, under its commonest spelling."""
    alike = defaultdict(list)
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        alike[name_key(name)].append(name)
    for names in alike.values():
        if len(names) > 1:
            listed = " and ".join(map(repr, names))
            _warn(f"The labels {listed} differ only in case or spaces, and count as {names[0]!r}.")
    return {name: names[0] for names in alike.values() for name in names}


def _warn(message: str) -> None:
    warnings.warn(message, CeilWarning, stacklevel=3)
