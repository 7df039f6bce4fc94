"""Takes what wraps a text off it, so that clusters follow what it says."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ceil.base.errors import CeilError
from ceil.base.runtime import remembered
from ceil.text import markup
from ceil.text.boilerplate import Boilerplate
from ceil.text.corpus import Corpus
from ceil.text.formulas import is_cover_note
from ceil.text.language import sample_by_content
from ceil.text.removals import Passage, Removal, lines_lost, references_lost, tally
from ceil.text.segments import digest
from ceil.text.tokens import TOKEN, is_capital, is_word, masked

# A stored model must clean as it did, so a change to how rules apply needs a new version.
_VERSION = 2
_SAMPLE = 1000
# Boilerplate is learned from texts cut to this length, at their middle.
_CHARACTERS = 2000
# A cover note is on this many texts, and on this share of those that quote.
_MIN_COVERS, _MIN_COVER_SHARE = 4, 0.03
_MIN_CODE_SHARE = 0.01
# An id with letters that this many texts have names a fault or a product, not one case.
_MIN_CODE_TEXTS = 3


@dataclass(frozen=True)
class Cleaner:
    """The rules that one corpus gave. Each result depends on them and on its own text alone."""

    boilerplate: Boilerplate = field(default_factory=Boilerplate)
    #: Hashes of notes such as "FYI, see below", under which the quoted message is the text.
    covers: frozenset[int] = frozenset()
    #: The kinds of `markup.CODES` that are removed.
    codes: tuple[str, ...] = ()
    #: Hashes of those that recur, and so stay as words: "ORA-01031".
    code_words: frozenset[int] = frozenset()
    #: Which kinds were removed from how many of the texts that it learned from, or "".
    summary: str = ""
    #: The results for those texts, or for a loaded one's first: steps ask again. Never stored.
    _results: dict[str, tuple[str, tuple[Passage, ...]]] = field(
        default_factory=dict, compare=False, repr=False
    )

    @classmethod
    @remembered
    def learn(cls, texts: Sequence[str]) -> "Cleaner":
        distinct = set(texts)
        sample = sample_by_content(distinct, _SAMPLE)
        plain = [markup.without_markup(text) or text for text in sample]
        cleaner = cls(covers=_covers(plain), codes=_codes(plain))
        own = [markup.without_signature(cleaner._without_quotes(text)) for text in plain]
        boilerplate = Boilerplate.learn([_ends(text) for text in own])
        cleaner = replace(cleaner, boilerplate=boilerplate, code_words=_code_words(own))
        results = {text: cleaner._clean(text) for text in distinct}
        counts = Counter(kind for _, passages in results.values() for kind in dict(passages))
        return replace(cleaner, summary=_summary(counts, len(distinct)), _results=results)

    def clean(self, texts: Iterable[str]) -> list[str]:
        if not self._results:
            texts = list(texts)
            self._results.update({text: self._clean(text) for text in texts})
        return [self._clean(text)[0] for text in texts]

    def removed(self, texts: Iterable[str], counts: Iterable[int]) -> list[Removal]:
        """What `clean` takes off these texts, each of which is on its count of rows."""
        return tally((self._clean(text)[1] for text in texts), counts)

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": _VERSION,
            "keys": sorted(self.boilerplate.keys),
            "trigrams": sorted(self.boilerplate.trigrams),
            "covers": sorted(self.covers),
            "codes": list(self.codes),
            "code_words": sorted(self.code_words),
            "summary": self.summary,
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Cleaner":
        if stored["version"] > _VERSION:
            raise CeilError(
                f"The model cleans texts by version {stored['version']} of the rules, "
                f"but this ceil has version {_VERSION}. Upgrade ceil."
            )
        boilerplate = Boilerplate(frozenset(stored["keys"]), frozenset(stored["trigrams"]))
        return cls(
            boilerplate,
            frozenset(stored["covers"]),
            tuple(stored["codes"]),
            frozenset(stored.get("code_words", ())),  # Version 1 has none.
            stored["summary"],
        )

    def _clean(self, text: str) -> tuple[str, tuple[Passage, ...]]:
        if known := self._results.get(text):
            return known
        without_references = partial(
            markup.without_references,
            codes=self.codes,
            is_word=lambda code: digest(code) in self.code_words,
        )
        steps: list[tuple[str, Callable[[str], str], Callable[[str, str], list[str]]]] = [
            ("markup", markup.without_markup, lambda *_: []),
            ("quoted messages", self._without_quotes, lines_lost),
            ("signatures", markup.without_signature, lines_lost),
            ("shared wording", self.boilerplate.strip, lambda own, _: self.boilerplate.find(own)),
            ("links, addresses or ids", without_references, references_lost),
        ]
        removed = []
        for kind, step, lost in steps:
            rest = step(text)
            if rest and rest not in (text, text.strip()):
                passages = [" ".join(passage.split()) for passage in lost(text, rest)]
                worded = [passage for passage in passages if any(map(str.isalnum, passage))]
                removed += [(kind, sys.intern(passage)) for passage in worded or [""]]
                text = rest
        return text, tuple(removed)

    def _without_quotes(self, text: str) -> str:
        own = markup.without_quotes(text)
        return text if not own or (own != text and _cover_key(own) in self.covers) else own


def cleaned(corpus: Corpus, cleaner: Cleaner | None) -> Corpus:
    return corpus.rewritten(cleaner.clean(corpus.texts)) if cleaner else corpus


def removals(corpus: Corpus, cleaner: Cleaner | None) -> list[Removal]:
    """What cleaning takes off the corpus's rows."""
    return cleaner.removed(corpus.texts, corpus.counts) if cleaner else []


def _codes(texts: list[str]) -> tuple[str, ...]:
    least = _MIN_CODE_SHARE * len(texts)
    return tuple(
        kind
        for kind, code in markup.CODES.items()
        if sum(bool(code.search(text)) for text in texts) > least
    )


def _code_words(texts: list[str]) -> frozenset[int]:
    counts = Counter(code for text in texts for code in set(markup.CODES["ids"].findall(text)))
    recurring = (code for code, count in counts.items() if count >= _MIN_CODE_TEXTS)
    return frozenset(digest(code) for code in recurring if any(map(str.isalpha, code)))


def _covers(texts: list[str]) -> frozenset[int]:
    notes = Counter(own for text in texts if (own := markup.without_quotes(text)) != text)
    keys = Counter(_cover_key(note) for note in notes.elements() if is_cover_note(note))
    least = max(_MIN_COVERS, _MIN_COVER_SHARE * notes.total())
    return frozenset(key for key, count in keys.items() if count >= least)


def _cover_key(note: str) -> int:
    """Names and numbers apart, as in "New message from Ada, 9:30"."""
    first, *rest = masked(TOKEN.findall(note)) or [""]
    return digest(" ".join([first, *(t for t in rest if is_word(t) and not is_capital(t))]))


def _ends(text: str) -> str:
    half = _CHARACTERS // 2
    return text if len(text) <= _CHARACTERS else f"{text[:half]} {text[-half:]}"


def _summary(counts: Counter[str], n_texts: int) -> str:
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    parts = "; ".join(f"{what} from {count:,}" for what, count in ranked)
    return parts and f"Of {n_texts:,} distinct texts, removed {parts}."
