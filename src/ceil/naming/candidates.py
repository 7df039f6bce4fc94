"""The noun phrases and clauses of the texts that might name a group, judged by their words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np
from scipy import sparse

from ceil.naming.clauses import find_clauses, has_courtesy
from ceil.naming.language import UNSPACED
from ceil.naming.phrases import Phrase
from ceil.naming.tokens import Tokens, lower

#: A phrase that is less fit is probably no noun. A single word may still be a keyword.
_LEAST_FITNESS = 0.2
#: A word that this share of a group's texts use is no detail.
_COMMON = 0.2
#: A word tells of a group whose texts use it so many times as often as the others do.
_TELLING = 2


@dataclass(frozen=True)
class Candidate:
    """A possible name, or item of a name, for one group."""

    text: str
    is_noun: bool
    #: Whether it is written like a person's full name.
    is_personal: bool
    #: Whether it could be an item of a list.
    is_listable: bool
    #: What it adds to a name's score, on the scale of a cosine.
    merit: float
    #: Which of the group's texts hold all of its words.
    holders: np.ndarray
    #: The share of them that its words cover.
    cover: float
    #: Whether it could be a name by itself: none of its words is a detail, nor is it a lone verb.
    is_whole: bool
    vector: np.ndarray


class Candidates:
    """All the candidates of one corpus. Arrays have the noun phrases first, then the clauses."""

    def __init__(
        self, tokens: Tokens, centred: np.ndarray, phrases: Sequence[Phrase], read: np.ndarray
    ) -> None:
        """`centred` has the texts' vectors less their mean. Clauses come from the rows `read`."""
        self._tokens, sources = tokens, tokens.sources
        # Each cluster has its own copy of a phrase. The one with the most uses speaks for all.
        copies = defaultdict(list)
        for phrase in sorted(phrases, key=lambda phrase: -len(phrase.first)):
            if phrase.fitness > _LEAST_FITNESS or (phrase.length == 1 and not phrase.vague):
                copies[phrase.parts, phrase.length].append(phrase)
        self._nouns = nouns = [own[0] for own in copies.values()]
        self._clauses = clauses = _read_clauses(tokens, read)
        self._is_noun = np.arange(len(nouns) + len(clauses)) < len(nouns)
        self._well_formed = ~self._is_noun
        self._well_formed[: len(nouns)] = [noun.fitness > _LEAST_FITNESS for noun in nouns]
        self._form = np.append(
            0.12 * np.log([max(noun.fitness, _LEAST_FITNESS / 2) for noun in nouns]),
            _fluency([lower(sources[row][start:end]) for row, start, end in clauses]),
        )

        # A term is a stem, or a pair of characters where no spaces mark the words.
        term = tokens.stem + tokens.unspaced * (np.roll(tokens.stem, -1) + 1) * len(tokens.stem)
        counted = tokens.content & (~tokens.unspaced | np.roll(tokens.continues, -1))
        distinct, term = np.unique_inverse(term[counted])
        self._held = _ones(tokens.text[counted], term, (len(sources), len(distinct)))
        # Short sentences, as against long texts and titles, which have few stop words.
        lengths = self._held.sum(axis=1)
        self._chatty = 0.4 * len(tokens.stem) < tokens.skipped.sum() and np.median(lengths) <= 12
        # There, a word that always has a capital is likely a name: "Julie was kind".
        n_uses, n_first = np.bincount(term), np.bincount(term, tokens.sentence_case[counted])
        self._verb = 2 * np.bincount(term, tokens.verb[counted]) > n_uses
        self._proper = 2 * np.bincount(term, tokens.proper[counted]) > n_uses
        self._proper |= self._chatty & (n_first == n_uses)

        width = max(map(len, sources)) + 1
        spans = np.array([*(noun.span for noun in nouns), *clauses], np.int64).reshape(-1, 3)
        ends = (tokens.text * width + tokens.end + tokens.unspaced)[counted]
        bounds = np.searchsorted(ends, spans[:, :1] * width + spans[:, 1:], side="right")
        self._terms = _incidence([term[first:last] for first, last in bounds], len(distinct))
        self._n_terms = np.diff(self._terms.indptr)
        says_once = (self._n_terms > 0) & (self._n_terms == bounds[:, 1] - bounds[:, 0])
        users = [tokens.text[np.concatenate([p.first for p in own])] for own in copies.values()]
        users += list(spans[len(nouns) :, :1])
        self._users = _incidence(users, len(sources)) * says_once[:, None]
        # Only the encoder can clear what looks like a full name, and only where it stands alone.
        n_personal = self._terms @ (2 * np.bincount(term, tokens.personal[counted]) > n_uses)
        self._is_personal = self._is_noun & (n_personal == self._n_terms) & (n_personal > 1)
        self._users *= ((n_personal == 0) | self._is_personal)[:, None]
        self._mix, self._basis = self._estimator(centred, spans[:, 0])

    def shortlists(
        self,
        labels: np.ndarray,
        centroids: np.ndarray,
        samples: Mapping[int, np.ndarray],
        most: int,
        with_clauses: bool,
    ) -> dict[int, list[Candidate]]:
        """The most promising candidates of some groups, with estimated vectors.

        `samples` has the rows that stand for each. It gets at `most` so many nouns, and
        `with_clauses` half as many of those.
        """
        sizes = np.bincount(labels)
        groups = _ones(labels, np.arange(len(labels)), (len(sizes), len(labels)))
        uses = (groups @ self._users.T).tocsr()
        uses.eliminate_zeros()
        if uses.nnz == 0:
            return {}
        uses.sort_indices()
        merits, shares, whole, listable = self._judge(groups, uses)
        sound = whole | listable
        everywhere = self._held.sum(axis=0)

        def best(group: int, is_noun: bool) -> Iterator[Candidate]:
            pairs = np.arange(*uses.indptr[group : group + 2])
            pairs = pairs[sound[pairs] & (self._is_noun[uses.indices[pairs]] == is_noun)]
            vectors = self._mix[uses.indices[pairs]] @ self._basis
            promise = merits[pairs] + vectors @ centroids[group]
            promise += 0.1 * np.log(np.minimum(shares[pairs], 0.5 if is_noun else _COMMON))
            for place in np.argsort(-promise, kind="stable"):
                pair, index = pairs[place], uses.indices[pairs[place]]
                text = self._spelling(index)
                terms = self._terms.indices[slice(*self._terms.indptr[index : index + 2])]
                wording = len(text.split()), *terms.tolist()
                if wording in seen or has_courtesy(text):
                    continue
                seen.add(wording)
                held = _dense(sample, terms)
                others = everywhere[terms] - held.mean(axis=0) * sizes[group]
                elsewhere = others / max(len(labels) - sizes[group], 1)
                yield Candidate(
                    text=text,
                    is_noun=is_noun,
                    is_personal=self._is_personal[index],
                    is_listable=listable[pair],
                    merit=merits[pair],
                    holders=np.asarray(held.all(axis=1)),
                    cover=_cover(held, elsewhere),
                    is_whole=whole[pair],
                    vector=vectors[place].copy(),
                )

        found = {}
        for group, rows in samples.items():
            seen, sample = set[object](), self._held[rows].tocsc()
            # The encoder's work stays a small part of what the texts cost it.
            length = int(np.clip(1.5 * np.sqrt(sizes[group]), 6, most))
            found[group] = [
                *islice(best(group, True), length),
                *islice(best(group, False), length // 2 if with_clauses else 0),
            ]
        return found

    def _estimator(
        self, centred: np.ndarray, rows: np.ndarray
    ) -> tuple[sparse.csr_array, np.ndarray]:
        """Two factors of the candidates' estimated vectors. `rows` has a text of each.

        One lies between its terms' centroids and, as far as it is a clause and all of it, its text.
        """
        held, terms, used = self._held, self._terms, np.unique(self._terms.indices)
        holders = held[:, used].T
        centroids = holders @ centred / (holders.sum(axis=1)[:, None] + 3)
        rarity = np.log((len(centred) + 1) / (held.sum(axis=0) + 0.5))
        share = terms @ rarity / np.maximum((held @ rarity)[rows], 1e-9)
        own = 0.6 * share**2 * ~self._is_noun
        of_terms = terms[:, used] * ((1 - own) / np.sqrt(np.maximum(self._n_terms, 1)))[:, None]
        of_texts = _incidence(list(rows[:, None]), len(centred)) * own[:, None]
        mix = sparse.hstack([of_terms, of_texts], "csr", centred.dtype)
        return mix, np.vstack([centroids, centred])

    def _judge(
        self, groups: sparse.csr_array, uses: sparse.csr_array
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For each entry of `uses` (groups × candidates), its merit and its share of the texts.

        Also whether it could be a name by itself, and whether it could be an item of a list.
        """
        sizes, everywhere = groups.sum(axis=1), self._held.sum(axis=0)
        counts = (groups @ self._held).sorted_indices()
        (group, term), salience = counts.nonzero(), counts.copy()
        share = (counts.data - 0.5) / sizes[group]
        elsewhere = (everywhere[term] - counts.data + 1) / (sizes.sum() - sizes[group] + 5)
        salience.data = share * np.log(np.maximum(share / elsewhere, 1.01))

        # From here on, `term`, `inside` and `share` have an item for each term of each entry.
        group, candidate = uses.nonzero()
        entry, term = self._terms[candidate].nonzero()
        starts, is_noun = np.flatnonzero(np.diff(entry, prepend=-1)), self._is_noun[candidate]
        # A group's own spelling may lack a term: "top up" has none for the "ups" of "top ups".
        inside = np.maximum(counts[group[entry], term], 1)
        share = (inside - 0.5) / sizes[group[entry]]
        most = salience.max(axis=1).toarray().ravel()
        said = np.bincount(entry, salience[group[entry], term]) / most[group]
        # A proper noun is a brand or an example, unless it is this group's subject and no other's.
        proper = self._proper[term] & (
            (share < (0.3 if self._chatty else 0.1)) | (inside < 0.3 * everywhere[term])
        )
        merits = self._form[candidate] + 0.15 * np.sqrt(np.minimum(said, 1.2))
        merits -= 0.18 * np.bincount(entry, proper)

        # A rare word narrows a name. But one thing is said with many verbs, so they count twice.
        rarest = np.minimum.reduceat(share * (1 + (self._verb[term] & ~is_noun[entry])), starts)
        merits += np.where(is_noun, 0.14, 0.07) * np.log(np.minimum(1, 2 * rarest))
        # Nothing vouches for the stop words of a clause that has little else.
        merits -= ~is_noun * (0.1 * (not self._chatty) + 0.1 * (self._n_terms[candidate] == 1))
        as_written = (uses.data - 0.5) / sizes[group]
        merits -= is_noun * (self._n_terms[candidate] - 1) * (0.03 + 0.05 * _rarity(as_written))

        whole = (rarest >= _COMMON) & self._well_formed[candidate]
        merits -= 0.15 * ~self._well_formed[candidate]
        # The words of a keyword often stand together, or seldom apart.
        listable = 2 * as_written >= np.minimum(_COMMON, np.maximum.reduceat(share, starts))
        return merits, np.where(is_noun, as_written, rarest), whole, listable & is_noun

    def _spelling(self, index: int) -> str:
        if index < len(self._nouns):
            noun = self._nouns[index]
            shouted = noun.as_noun.isupper() and noun.length > 1
            return self._tokens.respelt(*noun.span) if shouted else noun.as_noun
        return self._tokens.respelt(*self._clauses[index - len(self._nouns)])


def _read_clauses(tokens: Tokens, rows: np.ndarray) -> list[tuple[int, int, int]]:
    """Each clause's text, and where it starts and ends there."""
    found = {
        (row, start, end): (lower(tokens.sources[row][start:end]), whole)
        for row in rows.tolist()
        for start, end, whole in find_clauses(tokens.sources[row], tokens.language)
    }
    # A shortened clause that only one text gives may well have lost its sense.
    times = Counter(clause for clause, _ in found.values())
    return [span for span, (clause, whole) in found.items() if whole or times[clause] > 1]


def _cover(held: np.ndarray, elsewhere: np.ndarray) -> float:
    """The share of a group's texts that hold a telling word of a phrase (`held`: texts × words).

    Words that the texts seldom use together do not add up: only the commonest of them counts.
    """
    inside = held.mean(axis=0)
    telling = inside >= _TELLING * elsewhere
    if (held.sum(axis=1) > 1).mean() > _COMMON / 2:
        return held[:, telling].any(axis=1).mean()
    return inside[telling].max(initial=0)


def _rarity(share: np.ndarray) -> np.ndarray:
    return 1 - np.sqrt(np.minimum(1, share / _COMMON))


def _fluency(clauses: Sequence[str]) -> list[float]:
    """Short clauses read best, and those whose words follow each other in other clauses too.

    A lone word is seldom a whole clause.
    """
    pairs = [list(pairwise(["", *clause.split(), ""])) for clause in clauses]
    times = Counter(chain.from_iterable(pairs))
    return [
        0.1 * (len(own) > 2 or bool(UNSPACED.match(clause)))
        - sum(0.02 + 0.05 / times[pair] for pair in own)
        for clause, own in zip(clauses, pairs, strict=True)
    ]


def _dense(held: sparse.csc_array, terms: np.ndarray) -> np.ndarray:
    """Some columns as booleans, many times faster than by indexing."""
    columns = np.zeros((held.shape[0], len(terms)), bool)
    for column, term in enumerate(terms):
        columns[held.indices[held.indptr[term] : held.indptr[term + 1]], column] = True
    return columns


def _incidence(rows: Sequence[np.ndarray], width: int) -> sparse.csr_array:
    own = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    return _ones(own, np.concatenate([*rows, own[:0]]), (len(rows), width))


def _ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape).sign()
