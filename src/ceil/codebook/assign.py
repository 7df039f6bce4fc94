"""Places texts in a codebook's clusters. One that it has seen keeps its place."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

from ceil.base.errors import CeilError
from ceil.base.runtime import fixed_threads
from ceil.base.settings import Settings
from ceil.cluster.outliers import out_of_reach
from ceil.cluster.second import second_clusters
from ceil.cluster.step import NUMBERS
from ceil.cluster.tree import assign_subclusters
from ceil.codebook.said import find_hashes
from ceil.codebook.state import Codebook, Placement
from ceil.text.cleaning import cleaned
from ceil.text.corpus import Corpus
from ceil.text.mentions import first_mentioned
from ceil.text.non_answers import non_answers


def assign_rows(codebook: Codebook, given: Corpus, settings: Settings) -> Placement:
    corpus = cleaned(given, codebook.cleaner)
    places, known = find_hashes(codebook.seen.hashes, corpus.hashes)
    new = np.flatnonzero(~known)
    learnt = predict(codebook, corpus, new, settings)
    settled = codebook.settled(learnt, ruled_texts(codebook, corpus.texts_at(new)))
    old = with_non_answers(codebook, corpus).placement.take(places)
    return old.put(new, settled).take(corpus.rows)


def place_texts(
    codebook: Codebook, corpus: Corpus, indices: np.ndarray, settings: Settings
) -> Placement:
    """A cleaned corpus's texts at these sorted indices, as learnt or else as predicted."""
    places, known = find_hashes(codebook.seen.hashes, corpus.hashes[indices])
    predicted = predict(codebook, corpus, indices[~known], settings)
    return codebook.seen.placement.take(places).put(np.flatnonzero(~known), predicted)


def predict(
    codebook: Codebook, corpus: Corpus, indices: np.ndarray, settings: Settings
) -> Placement:
    """The same by the classifier alone, shard by shard."""
    found = Placement.blank(len(indices))
    for shard, vectors, frozen in codebook.encoder.stream(corpus, indices, settings):
        with fixed_threads(settings.compute.threads):
            own = classify_texts(codebook, corpus.texts_at(shard), vectors, frozen)
        found.put(np.searchsorted(indices, shard), own)
    return found


def classify_texts(
    codebook: Codebook, texts: list[str], vectors: np.ndarray, frozen: np.ndarray
) -> Placement:
    """From cleaned texts with their final vectors and their frozen unit ones."""
    assigner, numbers = import_module(f"ceil.cluster.{codebook.assigner}"), codebook.numbers
    classes, confidence = assigner.assign(codebook.state, texts, vectors)
    labels, second = codebook.state[NUMBERS][classes], np.full(len(texts), -1)
    if arrays := codebook.second:  # A model of 0.1.0 has none.
        merged = arrays | {"numbers": numbers[arrays["numbers"]]}
        second = second_clusters(merged, texts, frozen, numbers[labels])
    return Placement(
        labels,
        nearest_subclusters(codebook, labels, frozen),
        second,
        confidence,
        out_of_reach(codebook.reach, frozen),
        are_non_answers(codebook, texts),
    ).flagged(codebook.outlier_confidence)


def nearest_subclusters(codebook: Codebook, labels: np.ndarray, frozen: np.ndarray) -> np.ndarray:
    merged = codebook.tree | {"parents": codebook.numbers[codebook.tree["parents"]]}
    return assign_subclusters(merged, codebook.numbers[labels], frozen)


def are_non_answers(codebook: Codebook, texts: list[str]) -> np.ndarray:
    return np.zeros(len(texts), bool) if codebook.non_answers == "clustered" else non_answers(texts)


def ruled_texts(codebook: Codebook, texts: list[str]) -> np.ndarray:
    """For each cleaned text, the cluster whose words it mentions first, or −1."""
    unmerged = {n: own.words for n, own in enumerate(codebook.clusters) if own.merged_into is None}
    return first_mentioned(texts, unmerged)


def with_rules(codebook: Codebook, corpus: Corpus) -> Codebook:
    """With the clusters' words looked for anew in its own cleaned corpus."""
    return replace(codebook, seen=replace(codebook.seen, ruled=ruled_texts(codebook, corpus.texts)))


def with_non_answers(codebook: Codebook, corpus: Corpus) -> Codebook:
    """A model of 0.2.0 learns which of its outliers are non-answers, from a cleaned corpus."""
    if codebook.non_answers != "among outliers":
        return codebook
    seen = codebook.seen
    empty = np.isin(seen.hashes, corpus.hashes[non_answers(corpus.texts)])
    placement = replace(seen.placement, non_answer=seen.placement.outlier & empty)
    return replace(codebook, seen=seen.placed(placement), non_answers="apart")


def own_corpus(codebook: Codebook, given: Corpus) -> Corpus:
    """The codebook's own rows, cleaned. Its `seen` arrays then follow the texts."""
    corpus, seen = cleaned(given, codebook.cleaner), codebook.seen
    if not (np.array_equal(corpus.hashes, seen.hashes) and np.array_equal(corpus.rows, seen.rows)):
        raise CeilError(
            f"These are not the {len(seen.rows):,} texts that the model was fitted on. Give those, "
            "in their order."
        )
    return corpus


def was_fitted(codebook: Codebook, corpus: Corpus) -> np.ndarray:
    places, known = find_hashes(codebook.seen.hashes, corpus.hashes)
    return known & codebook.seen.fitted[places]


def text_vectors(
    codebook: Codebook, corpus: Corpus, indices: np.ndarray, settings: Settings, cache: Path | None
) -> tuple[np.ndarray, np.ndarray]:
    """The final vectors and the frozen unit ones of a cleaned corpus's texts at `indices`."""
    final, frozen = np.empty((2, len(indices), codebook.encoder.width), np.float32)
    seen = codebook.seen
    places, known = find_hashes(seen.hashes, corpus.hashes)
    # Each wave's fitted texts were encoded together, and are found only together.
    waves = np.where(seen.fitted, codebook.wave_of_rows[seen.first_rows], -1)
    parts = np.where(known, waves[places], -1)
    for part in np.unique(parts[indices]):
        own, whole = indices[parts[indices] == part], np.flatnonzero(parts == part)
        keep = part >= 0 and len(whole) == (waves == part).sum() < 2 * len(own)
        found = codebook.encoder.stream(corpus, whole if keep else own, settings, cache, keep=keep)
        for shard, vectors, plain in found:
            if np.array_equal(shard, indices):  # The usual case, which needs no copy.
                return vectors, plain
            wanted = np.isin(shard, own)
            place = np.searchsorted(indices, shard[wanted])
            final[place], frozen[place] = vectors[wanted], plain[wanted]
    return final, frozen


def row_vectors(
    codebook: Codebook, given: Corpus, settings: Settings, cache: Path | None
) -> np.ndarray:
    """The final vector of each row's text, as cleaned; zeros where it has none."""
    corpus = cleaned(given, codebook.cleaner)
    vectors, _ = text_vectors(codebook, corpus, np.arange(len(corpus.texts)), settings, cache)
    return corpus.by_row(vectors, 0)
