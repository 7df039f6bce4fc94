"""The fitted codebook: its named clusters, and how it places texts in them."""

from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

import numpy as np

from ceil.cluster.outliers import out_of_reach
from ceil.cluster.step import NUMBERS
from ceil.encoder import Encoder
from ceil.naming import Description
from ceil.runtime import Arrays, fixed_threads
from ceil.settings import Settings
from ceil.text.corpus import Corpus

#: What an assignment holds, and its value for a row with no text.
BLANK: dict[str, Any] = {"labels": -1, "confidence": np.nan, "outlier": False}


@dataclass(frozen=True)
class Sample:
    """The distinct texts that a codebook was fitted on, as a map shows them."""

    #: The first input row that holds each, and how many do.
    rows: np.ndarray
    counts: np.ndarray
    #: Unit vectors in which their clusters can be seen.
    vectors: np.ndarray

    def take(self, indices: np.ndarray) -> "Sample":
        return Sample(self.rows[indices], self.counts[indices], self.vectors[indices])


@dataclass(frozen=True)
class Codebook:
    method: str
    #: The module of `ceil.cluster` that assigns new texts, from `state`.
    assigner: str
    encoder: Encoder
    #: For each cluster, with input rows as its typical texts.
    clusters: list[Description]
    history: list[dict[str, Any]]
    state: Arrays
    #: What `out_of_reach` needs.
    reach: Arrays
    #: The distinct training texts' sorted `hashes` and their assignment; and in `rows`, each input
    #: row's index into those, or −1.
    seen: Arrays
    #: It is not stored.
    sample: Sample | None = field(default=None, repr=False)

    def fitted_rows(self) -> Arrays:
        """The assignment of each row that the codebook was fitted on."""
        rows = self.seen["rows"]
        return {
            name: np.where(rows >= 0, self.seen[name][rows], blank) for name, blank in BLANK.items()
        }

    def assign(self, corpus: Corpus, settings: Settings) -> Arrays:
        """The assignment of each of the corpus's rows."""
        found = self.assign_texts(corpus, settings)
        return {name: corpus.by_row(found[name], blank) for name, blank in BLANK.items()}

    def assign_texts(self, corpus: Corpus, settings: Settings) -> Arrays:
        """The same for each distinct text.

        A training text keeps its own cluster, which depended on its neighbours too.
        """
        known = self.seen["hashes"]
        index = np.searchsorted(known, corpus.hashes).clip(max=len(known) - 1)
        found = {name: self.seen[name][index] for name in BLANK}
        new = np.flatnonzero(known[index] != corpus.hashes)
        assigner = import_module(f"ceil.cluster.{self.assigner}")
        for shard, vectors, frozen in self.encoder.stream(corpus, new, settings):
            with fixed_threads(settings.compute.threads):
                labels, confidence = assigner.assign(self.state, corpus.texts_at(shard), vectors)
                found["outlier"][shard] = out_of_reach(self.reach, frozen)
            found["labels"][shard] = self.state[NUMBERS][labels]
            found["confidence"][shard] = confidence
        return found

    def renumbered(self, numbers: np.ndarray) -> "Codebook":
        """The same codebook, in which cluster i is called `numbers[i]`."""
        order = np.argsort(numbers)
        return replace(
            self,
            clusters=[self.clusters[i] for i in order],
            state=self.state | {NUMBERS: numbers[self.state[NUMBERS]]},
            reach={name: values[order] for name, values in self.reach.items()},
            seen=self.seen | {"labels": numbers[self.seen["labels"]]},
        )
