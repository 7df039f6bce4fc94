"""TF-IDF: k-means on unit TF-IDF vectors of the commonest words."""

from ceil.cluster import Clustering, Task
from ceil.experiments.baselines.words import Words, read_out, tf_idf
from ceil.settings import BaselineSettings


def cluster(task: Task, settings: BaselineSettings) -> Clustering:
    counts = Words.of(task.texts, settings.drop_stop_words).counts[:, : settings.features]
    return read_out(tf_idf(counts), task.n_clusters, settings.restarts, task.seed)
