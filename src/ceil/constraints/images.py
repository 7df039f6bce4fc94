"""A file of the texts' images under several maps, sparse or dense."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from ceil.constraints.checks import Features
from ceil.experiments.tables import FilePath, read_about, read_weights, write_weights

_PARTS = ("data", "indices", "indptr")


def write_images(path: FilePath, images: Mapping[str, Features]) -> None:
    arrays: dict[str, np.ndarray] = {}
    for name, image in images.items():
        if sparse.issparse(image):
            arrays |= {f"{name}.{part}": getattr(image, part) for part in _PARTS}
        else:
            arrays[name] = np.ascontiguousarray(image)
    write_weights(path, arrays, shapes={name: image.shape for name, image in images.items()})


def read_images(path: FilePath) -> dict[str, Features]:
    arrays = read_weights(path)
    return {
        name: arrays[name]
        if name in arrays
        else sparse.csr_array(tuple(arrays[f"{name}.{part}"] for part in _PARTS), tuple(shape))
        for name, shape in read_about(path)["shapes"].items()
    }
