"""Names, keywords and typical texts for clusters, all taken from the texts themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ceil.naming.names import choose_keywords, choose_names
from ceil.naming.phrases import find_phrases
from ceil.naming.tokens import Tokens, tokenize
from ceil.text.words import split_words

_EXAMPLES = 5
_CONSIDERED = 60
_SAME_WORDS = 0.7


@dataclass(frozen=True)
class Description:
    """What a person reads to know a cluster."""

    name: str
    """Short, and unlike every other cluster's name."""
    keywords: list[str]
    """Up to 10 words and phrases, the most telling first."""
    typical: list[int]
    """Indices of up to 5 texts near the centre, no two of them nearly the same."""


def describe_clusters(
    texts: Sequence[str],
    vectors: np.ndarray,
    labels: np.ndarray,
    given: Mapping[int, str] | None = None,
) -> list[Description]:
    """Describe clusters 0 to K - 1 of distinct texts with unit vectors (texts × dimensions).

    `given` has the names of the clusters that the user has named.
    """
    labels = np.asarray(labels, dtype=np.int64)
    if not len(texts) == len(vectors) == len(labels):
        raise ValueError(
            f"Got {len(texts)} texts, {len(vectors)} vectors and {len(labels)} labels; "
            "each text needs one vector and one label."
        )
    if len(labels) == 0:
        return []
    return _describe(texts, tokenize(texts), vectors, labels, given or {})


def describe_levels(
    texts: Sequence[str],
    vectors: np.ndarray,
    themes: np.ndarray,
    labels: np.ndarray,
    subclusters: np.ndarray,
    given: Mapping[int, str],
) -> tuple[list[str], list[Description], list[str]]:
    """The themes' names, the clusters' descriptions, and the subclusters' names.

    `themes` has each cluster's. A theme or a subcluster that is one whole cluster has its name.
    """
    tokens = tokenize(texts)
    clusters = _describe(texts, tokens, vectors, labels, given)

    def names(level: np.ndarray) -> list[str]:
        own, cluster = np.unique([level, labels], axis=1)
        same = (np.bincount(own)[own] == 1) & (np.bincount(cluster)[cluster] == 1)
        kept = {int(i): clusters[j].name for i, j in zip(own[same], cluster[same], strict=True)}
        if same.all():
            return [kept[i] for i in range(len(kept))]
        examples = [texts[row] for row in np.unique_all(level).indices]
        return choose_names(find_phrases(tokens, level), examples, kept)

    return names(themes[labels]), clusters, names(subclusters)


def _describe(
    texts: Sequence[str],
    tokens: Tokens,
    vectors: np.ndarray,
    labels: np.ndarray,
    given: Mapping[int, str],
) -> list[Description]:
    members = np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])
    typical = [typical_texts(texts, vectors, rows) for rows in members]
    phrases = find_phrases(tokens, labels)
    names = choose_names(phrases, [texts[rows[0]] if rows else "" for rows in typical], given)
    return [
        Description(name, choose_keywords(found), rows)
        for name, found, rows in zip(names, phrases, typical, strict=True)
    ]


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
