"""The modified cosine: maps that known labels teach, and k-means on their images."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ceil.constraints.diagonal import DiagonalMap
    from ceil.constraints.kmeans import CosineKMeans
    from ceil.constraints.svm import SVMap
    from ceil.constraints.tfidf import TfidfMap

__all__ = ["CosineKMeans", "DiagonalMap", "SVMap", "TfidfMap"]

_MODULES = {
    "CosineKMeans": "kmeans",
    "DiagonalMap": "diagonal",
    "SVMap": "svm",
    "TfidfMap": "tfidf",
}


def __getattr__(name: str) -> Any:
    # These import scikit-learn, which the package's other modules do without.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
