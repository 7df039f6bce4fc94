"""A group's best names: those that lie near all of it, and far from the other groups."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np

from ceil.base.neighbours import cluster_sums, unit
from ceil.naming.candidates import Candidate, Candidates
from ceil.naming.clauses import is_short
from ceil.naming.language import Language
from ceil.text.words import split_words

#: From phrases to their unit vectors, in the space of the texts' own.
Encode = Callable[[list[str]], np.ndarray]

#: The most texts that stand for a group, and for the corpus.
_GROUP_SAMPLE, _SAMPLE = 150, 3000
#: Lists are made of a group's best nouns, and its best names are tried on the texts.
_NOUNS_LISTED, _NAMES_TRIED = 12, 24
_TEMPERATURE = 0.035
# With no tagger, the encoder tells what could head a slide from what could not. A multilingual
# one carries the difference between these words over to its other languages.
_HEADINGS = (
    "politics sports education transport housing music software finance weather furniture "
    "agriculture employment security pricing complaints repairs documents vehicles clothing "
    "taxes energy equipment quality shipping animals drinks medicine contracts events research"
).split()
_OTHER_WORDS = (
    "want take goes told given showed making said tried remove arrived broken better nice "
    "possible several recent really again quickly yesterday Tuesday three something because "
    "cannot Peter Susan Ahmed hmm"
).split()


@dataclass(frozen=True)
class Level:
    """The themes, the clusters or the subclusters."""

    #: Each text's group.
    labels: np.ndarray
    #: Unit vectors, from the mean of all texts to that of each group.
    centroids: np.ndarray
    #: The candidates of the groups that need a name and have words, the largest group first.
    shortlists: dict[int, list[Candidate]]
    #: Themes only: each text's cluster, as a theme's name should cover its clusters.
    children: np.ndarray | None = None
    #: Whether the candidates have the encoder's vectors, or estimates.
    encoded: bool = False

    @classmethod
    def of(
        cls,
        labels: np.ndarray,
        named: Container[int],
        centred: np.ndarray,
        candidates: Candidates,
        most: int,
        children: np.ndarray | None = None,
    ) -> "Level":
        centroids, broad = _centroids(centred, labels), children is not None
        shortlists = candidates.shortlists(labels, centroids, unnamed(labels, named), most, broad)
        return cls(labels, centroids, shortlists, children)


def members(labels: np.ndarray) -> list[np.ndarray]:
    """Each group's rows, in order."""
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])


def unnamed(labels: np.ndarray, named: Container[int]) -> list[int]:
    """The other groups, the largest first."""
    order = np.argsort(-np.bincount(labels), kind="stable").tolist()
    return [group for group in order if group not in named]


def with_encoder(levels: Sequence[Level], encode: Encode) -> list[Level]:
    """The levels with their candidates' true vectors, from one call."""
    texts = {each.text for level in levels for own in level.shortlists.values() for each in own}
    if not texts:
        return list(levels)
    phrases = list(dict.fromkeys([*_HEADINGS, *_OTHER_WORDS, *sorted(texts)]))
    vectors, row = encode(phrases), {phrase: row for row, phrase in enumerate(phrases)}

    # Ridge regression gives about 1 for a heading, and -1 for another word.
    target = np.repeat([1, -1], [len(_HEADINGS), len(_OTHER_WORDS)])
    centred = vectors - vectors[: len(target)].mean(axis=0)
    known = centred[: len(target)]
    weights = np.linalg.solve(known @ known.T + 0.5 * np.eye(len(known)), target) @ known
    as_heading = 0.11 * np.minimum(centred @ weights, 0.2)

    def encoded(each: Candidate) -> Candidate:
        merit = each.merit + each.is_noun * as_heading[row[each.text]]
        return replace(each, vector=vectors[row[each.text]], merit=merit)

    def shortlists(level: Level) -> dict[int, list[Candidate]]:
        return {group: list(map(encoded, own)) for group, own in level.shortlists.items()}

    return [replace(level, shortlists=shortlists(level), encoded=True) for level in levels]


@dataclass(frozen=True)
class _Name:
    text: str
    score: float
    vector: np.ndarray


def rank_names(level: Level, vectors: np.ndarray, language: Language) -> dict[int, Iterator[str]]:
    """For each group with candidates, its possible names, the best first."""
    mean, groups = vectors.mean(axis=0), members(level.labels)
    parts = vectors - mean
    if level.children is not None:
        parts = _centroids(parts, level.children)[level.children]
    found = {
        group: _names(level, group, parts[_thinned(groups[group], _GROUP_SAMPLE)], mean, language)
        for group in level.shortlists
    }
    if level.encoded and level.children is None:
        found = _by_texts_placed(found, level.labels, vectors)
    return {group: (name.text for name in own) for group, own in found.items()}


def _names(
    level: Level, group: int, parts: np.ndarray, mean: np.ndarray, language: Language
) -> Iterator[_Name]:
    """Each candidate, and short lists of the nouns, by how near they come to all the `parts`."""
    own, broad = level.shortlists[group], level.children is not None
    vectors, merits, shares, is_noun = (
        np.array([getattr(each, field) for each in own])
        for field in ("vector", "merit", "share", "is_noun")
    )
    merits -= 0.2 * np.delete(vectors @ level.centroids.T, group, axis=1).max(axis=1, initial=0)
    if not broad:
        # "Covid symptoms" says more on a slide than "Symptoms", though all texts are about covid.
        # Estimates lack what all texts share, but a clause has more of it than a noun.
        merits += 0.5 * (vectors @ mean if level.encoded else 0.5 * (mean @ mean) * ~is_noun)
    near = vectors @ parts.T / max(np.linalg.norm(parts.mean(axis=0)), 1e-6)
    alone = near.mean(axis=1) + merits + 0.06 * np.log(shares)
    nouns = [index for index in np.argsort(-alone, kind="stable") if is_noun[index]][:_NOUNS_LISTED]
    roots = {index: _roots(own[index].text, language) for index in nouns}

    # What it costs a noun and a clause to be in few texts, and a list to have one more item.
    few, item = ((0.12, 0.25), 0.05) if broad else ((0.06, 0), 0.08)
    choices, scores = [], []
    for length in range(1, max(1, min(len(nouns), 3 if broad else 2)) + 1):
        lists = list(combinations(nouns if length > 1 else range(len(own)), length))
        items = np.array(lists)
        nearest = near[items].max(axis=1)
        score = nearest.mean(axis=1) - (0.5 if broad else 0.3) * nearest.std(axis=1)
        score += (merits[items].mean(axis=1) + merits[items].min(axis=1)) / 2
        covered = np.minimum(1, shares[items].sum(axis=1) / (0.6 if broad else 0.4))
        score += np.where(is_noun[items[:, 0]], *few) * np.log(covered)
        # A noun that most of the texts hold needs no other.
        score -= (length - 1) * (item + 0.1 * shares[items].max(axis=1))
        choices += lists
        scores += score.tolist()

    for choice in np.argsort(np.negative(scores), kind="stable"):
        chosen = list(choices[choice])
        text = language.listed([own[index].text for index in chosen])
        if is_short(text) and not any(roots[a] & roots[b] for a, b in combinations(chosen, 2)):
            # A list's vector is less like its items than their mean is.
            vector = unit(vectors[chosen].sum(axis=0, keepdims=True))[0] * 0.93 ** (len(chosen) - 1)
            yield _Name(text, scores[choice], vector)


def _by_texts_placed(
    found: dict[int, Iterator[_Name]], labels: np.ndarray, vectors: np.ndarray
) -> dict[int, Iterator[_Name]]:
    """Group by group, favour the names with which most texts lie nearest their own group's."""
    tried = {group: list(islice(own, _NAMES_TRIED)) for group, own in found.items()}
    # The names that users gave are taken to lie somewhat off their centroids.
    current = 0.7 * _centroids(vectors, labels)
    for group, own in tried.items():
        current[group] = own[0].vector if own else 0
    rows = _thinned(np.argsort(labels, kind="stable"), _SAMPLE)
    sizes = np.bincount(labels[rows], minlength=len(current))
    vectors, labels = vectors[rows] / _TEMPERATURE, labels[rows]
    pulls = np.exp(current @ vectors.T, dtype=np.float64)
    total, at_own = pulls.sum(axis=0), pulls[labels, np.arange(len(rows))]
    for group, own in tried.items():
        if own:
            new = np.exp(np.array([name.vector for name in own]) @ vectors.T, dtype=np.float64)
            rest, inside = np.maximum(total - pulls[group], 0), labels == group
            placed = (np.where(inside, new, at_own) / (rest + new)).sum(axis=1)
            scores = 0.8 * placed / max(sizes[group], sizes.mean() / 2)
            order = np.argsort(-scores - [name.score for name in own], kind="stable")
            tried[group] = [own[index] for index in order]
            total, at_own = rest + new[order[0]], np.where(inside, new[order[0]], at_own)
    return {group: iter(own) for group, own in tried.items()}


def _centroids(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return unit(cluster_sums(vectors, labels, labels.max() + 1))


def _thinned(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[:: 1 + (len(rows) - 1) // most]


def _roots(phrase: str, language: Language) -> set[str]:
    """Catches what a stemmer leaves apart, as it does "delivered" and "delivery"."""
    words = (word for word in split_words(phrase) if not language.is_stop(word))
    return {stem.removeprefix("ال")[:4] for stem in language.stems(list(words))}
