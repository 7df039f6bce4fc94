"""Texts as tokens in which every number, address and link reads the same."""

import re
import unicodedata
from collections.abc import Iterable

#: What stands for a number, an id, an address or a link.
NUMBER = "0"
# Thai, Lao, Myanmar, Khmer, kana and Han. Ranges, because `re` is three times as fast as `regex`.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
SYMBOLS = "\u2190-\u27bf\U0001f300-\U0001faff"  # arrows, stars and emoji
# `\w` leaves out combining marks, which are the vowels of Indic scripts and of Arabic.
_LETTER = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0980-\u0dff])"

LINK = r"(?:https?://|www\.)[!#-;=?-~]*[\w/=#%-](?<![^!-~])"
#: A word with its inner marks, as "don't", "web-04", "9:30" and "jo@example.com"; or one character.
TOKEN = re.compile(rf"{LINK}|@?{_LETTER}++(?:[-'’.:/@+]{_LETTER}++)*+|\S|\n")
_VARIES = re.compile(r"\d|@\w|://|^www\.")


def masked(tokens: Iterable[str]) -> list[str]:
    return [token if token.isalpha() or not _VARIES.search(token) else NUMBER for token in tokens]


def folded(text: str) -> str:
    """In lower case, without accents and apostrophes."""
    text = unicodedata.normalize("NFKD", text.casefold())
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f\u064b-\u065f'’`]", "", text))


def is_word(token: str) -> bool:
    return token[0].isalpha()


def is_capital(token: str) -> bool:
    """Whether a token starts as a name or a sentence does. The English "I" proves neither."""
    return token[0].isupper() and token[:2] not in ("I", "I'", "I’")


def is_unspaced(token: str) -> bool:
    return len(token) == 1 and token >= "\u0e00" and token.isalpha()


def n_words(tokens: Iterable[str]) -> float:
    """In scripts without spaces, two characters count as a word."""
    return sum(0.5 if is_unspaced(token) else 1 for token in tokens if token[0].isalpha())
