"""Whatever a program passes as texts, as a list of strings."""

import hashlib
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from ceil.errors import CeilError, CeilWarning

# Terminal colours, the padding of fixed-width exports, and byte-order marks of joined files.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\ufeff]")


def tidy(text: str) -> str:
    if not text.isprintable():
        text = _INVISIBLE.sub("", text).replace("\r\n", "\n").replace("\xa0", " ")
    return unicodedata.normalize("NFC", text.strip())


def text_hashes(texts: Sequence[str]) -> np.ndarray:
    """A 64-bit hash of each text's content."""
    digests = (
        hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
        for text in texts
    )
    return np.frombuffer(b"".join(digests), dtype=">u8").astype(np.uint64)


@dataclass(frozen=True)
class Corpus:
    """Stages see `texts` alone, so duplicates are encoded once and always share a cluster."""

    #: Distinct, in the order of their hashes.
    texts: list[str]
    #: For each row that was given, the index of its text.
    rows: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Corpus":
        distinct = sorted(set(texts))
        ordered = [distinct[i] for i in np.argsort(text_hashes(distinct), kind="stable")]
        index = {text: i for i, text in enumerate(ordered)}
        return cls(ordered, np.array([index[text] for text in texts], dtype=np.int64))

    def among(self, indices: np.ndarray) -> "Corpus":
        """The texts at these sorted indices, with their rows."""
        rows = self.rows[np.isin(self.rows, indices)]
        return Corpus([self.texts[i] for i in indices.tolist()], np.searchsorted(indices, rows))

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.rows)

    @property
    def first_rows(self) -> np.ndarray:
        """For each distinct text, the first row that holds it."""
        return np.unique(self.rows, return_index=True)[1]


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


_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


class TextFinder:
    """From a text, as a person would copy it, to a row that holds it."""

    def __init__(self, given: UserTexts) -> None:
        self.n_rows = len(given.present)
        self._given, self._texts, self._indices = given, given.corpus.texts, given.indices

    def find(self, text: str) -> int | None:
        """The text itself, or else the only one that differs in case, spaces or quote marks."""
        text = tidy(text)
        for form in (text, text.removeprefix("'")):
            if form in self._exact:
                return self._exact[form]
        return self._loose.get(_loosely(text))

    def holds(self, row: int, text: str) -> bool:
        index = self._indices[row] if 0 <= row < self.n_rows else -1
        return index >= 0 and _loosely(self._texts[index]) == _loosely(tidy(text))

    @cached_property
    def _exact(self) -> dict[str, int]:
        return dict(zip(self._texts, self._given.first_rows.tolist(), strict=True))

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        rows: dict[str, int | None] = {}
        for text, row in self._exact.items():
            key = _loosely(text)
            rows[key] = None if key in rows or not key else row
        return rows


def _loosely(text: str) -> str:
    return " ".join(text.translate(_STRAIGHT).lstrip("'").casefold().split())
