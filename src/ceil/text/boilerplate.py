"""Finds the wording that wraps many texts: greetings, signatures, footers, the fields of forms.

A text is split into segments at line breaks and punctuation. Each segment has a few keys: its
wording, its wording with the names masked, and, if it is as short as a name, its place beside an
edge or a wrapper. A key marks a wrapper if many texts have it, those texts say something else as
well, and they are no more alike in that than any texts are. No rule knows a language.
"""

import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise, takewhile

from ceil.text.tokens import (
    LINK,
    NUMBER,
    TOKEN,
    UNSPACED,
    is_capital,
    is_unspaced,
    is_word,
    masked,
    n_words,
)
from ceil.text.words import split_words

# A wrapper is on this many texts and on this share of them. A phrase that no punctuation sets off
# must be on a larger share, and be long or start where a sentence does.
_MIN_TEXTS, _MIN_SHARE, _MIN_UNMARKED_SHARE, _LONG = 4, 0.008, 0.02, 5
# How much more alike (mean TF-IDF cosine) than all texts those with one wrapper may be.
_MAX_EXCESS = 0.03
_NAME_WORDS = 4
_ROUNDS = 5

_SYMBOLS = "\u2190-\u27bf\U0001f300-\U0001faff"  # arrows, stars and emoji
_BREAK = re.compile(
    rf"""(?P<link>{LINK}) | (?:
        "?[:：]\ ?["“«「] | [.!?,;:…)>"”»](?=[\s{UNSPACED}]|$)        # marks that end a word,
      | [\]}}=\n\t|•·。！？，；：）】」｜،؛؟।]++ | [*_~\#—–-]{{2,}}+  # or stand anywhere,
      | (?<=\s)[-–—/~](?=\s) | [{_SYMBOLS}](?=\s) | (?<=[{UNSPACED}])[:,!?\ ]
    ) (?:\s++[-–—/>~](?=\s)|[\s|•·])*+                 # and the space after them;
    | \s(?=[(\[<]|\#\w|\w{{1,20}}+=) | (?=[{{（【])    # or the place before an opening mark
    """,
    re.VERBOSE,
)
_LOOSE_END = " \t\n|｜•·,;:，；：-–—/>~*=_"
_QUOTE_MARK = re.compile('["“”«»「」]')


@dataclass(frozen=True, slots=True)
class _Segment:
    text: str
    words: list[str]
    #: The mark that ends it.
    end: str
    #: The key of its wording, then those of its frames: the wording with names masked.
    keys: list[int]
    #: About how many words it has, names counting for little.
    weight: float


@dataclass(frozen=True)
class Boilerplate:
    """Holds hashes, not wording, since signatures have people's names in them."""

    keys: frozenset[int] = frozenset()
    #: Trigrams of wrappers that run into the text, as where an export drops line breaks.
    trigrams: frozenset[int] = frozenset()

    @classmethod
    def learn(cls, texts: Sequence[str]) -> "Boilerplate":
        texts = [text for text in texts if text.strip()]
        least = max(_MIN_TEXTS, _MIN_SHARE * len(texts))
        trigrams = _fixed_trigrams(texts, max(least, _MIN_UNMARKED_SHARE * len(texts)))
        split = [list(map(_segment, _split(text, trigrams))) for text in texts]
        evidence = _Evidence(split, least)
        # The surest keys go first, so that "Hi," does not vouch for every word in its place.
        keys = evidence.wrappers([(part.keys[0], part) for part in parts] for parts in split)
        keys |= evidence.wrappers(
            [(key, part) for part in parts if part.keys[0] not in keys for key in part.keys[1:]]
            for parts in split
        )
        # Each round reaches one step further in: a name after "Regards,", then a job title.
        for _ in range(_ROUNDS):
            if not (found := evidence.wrappers(_match(parts, keys)[1] for parts in split)):
                break
            keys |= found
        # Trigrams slow every text down, so they are kept only where they set a wrapper apart.
        needed = bool(keys and trigrams) and any(
            gone and part.text not in marked
            for text, parts in zip(texts, split, strict=True)
            for marked in [_split(text, frozenset())]
            for part, gone in zip(parts, _match(parts, keys)[0], strict=True)
        )
        return cls(frozenset(keys), trigrams if needed else frozenset())

    def strip(self, text: str) -> str:
        """The text without its wrappers, which may be nothing."""
        if not self.keys:
            return text
        runs = groupby(_marked(self, text), key=lambda pair: pair[0])
        kept = ["".join(part.text for _, part in run) for gone, run in runs if not gone]
        return text if kept == [text] else " ".join(map(_trimmed, kept))

    def find(self, text: str) -> list[str]:
        """What `strip` removes: each line of fixed wording, and apart from it each name."""
        passages, joins = [""], False
        for gone, part in _marked(self, text):
            fixed = gone and part.keys[0] in self.keys
            if fixed and joins:
                passages[-1] += part.text
            elif gone:
                passages.append(part.text)
            joins = fixed and "\n" not in part.text
        return passages[1:]


@lru_cache(maxsize=1)  # `find` follows `strip`.
def _marked(boilerplate: Boilerplate, text: str) -> list[tuple[bool, _Segment]]:
    """The text's segments, each with whether it is a wrapper."""
    segments = list(map(_segment, _split(text, boilerplate.trigrams)))
    gone = _match(segments, boilerplate.keys)[0] if len(segments) > 1 else [False] * len(segments)
    return list(zip(gone, segments, strict=True))


def _trimmed(run: str) -> str:
    """Without the marks that joined it to a wrapper."""
    rest = run.strip(_LOOSE_END)
    if len(_QUOTE_MARK.findall(rest)) % 2 and _QUOTE_MARK.match(rest[-1]):
        rest = rest[:-1]
    return rest or run.strip()


def digest(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _tokens(text: str) -> list[str]:
    return masked(TOKEN.findall(text))


def _trigrams(tokens: list[str]) -> list[int]:
    """One for each token, centred on it. Any capital will do as the third, since names vary."""
    thirds = ["_" if token[0].isupper() and is_capital(token) else token for token in tokens[1:]]
    threes = zip(["\n", *tokens], tokens, [*thirds, "\n"], strict=False)
    return list(map(digest, map(" ".join, threes)))


def _fixed_trigrams(texts: Sequence[str], least: float) -> frozenset[int]:
    """Frequent trigrams, but not those that only overhang the end of a more frequent phrase."""
    each = [_trigrams(_tokens(text)) for text in texts]
    counts = Counter(trigram for trigrams in each for trigram in set(trigrams))
    votes: Counter[int] = Counter()
    for trigrams in each:
        row = [0, *map(counts.__getitem__, trigrams), 0]
        for trigram, before, count, after in zip(trigrams, row, row[1:], row[2:], strict=False):
            if count >= least:
                votes[trigram] += 1 if count >= 0.4 * max(before, after) else -1
    return frozenset(trigram for trigram, vote in votes.items() if vote > 0)


def _split(text: str, fixed: frozenset[int]) -> list[str]:
    """Cut at punctuation, and around runs of fixed trigrams."""
    cuts = {0, len(text), *(m.end() for m in _BREAK.finditer(text) if not m["link"])}
    if fixed and not fixed.isdisjoint(trigrams := _trigrams(tokens := _tokens(text))):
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
def _segment(text: str) -> _Segment:
    tokens = _tokens(text) or [" "]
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
    return _Segment(text, words, end, keys, weight)


def _match(
    segments: list[_Segment], keys: Set[int]
) -> tuple[list[bool], list[tuple[int, _Segment]]]:
    """Which segments the keys drop, and the place keys of those that might be next."""
    dropped = [not keys.isdisjoint(segment.keys) for segment in segments]
    kept = [i for i, gone in enumerate(dropped) if not gone]
    if len(kept) < 2:
        return dropped, []
    heaviest = max(kept, key=lambda i: segments[i].weight)
    others = []
    short = [i for i in kept if i != heaviest and segments[i].weight < _NAME_WORDS]
    for step in (1, -1):
        for i in short[::step]:
            beside = i - step
            inside = 0 <= beside < len(segments)
            if not dropped[i] and (dropped[beside] if inside else _is_name(segments[i])):
                key = _place_key(segments, i, step, inside, i < heaviest)
                dropped[i] = key in keys
                if not dropped[i]:
                    others.append((key, segments[i]))
    return dropped, others


def _is_name(segment: _Segment) -> bool:
    """With no wrapper beside it, only capitals or a label's mark tell a name from a clause."""
    if segment.end in (":", ">", "]") and segment.weight <= 1.5:
        return True
    exclaimed = len(segment.words) == 1 and segment.end in (",", ".", "!", "?")  # "Oops,"
    return not exclaimed and all(is_capital(word) or word == NUMBER for word in segment.words)


def _place_key(segments: list[_Segment], i: int, step: int, inside: bool, early: bool) -> int:
    before = segments[i - 1] if i else None
    # The values of a form's fields are told apart by their labels.
    lead = "" if before is None else before.keys[0] if before.end == ":" else before.end
    lower = any(map(str.islower, segments[i].words))
    return digest(f"{step} {inside} {early} {lead} {segments[i].end} {lower}")


class _Evidence:
    """What each text of the corpus seems to say, to judge keys against."""

    def __init__(self, split: list[list[_Segment]], least: float) -> None:
        self._least = least
        self._counts = Counter(
            key for parts in split for key in {key for part in parts for key in part.keys}
        )

        def novelty(segment: _Segment) -> float:
            # A frame of hardly more than capitals fits any title.
            keys = segment.keys if sum(map(str.islower, segment.words)) > 2 else segment.keys[:1]
            count = max(self._counts[key] for key in keys)
            return segment.weight * math.log((len(split) + 1) / count) ** 2

        self._bodies = [max(segments, key=novelty) for segments in split]
        self._words = [_content(body.text) for body in self._bodies]
        self._vocabulary = Counter(word for words in self._words for word in words)
        # The share of a body's words that another body has too.
        shared = sum(count for count in self._vocabulary.values() if count > 1)
        self._reuse = shared / max(self._vocabulary.total(), 1)
        self._overall = self._likeness(range(len(split)))

    def wrappers(self, keyed: Iterable[list[tuple[int, _Segment]]]) -> set[int]:
        """Given each text's keys and their segments, the keys that mark wrappers."""
        places = defaultdict(list)
        for row, pairs in enumerate(keyed):
            for key, segment in pairs:
                places[key].append((row, segment))
        return {key for key, at in places.items() if len(at) >= self._least and self._wraps(at)}

    def _wraps(self, places: list[tuple[int, _Segment]]) -> bool:
        rows = sorted({row for row, _ in places})
        # A body that is nearly as common as the key may be the wrapper of the two.
        beside = sum(
            segment is not (body := self._bodies[row])
            and _MIN_TEXTS * self._counts[body.keys[0]] <= len(rows)
            for row, segment in places
        )
        sentences = sum(n_words(self._bodies[row].words) >= 3 for row in rows)
        return (
            len(rows) >= self._least
            and beside >= 0.7 * len(places)
            and sentences >= 0.3 * len(rows)
            and not self._is_familiar([segment for _, segment in places])
            and self._likeness(rows) - self._overall < _MAX_EXCESS + 0.25 / len(rows)
        )

    def _is_familiar(self, segments: list[_Segment]) -> bool:
        """Whether the segments are in the bodies' own words, as "Haskell:" is and a name is not."""
        counts = Counter(word for segment in segments for word in _content(segment.text))
        fixed = [self._vocabulary[word] for word, n in counts.items() if n == len(segments)]
        # Wording on a tenth of the texts is more than a word that bodies happen to use.
        if fixed and len(segments) <= 2 * min(fixed) and len(segments) < len(self._bodies) / 10:
            return True
        open_words = {word: n for word, n in counts.items() if n < len(segments)}
        familiar = sum(n for word, n in open_words.items() if 2 * self._vocabulary[word] >= n)
        return familiar > self._reuse / 2 * sum(open_words.values())

    def _likeness(self, rows: Sequence[int]) -> float:
        """The mean cosine between the bodies of two of these texts."""
        total: dict[str, float] = defaultdict(float)
        rows = [row for row in rows if self._words[row]]
        for row in rows:
            words = self._words[row]
            idf = [math.log((len(self._words) + 1) / self._vocabulary[word]) for word in words]
            norm = math.hypot(*idf)
            for word, value in zip(words, idf, strict=True):
                total[word] += value / norm
        return (math.hypot(*total.values()) ** 2 - len(rows)) / max(len(rows) * (len(rows) - 1), 1)


@lru_cache(maxsize=1024)
def _content(text: str) -> list[str]:
    words = _tokens(text.lower()) if text.isascii() else masked(split_words(text))
    return sorted({word for word in words if len(word) > 1 and is_word(word)})
