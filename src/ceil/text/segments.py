"""Splits a text at line breaks and punctuation, and around phrases that many texts share."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise, takewhile

from ceil.text.tokens import (
    LINK,
    SYMBOLS,
    TOKEN,
    UNSPACED,
    is_capital,
    is_unspaced,
    is_word,
    masked,
    n_words,
)

# A phrase that no punctuation sets off has this many words, or starts where a sentence does.
_LONG = 5

_BREAK = re.compile(
    rf"""(?P<link>{LINK}) | (?:
        "?[:：]\ ?["“«「] | [.!?,;:…)>"”»](?=[\s{UNSPACED}]|$)        # marks that end a word,
      | [\]}}=\n\t|•·。！？，；：）】」｜،؛؟।]++ | [*_~\#—–-]{{2,}}+  # or stand anywhere,
      | (?<=\s)[-–—/~](?=\s) | [{SYMBOLS}](?=\s) | (?<=[{UNSPACED}])[:,!?\ ]
    ) (?:\s++[-–—/>~](?=\s)|[\s|•·])*+                 # and the space after them;
    | \s(?=[(\[<]|\#\w|\w{{1,20}}+=) | (?=[{{（【])    # or the place before an opening mark
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Segment:
    text: str
    words: list[str]
    #: The mark that ends it.
    end: str
    #: The key of its wording, then those of its frames: the wording with names masked.
    keys: list[int]
    #: About how many words it has, names counting for little.
    weight: float


def digest(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def tokens_of(text: str) -> list[str]:
    return masked(TOKEN.findall(text))


def _trigrams(tokens: list[str]) -> list[int]:
    """One for each token, centred on it. Any capital will do as the third, since names vary."""
    thirds = ["_" if token[0].isupper() and is_capital(token) else token for token in tokens[1:]]
    threes = zip(["\n", *tokens], tokens, [*thirds, "\n"], strict=False)
    return list(map(digest, map(" ".join, threes)))


def fixed_trigrams(texts: Sequence[str], least: float) -> frozenset[int]:
    """Frequent trigrams, but not those that only overhang the end of a more frequent phrase."""
    each = [_trigrams(tokens_of(text)) for text in texts]
    counts = Counter(trigram for trigrams in each for trigram in set(trigrams))
    votes: Counter[int] = Counter()
    for trigrams in each:
        row = [0, *map(counts.__getitem__, trigrams), 0]
        for trigram, before, count, after in zip(trigrams, row, row[1:], row[2:], strict=False):
            if count >= least:
                votes[trigram] += 1 if count >= 0.4 * max(before, after) else -1
    return frozenset(trigram for trigram, vote in votes.items() if vote > 0)


def split_text(text: str, fixed: frozenset[int]) -> list[str]:
    """Cut at punctuation, and around runs of fixed trigrams."""
    cuts = {0, len(text), *(m.end() for m in _BREAK.finditer(text) if not m["link"])}
    if fixed and not fixed.isdisjoint(trigrams := _trigrams(tokens := tokens_of(text))):
        edges, centre = set[int](), 0
        for is_fixed, run in groupby(trigrams, fixed.__contains__):
            first, centre = max(centre - 1, 0), centre + len(list(run))
            if is_fixed:
                wild = centre < len(tokens) and is_capital(tokens[centre])
                phrase = tokens[first : centre + (not wild)]
                opening, closing = (len(list(takewhile(is_word, phrase[::way]))) for way in (1, -1))
                if _opens(tokens, first, opening >= _LONG):
                    edges.add(first)
                # One word before a capital is only an article, in German.
                if closing > 1 and _opens(tokens, first + len(phrase), closing >= _LONG):
                    edges.add(first + len(phrase))
        if edges:
            cuts.update(m.start() for i, m in enumerate(TOKEN.finditer(text)) if i in edges)
    return [text[start:end] for start, end in pairwise(sorted(cuts))]


def _opens(tokens: list[str], i: int, long: bool) -> bool:
    """Whether a segment may start here, though no punctuation says so."""
    if not (0 < i < len(tokens) and tokens[i][0].isalnum()):
        return False
    return long or is_capital(tokens[i]) or is_unspaced(tokens[i]) != is_unspaced(tokens[i - 1])


@lru_cache(maxsize=1024)
def segment_of(text: str) -> Segment:
    tokens = tokens_of(text) or [" "]
    words = [token for token in tokens if token[0].isalnum()]
    end = "\n" if "\n" in tokens else "" if tokens[-1][0].isalnum() else tokens[-1]
    end = ":" if any(mark in (":", "：", "=") for mark in tokens[-3:]) else end
    keys = [digest(" ".join(words or tokens).lower())]
    names = [word for word in words if is_capital(word)]
    weight = n_words(words) - 0.7 * len(names)
    if names:
        frame = [("_" if is_capital(word) else word) for word in words]
        # The first word may be a name, or only start the sentence.
        for form in dict.fromkeys([(*frame,), (words[0].lower(), *frame[1:])]):
            if "_" in form and any(map(is_word, form)):
                keys.append(digest(" ".join(word for word, _ in groupby(form))))
    return Segment(text, words, end, keys, weight)
