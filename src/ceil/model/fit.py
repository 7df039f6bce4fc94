"""From texts to a fitted model."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ceil.clustering.registry import METHODS
from ceil.data.corpus import text_hashes
from ceil.data.language import needs_multilingual
from ceil.data.texts import UserTexts
from ceil.encoding.cache import encoded
from ceil.encoding.spec import EncodingSpec
from ceil.encoding.tokens import Vocabulary
from ceil.errors import CeilWarning
from ceil.evaluation.metrics import contingency, matched
from ceil.loop import Iteration, run_loop
from ceil.model.fitted import Fitted
from ceil.model.outliers import learn_reach
from ceil.naming import describe_clusters
from ceil.neighbours import unit
from ceil.runtime import fixed_threads
from ceil.settings import Settings
from ceil.settings.stages import EncoderSettings


def fit_model(
    given: UserTexts,
    method: str,
    settings: Settings,
    n_clusters: int | None,
    iterations: int,
    seed: int,
    *,
    model_named: bool,
    cache: Path | None,
) -> tuple[Fitted, np.ndarray]:
    """The model, and unit vectors of the distinct texts in which its clusters can be seen."""
    corpus = given.corpus
    foreign = needs_multilingual(corpus.texts)
    spec = EncodingSpec.of(
        settings.encoder, prompted=METHODS[method].prompted, english=model_named or not foreign
    )
    if foreign and not model_named:
        _warn(f"The texts do not look English, so the encoder is the multilingual {spec.model}.")

    history: list[dict[str, Any]] = []
    with encoded(corpus.texts, spec, settings.compute, cache) as encodings:
        encodings.warn_if_cut()
        if foreign and model_named and _english_only(encodings.vocabulary):
            _warn(
                f"The texts do not look English, but {spec.model} seems to know only English. "
                f"Name no model, to get {EncoderSettings.multilingual_model}."
            )
        labels = None
        for last in run_loop(
            corpus, encodings, METHODS[method], settings, n_clusters, iterations, seed
        ):
            history.append(_summary(last, labels))
            labels = last.step.clustering.labels
        frozen, commit = unit(encodings.mean), encodings.about["commit"]

    found = last.step.clustering
    with fixed_threads(settings.compute.threads):
        descriptions = describe_clusters(corpus.texts, frozen, found.labels)
        reach = learn_reach(frozen, found.labels)
    first_rows = np.flatnonzero(given.present)[corpus.first_rows]
    model = str(Path(spec.model).resolve()) if Path(spec.model).is_dir() else spec.model
    fitted = Fitted(
        method=method,
        spec=replace(spec, model=model, revision=commit),
        vector=settings.encoder.vector,
        normalize=settings.encoder.normalize,
        iteration=last.number - (not last.step.accepted),
        names=[description.name for description in descriptions],
        keywords=[description.keywords for description in descriptions],
        typical=[first_rows[description.typical].tolist() for description in descriptions],
        history=history,
        weights=last.step.weights,
        state=found.state,
        reach=reach,
        seen={
            "hashes": text_hashes(corpus.texts),
            "labels": found.labels.astype(np.int64),
            "confidence": found.confidence.astype(np.float32),
            "rows": given.by_row(np.arange(len(corpus.texts)), -1),
        },
    )
    return fitted, frozen if found.vectors is None else unit(found.vectors)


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


def _english_only(vocabulary: Vocabulary) -> bool:
    """A small vocabulary in which long, common English words are single tokens."""
    probes: Sequence[str] = (" although", " themselves", " neighborhood", " throughout")
    whole = all(len(ids) == 1 for ids in vocabulary.ids(probes))
    return whole and vocabulary.tokenizer.get_vocab_size() < 100_000


def _warn(message: str) -> None:
    warnings.warn(message, CeilWarning, stacklevel=4)
