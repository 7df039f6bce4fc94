"""A fitted codebook's texts as a graph again, for the steps that learn or ask."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

from ceil.base.neighbours import unit
from ceil.base.settings import Settings
from ceil.cluster.graph.network import Network, build_network
from ceil.cluster.views import learn_words
from ceil.codebook.assign import text_vectors
from ceil.codebook.state import Codebook
from ceil.text.corpus import Corpus


@dataclass(frozen=True)
class Space:
    """Nothing is encoded until it is needed."""

    codebook: Codebook
    #: Cleaned, and the sorted indices of the texts to take from it.
    corpus: Corpus
    sample: np.ndarray
    settings: Settings
    cache: Path | None

    @cached_property
    def texts(self) -> list[str]:
        return self.corpus.texts_at(self.sample)

    @cached_property
    def encoded(self) -> tuple[np.ndarray, np.ndarray]:
        """The final vectors, and the frozen unit ones."""
        return text_vectors(self.codebook, self.corpus, self.sample, self.settings, self.cache)

    @cached_property
    def vectors(self) -> np.ndarray:
        return unit(self.encoded[0])

    @property
    def frozen(self) -> np.ndarray:
        return self.encoded[1]

    @cached_property
    def counted(self) -> tuple[np.ndarray, sparse.csr_array]:
        """The vocabulary, and each text's counts of it."""
        return learn_words(self.texts)

    @property
    def words(self) -> sparse.csr_array:
        return self.counted[1].sign()

    @cached_property
    def network(self) -> Network:
        return build_network(self.vectors, self.counted[1], 0, self.settings.graph, rough=True)
