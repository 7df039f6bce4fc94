"""Names, keywords and typical texts for clusters, all taken from the texts themselves.

Only a `Namer` that the user asked for has a server write the names.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ceil.naming.candidates import Candidates
from ceil.naming.clauses import is_courtesy
from ceil.naming.distinct import distinct_names, opening
from ceil.naming.names import Encode, Level, members, rank_names, unnamed, with_encoder
from ceil.naming.phrases import choose_keywords, find_phrases
from ceil.naming.server import Namer
from ceil.naming.tokens import tokenize
from ceil.text.words import split_words

#: Clauses come from so many central texts of each subcluster.
_READ = 30
#: The most nouns on a group's shortlist, where the encoder may reorder them and where not.
_ENCODED, _ESTIMATED = 20, 8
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
    encode: Encode | None = None,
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
    return describe_levels(texts, vectors, themes, labels, labels, given or {}, None, encode)[1]


def describe_levels(
    texts: Sequence[str],
    vectors: np.ndarray,
    themes: np.ndarray,
    labels: np.ndarray,
    subclusters: np.ndarray,
    given: Mapping[int, str],
    namer: Namer | None = None,
    encode: Encode | None = None,
) -> tuple[list[str], list[Description], list[str]]:
    """The themes' names, the clusters' descriptions, and the subclusters' names.

    `themes` has each cluster's. A theme or a subcluster that is one whole cluster has its name.
    Names are chosen better with `encode`, which must be what made the `vectors`.
    """
    tokens, centred = tokenize(texts), vectors - vectors.mean(axis=0)
    phrases = find_phrases(tokens, labels)
    keywords = list(map(choose_keywords, phrases))
    typical = [typical_texts(texts, vectors, rows) for rows in members(labels)]
    read = np.concatenate([_nearest(vectors, rows)[:_READ] for rows in members(subclusters)])
    candidates = Candidates(tokens, centred, list(chain.from_iterable(phrases)), read)

    def name_level(
        kind: str, level: Level, kept: Mapping[int, str], reserved: Sequence[str]
    ) -> list[str]:
        groups, wanted = members(level.labels), unnamed(level.labels, kept)
        offline = rank_names(level, vectors, tokens.language)
        asked = namer if kind != "subclusters" else None
        written = asked.write(kind, {each: shown(each, kind) for each in wanted}) if asked else {}

        def proposals(group: int) -> Iterator[str]:
            yield written.get(group, "")
            some = [tokens.sources[row] for row in groups[group][:12]]
            if tokens.language.code == "en" and 3 * sum(map(is_courtesy, some)) > len(some):
                yield "Greetings and pleasantries"
            yield from offline.get(group, ())
            yield opening(texts[_nearest(vectors, groups[group])[0]] if some else "")

        found = distinct_names(
            {each: proposals(each) for each in wanted}, reserved, tokens.language
        )
        if asked:
            asked.report(kind, len(wanted), written, found)
        found |= kept
        return [found[group] for group in range(len(groups))]

    def shown(group: int, kind: str) -> tuple[list[str], list[str]]:
        """The texts and keywords for a server. A theme's keywords are its clusters' names."""
        if kind == "clusters":
            return [texts[row] for row in typical[group]], keywords[group][:_SENT]
        own = sorted(np.flatnonzero(themes == group), key=lambda c: -np.sum(labels == c))[:_SENT]
        return [texts[typical[c][0]] for c in own], [names[c] for c in own]

    whole_themes, whole_subclusters = _whole(themes[labels], labels), _whole(subclusters, labels)
    most = _ENCODED if encode else _ESTIMATED
    middle = Level.of(labels, given, centred, candidates, most)
    top = Level.of(themes[labels], whole_themes, centred, candidates, most, children=labels)
    bottom = Level.of(subclusters, whole_subclusters, centred, candidates, _ESTIMATED)
    # There are three times as many subclusters, so neither encoder nor server is asked about them.
    if encode:
        middle, top = with_encoder([middle, top], encode, tokens.language)
    names = name_level("clusters", middle, given, list(given.values()))
    above, below = (
        name_level(kind, level, {group: names[own] for group, own in whole.items()}, names)
        for kind, level, whole in [
            ("themes", top, whole_themes),
            ("subclusters", bottom, whole_subclusters),
        ]
    )
    return above, list(map(Description, names, keywords, typical)), below


def keywords_and_typical(
    texts: Sequence[str], vectors: np.ndarray, labels: np.ndarray
) -> list[tuple[list[str], list[int]]]:
    """The rest of a `Description`, for clusters that have their names."""
    keywords = map(choose_keywords, find_phrases(tokenize(texts), labels))
    typical = (typical_texts(texts, vectors, rows) for rows in members(labels))
    return list(zip(keywords, typical, strict=True))


def _whole(groups: np.ndarray, clusters: np.ndarray) -> dict[int, int]:
    """The groups that have just the texts of one cluster, each with that cluster."""
    own, cluster = np.unique([groups, clusters], axis=1)
    same = (np.bincount(own)[own] == 1) & (np.bincount(cluster)[cluster] == 1)
    return dict(zip(own[same].tolist(), cluster[same].tolist(), strict=True))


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
