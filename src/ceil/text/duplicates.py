"""Finds floods: many texts that a machine made from one template."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from ceil.base.runtime import remembered
from ceil.text.tokens import NUMBER, SYMBOLS, TOKEN, is_capital, is_unspaced, masked, n_words

_MIN_TEXTS = 10
# So that "error 404" and "error 500" stay apart, a template has this many words beside its
# numbers, or beside its names and other words that vary.
_MIN_WORDS, _MIN_WORDS_BESIDE_NAMES = 3, 5
# A name is a slot's value if it is this much rarer than the text's middling word. A plain word
# may be the one that matters, so it must be rarer still, and a number must show a machine's hand.
_RARE_NAME, _RARE_WORD = 0.3, 0.15
# The words in a slot are names, and not what the texts are about, if they are this varied, this
# short, and mostly unknown to the other texts.
_MIN_NAMES, _MOST_NAME_WORDS = 20, 3
# A few will do after these.
_BEFORE_A_PLACE = frozenset(["from", "near", "aus", "depuis", "desde"])
# A number that says what happened, or how good it was, is a word.
_TELLING_NUMBER = re.compile(
    r"(?i:\b(error|status|fault|http|fehler|erreur|errore|erro|rated|rating|score)(?: code)?)"
    r"[ :#]{1,3}(?P<code>[A-Za-z]{0,4}-?\d{1,4}|0x\w+|[A-Z]{2,4}-\d+)\b"
    r"|\b(?P<score>\d{1,2})(?= ?(?:/ ?(?:5|10)\b(?!/)|out of (?:5|10)\b|stars?\b))"
)


@remembered
def near_duplicates(texts: Sequence[str]) -> np.ndarray:
    """For each distinct text, the index of the first text of its flood, or else its own."""
    shapes = defaultdict(list)
    for index, text in enumerate(texts):
        tokens = masked(TOKEN.findall(text))
        shape = " ".join(token for token in tokens if token[0].isalnum())
        shapes[shape, _telling(text, NUMBER in tokens)].append(index)
    counts: Counter[str] = Counter()
    for (shape, _), indices in shapes.items():
        counts.update(list(set(shape.split())) * len(indices))

    first = np.arange(len(texts))
    templates: dict[tuple[str, str], list[_Filled]] = defaultdict(list)
    for (shape, telling), indices in shapes.items():
        words = shape.split()
        numbered = NUMBER in words
        if numbered and len(indices) >= _MIN_TEXTS and n_words(words) >= _MIN_WORDS:
            first[indices] = indices[0]
        if len(words) > _MIN_WORDS_BESIDE_NAMES and (numbered or any(map(_is_name, words))):
            template, values = _template(words, counts, numbered)
            templates[template, telling].append(_Filled(values, indices))
    for (template, _), filled in templates.items():
        n_texts = sum(len(each.indices) for each in filled)
        if n_texts >= _MIN_TEXTS and _is_machine_made(template.split(), n_texts, counts):
            for indices in _floods(template.split(), filled, counts):
                first[indices] = min(indices)
    return first


class _Filled(NamedTuple):
    """Texts that have the same words in each slot of a template."""

    values: list[tuple[str, ...]]
    indices: list[int]


def _telling(text: str, numbered: bool) -> str:
    """What matters in a text, though it is no word: emoji, error codes and ratings."""
    emoji = "" if text.isascii() else "".join(re.findall(f"[{SYMBOLS}]", text))
    numbers = _TELLING_NUMBER.finditer(text) if numbered else ()
    return " ".join([emoji, *(match["code"] or match["score"] for match in numbers)])


def _template(
    words: list[str], counts: Counter[str], numbered: bool
) -> tuple[str, list[tuple[str, ...]]]:
    """The words with one mark for each run of values, and the words in each such slot."""
    middle = statistics.median_high(map(counts.__getitem__, words))

    def is_value(word: str) -> bool:
        rare = _RARE_NAME if _is_name(word) else _RARE_WORD * numbered
        return word == NUMBER or counts[word] < middle * rare

    template: list[str] = []
    values = []
    for slot, run in groupby(words, is_value):
        own = list(run)
        if slot:
            values.append(tuple(word for word in own if word != NUMBER))
        template += [NUMBER] if slot else own
    return " ".join(template), values


def _floods(template: list[str], filled: list[_Filled], counts: Counter[str]) -> list[list[int]]:
    """One template's texts, parted by the slots that may say what they are about."""
    leads = [before for before, word in pairwise(["", *template]) if word == NUMBER]
    telling = [
        slot for slot, lead in enumerate(leads) if not _holds_names(filled, slot, lead, counts)
    ]
    floods: dict[object, list[int]] = defaultdict(list)
    for values, indices in filled:
        floods[tuple(values[slot] for slot in telling)] += indices
    return [indices for indices in floods.values() if len(indices) >= _MIN_TEXTS]


def _holds_names(filled: list[_Filled], slot: int, lead: str, counts: Counter[str]) -> bool:
    here: Counter[str] = Counter()
    for values, indices in filled:
        here.update(list({word for value in values for word in value}) * len(indices))
    names = {each.values[slot] for each in filled} - {()}
    words = {word for name in names for word in name}
    # Where nothing but its place marks a word as a name, it comes alone.
    long = sum(
        n_words(name) > (_MOST_NAME_WORDS if _is_name(name[0]) or is_unspaced(name[0]) else 1)
        for name in names
    )
    known = sum(
        counts[word] > here[word] or (word.istitle() and word.lower() in counts) for word in words
    )
    places = lead in _BEFORE_A_PLACE and all(is_capital(name[0]) for name in names)
    return (
        (places or len(names) >= _MIN_NAMES) and 10 * long <= len(names) and 4 * known <= len(words)
    )


def _is_name(word: str) -> bool:
    """As "Ada" and "eu-west" are."""
    return is_capital(word) or "-" in word or "." in word or "_" in word


def _is_machine_made(template: list[str], n_texts: int, counts: Counter[str]) -> bool:
    """People who share a wording use its words in other ways too. A flood has some to itself."""
    own = [word for word in template if counts[word] <= 2 * n_texts]
    return NUMBER in template and n_words(template) >= _MIN_WORDS_BESIDE_NAMES and n_words(own) >= 2
