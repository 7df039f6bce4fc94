"""Which texts to ask the user about."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ceil.base.errors import CeilError
from ceil.base.neighbours import unit
from ceil.base.runtime import fixed_threads
from ceil.base.settings import Settings
from ceil.cluster.graph.learning import choose_questions
from ceil.cluster.graph.network import build_network
from ceil.cluster.views import learn_words
from ceil.codebook.state import Codebook, cleaned
from ceil.text.corpus import Corpus

_MOST_QUESTIONS = 2000


def suggest_texts(
    codebook: Codebook,
    given: Corpus,
    labels: Sequence[str | None],
    count: int,
    settings: Settings,
    cache: Path | None,
) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose labels would teach most, best first, and their clusters."""
    if count > _MOST_QUESTIONS:
        raise CeilError(f"A round has at most {_MOST_QUESTIONS:,} questions. Ask for fewer.")
    corpus = cleaned(given, codebook.cleaner)
    sample = np.flatnonzero(codebook.was_fitted(corpus))
    if len(sample) < 2:
        raise CeilError("These are not the texts that the model was fitted on. Give those.")
    answered = np.isin(sample, corpus.rows[[row for row, label in enumerate(labels) if label]])
    found = codebook.assign_texts(corpus, sample, settings)
    vectors = unit(codebook.vectors(corpus, sample, settings, cache)[0])
    # Doubt about clusters that the user has not shaped says nothing about the user's classes.
    confidence = found["confidence"] * answered.any()
    with fixed_threads(settings.compute.threads):
        network = build_network(vectors, learn_words(corpus.texts_at(sample))[1], 0, settings.graph)
        chosen = choose_questions(network, vectors, confidence, answered, count)
    return corpus.first_rows[sample[chosen]], found["labels"][chosen]
