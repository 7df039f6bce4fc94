"""A new filter and a new loss. config/sweeps/ideas.yaml sets them against the paper's."""

import numpy as np


def nearest_the_centre(vectors, labels, share):
    """Keep the `share` of each cluster's texts that lie nearest to its mean."""
    kept = np.zeros(len(labels), dtype=bool)
    for cluster in np.unique(labels):
        members = labels == cluster
        cosines = vectors[members] @ vectors[members].mean(axis=0)
        kept[members] = cosines >= np.quantile(cosines, 1 - share)
    return kept


def aligned_views(batch, weight):
    """CDCC's loss, and the squared distance between each text's two views."""
    return batch.paper_loss + weight * (batch.first - batch.second).square().sum(dim=1).mean()
