"""What counts as a word, for label words, the lexical view and keywords alike."""

import re
import unicodedata

import regex

#: The letters of scripts that put no spaces between words.
UNSPACED_LETTERS = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}]"
)
SPACED_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_LETTERS}]]"
_RUN = regex.compile(
    rf"([{UNSPACED_LETTERS}]+)|{SPACED_LETTER}+(?:['’]{SPACED_LETTER}+)*(?:\+\+|#)?", regex.V1
)
#: `_RUN` for ASCII, which the standard library matches four times as fast.
_ASCII_RUN = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*(?:\+\+|#)?")
_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_CATCH_ALL = re.compile(
    r"(all |any )?others?( (topics?|issues?|reasons?|comments?))?|misc(ellaneous)?|"
    r"(every|any|some)thing else|"
    r"none of (these|the above)|not (stated|specified|given|listed|known|applicable)|"
    r"un(known|clear|specified|stated|classified|categori[sz]ed)|"
    r"sonstiges?|andere|autres?|divers|otr[oa]s?|outr[oa]s?|altr[oi]|overige?|inne|другое|прочее|"
    r"其他|其它|その他|기타|أخرى"
)


def split_words(text: str) -> list[str]:
    """Lower-case words in order. Scripts without spaces give overlapping character pairs."""
    if text.isascii():
        return _ASCII_RUN.findall(text.lower())
    words: list[str] = []
    for run in _RUN.finditer(unicodedata.normalize("NFC", text).lower()):
        if run[1]:
            characters = regex.findall(r"\X", run[1])
            words += map("".join, zip(characters, characters[1:] or [""], strict=False))
        else:
            words.append(run[0])
    return words


def without_direction_marks(text: str) -> str:
    return text if text.isascii() else re.sub(f"[{_DIRECTION_MARKS}]", "", text)


def fold(name: str) -> str:
    """`name` without what people do not notice: case, spaces, underscores and hyphens."""
    name = without_direction_marks(unicodedata.normalize("NFKC", name))
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", name.casefold())


def printing_only(text: str) -> str:
    """With a space for each character that does not print, but for those that join letters."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text)


def name_key(name: str) -> str:
    """Names and labels that differ only in case or spaces are one."""
    return " ".join(name.casefold().split())


def is_catch_all(name: str) -> bool:
    """Whether a category's name means "none of the others", as "Other / not stated" does."""
    key = re.sub(r"\(.*\)|^[\d\W]+", "", name.replace("_", " ")).casefold()
    parts = [name_key(part).strip(".:") for part in re.split(r"[/,&]| or | and ", key)]
    return all(map(_CATCH_ALL.fullmatch, parts))
