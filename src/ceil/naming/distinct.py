"""One name for each group, none of which would pass for another."""

import itertools
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping

from ceil.naming.clauses import LONGEST_UNSPACED, MOST_WORDS, is_short
from ceil.naming.language import Language
from ceil.text.words import fold, split_words

_LONGEST_QUOTE = 30
# Stop words that turn a name into its opposite.
_TELLING = frozenset("no not cannot can't don't in out on off up down nicht kein sin pas".split())


def distinct_names(
    proposals: Mapping[int, Iterable[str]], reserved: Iterable[str], language: Language
) -> dict[int, str]:
    """Each group's first proposal that is unlike all other names; or else its best, numbered.

    Groups choose in the order given.
    """
    taken = {key for name in reserved for key in _keys(name, language)}
    names, numbers = {}, Counter[str]()
    for group, own in proposals.items():
        best = ""
        for name in map(capitalised, filter(None, own)):
            best = best or " ".join(name.split()[: MOST_WORDS - 1])
            if taken.isdisjoint(keys := _keys(name, language)):
                break
        while not taken.isdisjoint(keys):
            numbers[best] += 1
            keys = _keys(name := f"{best} ({numbers[best] + 1})", language)
        names[group] = name
        taken |= keys
    return names


def capitalised(name: str) -> str:
    # "iPhone" keeps its own capitals.
    return name[0].title() + name[1:] if name[:2].islower() else name


def opening(text: str) -> str:
    """The start of a text, as the name of a group that has no words to go by."""
    text = " ".join(text[: 10 * _LONGEST_QUOTE].split())
    text = "".join(c for c in text if unicodedata.category(c) not in ("Cc", "Cs")).strip()
    if len(text) <= _LONGEST_QUOTE and is_short(text):
        return text.rstrip(".") or text or "Unnamed"
    start = text[: _LONGEST_QUOTE if is_short(text[:_LONGEST_QUOTE]) else LONGEST_UNSPACED - 1]
    return f"{start.rsplit(' ', 1)[0]}…"


def _keys(name: str, language: Language) -> set[object]:
    """What a name shares with those that would pass for it: "Top-ups" and "top up"."""
    words = split_words(name)
    stems = language.stems(words)
    if not any(map(str.isalpha, name)):
        return {fold(name)}
    said = (word in _TELLING or not language.is_stop(word) for word in words)
    return {fold(name), "".join(stems) or name, frozenset(itertools.compress(stems, said)) or name}
