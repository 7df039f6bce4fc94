"""Settings of the GRAPH clusterer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GraphSettings:
    #: Length of the lexical view beside the unit dense view; 0 leaves it out of the graph.
    lexical_weight: float = 0.7
    #: Dimensions of the lexical view's LSA.
    lexical_dimensions: int = 256
    #: Principal components kept of the joined views.
    dimensions: int = 192
    #: Neighbours a text, or the mean cluster size where that is smaller.
    neighbours: int = 30
    #: How fast an edge's weight falls with its cosine; 0 weighs all edges alike.
    sharpness: float = 2.0
    #: Times that each vector is averaged with its neighbours; 0 clusters the plain vectors.
    smoothing: int = 5
    #: Independent read-outs that vote on the partition.
    readouts: int = 6
    #: How much uneven sizes in the data favour uneven read-outs; 0 always merges as Ward does.
    skew: float = 3.5
    #: How much a read-out gains when its voters agree; 0 ignores their agreement.
    stability: float = 0.5
    #: Rounds of reclassifying texts by vector, words and neighbours; 0 keeps the vote's labels.
    refinements: int = 8
    #: Try clusters of equal size where the data's sizes are nearly equal.
    balance: bool = True
