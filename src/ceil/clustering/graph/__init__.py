"""GRAPH: cluster a nearest-neighbour graph over the texts' vectors and words."""

from ceil.clustering.graph.count import choose_k
from ceil.clustering.graph.fit import GraphFit, assign_graph, fit_graph
from ceil.clustering.graph.score import partition_score

__all__ = ["GraphFit", "assign_graph", "choose_k", "fit_graph", "partition_score"]
