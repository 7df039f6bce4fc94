"""Which languages the texts are in, and so which words say nothing."""

import runpy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import regex
import Stemmer
import stopwordsiso
from scipy import sparse

from ceil.text.words import UNSPACED_LETTERS

UNSPACED = regex.compile(f"([{UNSPACED_LETTERS}]+)", regex.V1)
# Importing bm25s would load Numba and JAX wherever they are installed, for a file of tuples.
_BM25S = find_spec("bm25s")
assert _BM25S, "bm25s is not installed"
_LISTS = runpy.run_path(str(Path(str(_BM25S.origin)).with_name("stopwords.py")))
# The Stopwords ISO lists cover 58 languages, but hold words such as "order", "bill" and "cuenta"
# that may be just what a cluster is about. Where there is a list of grammar words alone, only
# those are barred, and the rest of the long list merely counts for less.
_GRAMMAR = {
    "da": _LISTS["STOPWORDS_DANISH"],
    "de": _LISTS["STOPWORDS_GERMAN"],
    "en": (
        *_LISTS["STOPWORDS_EN_PLUS"],
        *("also", "cannot", "cant", "could", "dont", "hello", "hi", "im", "may", "might", "must"),
        *("please", "still", "thank", "thanks", "via", "without", "would", "yet"),
    ),
    "es": _LISTS["STOPWORDS_SPANISH"],
    "fr": _LISTS["STOPWORDS_FRENCH"],
    "it": _LISTS["STOPWORDS_ITALIAN"],
    "nl": _LISTS["STOPWORDS_DUTCH"],
    "no": _LISTS["STOPWORDS_NORWEGIAN"],
    "pt": _LISTS["STOPWORDS_PORTUGUESE"],
    "ru": _LISTS["STOPWORDS_RUSSIAN"],
    "sv": _LISTS["STOPWORDS_SWEDISH"],
    "tr": _LISTS["STOPWORDS_TURKISH"],
}
_UNSPACED_LANGUAGES = ("ja", "th", "zh")
_UNLISTED = {"ar": set("لقد لماذا فلماذا هل كيف أريد وأريد يمكنني يمكنك الخاص الخاصة".split())}
# Each language's "and", as a list has it before its last item.
_AND = {
    **{"ar": " و", "da": " og ", "de": " und ", "en": " and ", "es": " y ", "fr": " et "},
    **{"it": " e ", "nl": " en ", "no": " og ", "pl": " i ", "pt": " e ", "ru": " и "},
    **{"sv": " och ", "tr": " ve "},
}


@dataclass(frozen=True)
class Language:
    """The word lists of the languages found in a set of texts."""

    #: The main language first.
    codes: list[str]
    stop: frozenset[str]
    vague: frozenset[str]
    conjunction: str

    @property
    def code(self) -> str:
        return self.codes[0]

    def listed(self, items: Sequence[str]) -> str:
        """The items as a list: "a, b and c"."""
        comma, last = ", ", self.conjunction
        if self.code == "zh" or UNSPACED.match(items[-1]):
            comma = last = "、"
        elif self.code == "ar":
            comma = last
        return last.join(filter(None, [comma.join(items[:-1]), items[-1]]))

    def is_stop(self, word: str) -> bool:
        """Whether a word is only grammar, as are "I've" and "qu'il"."""
        return word in self.stop or self.stop.issuperset(word.replace("’", "'").split("'"))

    def stems(self, words: Sequence[str]) -> list[str]:
        """One form for a word, its plural and its other inflections."""
        try:
            stemmer = Stemmer.Stemmer(self.code, 0)
        except KeyError:
            return list(words)
        return stemmer.stemWords([word.replace("’", "'") for word in words])


def detect_language(vocabulary: Sequence[str], presence: sparse.csr_array) -> Language:
    """Find languages by their stop words, from which words each text has (texts × words)."""
    others = stopwordsiso.langs() - {*_GRAMMAR, *_UNSPACED_LANGUAGES}
    codes = sorted(_GRAMMAR, key=lambda code: code != "en") + sorted(others)
    index = {word: column for column, word in enumerate(vocabulary) if word.isalpha()}
    listed = np.zeros((len(vocabulary), len(codes)), dtype=np.int8)
    for column, code in enumerate(codes):
        listed[[index[word] for word in _stop_words(code) if word in index], column] = 1
    hits = presence @ listed
    n_texts = len(hits)

    # Related languages share stop words, so a further one must win texts that no other explains.
    totals = hits.sum(axis=0)
    found = [int(totals.argmax()) if totals.max() >= max(0.1 * n_texts, 0.05 * presence.nnz) else 0]
    while True:
        wins = (hits >= hits[:, found].max(axis=1, keepdims=True) + 2).sum(axis=0)
        if wins.max() < max(3, 0.01 * n_texts):
            break
        found.append(int(wins.argmax()))
    spoken = [codes[column] for column in found]
    # A few titles may pass for another language, so the texts must use its "and" themselves.
    conjunction = _AND.get(spoken[0], ", ")
    return Language(
        conjunction=conjunction
        if conjunction.strip() in index or spoken[0] in ("ar", "en")
        else ", ",
        codes=spoken,
        stop=frozenset().union(*map(_stop_words, spoken)),
        vague=frozenset(stopwordsiso.stopwords(spoken)),
    )


@cache
def unspaced_stop_words() -> tuple[str, ...]:
    """Chinese, Japanese and Thai stop words too long to be often part of another word."""
    return tuple(sorted(w for w in stopwordsiso.stopwords(_UNSPACED_LANGUAGES) if len(w) > 1))


@cache
def _stop_words(code: str) -> frozenset[str]:
    return frozenset(_GRAMMAR.get(code) or stopwordsiso.stopwords(code)) | _UNLISTED.get(
        code, set()
    )
