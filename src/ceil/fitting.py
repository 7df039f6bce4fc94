"""From texts to a fitted model."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ceil.cluster.step import largest_first
from ceil.encoding.embed import warn_if_not_covered
from ceil.encoding.spec import EncodingSpec
from ceil.errors import CeilWarning
from ceil.experiments.parts import sample_size
from ceil.guidance import Known, known_names, report_unmet
from ceil.loop import Iteration, run_loop
from ceil.methods import METHODS
from ceil.metrics import contingency, matched
from ceil.model import Fitted, learn_reach
from ceil.naming import describe_clusters
from ceil.neighbours import unit
from ceil.runtime import fixed_threads
from ceil.settings import EncoderSettings, Settings
from ceil.text.corpus import UserTexts, text_hashes
from ceil.text.language import needs_multilingual
from ceil.train.encodings import encoded


@dataclass(frozen=True)
class Sample:
    """Distinct texts that a model was fitted on, as a map shows them."""

    texts: list[str]
    #: The first input row that holds each, and how many do.
    rows: np.ndarray
    counts: np.ndarray
    #: Unit vectors in which their clusters can be seen.
    vectors: np.ndarray

    def take(self, indices: np.ndarray) -> "Sample":
        texts = [self.texts[index] for index in indices.tolist()]
        return Sample(texts, self.rows[indices], self.counts[indices], self.vectors[indices])


def choose_encoder(
    texts: Sequence[str], method: str, settings: EncoderSettings, *, model_named: bool
) -> EncodingSpec:
    """The named encoder, or else the one for the texts' language."""
    foreign = not model_named and needs_multilingual(texts)
    prompted = METHODS[method].reads_template(settings)
    spec = EncodingSpec.of(settings, prompted=prompted, english=not foreign)
    if foreign:
        warnings.warn(
            f"The texts do not look English, so the encoder is the multilingual {spec.model}.",
            CeilWarning,
            stacklevel=5,
        )
    if Path(spec.model).is_dir():
        return replace(spec, model=str(Path(spec.model).resolve()))
    return spec


def fit_model(
    given: UserTexts,
    known: Known,
    method: str,
    spec: EncodingSpec,
    settings: Settings,
    n_clusters: int | None,
    iterations: int,
    seed: int,
    cache: Path | None,
    *,
    or_fewer: bool = False,
) -> tuple[Fitted, Sample]:
    """Fit on a sample of the texts and on all that are known, and assign the rest.

    `or_fewer` lowers K where the encoder cannot tell that many texts apart, as a small group needs.
    """
    constraints, n_texts = known.constraints, len(given.corpus.texts)
    indices = np.arange(sample_size(n_texts, n_clusters, settings.scale))  # Hash order is random.
    if constraints:
        indices = np.union1d(indices, constraints.named)
        constraints = constraints.among(indices)
        if len(indices) > 2 * settings.scale.sample:
            warnings.warn(
                "Every text with a label or a pair is fitted on, so the sample is "
                f"{len(indices):,} texts. If memory or disk runs out, give fewer labels.",
                CeilWarning,
                stacklevel=4,
            )
    corpus = given.corpus.among(indices)

    history: list[dict[str, Any]] = []
    with encoded(corpus.texts, spec, settings.compute, cache) as encodings:
        warn_if_not_covered(
            corpus.texts, encodings.embeddings, "Name no model, to get a multilingual one."
        )
        if or_fewer:
            most = min(max(encodings.tokens.n_distinct(), len(known.names)), known.n_groups)
            n_clusters = 1 if most == 1 else n_clusters and min(n_clusters, most)
        labels = None
        for last in run_loop(
            corpus, encodings, METHODS[method], settings, n_clusters, iterations, seed, constraints
        ):
            history.append(_summary(last, labels))
            labels = last.step.clustering.labels
        frozen, about = unit(encodings.mean), encodings.about

    found = last.step.clustering
    clusters = np.full(n_texts, -1)
    clusters[indices] = found.labels
    names = known_names(replace(known, constraints=constraints), found.labels)
    report_unmet(known.hints, given.by_row(clusters, -1), names)
    with fixed_threads(settings.compute.threads):
        descriptions = describe_clusters(corpus.texts, frozen, found.labels, names)
        reach = learn_reach(frozen, found.labels)
    rows = given.first_rows[indices]
    fitted = Fitted(
        method=method,
        spec=replace(spec, revision=about["commit"]),
        fingerprint=about["fingerprint"],
        vector=settings.encoder.vector,
        normalize=settings.encoder.normalize,
        iteration=last.last_accepted,
        names=[description.name for description in descriptions],
        keywords=[description.keywords for description in descriptions],
        typical=[rows[description.typical].tolist() for description in descriptions],
        history=history,
        weights=last.step.weights,
        state=found.state,
        reach=reach,
        seen={
            "hashes": text_hashes(corpus.texts),
            "labels": found.labels.astype(np.int64),
            "confidence": found.confidence.astype(np.float32),
        },
    )
    shown = frozen if found.vectors is None else unit(found.vectors)
    return _with_the_rest(fitted, given, settings), Sample(corpus.texts, rows, corpus.counts, shown)


def _with_the_rest(fitted: Fitted, given: UserTexts, settings: Settings) -> Fitted:
    texts = given.corpus.texts
    labels, confidence, _ = fitted.assign(texts, settings)
    seen = {"hashes": text_hashes(texts), "labels": labels, "confidence": confidence}
    fitted = replace(fitted, seen=seen | {"rows": given.indices})
    return fitted.renumbered(largest_first(np.bincount(labels, given.corpus.counts)))


def _summary(iteration: Iteration, before: np.ndarray | None) -> dict[str, Any]:
    step, classes = iteration.step, iteration.classes
    labels = step.clustering.labels
    return {
        "iteration": iteration.number,
        "accepted": step.accepted,
        "score": step.score,
        "moved": 0 if before is None else len(labels) - int(matched(contingency(before, labels))),
        "kept": None if classes is None else int((classes >= 0).sum()),
        "classes": None if classes is None else int(classes.max()) + 1,
        "seconds": iteration.seconds,
    }
