"""Takes what wraps a text off it, so that clusters follow what it says."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ceil.errors import CeilError
from ceil.text import markup
from ceil.text.boilerplate import Boilerplate, digest
from ceil.text.language import sample_by_content

# A stored model must clean as it did, so a change to any rule needs a new version.
_VERSION = 1
_SAMPLE = 1000
# Boilerplate is learned from texts cut to this length, at their middle.
_CHARACTERS = 2000
_MIN_COVERS = 4
# Where hardly a text has one, "@Override" is more likely a word than a person.
_MIN_HANDLE_SHARE = 0.01


@dataclass(frozen=True)
class Cleaner:
    """The rules that one corpus gave. Each result depends on them and on its own text alone."""

    boilerplate: Boilerplate = field(default_factory=Boilerplate)
    #: Hashes of notes such as "FYI, see below", under which the quoted message is the text.
    covers: frozenset[int] = frozenset()
    #: Whether @handles are removed.
    handles: bool = False
    #: What was removed from how many of the texts that it learned from, or "".
    summary: str = ""

    @classmethod
    def learn(cls, texts: Sequence[str]) -> "Cleaner":
        distinct = set(texts)
        sample = sample_by_content(distinct, _SAMPLE)
        plain = [markup.without_markup(text) or text for text in sample]
        n_handles = sum("@" in text and bool(markup.HANDLE.search(text)) for text in plain)
        cleaner = cls(covers=_covers(plain), handles=n_handles > _MIN_HANDLE_SHARE * len(plain))
        own = [markup.without_signature(cleaner._without_quotes(text)) for text in plain]
        cleaner = replace(cleaner, boilerplate=Boilerplate.learn([_ends(text) for text in own]))
        counts = Counter(what for text in sample for what in cleaner._clean(text)[1])
        return replace(cleaner, summary=_summary(counts, len(sample), len(distinct)))

    def clean(self, texts: Iterable[str]) -> list[str]:
        return [self._clean(text)[0] for text in texts]

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": _VERSION,
            "keys": sorted(self.boilerplate.keys),
            "trigrams": sorted(self.boilerplate.trigrams),
            "covers": sorted(self.covers),
            "handles": self.handles,
            "summary": self.summary,
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Cleaner":
        if stored["version"] != _VERSION:
            raise CeilError(
                f"The model cleans texts by version {stored['version']} of the rules, "
                f"but this ceil has version {_VERSION}. Upgrade ceil."
            )
        boilerplate = Boilerplate(frozenset(stored["keys"]), frozenset(stored["trigrams"]))
        return cls(boilerplate, frozenset(stored["covers"]), stored["handles"], stored["summary"])

    def _clean(self, text: str) -> tuple[str, list[str]]:
        steps: list[tuple[str, Callable[[str], str]]] = [
            ("markup", markup.without_markup),
            ("quoted messages", self._without_quotes),
            ("signatures", markup.without_signature),
            ("shared wording", self.boilerplate.strip),
            ("links, addresses or ids", partial(markup.without_references, handles=self.handles)),
        ]
        removed = []
        for what, step in steps:
            rest = step(text)
            if rest and rest != text.strip() and rest != text:
                text = rest
                removed.append(what)
        return text, removed

    def _without_quotes(self, text: str) -> str:
        own = markup.without_quotes(text)
        return text if not own or (self.covers and digest(own) in self.covers) else own


def _covers(texts: list[str]) -> frozenset[int]:
    notes = Counter(own for text in texts if (own := markup.without_quotes(text)) != text)
    return frozenset(digest(note) for note, count in notes.items() if count >= _MIN_COVERS)


def _ends(text: str) -> str:
    half = _CHARACTERS // 2
    return text if len(text) <= _CHARACTERS else f"{text[:half]} {text[-half:]}"


def _summary(counts: Counter[str], n_sampled: int, n_texts: int) -> str:
    if not counts:
        return ""
    about = "about " * (n_sampled < n_texts)
    parts = [
        f"{what} from {about}{round(n * n_texts / n_sampled):,}" for what, n in counts.most_common()
    ]
    return f"Of {n_texts:,} distinct texts, removed {'; '.join(parts)}."
