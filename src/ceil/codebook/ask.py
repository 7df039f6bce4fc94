"""What to ask the user about: texts to label, or pairs."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.neighbours import unit
from ceil.base.runtime import fixed_threads
from ceil.base.settings import Settings
from ceil.cluster.graph.network import build_network
from ceil.cluster.graph.questions import choose_questions
from ceil.cluster.graph.suggest import suggest_pairs
from ceil.cluster.guidance import Guidance, Pair
from ceil.cluster.views import learn_words
from ceil.codebook.assign import own_corpus, text_vectors, was_fitted
from ceil.codebook.said import find_hashes
from ceil.codebook.state import Codebook
from ceil.codebook.teaching import logged_labels, logged_pairs
from ceil.text.cleaning import cleaned
from ceil.text.corpus import Corpus

_MOST_QUESTIONS = 2000
#: Questions are chosen in the graph of this many random texts, and of the answered ones.
GRAPH_TEXTS = 6000


def ask_texts(
    codebook: Codebook,
    given: Corpus,
    count: int,
    settings: Settings,
    cache: Path | None,
    answered_rows: Iterable[int] = (),
) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose labels would teach most, best first, and their clusters.

    No text is asked about that the codebook has a label for, or that is on the `answered_rows`;
    nor one of the audit.
    """
    if count > _MOST_QUESTIONS:
        raise CeilError(f"A round has at most {_MOST_QUESTIONS:,} questions. Ask for fewer.")
    corpus = cleaned(given, codebook.cleaner)
    sample = np.flatnonzero(was_fitted(codebook, corpus))
    if len(sample) < 2:
        raise CeilError("These are not the texts that the model was fitted on. Give those.")
    places = find_hashes(codebook.seen.hashes, corpus.hashes[sample])[0]
    answered = np.isin(sample, corpus.rows[list(answered_rows)])
    answered |= codebook.standing.labels[places] >= 0
    is_used = answered | ((~answered).cumsum() <= GRAPH_TEXTS)  # Hash order is random.
    vectors = unit(text_vectors(codebook, corpus, sample, settings, cache)[0][is_used])
    sample, places, answered = sample[is_used], places[is_used], answered[is_used]
    found = codebook.placement.take(places)
    # Doubt about clusters that the user has not shaped says nothing about the user's classes.
    # Nor does an outlier's answer say much of other texts.
    confidence = np.where(found.outlier, 1, found.confidence * answered.any())
    held_out = codebook.held_out[places]
    with fixed_threads(settings.compute.threads):
        words = learn_words(corpus.texts_at(sample))[1]
        network = build_network(vectors, words, 0, settings.graph)
        chosen = choose_questions(network, vectors, confidence, answered, count, held_out)
    return corpus.first_rows[sample[chosen]], found.labels[chosen]


def ask_pairs(
    codebook: Codebook,
    corpus: Corpus,
    count: int,
    seed: int,
    settings: Settings,
    cache: Path | None,
) -> list[tuple[int, int]]:
    """The pairs of rows whose answers would teach most, best first. `corpus` is the codebook's."""
    labels, pairs = logged_labels(codebook), logged_pairs(codebook)
    with warnings.catch_warnings(action="ignore", category=CeilWarning):  # They have been given.
        guidance = Guidance.of(corpus, list(map(labels.get, range(len(corpus.rows)))), pairs)
    clusters = codebook.placement.take(codebook.seen.rows).labels
    placed = (clusters >= 0) & ~codebook.held_out[codebook.seen.rows]
    placed = placed[corpus.first_rows]
    # The near-duplicates that another text stood in for may be asked about, while there is room.
    is_fitted = codebook.seen.fitted[codebook.seen.rows[corpus.first_rows]]
    placed &= is_fitted | (placed.sum() <= GRAPH_TEXTS)
    placed &= placed.cumsum() <= GRAPH_TEXTS
    if guidance:
        guidance = guidance.among(np.flatnonzero(placed := placed | guidance.bound))
    rows = corpus.first_rows[placed]
    texts = codebook.seen.rows[rows]
    sample = np.union1d(texts, np.flatnonzero(codebook.seen.fitted))
    vectors, _ = text_vectors(codebook, own_corpus(codebook, corpus), sample, settings, cache)
    vectors = unit(vectors[sample.searchsorted(texts)])
    # Answers that gave way are no constraints, but to ask them again would settle nothing.
    dropped = text_pairs(pairs, corpus.rows) - text_pairs(
        guidance.pairs if guidance else [], corpus.rows
    )
    with fixed_threads(settings.compute.threads):
        dense = np.unique_inverse(clusters[rows]).inverse_indices
        found = rows[suggest_pairs(vectors, dense, guidance, count + len(dropped), seed)].tolist()
    return [(a, b) for a, b in found if frozenset(corpus.rows[[a, b]]) not in dropped][:count]


def text_pairs(pairs: Iterable[Pair], texts: np.ndarray) -> set[frozenset[int]]:
    """By the `texts` of their rows."""
    return {frozenset(texts[[*pair]].tolist()) for pair in pairs}
