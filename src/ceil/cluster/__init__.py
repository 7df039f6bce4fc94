"""What every clusterer takes and returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ceil.guidance import Guidance
from ceil.runtime import Arrays
from ceil.train.encodings import EncoderState


@dataclass(frozen=True)
class Task:
    #: Distinct texts, in the order of their hashes.
    texts: Sequence[str]
    #: The encoder's vectors for them (texts × width).
    vectors: np.ndarray
    #: Open it to tune it.
    encoder: EncoderState
    n_clusters: int
    seed: int
    #: Known labels and pairs. A clusterer may learn from them; they are enforced after it anyway.
    guidance: Guidance | None = None


@dataclass(frozen=True)
class Clustering:
    #: From 0 to K − 1, each used.
    labels: np.ndarray
    #: From 0 to 1; higher is more likely right.
    confidence: np.ndarray
    #: What the clusterer's `assign` needs for new texts.
    state: Arrays
    #: The vectors that were clustered, where they are not the task's.
    vectors: np.ndarray | None = None
    #: The encoder's new weights, where the clusterer tuned it.
    weights: Arrays | None = None


class Clusterer(Protocol):
    """A module with these two functions."""

    def cluster(self, task: Task, settings: Any) -> Clustering: ...

    def assign(
        self, state: Arrays, texts: Sequence[str], vectors: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Labels and confidence for new texts, given their vectors from the final encoder."""
        ...
