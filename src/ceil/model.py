"""All that a fitted model knows, and how it places texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ceil.cluster.step import NUMBERS
from ceil.encoding.embed import warn_if_cut, warn_if_foreign
from ceil.encoding.spec import EncodingSpec
from ceil.errors import CeilError
from ceil.methods import METHODS
from ceil.neighbours import cluster_sums, unit
from ceil.runtime import Arrays, fixed_threads, track
from ceil.settings import Settings
from ceil.text.corpus import text_hashes
from ceil.train.encodings import EncoderState, Encodings, encoded


@dataclass(frozen=True)
class Fitted:
    method: str
    #: Its revision is the very commit that was tuned.
    spec: EncodingSpec
    #: Of the pretrained encoder's weights.
    fingerprint: str
    vector: str
    normalize: bool
    #: The last accepted iteration.
    iteration: int
    names: list[str]
    keywords: list[list[str]]
    #: For each cluster, the input rows of its most typical texts.
    typical: list[list[int]]
    history: list[dict[str, Any]]
    #: The encoder's tuned weights.
    weights: Arrays
    #: What the clusterer needs to assign new texts.
    state: Arrays
    #: What `out_of_reach` needs.
    reach: Arrays
    #: The distinct training texts' sorted `hashes`, `labels` and `confidence`; and in `rows`,
    #: each input row's index into those, or −1.
    seen: Arrays

    def embed(self, texts: Sequence[str], settings: Settings) -> np.ndarray:
        """Distinct texts' vectors from the tuned encoder."""
        vectors = self._room(len(texts))
        for shard, tuned, _ in self._stream(texts, settings):
            vectors[shard] = tuned
        return vectors

    def frozen(self, texts: Sequence[str], settings: Settings, cache: Path | None) -> np.ndarray:
        """Distinct texts' unit vectors from the frozen encoder."""
        if cache and len(texts) <= settings.scale.sample:
            # The fit filed its encodings under the revision that it asked for, not the commit.
            own = settings.encoder
            english = self.spec.model != own.multilingual_model
            asked = EncodingSpec.of(
                replace(own, model=self.spec.model),
                prompted=METHODS[self.method].reads_template(own),
                english=english,
            )
            with encoded(texts, asked, settings.compute, cache) as encodings:
                if encodings.about["fingerprint"] == self.fingerprint:
                    return unit(encodings.mean)
        vectors = self._room(len(texts))
        for shard, _, frozen in replace(self, weights={})._stream(texts, settings, warn=False):
            vectors[shard] = frozen
        return vectors

    def assign(
        self, texts: Sequence[str], settings: Settings
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Distinct texts' labels, confidence, and whether they fit no cluster.

        A training text keeps its own cluster, which depended on its neighbours too.
        """
        hashes, known = text_hashes(texts), self.seen["hashes"]
        index = np.searchsorted(known, hashes).clip(max=len(known) - 1)
        labels, confidence = self.seen["labels"][index], self.seen["confidence"][index]
        outlier = np.zeros(len(texts), dtype=bool)
        new = np.flatnonzero(known[index] != hashes)
        method, new_texts = METHODS[self.method], [texts[row] for row in new.tolist()]
        for shard, vectors, frozen in self._stream(new_texts, settings):
            rows, clusterer = new[shard], method.load()
            with fixed_threads(settings.compute.threads):
                found, confidence[rows] = clusterer.assign(self.state, new_texts[shard], vectors)
                outlier[rows] = out_of_reach(self.reach, frozen)
            labels[rows] = self.state[NUMBERS][found]
        return labels, confidence, outlier

    def renumbered(self, numbers: np.ndarray) -> "Fitted":
        """The same model, in which cluster i is called `numbers[i]`."""
        order = np.argsort(numbers)
        return replace(
            self,
            names=[self.names[i] for i in order],
            keywords=[self.keywords[i] for i in order],
            typical=[self.typical[i] for i in order],
            state=self.state | {NUMBERS: numbers[self.state[NUMBERS]]},
            reach={name: values[order] for name, values in self.reach.items()},
            seen=self.seen | {"labels": numbers[self.seen["labels"]]},
        )

    def _stream(
        self, texts: Sequence[str], settings: Settings, *, warn: bool = True
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Each shard with its tuned vectors and its frozen unit ones. Its token states then go."""
        compute, size, n_cut = settings.compute, settings.scale.shard, 0
        spec = self.spec if self.weights else replace(self.spec, depth="all", layers=0)
        for start in track(range(0, len(texts), size), "Shards"):
            part = texts[start : start + size]
            with encoded(part, spec, compute, None, with_head=False) as encodings:
                self._check_encoder(encodings)
                n_cut += int(encodings.tokens.cut.sum())
                if warn and start + size >= len(texts):
                    warn_if_cut(n_cut, len(texts), encodings.about["max_length"])
                    warn_if_foreign(
                        texts, encodings.embeddings, "Fit a new model on texts like these."
                    )
                encoder = EncoderState(
                    part,
                    encodings,
                    self.weights,
                    self.iteration,
                    self.vector,
                    self.normalize,
                    compute,
                )
                vectors = encoder.embed(), unit(encodings.mean)
            yield slice(start, start + size), *vectors

    def _room(self, n_texts: int) -> np.ndarray:
        return np.empty((n_texts, self.reach["centroids"].shape[1]), np.float32)

    def _check_encoder(self, encodings: Encodings) -> None:
        if encodings.about["fingerprint"] != self.fingerprint:
            raise CeilError(
                f"{self.spec.model} is not the encoder that this model was fitted with. Name "
                "that one's folder with --model, or with CEIL.load(..., model=...)."
            )


#: The share of texts like the training texts that gets flagged.
_FALSE_ALARMS = 0.03
#: A small cluster's typical cosine is drawn towards everyone's, as if by this many texts.
_PRIOR_TEXTS = 3


def learn_reach(vectors: np.ndarray, labels: np.ndarray) -> Arrays:
    """Each cluster's centroid, and the least cosine to it at which a text still fits."""
    sizes = np.bincount(labels)
    sums = cluster_sums(vectors, labels, len(sizes))
    # Each text against its cluster without it, which is how a new text meets the cluster.
    shared = sizes[labels] > 1
    if not shared.any():
        return {"centroids": unit(sums), "floors": np.zeros(len(sizes), np.float32)}
    cosines, labels = (vectors * unit(sums[labels] - vectors)).sum(axis=1)[shared], labels[shared]
    totals = np.bincount(labels, cosines, len(sizes)) + _PRIOR_TEXTS * cosines.mean()
    typical = totals / (np.bincount(labels, minlength=len(sizes)) + _PRIOR_TEXTS)
    floors = typical + np.quantile(cosines - typical[labels], _FALSE_ALARMS)
    return {"centroids": unit(sums), "floors": floors.astype(np.float32)}


def out_of_reach(reach: Arrays, vectors: np.ndarray) -> np.ndarray:
    """Whether each unit vector is below every cluster's floor."""
    return (vectors @ reach["centroids"].T < reach["floors"]).all(axis=1)
