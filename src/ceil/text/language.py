"""Whether texts need an encoder that knows more than English, and a mix of languages."""

import heapq
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ceil.text.tokens import TOKEN, UNSPACED, is_word, masked

_SAMPLE = 1000
_CHARACTERS = 200
_FOREIGN_SHARE, _LARGE_SHARE = 0.03, 0.2
# By how much, in log-likelihood, another language must beat English. A few words of English
# often score a little better as something else.
_MARGIN = 8.0
# Likewise for the main language, which may have close relatives.
_MIXED_MARGIN = 16.0
_BLOCK = 256

_GAP = re.compile(f" (?=[{UNSPACED}])")
_OTHER_SCRIPT = re.compile(r"[^\W\d\0-\u02ff\u1e00-\u1eff]")
# The identifier takes a second to load, so it is asked only if enough texts have accents, or more
# of these grammar words of other languages than of English ones.
_ENGLISH_WORDS = frozenset(
    "the and of to for with my your you it this that are have has not can how what why when "
    "from be were they we but".split()
)
_OTHER_WORDS = frozenset(
    "el la los las del una por para con sin que mi es se en de quiero puedo tengo como "  # es
    "le les des du un une je pas est et mon pour avec sur ne ai vous "  # fr
    "der das ein eine ich nicht ist und mit mein meine wie zu von im auf kann wo "  # de
    "il di che non per sono ho mio mia della gli da um uma meu minha nao em "  # it, pt
    "het een ik niet van mijn voor geen och jag inte att ikke jeg og er det har "  # nl, sv, da, no
    "nie na jest jak mam sie nu cu pe ei ja az nem egy bir ve bu ama "  # pl, ro, fi, hu, tr
    "yang dan saya tidak untuk ini ang ng ko ako kwa ya wa".split()
)  # id, tl, sw


def needs_multilingual(texts: Sequence[str]) -> bool:
    """Whether 3% or more of the texts that have words are clearly not English."""
    sample = [words for words in map(_words, sample_by_content(texts, _SAMPLE)) if words]
    # One loanword or name among a handful of texts is no evidence.
    enough = max(_FOREIGN_SHARE * len(sample), 3 if len(sample) > 10 else min(2, len(sample)))
    latin = [text for text in sample if len(_OTHER_SCRIPT.findall(text)) < len(text) / 3]
    hints = {text: _hint(text) for text in latin}
    hinted = [text for text in latin if hints[text] >= max(1, text.count(" ") / 12)]
    foreign, many = len(sample) - len(latin), max(enough, _LARGE_SHARE * len(sample))
    if not sample or foreign + 1.2 * len(hinted) < enough:
        return False
    if foreign >= enough or sum(hints[text] > 2 for text in hinted) >= many:
        return True
    if foreign + sum(map(_is_foreign, hinted)) >= enough:
        return True
    # Without a hint the identifier errs on some terse English, so more texts must agree.
    return foreign + sum(_is_foreign(text) for text in latin if hints[text] >= 0) >= many


def in_main_language(texts: Sequence[str], vectors: np.ndarray) -> Sequence[str]:
    """Where texts mix languages, the nearest one in the main language stands in for each other one.

    A text's own words would tell its language sooner than its subject. `vectors` are unit rows.
    """
    main = _main_language_of_a_mix(texts)
    if main is None:
        return texts
    other = not_in_language(texts, main)
    stand_ins, own = np.arange(len(texts)), np.flatnonzero(~other)
    candidates = vectors[own].T
    for rows in np.array_split(np.flatnonzero(other), 1 + other.sum() // _BLOCK):
        stand_ins[rows] = own[(vectors[rows] @ candidates).argmax(axis=1)]
    return [texts[index] for index in stand_ins.tolist()]


def not_in_language(texts: Sequence[str], language: str = "en") -> np.ndarray:
    """For each text alone, whether it is in another language."""

    def is_other(text: str) -> bool:
        hint = _hint(text) if language == "en" else 0
        return bool(text) and hint >= 0 and _is_foreign(text, language, 0 if hint else _MARGIN)

    return np.array([is_other(_words(text)) for text in texts], dtype=bool)


def _main_language_of_a_mix(texts: Sequence[str]) -> str | None:
    if not needs_multilingual(texts):
        return None
    scores = [_scores(_words(text)) for text in sample_by_content(texts, _SAMPLE // 2)]
    main = Counter(max(each, key=each.__getitem__) for each in scores).most_common(1)[0][0]
    others = sum(max(each.values()) - each[main] > _MIXED_MARGIN for each in scores)
    return main if others >= max(3, _FOREIGN_SHARE * len(scores)) else None


def sample_by_content(texts: Iterable[str], size: int) -> list[str]:
    """Distinct texts chosen by their content, so that their order plays no part."""
    return heapq.nsmallest(
        size, set(texts), key=lambda text: (zlib.crc32(text.encode(errors="replace")), text)
    )


def _words(text: str) -> str:
    words = filter(is_word, masked(TOKEN.findall(text[:_CHARACTERS].lower())))
    return _GAP.sub("", " ".join(words))


def _hint(text: str) -> int:
    """Above zero if the text may well be foreign, and below zero if it is plainly English."""
    return sum(
        (word in _OTHER_WORDS or not word.replace("’", "").isascii()) - (word in _ENGLISH_WORDS)
        for word in text.split()
    )


def _is_foreign(text: str, language: str = "en", margin: float = _MARGIN) -> bool:
    scores = _scores(text)
    return max(scores.values()) - scores[language] > margin


def _scores(text: str) -> dict[str, float]:
    scores = dict(_identifier().rank(text))
    scores.pop("zxx", None)  # the label for what is no language, such as codes
    scores["en"] = max(scores["en"], scores.pop("pcm"))  # terse English passes for Nigerian Pidgin
    return scores


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
