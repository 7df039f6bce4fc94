"""Finds floods: many texts that a machine made from one template."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ceil.runtime import remembered
from ceil.text.tokens import NUMBER, TOKEN, is_capital, masked, n_words

_MIN_TEXTS = 10
# So that "error 404" and "error 500" stay apart, a template has this many words beside its
# numbers, or beside its names and other words that vary.
_MIN_WORDS, _MIN_WORDS_BESIDE_NAMES = 3, 5
# A name is a slot's value if it is this much rarer than the text's middling word. A plain word
# may be the one that matters, so it must be rarer still, and a number must show a machine's hand.
_RARE_NAME, _RARE_WORD = 0.3, 0.15


@remembered
def near_duplicates(texts: Sequence[str]) -> np.ndarray:
    """For each distinct text, the index of the first text of its flood, or else its own."""
    shapes = defaultdict(list)
    for index, text in enumerate(texts):
        tokens = masked(TOKEN.findall(text))
        shapes[" ".join(token for token in tokens if token[0].isalnum())].append(index)
    counts: Counter[str] = Counter()
    for shape, indices in shapes.items():
        counts.update(list(set(shape.split())) * len(indices))

    first = np.arange(len(texts))
    templates: dict[str, list[int]] = defaultdict(list)
    for shape, indices in shapes.items():
        words = shape.split()
        numbered = NUMBER in words
        if numbered and len(indices) >= _MIN_TEXTS and n_words(words) >= _MIN_WORDS:
            first[indices] = indices[0]
        if len(words) > _MIN_WORDS_BESIDE_NAMES and (numbered or any(map(_is_name, words))):
            templates[_template(words, counts, numbered)] += indices
    for template, indices in templates.items():
        if len(indices) >= _MIN_TEXTS and _is_machine_made(template.split(), len(indices), counts):
            first[indices] = min(indices)
    return first


def _template(words: list[str], counts: Counter[str], numbered: bool) -> str:
    """The words, with one mark for each run of values."""
    middle = statistics.median_high(map(counts.__getitem__, words))
    marked = (
        NUMBER
        if counts[word] < middle * (_RARE_NAME if _is_name(word) else _RARE_WORD * numbered)
        else word
        for word in words
    )
    return " ".join(word for word, _ in groupby(marked))


def _is_name(word: str) -> bool:
    """As "Ada" and "eu-west" are."""
    return is_capital(word) or "-" in word or "." in word or "_" in word


def _is_machine_made(template: list[str], n_texts: int, counts: Counter[str]) -> bool:
    """People who share a wording use its words in other ways too. A flood has some to itself."""
    own = [word for word in template if counts[word] <= 2 * n_texts]
    return NUMBER in template and n_words(template) >= _MIN_WORDS_BESIDE_NAMES and n_words(own) >= 2
