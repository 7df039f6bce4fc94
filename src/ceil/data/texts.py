"""Whatever a program passes as texts, as a list of strings."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from ceil.data.corpus import Corpus
from ceil.data.tidy import tidy
from ceil.errors import CeilError, CeilWarning


@dataclass(frozen=True)
class UserTexts:
    """The texts that are there, and the way back to the caller's rows."""

    corpus: Corpus
    #: For each of the caller's rows, whether it has a text.
    present: np.ndarray

    @classmethod
    def of(cls, given: Any) -> "UserTexts":
        texts = [_text(value, row) for row, value in enumerate(_values(given))]
        present = np.array([bool(text) for text in texts], dtype=bool)
        return cls(Corpus.of([text for text in texts if text]), present)

    @property
    def indices(self) -> np.ndarray:
        """For each of the caller's rows, the index of its distinct text, or −1."""
        return self.by_row(np.arange(len(self.corpus.texts)), -1)

    @property
    def first_rows(self) -> np.ndarray:
        """For each distinct text, the first of the caller's rows that holds it."""
        return np.flatnonzero(self.present)[self.corpus.first_rows]

    def by_row(self, values: np.ndarray, blank: Any) -> np.ndarray:
        """One value a distinct text, as one value for each of the caller's rows."""
        rows = np.full((len(self.present), *values.shape[1:]), blank, dtype=values.dtype)
        rows[self.present] = values[self.corpus.rows]
        return rows


def warn_if_blank(present: np.ndarray, outcome: str) -> None:
    if blank := int((~present).sum()):
        rows = "1 row has" if blank == 1 else f"{blank:,} rows have"
        warnings.warn(f"{rows} no text ({outcome}).", CeilWarning, stacklevel=3)


def one_column(given: Any, what: str) -> Iterable[Any]:
    """The values of an iterable, or of an array or a table of one column."""
    if hasattr(given, "to_pylist"):
        return list(given.to_pylist())
    shape: Any = getattr(given, "shape", ())
    if len(shape) > 1:
        if shape[1:] != (1,):
            raise CeilError(f"Expected one column of {what}, but got shape {shape}. Choose one.")
        return np.asarray(given, dtype=object)[:, 0]
    return given


def _values(given: Any) -> Iterable[Any]:
    if isinstance(given, str | bytes):
        raise CeilError("Expected many texts, but got a single string. Put it in a list: [text].")
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise CeilError(f"Expected a list of texts, but got {type(given).__name__}.")
    return one_column(given, "texts")


def _text(value: Any, row: int) -> str:
    if isinstance(value, str):
        # Half a surrogate pair is legal in a Python string, but not in a tokenizer.
        return tidy(value.encode(errors="replace").decode())
    if pd.isna(value) is True:
        return ""
    if isinstance(value, Number):
        return str(value)
    raise CeilError(f"Item {row} is {type(value).__name__}, not a text. Pass strings.")
