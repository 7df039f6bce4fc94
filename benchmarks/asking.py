"""Do suggested pairs gain GRAPH more ACC than random ones? True labels give the answers."""

from dataclasses import replace

import numpy as np
from holdout import graph_clusters, print_means

from ceil.base.metrics import score_clusters
from ceil.base.neighbours import unit
from ceil.base.runtime import fixed_threads
from ceil.cluster import Task
from ceil.cluster.graph.suggest import suggest_pairs
from ceil.cluster.guidance import Guidance
from ceil.codebook.ask import GRAPH_TEXTS
from ceil.text.corpus import Corpus

PAIRS = 500


def accuracies(task: Task, corpus: Corpus, truth: np.ndarray) -> dict[str, float]:
    classes = truth[corpus.first_rows]

    def guided_by(pairs: np.ndarray) -> np.ndarray:
        same = classes[pairs[:, 0]] == classes[pairs[:, 1]]
        guidance = Guidance.from_arrays(np.full(len(classes), -1), pairs[same], pairs[~same])
        return graph_clusters(replace(task, guidance=guidance)).labels

    unguided = graph_clusters(task).labels
    drawn = np.random.default_rng(task.seed).choice(len(classes), (PAIRS, 2), replace=False)
    with fixed_threads(1):
        vectors, labels = unit(task.vectors[:GRAPH_TEXTS]), unguided[:GRAPH_TEXTS]
        suggested = suggest_pairs(vectors, labels, None, PAIRS, task.seed)
    found = {"none": unguided, "random": guided_by(drawn), "suggested": guided_by(suggested)}
    return {name: score_clusters(truth, own[corpus.rows])["acc"] for name, own in found.items()}


if __name__ == "__main__":
    print_means(accuracies, __doc__)
