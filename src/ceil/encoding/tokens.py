"""From texts and a template to token ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer, normalizers, pre_tokenizers

from ceil.base.errors import CeilError
from ceil.base.settings import MASK, TEXT
from ceil.encoding.folder import read_json

ROLES = ("cls", "sep", "mask", "pad", "unk")
_BRACKETS, _ANGLES = "[CLS] [SEP] [MASK] [PAD] [UNK]", "<s> </s> <mask> <pad> <unk>"
#: The kinds of tokenizer that are read without transformers, and their default tokens for `ROLES`.
_KINDS = {
    "bert": _BRACKETS,
    "distilbert": _BRACKETS,
    "mpnet": "<s> </s> <mask> <pad> [UNK]",
    "roberta": _ANGLES,
    "xlmroberta": _ANGLES,
    "pretrained": "",
    "tokenizersbackend": "",
}
#: Texts that are tokenized at a time. The tokenizer's output is many times the size of the ids.
_CHUNK = 2000
_ENGLISH = (" although", " themselves", " neighborhood", " throughout")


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

    def __init__(self, tokenizer: Tokenizer, special: dict[str, int], prefix: str = "") -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        self.tokenizer = tokenizer
        #: The id of each of `ROLES`.
        self.special = special
        #: What goes before every text, inside any template.
        self.prefix = prefix

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's token ids, with no special token."""
        # SentencePiece models hold `<mask>` and the like as ordinary pieces too.
        reserved, unknown = set(self.special.values()), self.special["unk"]
        encoded = self.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [[unknown if i in reserved else i for i in text.ids] for text in encoded]

    def prompt(self, texts: Sequence[str], template: str, max_length: int) -> Tokens:
        """Put each text into the template. A long text is cut, but no prefix or template."""
        before, after, space = self._frame(template)
        room = max_length - len(before) - len(after)
        if room < 1:
            raise CeilError(
                f"The template {template!r} leaves no room for a text in {max_length} tokens. "
                "Shorten encoder.template or raise encoder.max_length."
            )
        if self.prefix and len(self.ids([space + self.prefix.rstrip()])[0]) >= room:
            raise long_prefix(self.prefix, max_length)
        ids, sizes = [np.zeros(0, np.int64)], np.zeros(len(texts), np.int64)
        for start in range(0, len(texts), _CHUNK):
            bodies = self.ids([space + self.prefix + t for t in texts[start : start + _CHUNK]])
            sizes[start : start + _CHUNK] = [len(body) for body in bodies]
            rows = (before + body[:room] + after for body in bodies)
            ids.append(np.fromiter(chain.from_iterable(rows), np.int64))
        kept, frame = np.minimum(sizes, room), before + after
        slot = frame.index(self.special["mask"]) if MASK in template else 0
        return Tokens(
            ids=np.concatenate(ids),
            offsets=np.r_[0, np.cumsum(kept + len(frame))],
            slots=slot + kept * (slot >= len(before)),
            cut=sizes > room,
        )

    def template_length(self, template: str) -> int:
        """How many tokens the template adds to those of a plain text."""
        before, after, _ = self._frame(template)
        return len(before) + len(after) - 2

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


def long_prefix(prefix: str, max_length: int) -> CeilError:
    return CeilError(
        f"The prefix {prefix!r} leaves no room for a text in {max_length} tokens. "
        "Shorten encoder.prefix or raise encoder.max_length."
    )


def read_tokenizer(folder: Path, family: str) -> tuple[Tokenizer, dict[str, Any]] | None:
    """The tokenizer as transformers builds it, with its special ids; None if only that can tell."""
    given = read_json(folder / "tokenizer_config.json")
    config = read_json(folder / "config.json")
    name = given.get("tokenizer_class") or config.get("tokenizer_class", family)
    kind = re.sub(r"Tokenizer(Fast)?$|-", "", name or family).lower()
    if kind not in _KINDS or not (path := folder / "tokenizer.json").is_file():
        return None
    tokenizer = Tokenizer.from_file(str(path))
    # Where the two files disagree, transformers follows the config.
    if kind in {"bert", "distilbert", "mpnet"}:
        tokenizer.normalizer = normalizers.BertNormalizer(
            handle_chinese_chars=given.get("tokenize_chinese_chars", True),
            strip_accents=given.get("strip_accents"),
            lowercase=given.get("do_lower_case", True),
        )
    elif kind == "roberta":
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(bool(given.get("add_prefix_space")))
    elif kind == "xlmroberta":
        scheme = "always" if given.get("add_prefix_space", True) else "never"
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace(prepend_scheme=scheme)]
        )

    defaults, special = dict(zip(ROLES, _KINDS[kind].split(), strict=False)), {}
    for role in ROLES:
        key = f"{role}_token"
        token = given.get(key) or read_json(folder / "special_tokens_map.json").get(key)
        token = token["content"] if isinstance(token, dict) else token or defaults.get(role, "")
        special[role] = tokenizer.token_to_id(token)
    return None if None in special.values() else (tokenizer, special)


def english_only(tokenizer: Tokenizer) -> bool:
    """A small vocabulary in which long, common English words are single tokens."""
    whole = all(len(tokenizer.encode(word, add_special_tokens=False)) == 1 for word in _ENGLISH)
    return whole and tokenizer.get_vocab_size(with_added_tokens=False) < 100_000
