"""The texts that stand best for a cluster."""

from collections.abc import Sequence

import numpy as np

from ceil.text.words import split_words

_EXAMPLES = 5
_CONSIDERED = 60
_SAME_WORDS = 0.7


def typical_texts(texts: Sequence[str], vectors: np.ndarray, rows: np.ndarray) -> list[int]:
    """The rows nearest their mean, skipping any that share most words with one already taken."""
    if len(rows) == 0:
        return []
    members = vectors[rows]
    nearest = np.argsort(-(members @ members.mean(axis=0)), kind="stable")[:_CONSIDERED]
    taken: dict[int, set[str]] = {}
    for row in rows[nearest].tolist():
        words = set(split_words(texts[row])) or set(texts[row])
        if all(len(words & other) < _SAME_WORDS * len(words | other) for other in taken.values()):
            taken[row] = words
            if len(taken) == _EXAMPLES:
                break
    return list(taken)
