"""Names, keywords and typical texts for clusters, all taken from the texts themselves.

Only a `Namer` that the user asked for has a server write the names.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ceil.naming.distinct import distinct_names, opening
from ceil.naming.names import Proposer, members
from ceil.naming.phrases import choose_keywords, find_phrases
from ceil.naming.server import Namer
from ceil.naming.tokens import tokenize
from ceil.text.words import split_words

_EXAMPLES = 5
_CONSIDERED = 60
_SAME_WORDS = 0.7
#: A server sees so many keywords of a cluster, or clusters of a theme.
_SENT = 8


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
    themes = np.arange(labels.max() + 1)
    return describe_levels(texts, vectors, themes, labels, labels, given or {})[1]


def describe_levels(
    texts: Sequence[str],
    vectors: np.ndarray,
    themes: np.ndarray,
    labels: np.ndarray,
    subclusters: np.ndarray,
    given: Mapping[int, str],
    namer: Namer | None = None,
) -> tuple[list[str], list[Description], list[str]]:
    """The themes' names, the clusters' descriptions, and the subclusters' names.

    `themes` has each cluster's. A theme or a subcluster that is one whole cluster has its name.
    """
    tokens = tokenize(texts)
    phrases = find_phrases(tokens, labels)
    central = [_nearest(vectors, rows) for rows in members(subclusters)]
    proposer = Proposer(tokens, vectors, labels, phrases, central)
    keywords = list(map(choose_keywords, phrases))
    typical = [typical_texts(texts, vectors, rows) for rows in members(labels)]

    def name_level(
        level: np.ndarray, kept: Mapping[int, str], reserved: Sequence[str], kind: str
    ) -> list[str]:
        groups, broad = members(level), kind == "themes"
        unnamed = [group for group in range(len(groups)) if group not in kept]
        unnamed.sort(key=lambda group: -len(groups[group]))
        offline = (
            proposer.propose(groups, labels if broad else subclusters, broad) if unnamed else []
        )
        # There are three times as many subclusters, and a call may take seconds.
        asked = namer if kind != "subclusters" else None
        written = (
            asked.write(kind, {group: shown(group, broad) for group in unnamed}) if asked else {}
        )
        proposals = {
            group: itertools.chain([written.get(group, "")], offline[group], last(groups[group]))
            for group in unnamed
        }
        found = {**kept, **distinct_names(proposals, reserved, tokens.language)}
        if asked:
            asked.report(kind, len(unnamed), written, found)
        return [found[group] for group in range(len(groups))]

    def shown(group: int, is_theme: bool) -> tuple[list[str], list[str]]:
        """The texts and keywords for a server. A theme's keywords are its clusters' names."""
        if not is_theme:
            return [texts[row] for row in typical[group]], keywords[group][:_SENT]
        own = sorted(np.flatnonzero(themes == group), key=lambda c: -np.sum(labels == c))[:_SENT]
        return [texts[typical[c][0]] for c in own], [names[c] for c in own]

    def last(rows: np.ndarray) -> Iterator[str]:
        yield opening(texts[_nearest(vectors, rows)[0]] if len(rows) else "")

    def whole(level: np.ndarray) -> dict[int, str]:
        own, cluster = np.unique([level, labels], axis=1)
        same = (np.bincount(own)[own] == 1) & (np.bincount(cluster)[cluster] == 1)
        return {int(i): names[j] for i, j in zip(own[same], cluster[same], strict=True)}

    names = name_level(labels, given, list(given.values()), "clusters")
    above = name_level(themes[labels], whole(themes[labels]), names, "themes")
    below = name_level(subclusters, whole(subclusters), names, "subclusters")
    return above, list(map(Description, names, keywords, typical)), below


def _nearest(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The rows, those nearest their mean first."""
    own = vectors[rows]
    return rows[np.argsort(-(own @ own.sum(axis=0)), kind="stable")]


def typical_texts(texts: Sequence[str], vectors: np.ndarray, rows: np.ndarray) -> list[int]:
    """The rows nearest their mean, skipping any that share most words with one already taken."""
    taken: dict[int, set[str]] = {}
    for row in _nearest(vectors, rows)[:_CONSIDERED].tolist():
        words = set(split_words(texts[row])) or set(texts[row])
        if all(len(words & other) < _SAME_WORDS * len(words | other) for other in taken.values()):
            taken[row] = words
            if len(taken) == _EXAMPLES:
                break
    return list(taken)
