"""Settings of the GRAPH clusterer."""

from dataclasses import dataclass

from ceil.settings.stages import Count, Weight, Whole


@dataclass(frozen=True)
class GraphSettings:
    #: Length of the lexical view beside the unit dense view; 0 leaves it out of the graph.
    lexical_weight: Weight = 0.7
    #: Neighbours a text, or the mean cluster size where that is smaller.
    neighbours: Count = 30
    #: How fast an edge's weight falls with its cosine; 0 weighs all edges alike.
    sharpness: Weight = 2.0
    #: Times that each vector is averaged with its neighbours; 0 clusters the plain vectors.
    smoothing: Whole = 5
    #: Independent read-outs that vote on the partition.
    readouts: Count = 6
    #: How much uneven sizes in the data favour uneven read-outs; 0 always merges as Ward does.
    skew: Weight = 3.5
    #: How much a read-out gains when its voters agree; 0 ignores their agreement.
    stability: Weight = 0.5
    #: Rounds of reclassifying texts by vector, words and neighbours; 0 keeps the vote's labels.
    refinements: Whole = 8
    #: Try clusters of equal size where the data's sizes are nearly equal.
    balance: bool = True
