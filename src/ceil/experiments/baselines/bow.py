"""BOW: k-means on the counts of the commonest words."""

from ceil.cluster import Clustering, Task
from ceil.experiments.baselines.words import Words, read_out
from ceil.settings import BaselineSettings


def cluster(task: Task, settings: BaselineSettings) -> Clustering:
    counts = Words.of(task.texts, settings.bow_drop_stop_words).counts[:, : settings.features]
    return read_out(counts, task.n_clusters, settings.restarts, task.seed)
