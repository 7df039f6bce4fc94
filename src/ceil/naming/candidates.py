"""The words, noun phrases and clauses of the texts that might name a group."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from math import log

import numpy as np
from scipy import sparse

from ceil.naming.clauses import find_clauses, has_courtesy, is_short
from ceil.naming.language import UNSPACED
from ceil.naming.phrases import Phrase
from ceil.naming.tokens import Tokens, lower

#: A phrase that is less fit is probably no noun.
LEAST_FITNESS = 0.2
#: Shares of a group's texts. A word that is not common is a detail, and a rare one in no name.
COMMON, RARE = 0.2, 0.1
#: The words on the shortlist of a small group.
_FEWEST = 6


@dataclass(frozen=True)
class Candidate:
    """A possible name, or item of a name."""

    text: str
    #: Its stems, or its pairs of characters where no spaces mark the words.
    terms: tuple[int, ...]
    is_clause: bool
    #: How well it would read as the name of a thing, going by the words around it.
    fitness: float
    #: How well a clause reads: about 0 for one that a few texts have, and less for a clumsy one.
    fluency: float
    #: Whether it is written like a person's full name.
    is_personal: bool
    #: Whether a word of it always has a capital, in texts where few words do.
    is_proper: bool
    #: A phrase, with its uses in all the clusters.
    phrase: Phrase | None


@dataclass(frozen=True)
class Shortlist:
    """A group's candidates, the most promising of each kind first."""

    candidates: list[Candidate]
    #: The texts that stand for the group.
    rows: np.ndarray
    #: The candidates' terms, each with its place in the arrays below.
    terms: dict[int, int]
    #: Which of those texts hold it (terms × texts).
    held: np.ndarray
    #: The share of the other groups' texts that do.
    elsewhere: np.ndarray
    #: The share of the texts holding it that are in this group.
    precision: np.ndarray

    def without(self, terms: set[int]) -> "Shortlist":
        return replace(self, candidates=[c for c in self.candidates if terms.isdisjoint(c.terms)])

    def terms_of(self, candidates: Sequence[Candidate]) -> np.ndarray:
        """Ones and zeros (candidates × terms)."""
        has = np.zeros((len(candidates), len(self.terms)), np.float32)
        for row, each in zip(has, candidates, strict=True):
            row[[self.terms[term] for term in each.terms]] = 1
        return has


class Candidates:
    """All the candidates of one corpus. Arrays have the phrases first, then the clauses."""

    def __init__(
        self, tokens: Tokens, phrases: Sequence[Phrase], read: np.ndarray, central: np.ndarray
    ) -> None:
        """Clauses come from the rows `read`. `central` is each text's cosine with its cluster."""
        self._tokens, sources = tokens, tokens.sources
        # Each cluster has its own copy of a phrase. The one with the most uses speaks for all.
        copies: dict[object, list[Phrase]] = {}
        for phrase in sorted(phrases, key=lambda phrase: -len(phrase.first)):
            if phrase.fitness > LEAST_FITNESS or phrase.length == 1:
                copies.setdefault((phrase.parts, phrase.length), []).append(phrase)
        if not tokens.in_sentences:
            copies = {key: own for key, own in copies.items() if _has_one_order(own, tokens)}
        self._phrases = phrases = [own[0] for own in copies.values()]
        self._uses = [np.concatenate([each.first for each in own]) for own in copies.values()]
        self._clauses = clauses = _read_clauses(tokens, read) if tokens.in_sentences else []
        self._is_clause = np.arange(len(phrases) + len(clauses)) >= len(phrases)

        term = tokens.stem + tokens.unspaced * (np.roll(tokens.stem, -1) + 1) * len(tokens.stem)
        counted = tokens.content & (~tokens.unspaced | np.roll(tokens.continues, -1))
        distinct, term = np.unique_inverse(term[counted])
        self._held = _ones(tokens.text[counted], term, (len(sources), len(distinct)))

        width = max(map(len, sources)) + 1
        spans = np.array([*(each.span for each in phrases), *clauses], np.int64).reshape(-1, 3)
        ends = (tokens.text * width + tokens.end + tokens.unspaced)[counted]
        bounds = np.searchsorted(ends, spans[:, :1] * width + spans[:, 1:], side="right")
        self._ordered = [term[first:last] for first, last in bounds]
        self._terms = _incidence(self._ordered, len(distinct))
        self._n_terms = n_terms = np.diff(self._terms.indptr)
        says_once = (n_terms > 0) & (n_terms == bounds[:, 1] - bounds[:, 0])
        users = [tokens.text[first] for first in self._uses]
        users += list(spans[len(phrases) :, :1])
        # Only the encoder can clear what looks like a full name, and only where it stands alone.
        personal = 2 * np.bincount(term, tokens.personal[counted]) > np.bincount(term)
        n_personal = self._terms @ personal
        self._is_personal = ~self._is_clause & (n_personal == n_terms) & (n_personal > 1)
        capital = (tokens.proper | tokens.sentence_case)[counted] & tokens.in_sentences
        self._is_proper = self._terms @ (np.bincount(term, ~capital) == 0) > 0
        usable = says_once & ((n_personal == 0) | self._is_personal)
        self._users = _incidence(users, len(sources)) * usable[:, None]
        # A clause is as typical as its text, as far as it is all of it.
        rows = spans[len(phrases) :, 0]
        typical = central[rows] * n_terms[len(phrases) :] / self._held.sum(axis=1)[rows].clip(1)
        self._fluency = _fluency([lower(sources[row][start:end]) for row, start, end in clauses])
        as_nouns = [1 if each.fitness > LEAST_FITNESS else 0.4 for each in phrases]
        self._form = np.append(as_nouns, typical + self._fluency)
        self._made: dict[int, Candidate | None] = {}

    def shortlists(
        self, labels: np.ndarray, samples: Mapping[int, np.ndarray], most: int, with_clauses: bool
    ) -> dict[int, Shortlist]:
        """The most promising candidates of some groups. `samples` has the rows that stand for each.

        Each gets up to about `most` words, and fewer longer phrases and clauses.
        """
        sizes, everywhere = np.bincount(labels), self._held.sum(axis=0)
        groups = _ones(labels, np.arange(len(labels)), (len(sizes), len(labels)))
        uses = (groups @ self._users.T).tocsr()
        uses.eliminate_zeros()
        if uses.nnz == 0:
            return {}
        uses.sort_indices()
        promise = self._promise(groups, uses)
        kinds = np.where(self._is_clause, 2, self._n_terms > 1)[uses.indices]

        def best(group: int, kind: int) -> Iterator[Candidate]:
            pairs = np.arange(*uses.indptr[group : group + 2])
            pairs = pairs[(kinds[pairs] == kind) & np.isfinite(promise[pairs])]
            for index in uses.indices[pairs[np.argsort(-promise[pairs], kind="stable")]].tolist():
                each = self._candidate(index)
                if (
                    each
                    and (wording := (each.text.replace("-", " ").count(" "), *each.terms))
                    not in seen
                ):
                    seen.add(wording)
                    yield each

        found = {}
        for group, rows in samples.items():
            seen = set[object]()
            # The encoder's work stays a small part of what the texts cost it.
            length = int(np.clip(np.sqrt(sizes[group]), _FEWEST, most))
            # Where no capitals give people away, they take places until the encoder finds them.
            spare = length // 4 * self._tokens.is_stripped
            lengths = length + spare, length // 2 + spare, length * 2 // 3 * with_clauses
            own = [each for kind, n in enumerate(lengths) for each in islice(best(group, kind), n)]
            terms = np.array(sorted({term for each in own for term in each.terms}), int)
            held = _columns(self._held, rows, terms)
            inside = np.minimum(held.mean(axis=1) * sizes[group], everywhere[terms])
            found[group] = Shortlist(
                candidates=own,
                rows=rows,
                terms={term: place for place, term in enumerate(terms.tolist())},
                held=held,
                elsewhere=(everywhere[terms] - inside) / max(len(labels) - sizes[group], 1),
                precision=inside / everywhere[terms],
            )
        return found

    def _promise(self, groups: sparse.csr_array, uses: sparse.csr_array) -> np.ndarray:
        """For each entry of `uses` (groups × candidates), how well its words suit the group.

        A phrase has the salience p log(p / q) of the texts that use it as it is written. A clause,
        which few texts repeat, gains by each word that is common in the group and loses by others.
        """
        sizes, everywhere = groups.sum(axis=1), self._held.sum(axis=0)
        counts = (groups @ self._held).sorted_indices()
        group, candidate = uses.nonzero()
        # From here on, `term`, `inside` and `share` have an item for each term of each entry.
        entry, term = self._terms[candidate].nonzero()
        starts, size = np.flatnonzero(np.diff(entry, prepend=-1)), sizes[group[entry]]
        # A group's own spelling may lack a term: "top up" has none for the "ups" of "top ups".
        inside = np.maximum(counts[group[entry], term], 1)
        share = inside / size
        elsewhere = (everywhere[term] - inside + 1) / (sizes.sum() - size + 5)
        lift = np.maximum.reduceat(np.log(np.maximum(share / elsewhere, 1.01)), starts)

        as_written = (uses.data - 0.5) / sizes[group]
        # The words of a phrase often stand together, or seldom apart, or are all common.
        is_set = 2 * as_written >= np.minimum(COMMON, np.maximum.reduceat(share, starts))
        rarest = np.minimum.reduceat(share, starts)
        # Where the stop words are gone, common words stand together by chance.
        often = as_written >= (RARE if self._tokens.is_stripped else RARE / 2)
        is_set |= (self._n_terms[candidate] == 1) | ((rarest >= COMMON) & often)
        as_phrase = np.where(is_set, as_written * lift * self._form[candidate], -np.inf)
        as_clause = np.bincount(entry, np.minimum(share, 0.5) - COMMON) + self._form[candidate]
        as_clause[rarest < RARE] = -np.inf
        return np.where(self._is_clause[candidate], as_clause, as_phrase)

    def _candidate(self, index: int) -> Candidate | None:
        if index not in self._made:
            if is_clause := (clause := index - len(self._phrases)) >= 0:
                text = self._tokens.respelt(*self._clauses[clause])
                fitness, fluency, phrase = 0.0, min(self._fluency[clause] + 0.2, 0), None
            else:
                text = self._phrases[index].as_noun()
                fitness, fluency = self._phrases[index].fitness, 0.0
                phrase = replace(self._phrases[index], first=self._uses[index])
            terms = tuple(self._ordered[index].tolist())
            capitals = self._is_personal[index], self._is_proper[index]
            made = Candidate(text, terms, is_clause, fitness, fluency, *capitals, phrase)
            self._made[index] = made if is_short(text) and not has_courtesy(text) else None
        return self._made[index]


def _has_one_order(copies: Sequence[Phrase], tokens: Tokens) -> bool:
    """Words that come in either order, as two teams do, only stand side by side."""
    firsts = Counter[int]()
    for each in copies:
        firsts[tokens.stem[each.first[0]]] += len(each.first)
    return 5 * max(firsts.values()) > 3 * firsts.total()


def _read_clauses(tokens: Tokens, rows: np.ndarray) -> list[tuple[int, int, int]]:
    """Each clause's text, and where it starts and ends there."""
    found = {
        (row, start, end): (lower(tokens.sources[row][start:end]), whole)
        for row in rows.tolist()
        for start, end, whole in find_clauses(tokens.sources[row], tokens.language)
    }
    # A shortened clause that only one text gives may well have lost its sense.
    times = Counter(clause for clause, _ in found.values())
    return [
        span
        for span, (clause, whole) in found.items()
        if (whole or times[clause] > 1) and (" " in clause or UNSPACED.match(clause))
    ]


def _fluency(clauses: Sequence[str]) -> list[float]:
    """Short clauses read best, and those that recur, or whose words follow each other in others."""
    pairs = [list(pairwise(["", *clause.split(), ""])) for clause in clauses]
    times, whole = Counter(chain.from_iterable(pairs)), Counter(clauses)
    return [
        0.1 * log(whole[clause]) - sum(0.02 + 0.05 / times[pair] for pair in own)
        for clause, own in zip(clauses, pairs, strict=True)
    ]


def _columns(held: sparse.csr_array, rows: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Which of some texts hold some terms (terms × texts), many times faster than by indexing."""
    lengths = held.indptr[rows + 1] - held.indptr[rows]
    text = np.repeat(np.arange(len(rows)), lengths)
    entries = np.arange(len(text)) + (held.indptr[rows + 1] - lengths.cumsum())[text]
    term, entry = np.nonzero(terms[:, None] == held.indices[entries])
    columns = np.zeros((len(terms), len(rows)), bool)
    columns[term, text[entry]] = True
    return columns


def _incidence(rows: Sequence[np.ndarray], width: int) -> sparse.csr_array:
    own = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    return _ones(own, np.concatenate([*rows, own[:0]]), (len(rows), width))


def _ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape).sign()
