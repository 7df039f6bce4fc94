"""The whole loop in memory, stage for stage as the workflow runs it on files."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ceil.cluster.step import Step, cluster_step
from ceil.guidance import Constraints, Guidance
from ceil.methods import Method
from ceil.runtime import derive_seed, fixed_threads, track
from ceil.settings import Settings
from ceil.text.corpus import Corpus
from ceil.train.aggregate import aggregate_clusters
from ceil.train.encodings import EncoderState, Encodings
from ceil.train.filter import filter_clusters
from ceil.train.verbalize import verbalize


@dataclass(frozen=True)
class Iteration:
    number: int
    step: Step
    #: The training classes (−1: left out) of the update that led here; None at iteration 0.
    classes: np.ndarray | None
    seconds: float

    @property
    def last_accepted(self) -> int:
        """The iteration whose clusters and weights `step` holds."""
        return self.number if self.step.accepted else self.number - 1


def run_loop(
    corpus: Corpus,
    encodings: Encodings,
    method: Method,
    settings: Settings,
    n_clusters: int | None,
    iterations: int,
    seed: int,
    constraints: Constraints | None = None,
) -> Iterator[Iteration]:
    """Iteration 0, then up to `iterations` more. It ends after one that the gate rejects."""
    texts, counts = corpus.texts, corpus.counts
    guidance = Guidance.of(constraints) if constraints else None
    vector, normalize = settings.encoder.vector, settings.encoder.normalize
    encoder = EncoderState(texts, encodings, {}, 0, vector, normalize, settings.compute)
    step, classes, started = None, None, time.perf_counter()
    for number in track(range(iterations + 1), "Iterations"):
        vectors = encoder.embed()
        step = cluster_step(
            method, settings, encoder, vectors, counts, n_clusters, seed, step, guidance
        )
        yield Iteration(number, step, classes, time.perf_counter() - started)
        if number == iterations or not step.accepted:
            return

        from ceil.train.classify import classify

        started = time.perf_counter()
        labels = step.clustering.labels
        if step.clustering.vectors is not None:
            vectors = step.clustering.vectors
        with fixed_threads(settings.compute.threads):
            kept = filter_clusters(vectors, labels, settings.filter, guidance)
            classes = aggregate_clusters(vectors, labels, kept, settings.aggregate, guidance)
            words = verbalize(texts, classes, encodings.vocabulary, settings.verbalize)
            encoder = replace(encoder, weights=step.weights)
            seeded = derive_seed(seed, number, "classify")
            weights = classify(encoder, classes, words, settings.classify, seeded)
        encoder = replace(encoder, weights=weights, iteration=number + 1)
