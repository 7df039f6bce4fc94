"""How far GRAPH's confidence and its assignments of new texts can be trusted, at the true K.

`auroc` is that of the confidence, for right against wrong assignments. `gap` is the ACC of the 20%
of the distinct texts that a model fitted on the others assigns, less that of the others. Both parts
are scored under the matching found on the fitted part.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace

import grid_run
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import roc_auc_score

from ceil import CEIL
from ceil.base.metrics import contingency
from ceil.base.neighbours import unit
from ceil.base.settings import Settings
from ceil.cluster import Clustering, Task
from ceil.cluster.methods import METHODS
from ceil.cluster.step import cluster_step
from ceil.encoding.embed import embed_texts
from ceil.encoding.spec import EncodingSpec
from ceil.text.corpus import Corpus

#: From a task, its corpus and each row's class, to shares by name.
Measure = Callable[[Task, Corpus, np.ndarray], dict[str, float]]


def graph_clusters(task: Task) -> Clustering:
    return cluster_step(METHODS["GRAPH"], Settings(), task).clustering


def class_of_cluster(truth: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The class that the best matching gives each cluster, or −1."""
    clusters, classes = linear_sum_assignment(contingency(truth, labels), maximize=True)
    matching = np.full(labels.max() + 1, -1)
    matching[np.unique(labels)[clusters]] = np.unique(truth)[classes]
    return matching


def trust(task: Task, corpus: Corpus, truth: np.ndarray) -> dict[str, float]:
    whole = graph_clusters(task)
    labels = whole.labels[corpus.rows]
    right = class_of_cluster(truth, labels)[labels] == truth
    scores = {"acc": right.mean(), "auroc": roc_auc_score(right, whole.confidence[corpus.rows])}

    fitted = np.random.default_rng(task.seed).random(len(corpus.texts)) < 0.8
    texts = np.array(corpus.texts, dtype=object)
    model = CEIL(task.n_clusters, method="GRAPH", random_state=task.seed)
    model.fit(texts[fitted], vectors=task.vectors[fitted])
    labels, fitted = model.predict(texts, vectors=task.vectors)[corpus.rows], fitted[corpus.rows]
    right = class_of_cluster(truth[fitted], labels[fitted])[labels] == truth
    return scores | {"gap": right[~fitted].mean() - right[fitted].mean()}


def print_means(measure: Measure, description: str) -> None:
    """In percent, for the datasets and over the seeds that the command line names."""
    plan = grid_run.plan_of(())
    parser = argparse.ArgumentParser(description=description.partition("\n")[0])
    parser.add_argument("--datasets", nargs="+", default=plan.config.datasets)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    arguments, means = parser.parse_args(), {}
    for name in arguments.datasets:
        corpus, labels = grid_run.labelled((), name)
        truth = np.unique_inverse(labels).inverse_indices
        spec = EncodingSpec(**plan.encoding(name, "GRAPH", "base")[1]["spec"])
        vectors = unit(embed_texts(corpus.texts, spec, Settings().compute).vectors)
        task = Task(corpus.texts, vectors, corpus.counts, plan.config.catalog[name].k, 0)
        rows = [measure(replace(task, seed=seed), corpus, truth) for seed in arguments.seeds]
        means[name] = 100 * pd.DataFrame(rows).mean()
    print(pd.DataFrame(means).T.round(1).to_string())


if __name__ == "__main__":
    print_means(trust, __doc__)
