"""Which of the user's words a text mentions."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import regex

from ceil.base.errors import CeilError, quote
from ceil.text.words import SPACED_LETTER

_GAP = regex.compile(r"(?<=\w)\W+(?=\w)")
_LETTER = regex.compile(SPACED_LETTER, regex.V1)


def split_terms(cell: str) -> list[str]:
    """The words and phrases of a cell, which `;` separates."""
    terms = (" ".join(term.split()) for term in regex.split("[;；\n]", cell))
    return list(dict.fromkeys(term for term in terms if term.strip("*")))


def as_cell(terms: object) -> object:
    """A program may give them as a list."""
    return "; ".join(map(str, terms)) if isinstance(terms, list | tuple | set) else terms


def check_terms(terms: Mapping[str, Iterable[str]]) -> None:
    """Refuse a term that stands under two names."""
    owners: dict[str, str] = {}
    for name, own in terms.items():
        for term in own:
            if (other := owners.setdefault(_plain(term), name)) != name:
                raise CeilError(
                    f"{quote(term)} is among the words of both {quote(other)} and {quote(name)}. "
                    "A text has one cluster, so keep it under one of them."
                )


def first_mentioned(texts: Sequence[str], terms: Mapping[int, Iterable[str]]) -> np.ndarray:
    """For each text, the key of the term that it mentions first, or −1.

    A term is a whole word or phrase in any case. One that ends in `*` is the start of a word.
    """
    keyed = [(_plain(term), key) for key, own in terms.items() for term in own]
    if not keyed:
        return np.full(len(texts), -1)
    keyed.sort(key=lambda pair: -len(pair[0]))  # Of two that start at one place, the longer wins.
    pattern = regex.compile("|".join(f"({_pattern(term)})" for term, _ in keyed), regex.V1)
    matches = (pattern.search(_plain(text)) for text in texts)
    return np.array([keyed[match.lastindex - 1][1] if match else -1 for match in matches], np.int64)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _pattern(term: str) -> str:
    """Its parts may be written apart or together: "E. coli" finds "E.coli" and "ecoli"."""
    stem = term.rstrip("*")
    before = f"(?<!{SPACED_LETTER})" * bool(_LETTER.match(stem[0]))
    after = f"(?!{SPACED_LETTER})" * bool(stem == term and _LETTER.match(stem[-1]))
    return before + r"\W{0,3}".join(map(regex.escape, _GAP.split(stem))) + after
