"""The clusterers that leave the encoder as it is, and what every clusterer takes and returns."""

# `ceil --help` lists methods.py's names, and starts without NumPy.
from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import numpy as np

    from ceil.base.runtime import Arrays
    from ceil.cluster.guidance import Guidance


class FrozenVectors(Protocol):
    @property
    def mean(self) -> np.ndarray:
        """The texts' vectors before any tuning (texts × width)."""


class TunedEncoder(Protocol):
    """What a clusterer that tunes nothing may read of the loop's `EncoderState`."""

    @property
    def iteration(self) -> int: ...
    @property
    def weights(self) -> Arrays: ...
    @property
    def encodings(self) -> FrozenVectors: ...


#: In a state, where K was chosen: the least and the most that fit about as well.
CLOSE_COUNTS = "close_counts"


@dataclass(frozen=True)
class Task:
    #: Distinct texts, in the order of their hashes.
    texts: Sequence[str]
    #: Their vectors (texts × width), and how many rows each stands for.
    vectors: np.ndarray
    counts: np.ndarray
    #: K; 0 while it is yet to be chosen.
    n_clusters: int
    seed: int
    #: A clusterer may learn from the constraints; they are enforced after it anyway.
    guidance: Guidance | None = None
    #: What gave the vectors, where the method tunes it.
    encoder: TunedEncoder | None = None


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
