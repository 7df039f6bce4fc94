import itertools

import numpy as np
import torch
from threadpoolctl import threadpool_info

from ceil.base.runtime import _numpy_pools, derive_seed, eigh_alone, fixed_threads


def test_every_coordinate_changes_the_seed():
    coordinates = list(itertools.product(range(5), range(5), ["cluster", "classify"]))
    assert len({derive_seed(*each) for each in coordinates}) == len(coordinates)


def test_threads_are_set_for_the_block_alone():
    before = torch.get_num_threads()
    with fixed_threads(3):
        assert torch.get_num_threads() == 3
        assert {pool["num_threads"] for pool in threadpool_info()} == {3}
    assert torch.get_num_threads() == before


def test_an_eigendecomposition_takes_one_thread_and_gives_the_others_back(monkeypatch):
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    # An earlier test may have listed the pools before another library brought its own BLAS.
    _numpy_pools.cache_clear()
    seen, eigh = [], np.linalg.eigh
    monkeypatch.setattr(np.linalg, "eigh", lambda m: seen.append(blas_threads()) or eigh(m))
    with fixed_threads(3):
        values, _ = eigh_alone(np.array([[2.0, 1.0], [1.0, 2.0]]))
        assert blas_threads() == {3}
    assert seen == [{1}]
    np.testing.assert_allclose(values, [1, 3])
