"""Names cut from the texts: a typical clause, or else a list of the nouns that cover a group."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ceil.naming.clauses import find_clauses, has_courtesy, is_courtesy, is_short
from ceil.naming.phrases import Phrase
from ceil.naming.tokens import Tokens, lower
from ceil.neighbours import row_blocks, unit

#: Clauses come from so many central texts of a subcluster, of those with no more terms than this.
_TEXTS_READ, _MOST_TERMS = 40, 12
_NOUNS_TRIED = 30
_MOST_LISTED = 3
#: A further noun must add this share of what the first one covers.
_WORTH_LISTING = 0.15
_Numbers = np.ndarray | int


@dataclass(frozen=True)
class _Clauses:
    """Each array has a row for each clause."""

    #: Its text, and where it starts and ends there.
    spans: np.ndarray
    n_words: np.ndarray
    #: Which terms it holds, and their share of what its text says.
    terms: sparse.csr_array
    share: np.ndarray
    #: An estimate of its centred unit vector.
    vectors: np.ndarray


@dataclass(frozen=True)
class _Noun:
    phrase: Phrase
    #: The texts of one group that hold it, and how much each counts.
    rows: np.ndarray
    weight: float


class Proposer:
    """Proposes names for any level of one tree."""

    def __init__(
        self,
        tokens: Tokens,
        vectors: np.ndarray,
        clusters: np.ndarray,
        phrases: Sequence[Sequence[Phrase]],
        central: Sequence[np.ndarray],
    ) -> None:
        """`phrases` has each cluster's, and `central` each subcluster's rows, centre first."""
        self.tokens, self.clusters, self.vectors = tokens, clusters, vectors - vectors.mean(axis=0)
        self.phrases = [sorted(own, key=_worth, reverse=True)[:_NOUNS_TRIED] for own in phrases]
        # A term is a stem, or a pair of characters where no spaces mark the words.
        term = tokens.stem + tokens.unspaced * (np.roll(tokens.stem, -1) + 1) * len(tokens.stem)
        counted = tokens.content & (~tokens.unspaced | np.roll(tokens.continues, -1))
        distinct, term = np.unique_inverse(term[counted])
        self.held = _ones(tokens.text[counted], term, (len(vectors), len(distinct)))
        self.proper = 2 * np.bincount(term, tokens.proper[counted]) > np.bincount(term)
        self.short = short = np.diff(self.held.indptr) <= _MOST_TERMS
        read = [rows[short[rows] | (len(rows) <= 4)][:_TEXTS_READ] for rows in central]
        self.clauses = self._read_clauses(np.concatenate(read), counted, term)

    def propose(
        self, groups: Sequence[np.ndarray], parts: np.ndarray, broad: bool
    ) -> list[Iterator[str]]:
        """The possible names of each group of rows, best first.

        A list should cover the group's `parts` (one a text). A `broad` group prefers a list, as
        any clause would speak for one part only.
        """
        sizes, labels = np.array(list(map(len, groups))), np.empty(len(parts), np.int64)
        labels[np.concatenate(groups)] = np.repeat(np.arange(len(groups)), sizes)
        scores, typical = self._score(labels, sizes)
        order = np.argsort(-scores, kind="stable")
        ranked = [order[own] for own in members(labels[self.clauses.spans[order, 0]], len(groups))]

        def propose(rows: np.ndarray, clauses: np.ndarray) -> Iterator[str]:
            some = [self.tokens.sources[row] for row in rows[:12]]
            if self.tokens.language.code == "en" and 3 * sum(map(is_courtesy, some)) > len(some):
                yield "Greetings and pleasantries"
            if not broad:
                yield from map(self._spelling, clauses[typical[clauses]])
            if nouns := self._nouns(rows):
                yield self._cover(nouns, rows, parts, _WORTH_LISTING)
                yield self._cover(nouns, rows, parts, 0)
            for skipped in range(1, min(len(nouns), 4)):
                yield self._cover(nouns[skipped:], rows, parts, _WORTH_LISTING)
            yield from map(self._spelling, clauses)

        return list(map(propose, groups, ranked))

    def _read_clauses(self, rows: np.ndarray, counted: np.ndarray, term: np.ndarray) -> _Clauses:
        """`term` has the term of each token that is `counted`."""
        tokens, sources = self.tokens, self.tokens.sources
        found = [
            (row, start, end, sources[row].count(" ", start, end) + 1)
            for row in rows.tolist()
            for start, end in find_clauses(sources[row], tokens.language.codes)
        ]
        spans, width = np.array(found, np.int64).reshape(-1, 4), max(map(len, sources)) + 1
        places = (tokens.text * width + tokens.start)[counted]
        first, last = np.searchsorted(places, spans[:, :1] * width + spans[:, 1:3]).T
        lengths = last - first
        clause = np.repeat(np.arange(len(spans)), lengths)
        within = np.arange(len(clause)) + (last - lengths.cumsum())[clause]
        terms = _ones(clause, term[within], (len(spans), self.held.shape[1]))
        usable = (lengths > 0) & (np.diff(terms.indptr) == lengths)  # It says nothing twice.
        spans, terms, text = spans[usable], terms[usable], spans[usable, 0]

        # A clause lies between its terms' centroids and, as far as it is all of it, its text.
        used = np.unique(terms.indices)
        holders = self.held[:, used].T
        centroids = holders @ self.vectors / (holders.sum(axis=1)[:, None] + 3)
        rarity = np.log((len(sources) + 1) / (self.held.sum(axis=0) + 0.5))
        share = terms @ rarity / (self.held @ rarity)[text]
        own = 0.8 * share[:, None] ** 2
        vectors = own * unit(self.vectors[text]) + (1 - own) * unit(terms[:, used] @ centroids)
        return _Clauses(spans[:, :3], spans[:, 3], terms, share, unit(vectors))

    def _score(self, labels: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How well each clause would name its group, and whether it speaks for enough of it."""
        clauses, own = self.clauses, labels[self.clauses.spans[:, 0]]
        near, rival = np.zeros((2, len(own)))
        if len(own) == 0:
            return near, near > 0
        groups = _ones(labels, np.arange(len(labels)), (len(sizes), len(labels)))
        centroids = unit(groups @ self.vectors)
        for block in row_blocks(len(own), len(sizes)):
            cosines = clauses.vectors[block] @ centroids.T
            at = np.arange(len(cosines)), own[block]
            near[block], cosines[at] = cosines[at], 0
            rival[block] = cosines.max(axis=1)

        shares, everywhere = (groups @ self.held).sorted_indices(), self.held.sum(axis=0)
        (group, term), inside, salience = shares.nonzero(), shares.data, shares.copy()
        shares.data = (inside - 0.5) / sizes[group]
        # A proper noun of many groups is a brand, and not this one's subject.
        shares.data *= ~self.proper[term] | (inside > 0.3 * everywhere[term])
        lift = _lift(inside - 0.5, sizes[group], everywhere[term], len(labels))
        salience.data = shares.data * lift

        clause, term = clauses.terms.nonzero()
        share, best = shares[own[clause], term], salience.max(axis=1).toarray().ravel()[own]
        said = np.bincount(clause, salience[own[clause], term]) / np.maximum(best, 1e-9)
        # A word that few of the group's texts use is a detail or a typing error.
        once = share * sizes[own[clause]] < 1
        details = np.bincount(clause, np.where(once, 1.2, 1 - np.minimum(1, share / 0.2) ** 0.5))
        scores = near - 0.5 * rival + 0.4 * np.sqrt(said) - 0.05 * details
        scores -= 0.01 * np.abs(clauses.n_words - 4)
        typical = (near > 0.4) & (clauses.share > 0.5) & (said > 0.5)
        typical &= details < np.minimum(0.55 * np.bincount(clause), 1.8)
        if self.tokens.skipped.mean() < 0.4:
            # Among titles, which have few stop words, each further word narrows a name.
            typical &= (details < 0.33 * np.bincount(clause)) & (clauses.n_words <= 4)
        # A clause misrepresents a group of long texts.
        typical &= (groups @ self.short)[own] > 0.25 * sizes[own]
        typical &= np.bincount(clause, share >= 0.15) > 0
        typical &= np.bincount(clause, self.proper[term] & (share < 0.3)) == 0
        return scores, typical | ((sizes[own] == 1) & (clauses.share > 0.5))

    def _spelling(self, clause: int) -> str:
        return self.tokens.respelt(*self.clauses.spans[clause])

    def _nouns(self, rows: np.ndarray) -> list[_Noun]:
        """The noun phrases of a group, best first, from those of the clusters that it touches."""
        uses, nouns, inside = defaultdict(list), [], np.zeros(len(self.clusters), bool)
        inside[rows] = True
        for cluster in np.unique(self.clusters[rows]):
            for phrase in self.phrases[cluster]:
                uses[phrase.parts, phrase.length].append(phrase)
        for same in uses.values():
            phrase = max(same, key=lambda each: len(each.first))
            held = self.tokens.text[np.concatenate([each.first for each in same])]
            held = np.unique(held[inside[held]])
            if len(held) >= 1 + (len(rows) > 4) and phrase.fitness > 0:
                everywhere = max(phrase.everywhere, len(held))
                lift = min(2.5, float(_lift(len(held), len(rows), everywhere, len(inside))))
                weight = phrase.fitness * lift * (len(held) / everywhere) ** 0.2
                nouns.append(_Noun(phrase, held, weight))
        return sorted(nouns, key=lambda noun: -noun.weight * len(noun.rows))[:_NOUNS_TRIED]

    def _cover(self, nouns: list[_Noun], rows: np.ndarray, parts: np.ndarray, worth: float) -> str:
        """A few of the nouns as a list. A part that is not yet mentioned gains most from one."""
        own, sizes = np.unique_counts(parts[rows])
        part = (parts[rows, None] == own).astype(np.float32)
        holds = np.zeros((len(nouns), len(rows)), bool)
        for index, noun in enumerate(nouns):
            holds[index, np.searchsorted(rows, noun.rows)] = True
        weights, listed = np.array([noun.weight for noun in nouns]), self.tokens.language.listed
        covered, chosen, least = np.zeros(len(rows), bool), list[str](), 0.0
        while len(chosen) < _MOST_LISTED:
            gains = ((holds | covered) @ part) ** 0.7 - (covered @ part) ** 0.7
            gains = gains @ sizes**0.3 * weights
            if gains[best := gains.argmax()] <= least:
                break
            phrase, weights[best] = nouns[best].phrase, 0
            new = _roots(phrase.text).isdisjoint(itertools.chain(*map(_roots, chosen)))
            if new and is_short(listed([*chosen, phrase.text])) and not has_courtesy(phrase.text):
                chosen.append(phrase.text)
                covered |= holds[best]
                least = least or worth * gains[best]
                weights *= [phrase.parts.isdisjoint(noun.phrase.parts) for noun in nouns]
        return listed(chosen) if chosen else ""


def members(labels: np.ndarray, n_groups: int = 0) -> list[np.ndarray]:
    """Each group's rows, in order."""
    ends = np.bincount(labels, minlength=n_groups).cumsum()
    return np.split(np.argsort(labels, kind="stable"), ends[:-1])


def _lift(inside: _Numbers, size: _Numbers, everywhere: _Numbers, n_texts: int) -> np.ndarray:
    """log(p / q), for the shares p of a group's texts and q of all others that hold a term."""
    elsewhere = (everywhere - inside + 0.5) / (n_texts - size + 5)
    return np.log(np.maximum(inside / size / elsewhere, 1.01))


def _roots(phrase: str) -> set[str]:
    """Catches what a stemmer leaves apart, as it does "delivered" and "delivery"."""
    return {word.removeprefix("ال")[:4] for word in lower(phrase).split() if len(word) > 3}


def _worth(phrase: Phrase) -> float:
    return phrase.fitness * phrase.share * phrase.precision**0.3


def _ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape).sign()
