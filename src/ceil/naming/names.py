"""A group's best names: a phrase that is true of most of its texts, or else a list of keywords."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, compress

import numpy as np

from ceil.naming.candidates import COMMON, LEAST_FITNESS, RARE, Candidate, Shortlist
from ceil.naming.clauses import as_sentence, is_short
from ceil.naming.language import Language
from ceil.naming.phrases import Phrase
from ceil.naming.probes import Meanings
from ceil.naming.tokens import Tokens, lower
from ceil.text.words import split_words

#: Shares of a group's texts.
_MOST, _CLEARLY_MOST = 1 / 2, 2 / 3
#: The shares that must hold the rarest word of a phrase, and all of its words.
_SHORT, _LONG = (RARE, 0.05), (0.15, RARE)
#: A word tells of a group whose texts use it so many times as often as the others do.
_TELLING = 2
#: A phrase and a text with this cosine say much the same.
_CLOSE = 0.55
#: With this one, they have the same subject.
_NEAR = 0.4
#: An item that few texts hold must have this share of the closeness of the items before it.
_RELATED = 0.7


@dataclass(frozen=True)
class _Option:
    """A candidate, as it suits one group. With no encoder, its words stand in for its vector."""

    text: str
    phrase: Phrase | None
    is_clause: bool
    n_terms: int
    #: How surely it names a thing, or 0.
    as_noun: float
    fluency: float
    #: Which texts hold all of its words.
    holders: np.ndarray
    #: The share of the texts that hold its rarest word.
    rarest: float
    #: The share of them that hold a word of it that tells the group from the others.
    cover: float
    #: The share of the group's texts that a search for it finds first.
    found: float
    #: Its mean cosine with the texts.
    closeness: float
    #: The same, less half of that with the texts of the nearest groups. It ranks keywords.
    lead: float

    @property
    def is_word(self) -> bool:
        return self.n_terms == 1 and not self.is_clause

    @property
    def is_narrow(self) -> bool:
        """Whether it is just one example of what the texts say, as a long one more often is."""
        rarest, together = _LONG if self.n_terms > 2 else _SHORT
        return self.rarest < rarest or self.holders.mean() < together

    @property
    def score(self) -> float:
        """Near the texts, apart from other groups, in common words, and well formed.

        A noun phrase makes the best heading. A lone word says little, and a clause is long.
        """
        n_words = 2 if self.is_word else len(self.text.split()) * self.is_clause
        form = self.fluency if self.is_clause else min(self.as_noun - 0.5, 0)
        merits = self.found + min(self.rarest, _MOST) + form
        return self.closeness + 0.2 * merits - 0.02 * n_words

    @property
    def is_true(self) -> bool:
        """Whether most texts say it, in its words or in others."""
        if self.is_word:
            return self.cover > _CLEARLY_MOST and self.found > _MOST
        in_words = self.cover > _MOST and self.rarest >= COMMON
        return in_words or (self.closeness > _CLOSE and self.found > _MOST)

    @property
    def is_near(self) -> bool:
        """Whether it has the subject of most texts. A word says so little that they must use it."""
        if self.is_word:
            return self.cover > _MOST and self.found > _CLEARLY_MOST
        return self.holders.sum() > 1 and self.found > 0.6 and self.closeness > _NEAR


def rank_names(
    shortlist: Shortlist,
    tokens: Tokens,
    vectors: np.ndarray,
    rivals: np.ndarray,
    meanings: Meanings | None,
) -> Iterator[str]:
    """A group's possible names, the best first.

    `vectors` are those of all the texts, and `rivals` the rows of the nearest other groups.
    """
    options = _options(shortlist, vectors, rivals, meanings)
    if not options:
        return iter(["Unnamed"])
    options.sort(key=lambda each: -each.score)
    # In sentences, a run of words that is only just a noun is a piece of one: "parcel arrive".
    least = LEAST_FITNESS * tokens.in_sentences
    whole = [
        each for each in options if each.is_clause or each.as_noun > least * (not each.is_word)
    ]
    phrases = [each for each in whole if not each.is_narrow]
    nouns = [each for each in whole if each.as_noun and each.cover and each.holders.sum() > 1]
    language = tokens.language

    def ranked() -> Iterator[Sequence[_Option]]:
        pairs = _halves(nouns, language)
        yield from (pair for pair in pairs if _share_head(pair, language))
        yield from ([each] for each in phrases if each.is_true)
        yield from pairs
        # These are true as well, but of other groups too, or only just.
        yield from ([each] for each in phrases if each.is_near)
        yield from ([each] for each in nouns if each.is_word and each.cover > _CLEARLY_MOST)
        yield from _lists(nouns, meanings, language)
        rest = sorted(options, key=lambda each: (not each.is_word, -each.cover))
        yield from ([each] for each in rest)

    return filter(is_short, (_written(items, tokens, shortlist.rows) for items in ranked()))


def _options(
    shortlist: Shortlist, vectors: np.ndarray, rivals: np.ndarray, meanings: Meanings | None
) -> list[_Option]:
    # Only the encoder can clear what is written like a full name.
    own = [each for each in shortlist.candidates if meanings or not each.is_personal]
    n_rows = len(shortlist.rows)
    if not own:
        return []
    # Candidates × terms, and terms × texts.
    has, held = shortlist.terms_of(own), shortlist.held
    share = held.mean(axis=1)
    holders = has @ held == has.sum(axis=1, keepdims=True)
    rarest = np.where(has, share, 1).min(axis=1)
    telling = has * (share >= _TELLING * shortlist.elsewhere)
    cover = (telling @ held > 0).mean(axis=1)
    if meanings:
        searched = vectors[np.append(shortlist.rows, rivals)]
        near = np.array([meanings.vectors[each.text] for each in own]) @ searched.T
        found = (np.argpartition(-near, n_rows - 1)[:, :n_rows] < n_rows).mean(axis=1)
        closeness = near[:, :n_rows].mean(axis=1)
        lead = closeness - 0.5 * near[:, n_rows:].sum(axis=1) / max(len(rivals), 1)
    else:
        # A search by words is as precise as the most telling of them.
        found = np.minimum((has * shortlist.precision).max(axis=1), cover)
        closeness = np.minimum(0.2 * telling @ share, _CLOSE)
        # Nothing else tells a first name from a brand, so both are the last to be listed.
        lead = found * [0.1 if each.is_proper else 1 for each in own]
    measures = zip(holders, rarest, cover, found, closeness, lead, strict=True)
    return [
        _Option(
            each.text,
            each.phrase,
            each.is_clause,
            len(each.terms),
            _as_noun(each, meanings),
            each.fluency,
            *rest,
        )
        for each, rest in zip(own, measures, strict=True)
    ]


def _as_noun(candidate: Candidate, meanings: Meanings | None) -> float:
    """How surely it names a thing: 0 if the words around it, or the encoder, speak against it."""
    fitness = candidate.fitness
    if fitness <= LEAST_FITNESS:
        return 0
    if not meanings:
        return fitness
    heading = meanings.as_heading(candidate.text)
    # The encoder does not know every product, but its capitals show it to be a noun.
    is_noun = heading + fitness > 0.7 or candidate.text != lower(candidate.text)
    return is_noun * fitness * max(heading, 0.1)


def people(shortlist: Shortlist, meanings: Meanings, tokens: Tokens) -> set[int]:
    """The terms that the encoder takes for parts of people's names."""

    def seems_a_person(each: Candidate) -> bool:
        """The more it is written like a name, the less sure need the encoder be."""
        could_be = not each.text.islower() or (tokens.is_uncased and len(each.terms) <= 2)
        needed = 0.3 if each.is_personal else 0.45 if could_be else 0.65
        return not each.is_clause and meanings.person[each.text] > needed

    found = set[int]()
    for each in filter(seems_a_person, shortlist.candidates):
        # Unlike those of "Lorry Driver", the words of a name seldom stand apart.
        held = shortlist.held[[shortlist.terms[term] for term in each.terms]]
        found.update(compress(each.terms, 2 * held.all(axis=0).sum() >= held.sum(axis=1)))
    return found


def _halves(nouns: Sequence[_Option], language: Language) -> list[list[_Option]]:
    """The pairs that share a group out between them: "Drupal and SharePoint"."""
    common = [each for each in nouns if COMMON <= each.holders.mean() <= _CLEARLY_MOST]
    return [
        _commonest_first(pair)
        for pair in combinations(common, 2)
        if np.mean(pair[0].holders | pair[1].holders) > _CLEARLY_MOST
        and 2 * min(each.holders.sum() for each in pair) > max(each.holders.sum() for each in pair)
        and np.mean(pair[0].holders & pair[1].holders) < RARE
        and (_share_head(pair, language) or not _repeats(*pair, language))
    ]


def _lists(
    nouns: Sequence[_Option], meanings: Meanings | None, language: Language
) -> Iterator[list[_Option]]:
    """From each noun, the best first, a list that goes on with those that add most texts."""

    def belongs(one: _Option, chosen: list[_Option]) -> bool:
        is_central = all(one.closeness >= _RELATED * each.closeness for each in chosen)
        return one.found >= RARE and (is_central or one.holders.mean() > RARE)

    def ranked(chosen: list[_Option]) -> list[_Option]:
        missed = ~np.logical_or.reduce([each.holders for each in chosen])
        added = {each.text: np.mean(each.holders & missed) for each in nouns}
        new = [
            each
            for each in nouns
            if added[each.text] > 0
            and (not meanings or belongs(each, chosen))
            and not any(_repeats(each, other, language) for other in chosen)
            and not (meanings and any(meanings.alike(each.text, other.text) for other in chosen))
        ]

        def merit(one: _Option) -> float:
            return one.lead * (added[one.text] * one.as_noun * one.n_terms) ** 0.3

        return sorted(new, key=merit, reverse=True)

    for first in ranked([]):
        chosen = [first, *ranked([first])[:1]]
        if np.logical_or.reduce([each.holders for each in chosen]).mean() <= _CLEARLY_MOST:
            # Two good items say more than they would beside a third that few texts hold.
            needed = max(RARE, 0.4 * max(each.holders.mean() for each in chosen))
            chosen += [each for each in ranked(chosen)[:1] if each.holders.mean() > needed]
        if len(chosen) > 1 or meanings:
            yield _commonest_first(chosen)


def _commonest_first(items: Sequence[_Option]) -> list[_Option]:
    return sorted(items, key=lambda each: -each.holders.sum())


def _share_head(items: Sequence[_Option], language: Language) -> bool:
    """Whether they are kinds of one thing, as are "gas bill" and "water bill"."""
    words = [each.text.split() for each in items]
    are_pairs = language.code == "en" and len(words) > 1 and all(len(own) == 2 for own in words)
    return are_pairs and len(set(language.stems([lower(own[1]) for own in words]))) == 1


def _repeats(one: _Option, other: _Option, language: Language) -> bool:
    """Also catches what a stemmer leaves apart, as it does "delivered" and "delivery"."""

    def roots(phrase: str) -> set[str]:
        words = [word for word in split_words(phrase) if not language.is_stop(word)]
        return {form.removeprefix("ال")[:4] for form in words + language.stems(words)}

    return not roots(one.text).isdisjoint(roots(other.text))


def _written(items: Sequence[_Option], tokens: Tokens, rows: np.ndarray) -> str:
    """With each noun in the form that the group's own texts mostly give it."""
    texts = [each.phrase.as_noun(rows) if each.phrase else each.text for each in items]
    if items[0].is_clause:
        return as_sentence(texts[0])
    if _share_head(items, tokens.language):
        texts[:-1] = [text.split()[0] for text in texts[:-1]]
        return tokens.as_heading(tokens.language.listed(texts))
    return tokens.language.listed(list(map(tokens.as_heading, texts)))
