"""From texts and a template to token ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from ceil.errors import CeilError
from ceil.settings import MASK, TEXT


@dataclass(frozen=True)
class Tokens:
    """The token ids of many texts, end to end."""

    ids: np.ndarray
    #: Text i is `ids[offsets[i]:offsets[i + 1]]`.
    offsets: np.ndarray
    #: Where in each text the token that is read stands: [MASK], or else [CLS].
    slots: np.ndarray
    #: Whether each text was cut to fit.
    cut: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def n_distinct(self) -> int:
        """Texts that differ only in case, say, may have the same tokens."""
        return len({ids.tobytes() for ids in np.split(self.ids, self.offsets[1:-1])})

    def positions(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Indices into `ids` (rows × longest), and which of them are not padding."""
        starts, ends = self.offsets[rows, None], self.offsets[rows + 1, None]
        positions = starts + np.arange((ends - starts).max())
        return np.minimum(positions, ends - 1), positions < ends

    def equal_length_batches(self, budget: int) -> list[np.ndarray]:
        """Rows in batches that need no padding, of about `budget` tokens each."""
        lengths = self.lengths
        batches = []
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            batches += np.array_split(rows, min(len(rows), -(-len(rows) * length // budget)))
        return batches


class Vocabulary:
    """A tokenizer that takes every text literally: `[MASK]` in a text is not the mask token."""

    def __init__(self, tokenizer: Tokenizer, special: dict[str, int]) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        self.tokenizer = tokenizer
        #: The ids of `cls`, `sep`, `mask`, `pad` and `unk`.
        self.special = special

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's token ids, with no special token."""
        # SentencePiece models hold `<mask>` and the like as ordinary pieces too.
        reserved, unknown = set(self.special.values()), self.special["unk"]
        encoded = self.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [[unknown if i in reserved else i for i in text.ids] for text in encoded]

    def prompt(self, texts: Sequence[str], template: str, max_length: int) -> Tokens:
        """Put each text into the template. A long text is cut; the template never is."""
        before, after, space = self._frame(template)
        room = max_length - len(before) - len(after)
        if room < 1:
            raise CeilError(
                f"The template {template!r} leaves no room for a text in {max_length} tokens. "
                "Shorten encoder.template or raise encoder.max_length."
            )
        bodies = self.ids([space + text for text in texts])
        rows = [before + body[:room] + after for body in bodies]
        mask = self.special["mask"]
        return Tokens(
            ids=np.fromiter(chain.from_iterable(rows), dtype=np.int64),
            offsets=np.cumsum([0, *map(len, rows)]),
            slots=np.array([row.index(mask) if MASK in template else 0 for row in rows]),
            cut=np.array([len(body) > room for body in bodies]),
        )

    def _frame(self, template: str) -> tuple[list[int], list[int], str]:
        """The ids before and after the text, and the space that byte-level models join to it."""
        sides: list[list[int]] = [[self.special["cls"]]]
        for part in filter(None, re.split(f"({re.escape(TEXT)}|{re.escape(MASK)})", template)):
            if part == TEXT:
                sides.append([])
            else:
                sides[-1] += (
                    [self.special["mask"]] if part == MASK else self.ids([part.rstrip()])[0]
                )
        return sides[0], [*sides[1], self.special["sep"]], " " * (f" {TEXT}" in template)
