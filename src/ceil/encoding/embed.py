"""From texts to their vectors under a pretrained encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ceil.encoding.cache import encoded
from ceil.encoding.coverage import _english_only
from ceil.encoding.spec import EncodingSpec
from ceil.settings import ComputeSettings


@dataclass(frozen=True)
class Embeddings:
    #: Texts × width, not scaled.
    vectors: np.ndarray
    #: The model's commit, and a hash of its weights.
    revision: str
    fingerprint: str
    #: How many texts were cut, and to how many tokens.
    n_cut: int
    max_length: int
    #: How many of the texts the encoder can tell apart.
    n_distinct: int
    english_only: bool


def embed_texts(
    texts: Sequence[str], spec: EncodingSpec, compute: ComputeSettings, cache: Path | None = None
) -> Embeddings:
    """Encode distinct texts, or find them in `cache`."""
    with encoded(texts, spec, compute, cache, with_head=False) as found:
        about, tokens = found.about, found.tokens
        return Embeddings(
            found.mean,
            about["commit"],
            about["fingerprint"],
            int(tokens.cut.sum()),
            about["max_length"],
            tokens.n_distinct(),
            _english_only(found.vocabulary),
        )
