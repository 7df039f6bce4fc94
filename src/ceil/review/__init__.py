"""The review: a person names micro-clusters, ceil learns from that, and the texts get labels."""
