"""Places the few texts of other languages among English ones, in the English encoder's space.

The multilingual encoder is slower, and worse on English. So it encodes only the other texts, and
a ridge regression, fitted on English texts that both have encoded, carries their vectors over.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ceil.base.neighbours import unit
from ceil.base.runtime import Arrays, fixed_threads
from ceil.base.settings import ComputeSettings
from ceil.encoding import Embeddings
from ceil.encoding.embed import embed_texts
from ceil.encoding.spec import EncodingSpec
from ceil.text.language import not_in_language

_MIN_TEXTS, _MAX_TEXTS, _MIN_SHARE = 100, 1200, 0.6
_RIDGE = 0.3


@dataclass(frozen=True)
class Bridge:
    #: The multilingual encoder.
    spec: EncodingSpec
    #: Both spaces' means, the map between them, and the English vectors' spread about their mean.
    arrays: Arrays

    @classmethod
    def learn(
        cls,
        texts: Sequence[str],
        english: EncodingSpec,
        multilingual: EncodingSpec,
        compute: ComputeSettings,
        cache: Path | None,
    ) -> "Bridge | None":
        """None if too few of the texts are English."""
        own = [text for text, other in zip(texts, not_in_language(texts), strict=True) if not other]
        if len(own) < max(_MIN_TEXTS, _MIN_SHARE * len(texts)):
            return None
        found = embed_texts(own[:_MAX_TEXTS], multilingual, compute, cache)
        target = embed_texts(own[:_MAX_TEXTS], english, compute, cache).vectors
        with fixed_threads(1):
            arrays = fit_map(unit(found.vectors), target)
        return cls(replace(multilingual, revision=found.revision), arrays)

    def carry(
        self,
        texts: Sequence[str],
        english: Embeddings,
        compute: ComputeSettings,
        cache: Path | None,
    ) -> Embeddings:
        """The English encoder's embeddings, with those of other languages replaced."""
        vectors, rows = english.vectors.copy(), np.flatnonzero(not_in_language(texts))
        if len(rows):
            found = embed_texts([texts[row] for row in rows.tolist()], self.spec, compute, cache)
            with fixed_threads(1):
                vectors[rows] = apply_map(self.arrays, unit(found.vectors))
        return replace(english, vectors=vectors, english_only=False)


def fit_map(source: np.ndarray, target: np.ndarray) -> Arrays:
    means = {"source": source.mean(axis=0), "target": target.mean(axis=0)}
    x, y = source - means["source"], target - means["target"]
    matrix = np.linalg.solve(x.T @ x + _RIDGE * np.eye(x.shape[1], dtype=x.dtype), x.T @ y)
    return means | {"matrix": matrix, "spread": np.linalg.norm(y, axis=1).mean(keepdims=True)}


def apply_map(arrays: Arrays, source: np.ndarray) -> np.ndarray:
    # Ridge regression shrinks towards the mean, where these texts would be each other's neighbours.
    direction = unit((source - arrays["source"]) @ arrays["matrix"])
    return arrays["target"] + arrays["spread"] * direction
