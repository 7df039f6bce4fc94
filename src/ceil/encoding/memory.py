"""Keeps vectors in memory, text by text, for a process that fits the same texts again and again.

The cache on disk holds whole samples, and every new label can change the sample.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ceil.encoding.embed import Embeddings


@dataclass
class Memory:
    #: By encoder: each text's vector, and what the encoder last said of itself.
    _vectors: dict[Hashable, dict[str, np.ndarray]] = field(default_factory=dict)
    _latest: dict[Hashable, "Embeddings"] = field(default_factory=dict)

    def embed(
        self, texts: Sequence[str], encoder: Hashable, encode: Callable[[list[str]], "Embeddings"]
    ) -> "Embeddings":
        """The texts' embeddings. Only those that `encoder` has not seen go to `encode`."""
        known, n_cut = self._vectors.setdefault(encoder, {}), 0
        if new := [text for text in texts if text not in known]:
            self._latest[encoder] = found = encode(new)
            known.update(zip(new, found.vectors, strict=True))
            n_cut = found.n_cut
        vectors = np.stack([known[text] for text in texts])
        n_distinct = len({vector.tobytes() for vector in vectors})
        return replace(self._latest[encoder], vectors=vectors, n_cut=n_cut, n_distinct=n_distinct)


current: ContextVar[Memory | None] = ContextVar("memory", default=None)


@contextmanager
def remembering(memory: Memory) -> Iterator[None]:
    """Within the block, `embed_texts` asks `memory` first."""
    token = current.set(memory)
    try:
        yield
    finally:
        current.reset(token)
