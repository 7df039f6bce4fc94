"""The corpus: the one container of a user's texts, from the reader to the stages."""

import hashlib
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Number
from typing import Any

import numpy as np

from ceil.base.errors import CeilError, CeilWarning

# Terminal colours, the padding of fixed-width exports, and byte-order marks of joined files.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\ufeff]")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Corpus:
    """Distinct texts, and the way back to the rows that hold them.

    Stages see `texts` alone. So a file's order tells them nothing, and duplicates are encoded
    once and always share a cluster.
    """

    #: In the order of their `hashes`, which is as good as random.
    texts: list[str]
    hashes: np.ndarray
    #: For each row, the index of its text; −1 where it has none.
    rows: np.ndarray
    #: What the user calls each row: its position in Python, its number from 1 in a file.
    numbers: np.ndarray
    #: The user's own vectors (rows × width), in place of an encoder's.
    vectors: np.ndarray | None = None

    @classmethod
    def of(cls, given: Any, first_number: int = 0) -> "Corpus":
        """From any iterable of strings, an array or a table of one column, or a corpus."""
        if isinstance(given, Corpus):
            return given
        if isinstance(given, str | bytes):
            raise CeilError(
                "Expected many texts, but got a single string. Put it in a list: [text]."
            )
        if isinstance(given, Mapping) or not isinstance(given, Iterable):
            raise CeilError(f"Expected a list of texts, but got {type(given).__name__}.")
        by_row = [_text(value, row) for row, value in enumerate(one_column(given, "texts"))]
        distinct = sorted(set(by_row) - {""})
        hashes = text_hashes(distinct)
        order = np.argsort(hashes, kind="stable")
        texts = [distinct[i] for i in order.tolist()]
        index = {text: i for i, text in enumerate(texts)}
        rows = np.array([index.get(text, -1) for text in by_row], dtype=np.int64)
        return cls(texts, hashes[order], rows, first_number + np.arange(len(rows)))

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each text."""
        return np.bincount(self.rows[self.rows >= 0])

    @cached_property
    def first_rows(self) -> np.ndarray:
        """For each text, the first row that holds it."""
        texts, rows = np.unique(self.rows, return_index=True)
        return rows[texts >= 0]

    def by_row(self, values: np.ndarray, blank: Any) -> np.ndarray:
        """One value a text, as one value a row."""
        rows = np.full((len(self.rows), *values.shape[1:]), blank, dtype=values.dtype)
        rows[self.rows >= 0] = values[self.rows[self.rows >= 0]]
        return rows

    def take(self, rows: np.ndarray) -> "Corpus":
        """These rows alone, each of which has a text."""
        kept, indices = np.unique_inverse(self.rows[rows])
        vectors = None if self.vectors is None else self.vectors[rows]
        return Corpus(self.texts_at(kept), self.hashes[kept], indices, self.numbers[rows], vectors)

    def rewritten(self, texts: list[str]) -> "Corpus":
        """The same rows, with one of `texts` in place of each text. Those now equal become one."""
        if texts == self.texts:
            return self
        new = Corpus.of(texts)
        return replace(self, texts=new.texts, hashes=new.hashes, rows=self.by_row(new.rows, -1))

    def extended(self, texts: list[str]) -> "Corpus":
        """With a row for each of `texts` after its own."""
        if not texts:
            return self
        new, n_texts = Corpus.of(self.texts + texts), len(self.texts)
        rows = np.append(self.by_row(new.rows[:n_texts], -1), new.rows[n_texts:])
        numbers = np.append(self.numbers, self.numbers.max(initial=0) + 1 + np.arange(len(texts)))
        return Corpus(new.texts, new.hashes, rows, numbers)

    def texts_at(self, indices: np.ndarray) -> list[str]:
        return [self.texts[index] for index in indices.tolist()]

    def with_vectors(self, vectors: np.ndarray) -> "Corpus":
        if len(vectors) != len(self.rows):
            raise CeilError(
                f"There are {len(vectors):,} vectors for {len(self.rows):,} rows. Give one for "
                "each row, in the same order, also for rows with no text."
            )
        return replace(self, vectors=vectors)

    def find(self, text: str) -> int | None:
        """A row with this text, or with the only one that differs in case, spaces or quotes."""
        text = tidy(text)
        for form in (text, text.removeprefix("'")):
            if form in self._exact:
                return self._exact[form]
        return self._loose.get(_loosely(text))

    def holds(self, row: int, text: str) -> bool:
        """Whether the row has this text, as a person would copy it."""
        index = self.rows[row] if 0 <= row < len(self.rows) else -1
        return bool(index >= 0) and _loosely(self.texts[index]) == _loosely(tidy(text))

    def warn_if_blank(self, outcome: str) -> None:
        if blank := int((self.rows < 0).sum()):
            rows = "1 row has" if blank == 1 else f"{blank:,} rows have"
            warnings.warn(f"{rows} no text ({outcome}).", CeilWarning, stacklevel=3)

    @cached_property
    def _exact(self) -> dict[str, int]:
        return dict(zip(self.texts, self.first_rows.tolist(), strict=True))

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        rows: dict[str, int | None] = {}
        for text, row in self._exact.items():
            key = _loosely(text)
            rows[key] = None if key in rows or not key else row
        return rows


def tidy(text: str) -> str:
    """One spelling for texts that look the same, whichever way they came in."""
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


def is_missing(value: Any) -> bool:
    if value is None or isinstance(value, str):
        return value is None
    import pandas as pd  # Late, as the workflow's jobs have strings alone.

    return pd.isna(value) is True


def _text(value: Any, row: int) -> str:
    if isinstance(value, str):
        # Half a surrogate pair is legal in a Python string, but not in a tokenizer.
        return tidy(value if value.isascii() else value.encode(errors="replace").decode())
    if is_missing(value):
        return ""
    if isinstance(value, Number):
        return str(value)
    raise CeilError(f"Item {row} is {type(value).__name__}, not a text. Pass strings.")


def _loosely(text: str) -> str:
    return " ".join(text.translate(_STRAIGHT).lstrip("'").casefold().split())
