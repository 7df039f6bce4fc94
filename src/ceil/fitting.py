"""From a corpus to its codebook. `fit_codebook` is the stages in order."""

import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ceil.cluster import Task
from ceil.cluster.outliers import learn_reach
from ceil.cluster.step import check_enough_texts, largest_first
from ceil.encoder import Encoder
from ceil.encoding.embed import warn_if_not_covered
from ceil.errors import CeilWarning
from ceil.guidance import Guidance, Pair
from ceil.loop import Iteration, run_loop
from ceil.methods import Method
from ceil.metrics import contingency, matched
from ceil.model import Codebook, Sample
from ceil.naming import describe_clusters
from ceil.neighbours import unit
from ceil.runtime import fixed_threads
from ceil.settings import ScaleSettings, Settings
from ceil.text.corpus import Corpus


@dataclass(frozen=True)
class Recipe:
    """All that decides a fit, beside the texts and what is known of them."""

    name: str
    method: Method
    encoder: Encoder
    settings: Settings
    #: K; None to choose it.
    n_clusters: int | None
    iterations: int
    seed: int
    cache: Path | None = None
    #: Lower K where the texts allow no more, as a small group needs.
    or_fewer: bool = False


def fit_codebook(
    corpus: Corpus, recipe: Recipe, labels: Sequence[str | None] = (), pairs: Sequence[Pair] = ()
) -> Codebook:
    """Fit on a sample of the texts and on all that are constrained, and assign the rest."""
    settings, guidance = recipe.settings, Guidance.of(corpus, labels, pairs)
    if not recipe.or_fewer:
        check_enough_texts(len(corpus.texts), recipe.n_clusters or 2)
        if guidance and recipe.n_clusters:
            guidance.check_count(recipe.n_clusters)
    sample = _sample(corpus, guidance, recipe)
    texts, guidance = corpus.texts_at(sample), guidance and guidance.among(sample)

    encoder, frozen, iterations = _encode_and_cluster(corpus, sample, guidance, recipe)
    found, rows = iterations[-1].step.clustering, corpus.first_rows[sample]

    with fixed_threads(settings.compute.threads):
        names = guidance.cluster_names(found.labels) if guidance else {}
        clusters = describe_clusters(texts, frozen, found.labels, names)
        reach = learn_reach(frozen, found.labels)

    codebook = Codebook(
        method=recipe.name,
        assigner=recipe.method.assigner,
        encoder=encoder,
        clusters=[replace(each, typical=rows[each.typical].tolist()) for each in clusters],
        history=list(map(_summary, iterations, [None, *iterations])),
        state=found.state,
        reach=reach,
        seen={
            "hashes": corpus.hashes[sample],
            "labels": found.labels.astype(np.int64),
            "confidence": found.confidence.astype(np.float32),
            "outlier": np.zeros(len(sample), bool),
        },
        sample=Sample(
            rows, corpus.counts[sample], frozen if found.vectors is None else unit(found.vectors)
        ),
    )
    seen = codebook.assign_texts(corpus, settings) | {"hashes": corpus.hashes, "rows": corpus.rows}
    if guidance:
        guidance.report_unmet(corpus, corpus.by_row(seen["labels"], -1))
    sizes = np.bincount(seen["labels"], corpus.counts)
    return replace(codebook, seen=seen).renumbered(largest_first(sizes))


def sample_size(n_texts: int, n_clusters: int | None, scale: ScaleSettings) -> int:
    return min(n_texts, max(scale.sample, n_clusters or 0))


def _sample(corpus: Corpus, guidance: Guidance | None, recipe: Recipe) -> np.ndarray:
    """The texts to fit on. The first will do, as their order is random."""
    scale = recipe.settings.scale
    indices = np.arange(sample_size(len(corpus.texts), recipe.n_clusters, scale))
    if guidance:
        indices = np.union1d(indices, np.flatnonzero(guidance.bound))
        if len(indices) > 2 * scale.sample:
            warnings.warn(
                "Every text with a label or a pair is fitted on, so the sample is "
                f"{len(indices):,} texts. If memory or disk runs out, give fewer labels.",
                CeilWarning,
                stacklevel=2,
            )
    return indices


def _encode_and_cluster(
    corpus: Corpus, sample: np.ndarray, guidance: Guidance | None, recipe: Recipe
) -> tuple[Encoder, np.ndarray, list[Iteration]]:
    """The encoder as the loop leaves it, the frozen unit vectors, and every iteration."""
    encoder, settings, texts = recipe.encoder, recipe.settings, corpus.texts_at(sample)
    with ExitStack() as stack:
        state = None
        if recipe.method.tunes:
            state = stack.enter_context(
                encoder.tunable(texts, settings, recipe.cache, with_head=True)
            )
            frozen = state.encodings.embeddings
        else:
            frozen = encoder.embed(corpus, sample, settings, recipe.cache)
        warn_if_not_covered(texts, frozen, "Name no model, to get a multilingual one.")

        n_clusters = recipe.n_clusters or 0
        if recipe.or_fewer:
            most = frozen.n_distinct
            if guidance:
                most = min(max(most, guidance.n_classes), guidance.n_groups)
            n_clusters = 1 if most == 1 else min(n_clusters, most)
        vectors, counts = encoder.scaled(frozen.vectors), corpus.counts[sample]
        task = Task(texts, vectors, counts, n_clusters, recipe.seed, guidance, state)
        iterations = list(run_loop(task, recipe.method, settings, recipe.iterations))

    encoder = replace(
        encoder,
        spec=encoder.spec and replace(encoder.spec, revision=frozen.revision),
        width=vectors.shape[1],
        fingerprint=frozen.fingerprint,
        iteration=iterations[-1].last_accepted,
        weights=iterations[-1].step.weights,
    )
    return encoder, vectors if encoder.normalize else unit(vectors), iterations


def _summary(iteration: Iteration, before: Iteration | None) -> dict[str, Any]:
    step, classes, labels = iteration.step, iteration.classes, iteration.step.clustering.labels
    stayed = matched(contingency(before.step.clustering.labels, labels)) if before else len(labels)
    return {
        "iteration": iteration.number,
        "accepted": step.accepted,
        "score": step.score,
        "moved": len(labels) - int(stayed),
        "kept": None if classes is None else int((classes >= 0).sum()),
        "classes": None if classes is None else int(classes.max()) + 1,
        "seconds": iteration.seconds,
    }
