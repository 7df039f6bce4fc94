"""Whether texts need an encoder that knows more than English."""

import heapq
import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

_SAMPLE = 200
_CHARACTERS = 200
_FOREIGN_SHARE = 0.2
# By how much, in log-likelihood, another language must beat English. A few words of English
# often score a little better as something else.
_MARGIN = 8.0
_ENGLISH = ("en", "pcm")  # terse English passes for Nigerian Pidgin

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}'’]*")
_LINK = regex.compile(r"https?://\S+|[\w.]*@[\w.]+")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}--\p{Common}]", regex.V1)


def needs_multilingual(texts: Sequence[str]) -> bool:
    """Whether a fifth or more of the texts that have words are clearly not English."""
    sample = [words for words in map(_words, _sample(texts)) if words]
    if not sample:
        return False
    # One loanword or name among a handful of texts is no evidence.
    enough = max(_FOREIGN_SHARE * len(sample), min(2, len(sample)))
    latin = [text for text in sample if len(_OTHER_SCRIPT.findall(text)) < len(text) / 4]
    foreign = len(sample) - len(latin)
    return foreign >= enough or foreign + sum(map(_is_foreign, latin)) >= enough


def _sample(texts: Sequence[str]) -> list[str]:
    """Distinct texts chosen by their content, so that their order plays no part."""
    return heapq.nsmallest(
        _SAMPLE, set(texts), key=lambda text: (zlib.crc32(text.encode(errors="replace")), text)
    )


def _words(text: str) -> str:
    return " ".join(_WORD.findall(_LINK.sub(" ", text[:_CHARACTERS]))).lower()


def _is_foreign(text: str) -> bool:
    scores = dict(_identifier().rank(text))
    scores.pop("zxx", None)  # the label for what is no language, such as codes
    return max(scores.values()) - max(scores[label] for label in _ENGLISH) > _MARGIN


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
