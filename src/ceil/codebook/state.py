"""The fitted codebook: its named clusters, and how it places texts in them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ceil.base.errors import CeilError
from ceil.base.runtime import Arrays, fixed_threads
from ceil.base.settings import Settings
from ceil.cluster.outliers import out_of_reach
from ceil.cluster.second import second_clusters
from ceil.cluster.step import NUMBERS, largest_first
from ceil.cluster.tree import assign_subclusters
from ceil.codebook.encoder import Encoder
from ceil.naming import Description
from ceil.text.cleaning import Cleaner
from ceil.text.corpus import Corpus
from ceil.text.non_answers import non_answers
from ceil.text.removals import Removal

#: What an assignment holds, and its value for a row with no text.
BLANK: dict[str, Any] = {
    "labels": -1,
    "subclusters": -1,
    "second": -1,
    "confidence": np.nan,
    "outlier": False,
    "non_answer": False,
}
#: An outlier's confidence is scaled by this, which keeps the order among outliers.
_OUTLIER_CONFIDENCE = 0.1


@dataclass(frozen=True)
class Levels:
    """The themes above the clusters, and the subclusters below them."""

    #: Each cluster's theme.
    themes: np.ndarray
    theme_names: list[str]
    subcluster_names: list[str]
    #: What `assign_subclusters` needs. "parents" has each subcluster's cluster.
    arrays: Arrays


@dataclass(frozen=True)
class Sample:
    """The distinct texts that a map shows: all, or those that the codebook was fitted on."""

    #: The first input row that holds each.
    rows: np.ndarray
    #: Unit vectors in which their clusters can be seen.
    vectors: np.ndarray

    def take(self, indices: np.ndarray) -> "Sample":
        return Sample(self.rows[indices], self.vectors[indices])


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
    #: The sorted `hashes` of the distinct training texts, as cleaned; their assignment; whether
    #: each was `fitted` on; and in `rows`, each input row's index into those, or −1. A non-answer
    #: has its nearest cluster here, which `fitted_rows` and `assign` withhold.
    seen: Arrays
    #: A model of format 1 has no levels, cleans nothing, and knows no non-answers.
    levels: Levels | None = None
    #: What `second_clusters` needs.
    second: Arrays = field(default_factory=dict)
    cleaner: Cleaner | None = None
    flags_non_answers: bool = False
    #: The clusters that the last update added.
    new: list[int] = field(default_factory=list)
    #: False for a model of 0.2.0, whose non-answers hide among its outliers: `with_non_answers`.
    knows_non_answers: bool = True
    #: It is not stored.
    sample: Sample | None = field(default=None, repr=False)

    @property
    def live(self) -> np.ndarray:
        """The clusters' numbers, but for those that were merged into another."""
        return np.unique(self.levels.arrays["parents"] if self.levels else self.state[NUMBERS])

    def require_levels(self) -> Levels:
        if self.levels is None:
            raise CeilError(
                "This model is from ceil 0.1.0, and lacks themes. Cluster its texts again."
            )
        return self.levels

    def fitted_rows(self) -> Arrays:
        """The assignment of each row that the codebook was fitted on."""
        rows = self.seen["rows"]
        return _without_non_answers(
            {key: np.where(rows >= 0, self.seen[key][rows], blank) for key, blank in BLANK.items()}
        )

    def assign(self, corpus: Corpus, settings: Settings) -> Arrays:
        """The assignment of each of the corpus's rows."""
        corpus = cleaned(corpus, self.cleaner)
        found = self.assign_texts(corpus, np.arange(len(corpus.texts)), settings)
        if not self.knows_non_answers:
            found["non_answer"] = found["outlier"] & self.non_answers(corpus.texts)
        return _without_non_answers(
            {name: corpus.by_row(found[name], blank) for name, blank in BLANK.items()}
        )

    def assign_texts(
        self,
        corpus: Corpus,
        indices: np.ndarray,
        settings: Settings,
        encoded: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> Arrays:
        """The assignment of a cleaned corpus's texts at these sorted indices.

        A training text keeps its own, which depended on its neighbours too. `encoded` is what
        `vectors` gave for the texts, where that is at hand.
        """
        place, known = self._find(corpus.hashes[indices])
        found = {name: self.seen[name][place] for name in BLANK}
        assigner = import_module(f"ceil.cluster.{self.assigner}")
        shards: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]]
        if encoded and not known.all():
            shards = [(indices[~known], encoded[0][~known], encoded[1][~known])]
        else:
            shards = self.encoder.stream(corpus, indices[~known], settings)
        for shard, vectors, frozen in shards:
            texts = corpus.texts_at(shard)
            with fixed_threads(settings.compute.threads):
                labels, confidence = assigner.assign(self.state, texts, vectors)
                labels, outlier = self.state[NUMBERS][labels], out_of_reach(self.reach, frozen)
                new = {"labels": labels, "confidence": confidence, "outlier": outlier}
                new["non_answer"] = self.non_answers(texts)
                if self.levels:
                    new["subclusters"] = assign_subclusters(self.levels.arrays, labels, frozen)
                    new |= flagged(confidence, outlier, new["non_answer"])
                    second = second_clusters(self.second, texts, frozen, labels)
                    new["second"] = np.where(new["outlier"], -1, second)
            for name, values in new.items():
                found[name][np.searchsorted(indices, shard)] = values
        return found

    def non_answers(self, texts: list[str]) -> np.ndarray:
        return non_answers(texts) if self.flags_non_answers else np.zeros(len(texts), bool)

    def with_non_answers(self, given: Corpus) -> "Codebook":
        """The same, knowing which of its texts are non-answers. `given` holds those texts."""
        if self.knows_non_answers:
            return self
        corpus = cleaned(given, self.cleaner)
        empty = np.isin(self.seen["hashes"], corpus.hashes[self.non_answers(corpus.texts)])
        # A labelled text was never an outlier.
        seen = self.seen | {"non_answer": self.seen["outlier"] & empty}
        return replace(self, seen=seen, knows_non_answers=True)

    def transform(self, corpus: Corpus, settings: Settings, cache: Path | None) -> np.ndarray:
        """The final vector of each row's text, as cleaned; zeros where it has none."""
        corpus = cleaned(corpus, self.cleaner)
        indices = np.arange(len(corpus.texts))
        return corpus.by_row(self.vectors(corpus, indices, settings, cache)[0], 0)

    def vectors(
        self, corpus: Corpus, indices: np.ndarray, settings: Settings, cache: Path | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The final vectors and the frozen unit ones of a cleaned corpus's texts at `indices`."""
        final, frozen = np.empty((2, len(indices), self.encoder.width), np.float32)
        fitted = self.was_fitted(corpus)[indices]  # These make up the fit's entry in the cache.
        for own in (indices[fitted], indices[~fitted]):
            for shard, *found in self.encoder.stream(corpus, own, settings, cache):
                final[place := np.searchsorted(indices, shard)], frozen[place] = found
        return final, frozen

    def was_fitted(self, corpus: Corpus) -> np.ndarray:
        place, known = self._find(corpus.hashes)
        return known & self.seen["fitted"][place]

    def with_every_text(
        self, corpus: Corpus, stand_ins: np.ndarray, sample: np.ndarray, settings: Settings
    ) -> "Codebook":
        """The same, having seen the whole corpus. Each text goes where its stand-in does."""
        distinct, index = np.unique_inverse(stand_ins)
        found = self.assign_texts(corpus, distinct, settings)
        seen = {name: values[index] for name, values in found.items()}
        seen["fitted"] = np.isin(np.arange(len(stand_ins)), sample)
        return replace(self, seen=seen | {"hashes": corpus.hashes, "rows": corpus.rows})

    def by_size(self, counts: np.ndarray) -> "Codebook":
        """The same, with each level numbered by its rows (`counts` a seen text), largest first.

        A cluster's subclusters follow one another.
        """
        assert self.levels
        seen, levels, arrays = self.seen, self.levels, self.levels.arrays
        counts = counts * ~seen["non_answer"]
        clusters = largest_first(np.bincount(seen["labels"], counts))
        themes = largest_first(np.bincount(levels.themes[seen["labels"]], counts))
        parents = clusters[arrays["parents"]]
        below = np.lexsort((-np.bincount(seen["subclusters"], counts), parents))
        order = np.argsort(clusters)
        return replace(
            self,
            clusters=[self.clusters[i] for i in order],
            state=self.state | {NUMBERS: clusters[self.state[NUMBERS]]},
            reach={name: values[order] for name, values in self.reach.items()},
            seen=seen
            | {
                "labels": clusters[seen["labels"]],
                "second": np.append(clusters, -1)[seen["second"]],
                "subclusters": np.argsort(below)[seen["subclusters"]],
            },
            second=self.second | {"numbers": clusters[self.second["numbers"]]},
            levels=Levels(
                themes[levels.themes[order]],
                [levels.theme_names[i] for i in np.argsort(themes)],
                [levels.subcluster_names[i] for i in below],
                arrays | {"parents": parents[below], "centroids": arrays["centroids"][below]},
            ),
        )

    def _find(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each text's index among those seen, and whether it is there at all."""
        seen = self.seen["hashes"]
        place = np.searchsorted(seen, hashes).clip(max=len(seen) - 1)
        return place, seen[place] == hashes


def cleaned(corpus: Corpus, cleaner: Cleaner | None) -> Corpus:
    return corpus.rewritten(cleaner.clean(corpus.texts)) if cleaner else corpus


def removals(cleaner: Cleaner | None, corpus: Corpus) -> list[Removal]:
    """What cleaning takes off the corpus's rows."""
    return cleaner.removed(corpus.texts, corpus.counts) if cleaner else []


def flagged(
    confidence: np.ndarray, strays: np.ndarray, non_answers: np.ndarray | bool = False
) -> Arrays:
    """Both the texts that fit no cluster and the non-answers are outliers."""
    outlier = strays | non_answers
    lowered = np.where(outlier, _OUTLIER_CONFIDENCE * confidence, confidence).astype(np.float32)
    return {"confidence": lowered, "outlier": outlier, "non_answer": outlier & non_answers}


def _without_non_answers(found: Arrays) -> Arrays:
    """They get what a row with no text gets, but for their flags."""
    for name in ("labels", "subclusters", "second", "confidence"):
        found[name][found["non_answer"]] = BLANK[name]
    return found
