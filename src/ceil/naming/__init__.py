"""Names, keywords and typical texts for clusters, all taken from the texts themselves."""

from ceil.naming.describe import Description, describe_clusters

__all__ = ["Description", "describe_clusters"]
