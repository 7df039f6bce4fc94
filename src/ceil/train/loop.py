"""The paper's iteration in memory, stage for stage as the workflow runs it on files."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ceil.base.metrics import contingency, matched
from ceil.base.runtime import derive_seed, fixed_threads, track
from ceil.base.settings import Settings
from ceil.cluster import Task
from ceil.cluster.methods import Method
from ceil.cluster.step import Step, cluster_step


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
    task: Task, method: Method, settings: Settings, iterations: int, step: Step | None = None
) -> Iterator[Iteration]:
    """Iteration 0, then up to `iterations` more. It ends after one that the gate rejects.

    Given an iteration's `step`, and the task that gave it, it goes on after that iteration.
    """
    first = task.encoder.iteration + 1 if step and task.encoder else 0
    for number in track(range(first, iterations + 1), "Iterations"):
        classes, started = None, time.perf_counter()
        if step:
            if not step.accepted:
                return
            task, classes = _update(task, step, method, settings)
        step = cluster_step(method, settings, task, step)
        yield Iteration(number, step, classes, time.perf_counter() - started)


def summary(iteration: Iteration, before: Iteration | None) -> dict[str, Any]:
    """An entry of `CEIL.history_`."""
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


def _update(task: Task, step: Step, method: Method, settings: Settings) -> tuple[Task, np.ndarray]:
    """Tune the encoder on its own clusters. Returns the next task, and the training classes."""
    # Late, as a method with no loop needs no torch.
    from ceil.train.aggregate import aggregate_clusters
    from ceil.train.classify import classify
    from ceil.train.encoder import EncoderState
    from ceil.train.filter import filter_clusters
    from ceil.train.frozen import frozen_neighbours
    from ceil.train.verbalize import verbalize

    assert isinstance(task.encoder, EncoderState)
    encoder, found = replace(task.encoder, weights=step.weights), step.clustering
    vectors = task.vectors if found.vectors is None else found.vectors
    settings = method.settled(settings)
    with fixed_threads(settings.compute.threads):
        own, voters = settings.filter, None
        if own.frozen:
            voters, _ = frozen_neighbours(task.texts, encoder.encodings, own.neighbours)
        kept = filter_clusters(vectors, found.labels, own, task.guidance, voters, task.texts)
        classes = aggregate_clusters(
            vectors, found.labels, kept, settings.aggregate, task.guidance, task.texts
        )
        words = verbalize(task.texts, classes, encoder.encodings.vocabulary, settings.verbalize)
        seed = derive_seed(task.seed, encoder.iteration, "classify")
        weights = classify(encoder, classes, words, settings.classify, seed)
    encoder = replace(encoder, weights=weights, iteration=encoder.iteration + 1)
    if settings.aggregate.next_k == "merged":
        task = replace(task, n_clusters=int(classes.max()) + 1)
    # SCCL and CDCC run the tuned encoder themselves.
    vectors = task.vectors if method.trains else encoder.embed()
    return replace(task, vectors=vectors, encoder=encoder), classes
