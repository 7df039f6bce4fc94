"""Names, keywords and typical texts for clusters, all taken from the texts themselves.

Only a `Namer` that the user asked for has a server write the names.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ceil.base.neighbours import cluster_sums, unit
from ceil.naming.candidates import Candidates, Shortlist
from ceil.naming.clauses import is_courtesy
from ceil.naming.distinct import distinct_names, opening
from ceil.naming.names import people, rank_names
from ceil.naming.phrases import choose_keywords, find_phrases
from ceil.naming.probes import Encode, Meanings
from ceil.naming.server import Namer
from ceil.naming.tokens import Tokens, tokenize
from ceil.text.words import split_words

#: Clauses come from so many central texts of each subcluster.
_READ = 30
#: The most words on a group's shortlist, where the encoder judges them and where not.
_ENCODED, _UNENCODED = 12, 6
#: The most texts that stand for a group.
_SAMPLE = 300
#: A name must tell its group from so many of the nearest.
_RIVALS = 8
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
    tokens = tokenize(texts)
    phrases = find_phrases(tokens, labels)
    keywords = list(map(choose_keywords, phrases))
    typical = [typical_texts(texts, vectors, rows) for rows in members(labels)]
    read = np.concatenate([_nearest(vectors, rows)[:_READ] for rows in members(subclusters)])
    central = np.einsum("ij,ij->i", vectors, _centroids(vectors, labels)[labels])
    candidates = Candidates(tokens, list(chain.from_iterable(phrases)), read, central)

    def shortlists(kind: str, named: Container[int]) -> dict[int, Shortlist]:
        groups = members(levels[kind])
        samples = {
            group: groups[group][:: _step(groups[group])] for group in _unnamed(levels[kind], named)
        }
        most = _ENCODED if encode and kind != "subclusters" else _UNENCODED
        # A theme holds many requests, and a clause says just one.
        return candidates.shortlists(levels[kind], samples, most, kind != "themes")

    def name_level(kind: str, kept: Mapping[int, str], reserved: Sequence[str]) -> list[str]:
        groups, wanted = members(levels[kind]), _unnamed(levels[kind], kept)
        # There are three times as many subclusters, so neither encoder nor server hears of them.
        asked, known = (namer, meanings) if kind != "subclusters" else (None, None)
        centroids = _centroids(vectors, levels[kind])
        written = asked.write(kind, {each: shown(each, kind) for each in wanted}) if asked else {}

        def proposals(group: int) -> Iterator[str]:
            yield written.get(group, "")
            some = [tokens.sources[row] for row in groups[group][:12]]
            if tokens.language.code == "en" and 3 * sum(map(is_courtesy, some)) > len(some):
                yield "Greetings and pleasantries"
            # A quotation is for groups without words: it would bring back the people left out.
            if (own := listed[kind].get(group)) and own.terms:
                rivals = _rivals(group, groups, centroids) if known else own.rows[:0]
                yield from rank_names(own, tokens, vectors, rivals, known)
            else:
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

    levels = {"themes": themes[labels], "clusters": labels, "subclusters": subclusters}
    whole = {kind: _whole(levels[kind], labels) for kind in ("themes", "subclusters")}
    listed = {kind: shortlists(kind, whole.get(kind, given)) for kind in levels}
    meanings = _judge(listed, encode, tokens) if encode else None
    names = name_level("clusters", given, list(given.values()))
    above, below = (
        name_level(kind, {group: names[own] for group, own in same.items()}, names)
        for kind, same in whole.items()
    )
    return above, list(map(Description, names, keywords, typical)), below


def keywords_and_typical(
    texts: Sequence[str], vectors: np.ndarray, labels: np.ndarray
) -> list[tuple[list[str], list[int]]]:
    """The rest of a `Description`, for clusters that have their names."""
    keywords = map(choose_keywords, find_phrases(tokenize(texts), labels))
    typical = (typical_texts(texts, vectors, rows) for rows in members(labels))
    return list(zip(keywords, typical, strict=True))


def members(labels: np.ndarray) -> list[np.ndarray]:
    """Each group's rows, in order."""
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])


def _unnamed(labels: np.ndarray, named: Container[int]) -> list[int]:
    """The other groups, the largest first."""
    order = np.argsort(-np.bincount(labels), kind="stable").tolist()
    return [group for group in order if group not in named]


def _judge(
    listed: Mapping[str, dict[int, Shortlist]], encode: Encode, tokens: Tokens
) -> Meanings | None:
    """Encode the candidates of themes and clusters, and take people off every level's lists."""
    judged = [listed["themes"], listed["clusters"]]
    pool = [each for level in judged for own in level.values() for each in own.candidates]
    if not pool:
        return None
    nouns = (each.text for each in pool if not each.is_clause)
    meanings = Meanings(nouns, (each.text for each in pool), encode, tokens.language)
    everyone = set[int]()
    for level in judged:
        for group, own in level.items():
            everyone |= (barred := people(own, meanings, tokens))
            level[group] = own.without(barred)
    below = listed["subclusters"]
    below |= {group: own.without(everyone) for group, own in below.items()}
    return meanings


def _step(rows: np.ndarray) -> int:
    """Every so many of a group's texts stand for it."""
    return 1 + max(len(rows) - 1, 0) // _SAMPLE


def _rivals(group: int, groups: Sequence[np.ndarray], centroids: np.ndarray) -> np.ndarray:
    """The rows of the nearest other groups, thinned as are the group's own."""
    nearest = np.argsort(-(centroids @ centroids[group]), kind="stable")
    step, others = _step(groups[group]), nearest[nearest != group][:_RIVALS]
    return np.concatenate([groups[group][:0], *(groups[each][::step][:_SAMPLE] for each in others)])


def _centroids(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return unit(cluster_sums(vectors, labels, labels.max() + 1))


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
