"""Whether a teacher's labels are better than chance, with no true label."""

from collections.abc import Sequence

import numpy as np

_NEIGHBOURS, _SHUFFLES = 3, 999
_LEAST_REPEATED = 0.4


def chance_of_agreeing(vectors: np.ndarray, labels: Sequence[str]) -> float:
    """How likely near texts are to share their label this often, once the labels are shuffled."""
    classes, cosines = np.unique_inverse(labels).inverse_indices, vectors @ vectors.T
    np.fill_diagonal(cosines, -np.inf)
    near = np.argsort(-cosines, axis=1)[:, : min(_NEIGHBOURS, len(classes) - 1)]
    shuffled = np.random.default_rng(0).permuted(np.tile(classes, (_SHUFFLES, 1)), axis=1)
    by_chance = (shuffled[:, near] == shuffled[:, :, None]).sum(axis=(1, 2))
    n_as_good = (by_chance >= (classes[near] == classes[:, None]).sum()).sum()
    return float((1 + n_as_good) / (1 + _SHUFFLES))


def repeats_itself(first: Sequence[str | None], second: Sequence[str | None]) -> bool:
    """Whether texts that were asked twice got the same label often enough."""
    same = [one == other for one, other in zip(first, second, strict=True) if other]
    return sum(same) >= _LEAST_REPEATED * len(same)
