"""The verbalizer: the label words that stand for each class (section 3.4)."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ceil.base.errors import CeilError
from ceil.base.own import is_import_path, own_function
from ceil.base.settings import VerbalizeSettings
from ceil.encoding.tokens import Vocabulary
from ceil.text.words import split_words


@dataclass(frozen=True)
class LabelWord:
    cluster: int
    #: From 0, best first.
    rank: int
    word: str
    token_ids: list[int]
    #: Its TF-IDF in the class; 1 from a verbalizer of one's own.
    weight: float


def verbalize(
    texts: Sequence[str], classes: np.ndarray, vocabulary: Vocabulary, settings: VerbalizeSettings
) -> list[LabelWord]:
    """Each class's n words of highest TF-IDF. A class is one document; class −1 is left out."""
    if is_import_path(settings.method):
        return _own_words(texts, classes, vocabulary, settings)
    counts: list[Counter[str]] = [Counter() for _ in range(classes.max() + 1)]
    rows = np.flatnonzero(classes >= 0).tolist()
    tokenizer: Any = vocabulary.tokenizer
    if settings.unit == "words":
        # A text of emoji or punctuation alone has no words, but its class needs one.
        terms = [split_words(texts[row]) or texts[row].split() for row in rows]
    else:
        unknown = [vocabulary.special["unk"]]
        token_ids = vocabulary.ids([texts[row] for row in rows])
        terms = [[tokenizer.id_to_token(i) for i in ids or unknown] for ids in token_ids]
    for row, found in zip(rows, terms, strict=True):
        counts[classes[row]].update(found)

    def ids_of(term: str) -> list[int]:
        if settings.unit == "tokens":
            return [tokenizer.token_to_id(term)]
        return _word_ids(term, vocabulary)

    return [
        LabelWord(cluster, rank, term, ids_of(term), weight)
        for cluster, ranked in enumerate(rank_by_tfidf(counts))
        for rank, (term, weight) in enumerate(ranked[: settings.n_words])
    ]


def _own_words(
    texts: Sequence[str], classes: np.ndarray, vocabulary: Vocabulary, settings: VerbalizeSettings
) -> list[LabelWord]:
    choose = own_function("verbalize", settings)
    rankings = list(choose(list(texts), classes.copy()))
    if len(rankings) != classes.max() + 1 or not all(
        not isinstance(words, str) and len(words) and all(isinstance(word, str) for word in words)
        for words in rankings
    ):
        raise CeilError(
            f"verbalize.method: {settings.method} must return a list of one word or more for "
            f"each of the {classes.max() + 1} classes."
        )
    return [
        LabelWord(cluster, rank, str(word), _word_ids(word, vocabulary), 1.0)
        for cluster, words in enumerate(rankings)
        for rank, word in enumerate(words[: settings.n_words])
    ]


def _word_ids(word: str, vocabulary: Vocabulary) -> list[int]:
    return vocabulary.ids([f" {word}"])[0] or [vocabulary.special["unk"]]


def rank_by_tfidf(counts: Sequence[Counter[str]]) -> list[list[tuple[str, float]]]:
    """Each document's terms with (share of the document) × ln(documents ÷ documents with it).

    Ties go to the more frequent term, then to the first in the alphabet.
    """
    spread = Counter(term for document in counts for term in document)
    rankings = []
    for document in counts:
        total = document.total()
        scored = sorted(
            (-count / total * math.log(len(counts) / spread[term]), -count, term)
            for term, count in document.items()
        )
        rankings.append([(term, abs(score)) for score, _, term in scored])
    return rankings
