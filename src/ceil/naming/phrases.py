"""The words and phrases that set each cluster apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from ceil.naming.language import unspaced_stop_words
from ceil.naming.tokens import Tokens, lower

_KEYWORDS = 10
_MOST_WORDS = 4
_MOST_CHARACTERS = 8
_MOST_HAN = 5
_CANDIDATES = 25
_VAGUE_WEIGHT = 0.4
_BRAND_WEIGHT = 0.05


@dataclass(frozen=True)
class Phrase:
    """A run of tokens, as one cluster uses it."""

    parts: frozenset[object]
    """What it says: the stems of its content words, or its pairs of characters."""
    length: int
    share: float
    """The share of the cluster's texts that hold it."""
    precision: float
    """The share of the texts holding it that are in this cluster."""
    vague: bool
    """Whether it starts or ends with a word such as "get" or "see"."""
    salience: float
    """How well it tells the cluster from the rest, as a keyword."""
    fitness: float
    """How well it would read as the name of a thing, however few texts hold it."""
    first: np.ndarray = field(repr=False)
    """The first token of each use in this cluster."""
    _tokens: Tokens = field(repr=False)

    @cached_property
    def text(self) -> str:
        """As the texts write it."""
        return self._tokens.spelling(self.first, self.length)

    def as_noun(self, rows: np.ndarray | None = None) -> str:
        """In the form that is most surely a noun: "Europa", where "europäischen" is commoner.

        Between singular and plural, the texts `rows` decide, if they use it.
        """
        tokens, last = self._tokens, self.first + self.length - 1
        last = last[tokens.noun[last] >= 0.5 * tokens.noun[last].max()]
        if rows is not None and len(own := last[np.isin(tokens.text[last], rows)]):
            last = last[tokens.word[last] == np.bincount(tokens.word[own]).argmax()]
        text = tokens.spelling(last - self.length + 1, self.length)
        return tokens.respelt(*self.span) if text.isupper() and self.length > 1 else text

    @property
    def span(self) -> tuple[int, int, int]:
        """The text of one use, and where it starts and ends there."""
        tokens, first = self._tokens, self.first[0]
        return tokens.text[first], tokens.start[first], tokens.end[first + self.length - 1]

    @property
    def unspaced(self) -> bool:
        return bool(self._tokens.unspaced[self.first[0]])


@dataclass(frozen=True)
class _Counts:
    """Runs of one length, grouped by cluster and stems. `first` and `group` are per occurrence."""

    length: int
    first: np.ndarray
    group: np.ndarray
    cluster: np.ndarray
    run: np.ndarray
    inside: np.ndarray
    outside: np.ndarray

    def mean(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.group, values) / np.bincount(self.group)


def find_phrases(tokens: Tokens, labels: np.ndarray) -> list[list[Phrase]]:
    """Each cluster's best candidates of every length.

    With p the share of a cluster's texts that hold a phrase and q the share of all other texts,
    its salience is p log(p / q). Its fitness as a name adds up what its words say, and discounts
    that where the cluster seldom has them in this order, or other clusters often do.
    """
    sizes = np.bincount(labels)
    phrases: list[list[Phrase]] = [[] for _ in sizes]
    # English and German put a noun's details before it.
    head_first = 0 if tokens.language.code in ("en", "de", "zh", "ar") else 2
    pairs = np.ones(len(tokens.stem))
    for counts in _count_runs(tokens, labels):
        first, length = counts.first, counts.length
        size = sizes[counts.cluster]
        share = counts.inside / size
        precision = counts.inside / (counts.inside + counts.outside)
        elsewhere = (counts.outside + 0.5) / (len(labels) - size + 5)
        # Half a text is taken off so that in a small cluster two mentions far outweigh one.
        salience = (share - 0.5 / size) * np.log(np.maximum(share / elsewhere, 1.01))
        if length == 1:
            brand = _brands(tokens, counts, share)
            # A listed word that most of a cluster uses is no longer vague there.
            vagueness = counts.mean(tokens.vague) * (1 - share**2)
            salience *= np.where(brand, _BRAND_WEIGHT, 1 - (1 - _VAGUE_WEIGHT) * vagueness)
            word_salience = salience[counts.group] * tokens.content
            branded = brand[counts.group]
            filler = ((vagueness > 0.8) & (counts.mean(tokens.content) > 0.5))[counts.group]

        window = first[:, None] + np.arange(length)
        unspaced = counts.mean(tokens.unspaced[first]) > 0
        # The best two words count in full; further ones mostly narrow a name too far.
        best_first = -np.sort(-(word_salience[window] ** 0.6), axis=1)
        said = counts.mean(best_first @ np.minimum(1, 0.65 ** (np.arange(length) - 1.0)))
        skipped = counts.mean(tokens.skipped[window[:, 1:]].sum(axis=1))
        # Titles lead with what the thing is.
        leading = counts.mean(tokens.start[first] == 0)
        fitness = said * share**0.35 * precision**0.15 * 0.95**skipped * (1 + 0.7 * leading)
        whole = _wholeness(tokens, counts, branded)
        whole *= 1 - 0.3 * counts.mean(filler[first])
        fitness = np.where(unspaced, (salience * length**0.4) ** 0.6, fitness) * whole
        salience = np.where(unspaced, salience * length**0.4, salience) * whole
        vague = counts.mean(filler[first] | filler[first + length - 1]) > 0.5
        last = first + length - 1
        nominal = tokens.noun[last]
        nominal *= np.where(branded[first], _BRAND_WEIGHT, 1) * (1 - 0.6 * filler[last])
        short = (tokens.end[first] - tokens.start[first] <= 2) & ~tokens.proper[first]
        nominal *= np.where(short & ~unspaced[counts.group], 0.3, 1)
        if length > 1:
            # With a verb in it, a run is a piece of a sentence: "products recalled due".
            nominal *= np.minimum(1, 2 - 2 * tokens.verb[window[:, :-1]].max(axis=1)) ** 2
        linked = counts.mean(tokens.linked[window[:, 1:]].all(axis=1))
        nominal = counts.mean(nominal) * linked**3 * whole**2 * (1 + head_first * leading)
        nominal *= np.where(unspaced, 1, min(length, 2) ** 0.6)
        everywhere = counts.inside + counts.outside
        if length == 2:
            pairs[first] = everywhere[counts.group]
        elif length > 2:
            # A run of characters is one word if its first and last pairs seldom occur without it.
            ends = counts.mean(np.maximum(pairs[first], pairs[last - 1]))
            nominal *= np.where(unspaced, np.minimum(1, 2 * everywhere / ends), 1)

        usable = counts.mean(tokens.opens[first] & tokens.closes[first + length - 1]) > 0.5
        usable &= (said > 0) & (~unspaced | (length > 1))
        # With no spaces to go by, a word shows itself by repeating or by standing alone.
        alone = ~tokens.continues[first] & ~np.append(tokens.continues, False)[first + length]
        usable &= (counts.inside > 1) | np.where(unspaced, counts.mean(alone) > 0, length == 1)
        usable &= ~unspaced | (whole > 0.4) | (length >= _MOST_HAN)
        usable &= (length == 1) | (counts.mean(branded[window].any(axis=1)) == 0)
        for group, occurrences in _best(counts, np.flatnonzero(usable), fitness):
            parts, weight = _meaning(tokens, occurrences[0], length)
            if parts:
                phrases[counts.cluster[group]].append(
                    Phrase(
                        parts=parts,
                        length=length,
                        share=share[group],
                        precision=precision[group],
                        vague=vague[group],
                        salience=salience[group] * weight,
                        fitness=nominal[group] * weight,
                        first=occurrences,
                        _tokens=tokens,
                    )
                )
    return phrases


def choose_keywords(phrases: Sequence[Phrase]) -> list[str]:
    """The most salient phrases, each bringing a word that none before it has."""
    keywords: list[str] = []
    said: set[object] = set()
    for phrase in sorted(phrases, key=lambda p: (_is_filler(p), -p.salience, -p.length)):
        if phrase.parts <= said or (phrase.unspaced and phrase.parts & said):
            continue
        keywords.append(lower(phrase.text))
        said |= phrase.parts
        if len(keywords) == _KEYWORDS:
            break
    return keywords


def _is_filler(phrase: Phrase) -> bool:
    return phrase.vague and phrase.share < 0.2 and (phrase.length > 1 or phrase.precision < 0.5)


def _count_runs(tokens: Tokens, labels: np.ndarray) -> Iterator[_Counts]:
    """Count ever longer runs, extending only those that repeat or may stand alone."""
    n_tokens, n_texts = len(tokens.stem), len(labels)
    continues = np.append(tokens.continues, False)
    first, run = np.arange(n_tokens), tokens.stem
    for length in range(1, _MOST_CHARACTERS + 1):
        if len(first) == 0:
            return
        text = tokens.text[first]
        keys, group = np.unique(labels[text] * n_tokens + run, return_inverse=True)
        cluster, run_of = np.divmod(keys, n_tokens)
        mentions = np.sort(group * n_texts + text)
        inside = np.bincount(mentions[np.diff(mentions, prepend=-1) > 0] // n_texts)
        everywhere = np.bincount(run_of, inside)[run_of]
        yield _Counts(length, first, group, cluster, run_of, inside, everywhere - inside)

        unspaced = tokens.unspaced[first]
        grows = (everywhere[group] > 1) | (unspaced & ~tokens.continues[first])
        grows &= continues[first + length] & (unspaced | (length < _MOST_WORDS))
        first = first[grows]
        run = np.unique(run[grows] * n_tokens + tokens.stem[first + length], return_inverse=True)[1]


def _brands(tokens: Tokens, words: _Counts, share: np.ndarray) -> np.ndarray:
    """Which words are proper nouns that run through the clusters without being their subject.

    A subject split over a few clusters, such as a programming language, often opens a text. A
    brand seldom does, or else is in a large part of all the clusters.
    """
    top = np.zeros(words.run.max() + 1)
    np.maximum.at(top, words.run, share)
    spread = np.bincount(words.run, share)[words.run] / top[words.run]
    opening = tokens.start == 0
    opening |= np.roll(opening & tokens.proper, 1) & tokens.continues
    opens = (np.bincount(tokens.stem, opening) / np.bincount(tokens.stem))[words.run]
    everywhere = spread > 0.2 * (words.cluster.max() + 1)
    return (words.mean(tokens.proper) > 0.5) & (spread > 2.5) & (everywhere | (opens < 0.05))


def _wholeness(tokens: Tokens, counts: _Counts, branded: np.ndarray) -> np.ndarray:
    """Small for a run that is nearly always part of one longer run, as "Visual" is; else 1."""
    n_tokens = len(tokens.stem)
    before, after = counts.first - 1, (counts.first + counts.length) % n_tokens
    commonest = np.zeros(len(counts.cluster))
    for neighbour, later in (before, counts.first), (after, after):
        joins = tokens.continues[later] & ~branded[neighbour]
        keys = counts.group[joins] * n_tokens + tokens.stem[neighbour[joins]]
        keys, times = np.unique(keys, return_counts=True)
        np.maximum.at(commonest, keys // n_tokens, np.where(times > 1, times, 0))
    # With the stop words gone, nothing else shows where a phrase ends.
    bounds = [0.4, 0.8] if tokens.is_stripped and counts.length > 1 else [0.55, 0.95]
    return np.interp(commonest / np.bincount(counts.group), bounds, [1, 0.3])


def _best(
    counts: _Counts, groups: np.ndarray, fitness: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    """The fittest few of `groups` in each cluster, each with where it occurs."""
    groups = groups[np.lexsort((-fitness[groups], counts.cluster[groups]))]
    clusters = counts.cluster[groups]
    rank = np.arange(len(groups)) - np.searchsorted(clusters, clusters)
    occurrences = counts.first[np.argsort(counts.group, kind="stable")]
    bounds = np.append(0, np.bincount(counts.group).cumsum())
    for group in groups[rank < _CANDIDATES].tolist():
        yield group, occurrences[bounds[group] : bounds[group + 1]]


def _meaning(tokens: Tokens, first: int, length: int) -> tuple[frozenset[object], float]:
    """A run's parts and weight. It has none if it repeats a word or is a stop word or a clause."""
    span = slice(first, first + length)
    stems = tokens.stem[span][tokens.content[span]].tolist()
    if not tokens.unspaced[first]:
        return frozenset(stems if len(set(stems)) == len(stems) else ()), 1

    text, stop_words = tokens.spelling(np.array([first]), length), unspaced_stop_words()
    if text in stop_words or sum("一" <= character <= "鿿" for character in text) > _MOST_HAN:
        return frozenset(), 1
    vague = text.startswith(stop_words) or text.endswith(stop_words)
    return frozenset(pairwise(stems)), _VAGUE_WEIGHT if vague else 1
