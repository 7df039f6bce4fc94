"""A group's best names: a phrase that is true of most of its texts, or else a list of keywords."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ceil.base.neighbours import cluster_sums, unit
from ceil.naming import probes
from ceil.naming.candidates import Candidate, Candidates
from ceil.naming.clauses import is_short
from ceil.naming.language import Language
from ceil.naming.tokens import lower
from ceil.text.words import split_words

#: From phrases to their unit vectors, in the space of the texts' own.
Encode = Callable[[list[str]], np.ndarray]

#: The most texts that stand for a group.
_SAMPLE = 300
#: A name's words must be in more than this share of the texts.
_MOST = 0.5
#: A lone word says less, so it must be in more of them.
_MOST_FOR_A_WORD = 2 / 3
#: Two nouns are related if their vectors have this cosine.
_RELATED = 0.45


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
        centroids, groups = _centroids(centred, labels), members(labels)
        samples = {group: _thinned(groups[group]) for group in unnamed(labels, named)}
        # A theme holds many requests, and a clause says just one.
        shortlists = candidates.shortlists(labels, centroids, samples, most, children is None)
        return cls(labels, centroids, shortlists, children)


def members(labels: np.ndarray) -> list[np.ndarray]:
    """Each group's rows, in order."""
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])


def unnamed(labels: np.ndarray, named: Container[int]) -> list[int]:
    """The other groups, the largest first."""
    order = np.argsort(-np.bincount(labels), kind="stable").tolist()
    return [group for group in order if group not in named]


def with_encoder(levels: Sequence[Level], encode: Encode, language: Language) -> list[Level]:
    """The levels with their candidates' true vectors, from one call, and without people."""
    listed = [each for level in levels for own in level.shortlists.values() for each in own]
    if not listed:
        return list(levels)
    heads = {each.text: _head(each.text, language) for each in listed if each.is_noun}
    texts = {*(each.text for each in listed), *heads.values()}
    phrases = list(dict.fromkeys([*probes.EXAMPLES, *sorted(texts)]))
    vectors = dict(zip(phrases, encode(phrases), strict=True))
    heading, person = probes.as_heading(vectors), probes.as_person(vectors)

    def judged(each: Candidate) -> Candidate:
        nominal = min(heading[each.text], heading[heads[each.text]]) if each.is_noun else 1
        return replace(
            each,
            vector=vectors[each.text],
            merit=each.merit + 0.6 * min(nominal - 0.6, 0),
            is_personal=False,
            # The encoder does not know every product, but its capitals show it to be a noun.
            is_whole=each.is_whole and (nominal > 0.3 or not each.text.islower()),
        )

    def encoded(own: list[Candidate]) -> list[Candidate]:
        people = [each.text for each in own if _is_person(each, person[each.text])]
        barred = {word for name in people for word in split_words(name)}
        return [judged(each) for each in own if barred.isdisjoint(split_words(each.text))]

    def shortlists(level: Level) -> dict[int, list[Candidate]]:
        return {group: encoded(own) for group, own in level.shortlists.items()}

    return [replace(level, shortlists=shortlists(level), encoded=True) for level in levels]


def rank_names(level: Level, vectors: np.ndarray, language: Language) -> dict[int, Iterator[str]]:
    """For each group with candidates, its possible names, the best first."""
    mean, groups = vectors.mean(axis=0), members(level.labels)
    parts = vectors - mean
    if level.children is not None:
        parts = _centroids(parts, level.children)[level.children]
    return {
        group: _names(level, group, parts[_thinned(groups[group])], mean, language)
        for group in level.shortlists
    }


def _names(
    level: Level, group: int, parts: np.ndarray, mean: np.ndarray, language: Language
) -> Iterator[str]:
    """The phrases that are true of the group, then lists of keywords, then any other phrase."""
    own = [each for each in level.shortlists[group] if not each.is_personal]
    if not own:
        return
    vectors, scores, cover, is_noun = (
        np.array([getattr(each, field) for each in own])
        for field in ("vector", "merit", "cover", "is_noun")
    )
    near = vectors @ parts.T / max(np.linalg.norm(parts.mean(axis=0)), 1e-6)
    scores += near.mean(axis=1)
    scores -= 0.2 * np.delete(vectors @ level.centroids.T, group, axis=1).max(axis=1, initial=0)
    if level.children is None:
        # "Covid symptoms" says more on a slide than "Symptoms", though all texts are about covid.
        # Estimates lack what all texts share, but a clause has more of it than a noun.
        scores += 0.5 * (vectors @ mean if level.encoded else 0.5 * (mean @ mean) * ~is_noun)

    alone = scores - 0.5 * near.std(axis=1) + 0.3 * np.minimum(cover, 0.9)
    ranked = [own[index] for index in np.argsort(-alone, kind="stable")]
    phrases = [each for each in ranked if is_short(each.text)]
    yield from (each.text for each in phrases if _is_true(each))
    lists = _lists(level, own, scores, near, language)
    yield from filter(is_short, map(language.listed, lists))
    yield from (each.text for each in sorted(phrases, key=lambda each: -each.cover))


def _is_true(phrase: Candidate) -> bool:
    needed = _MOST if " " in phrase.text else _MOST_FOR_A_WORD
    return phrase.is_whole and phrase.cover > needed


def _lists(
    level: Level, own: Sequence[Candidate], scores: np.ndarray, near: np.ndarray, language: Language
) -> Iterator[list[str]]:
    """From each keyword, the best first, a list that goes on with those that add most texts.

    It has three items. Two must cover most texts, and be related unless a third adds no text.
    """
    holders = np.array([each.holders for each in own])
    listable = np.array([each.is_listable and each.cover > 0 for each in own]) & (
        holders.sum(axis=1) > 1
    )
    roots = [_roots(each.text, language) for each in own]

    def ranked(chosen: list[int]) -> list[int]:
        missed = ~holders[chosen].any(axis=0)
        worth = scores + 0.1 * np.log((holders & missed).mean(axis=1) + 0.02)
        if level.children is not None and missed.any():
            # A theme's next keyword should speak for another of its clusters.
            worth += near[:, missed].mean(axis=1) - near.mean(axis=1)
        order = np.argsort(-worth, kind="stable").tolist()
        said = set[str]().union(*(roots[index] for index in chosen))
        return [i for i in order if listable[i] and i not in chosen and said.isdisjoint(roots[i])]

    def cover(chosen: list[int]) -> float:
        return holders[chosen].any(axis=0).mean()

    def related(pair: list[int]) -> bool:
        one, other = unit(np.array([own[index].vector for index in pair]))
        # Estimates come from the texts, so within a group they are all alike.
        return level.encoded and one @ other >= _RELATED

    for first in ranked([]):
        chosen = [first, *ranked([first])[:1]]
        longer = chosen + ranked(chosen)[:1]
        if cover(chosen) <= _MOST:
            chosen = longer if len(longer) == 3 else [first]
        elif cover(longer) > cover(chosen) and not related(chosen):
            chosen = longer
        yield [own[index].text for index in sorted(chosen, key=lambda i: -holders[i].sum())]


def _head(phrase: str, language: Language) -> str:
    """The word that must be a noun, where we know which: in English, the last."""
    last = phrase.split()[-1]
    return last if language.code == "en" and not language.is_stop(lower(last)) else phrase


def _is_person(candidate: Candidate, likeness: float) -> bool:
    """The encoder's word counts for what is written like a name. It must be surer of the rest."""
    if candidate.is_personal:
        return likeness > 0.3
    could_be = candidate.is_noun and (candidate.text.istitle() or len(candidate.text.split()) == 2)
    # Unlike those of "Lorry Driver", the words of a name seldom stand apart.
    return could_be and 2 * candidate.holders.mean() >= candidate.cover and likeness > 0.6


def _centroids(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return unit(cluster_sums(vectors, labels, labels.max() + 1))


def _thinned(rows: np.ndarray) -> np.ndarray:
    return rows[:: 1 + max(len(rows) - 1, 0) // _SAMPLE]


def _roots(phrase: str, language: Language) -> set[str]:
    """Catches what a stemmer leaves apart, as it does "delivered" and "delivery"."""
    words = [word for word in split_words(phrase) if not language.is_stop(word)]
    return {form.removeprefix("ال")[:4] for form in words + language.stems(words)}
