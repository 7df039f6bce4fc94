"""What known labels and pairs do to GRAPH's metric, its edges and its merges."""

import numpy as np
from scipy import sparse

from ceil.base.runtime import eigh_alone
from ceil.cluster.graph.partition import membership
from ceil.cluster.guidance import Guidance

#: The metric starts as the plain one, as firmly as if this many texts a dimension had shown it.
_PRIOR_TEXTS = 5.0
#: Edges from a text to others of its group.
_TIES = 3
#: A labelled text says this much less of its micro-cluster than the answer to a pair does.
_LABEL_EVIDENCE = 0.5
#: What a label counts for that a micro-cluster of a known class should hold, and does not.
_ABSENCE = 0.3


def learn_metric(vectors: np.ndarray, guidance: Guidance) -> np.ndarray:
    """A map (width × width) that shrinks the directions in which texts of one group differ.

    Those hold phrasing rather than intent, in unseen classes too (relevant component analysis).
    Few constraints leave it near the identity.
    """
    width, labels = vectors.shape[1], guidance.of_text
    means = membership(labels).T @ vectors / np.bincount(labels)[:, None]
    residuals = (vectors - means[labels])[guidance.tied]
    variances, axes = eigh_alone(residuals.T @ residuals)
    freedom = len(labels) - len(means)
    variances = freedom * variances / max(variances.mean(), 1e-12) + _PRIOR_TEXTS * width
    return (axes / np.sqrt(variances / variances.mean())).astype(np.float32)


def steer_edges(edges: sparse.csr_array, guidance: Guidance) -> sparse.csr_array:
    """Cut the edges between texts that belong apart, and tie each group's texts together."""
    links = edges.tocoo()
    # Not to zero: a text must keep some edge for the walk to leave by.
    links.data = np.where(guidance.parted(links.row, links.col), 1e-3, 1) * links.data
    order = np.argsort(guidance.of_text, kind="stable")  # Hash order within a group is random.
    first = np.concatenate([order[:-step] for step in range(1, _TIES + 1)])
    second = np.concatenate([order[step:] for step in range(1, _TIES + 1)])
    same = guidance.of_text[first] == guidance.of_text[second]
    ties = sparse.coo_array((np.ones(same.sum()), (first[same], second[same])), edges.shape)
    return (links + ties + ties.T).tocsr().astype(np.float32)


def steer_micro_clusters(micro: np.ndarray, guidance: Guidance) -> tuple[np.ndarray, np.ndarray]:
    """Micro-clusters that hold each known class apart, and the evidence against each merge.

    The evidence (a square table) counts cannot-links less must-links. It is infinite between known
    classes, and a labelled text is a must-link to the micro-cluster that it was taken from. One
    with fewer labelled texts than its share is more likely of a new class.
    """
    n_classes, classes = guidance.n_classes, guidance.classes
    cut = micro + n_classes
    steered = np.where(classes >= 0, classes, cut)
    size = cut.max() + 1
    # Which micro-clusters each group has texts in.
    holds = (membership(guidance.of_text).T @ membership(steered, size)).sign()
    evidence = (holds[guidance.apart[:, 0]].T @ holds[guidance.apart[:, 1]]).toarray()
    evidence -= (holds.T @ holds).toarray() / 2
    np.add.at(evidence, (cut[classes >= 0], classes[classes >= 0]), -_LABEL_EVIDENCE)
    if n_classes:
        evidence[n_classes:, :n_classes] += (
            _ABSENCE * _expected_labels(micro, classes >= 0)[:, None]
        )
    evidence += evidence.T
    evidence[:n_classes, :n_classes] = np.inf
    used, steered = np.unique_inverse(steered)
    return steered, evidence[np.ix_(used, used)]


def _expected_labels(micro: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Each micro-cluster's share of the labels; none where they come in clumps."""
    sizes, counts = np.bincount(micro), np.bincount(micro, labelled)
    labelled_mates = ((counts - 1) / np.maximum(sizes - 1, 1))[micro[labelled]].mean()
    return sizes * labelled.mean() * max(0, 1 - 2 * labelled_mates)
