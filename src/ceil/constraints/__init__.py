"""The modified cosine: maps that known labels teach, and k-means on their images."""

from ceil.constraints.classmaps import SVMap, TfidfMap
from ceil.constraints.diagonal import DiagonalMap
from ceil.constraints.kmeans import CosineKMeans

__all__ = ["CosineKMeans", "DiagonalMap", "SVMap", "TfidfMap"]
