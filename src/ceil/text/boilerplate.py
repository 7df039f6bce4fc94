"""Finds the wording that wraps many texts: greetings, signatures, footers, the fields of forms.

A text is split into segments at line breaks and punctuation. Each segment has a few keys: its
wording, its wording with the names masked, and, if it is as short as a name, its place beside an
edge or a wrapper. A key marks a wrapper if many texts have it, those texts say something else as
well, they are no more alike in that than any texts are, and it is no statement of the writer's.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from ceil.text.segments import Segment, digest, fixed_trigrams, segment_of, split_text, tokens_of
from ceil.text.statements import Statements
from ceil.text.tokens import (
    NUMBER,
    is_capital,
    is_word,
    masked,
    n_words,
)
from ceil.text.words import split_words

# A wrapper is on this many texts and on this share of them. A phrase that no punctuation sets off
# must be on a larger share.
_MIN_TEXTS, _MIN_SHARE, _MIN_UNMARKED_SHARE = 4, 0.008, 0.02
# How much more alike (mean TF-IDF cosine) than all texts those with one wrapper may be.
_MAX_EXCESS = 0.03
_NAME_WORDS = 4
_ROUNDS = 5

_LOOSE_END = " \t\n|｜•·,;:，；：-–—/>~*=_"
_QUOTE_MARK = re.compile('["“”«»「」]')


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
        trigrams = fixed_trigrams(texts, max(least, _MIN_UNMARKED_SHARE * len(texts)))
        split = [list(map(segment_of, split_text(text, trigrams))) for text in texts]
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
            for marked in [split_text(text, frozenset())]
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
def _marked(boilerplate: Boilerplate, text: str) -> list[tuple[bool, Segment]]:
    """The text's segments, each with whether it is a wrapper."""
    segments = list(map(segment_of, split_text(text, boilerplate.trigrams)))
    gone = _match(segments, boilerplate.keys)[0] if len(segments) > 1 else [False] * len(segments)
    return list(zip(gone, segments, strict=True))


def _trimmed(run: str) -> str:
    """Without the marks that joined it to a wrapper."""
    rest = run.strip(_LOOSE_END)
    if len(_QUOTE_MARK.findall(rest)) % 2 and _QUOTE_MARK.match(rest[-1]):
        rest = rest[:-1]
    return rest or run.strip()


def _match(segments: list[Segment], keys: Set[int]) -> tuple[list[bool], list[tuple[int, Segment]]]:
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


def _is_name(segment: Segment) -> bool:
    """With no wrapper beside it, only capitals or a label's mark tell a name from a clause."""
    if segment.end in (":", ">", "]") and segment.weight <= 1.5:
        return True
    exclaimed = len(segment.words) == 1 and segment.end in (",", ".", "!", "?")  # "Oops,"
    return not exclaimed and all(is_capital(word) or word == NUMBER for word in segment.words)


def _place_key(segments: list[Segment], i: int, step: int, inside: bool, early: bool) -> int:
    before = segments[i - 1] if i else None
    # The values of a form's fields are told apart by their labels.
    lead = "" if before is None else before.keys[0] if before.end == ":" else before.end
    lower = any(map(str.islower, segments[i].words))
    return digest(f"{step} {inside} {early} {lead} {segments[i].end} {lower}")


class _Evidence:
    """What each text of the corpus seems to say, to judge keys against."""

    def __init__(self, split: list[list[Segment]], least: float) -> None:
        self._least = least
        self._counts = Counter(
            key for parts in split for key in {key for part in parts for key in part.keys}
        )

        def novelty(segment: Segment) -> float:
            # A frame of hardly more than capitals fits any title.
            keys = segment.keys if sum(map(str.islower, segment.words)) > 2 else segment.keys[:1]
            count = max(self._counts[key] for key in keys)
            return segment.weight * math.log((len(split) + 1) / count) ** 2

        self._bodies = [max(segments, key=novelty) for segments in split]
        self._statements = Statements(split, self._bodies, least)
        self._words = [_content(body.text) for body in self._bodies]
        self._vocabulary = Counter(word for words in self._words for word in words)
        # The share of a body's words that another body has too.
        shared = sum(count for count in self._vocabulary.values() if count > 1)
        self._reuse = shared / max(self._vocabulary.total(), 1)
        self._overall = self._likeness(range(len(split)))

    def wrappers(self, keyed: Iterable[list[tuple[int, Segment]]]) -> set[int]:
        """Given each text's keys and their segments, the keys that mark wrappers."""
        places = defaultdict(list)
        for row, pairs in enumerate(keyed):
            for key, segment in pairs:
                places[key].append((row, segment))
        return {key for key, at in places.items() if len(at) >= self._least and self._wraps(at)}

    def _wraps(self, places: list[tuple[int, Segment]]) -> bool:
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
            and not self._statements.among(places)
        )

    def _is_familiar(self, segments: list[Segment]) -> bool:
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
    words = tokens_of(text.lower()) if text.isascii() else masked(split_words(text))
    return sorted({word for word in words if len(word) > 1 and is_word(word)})
