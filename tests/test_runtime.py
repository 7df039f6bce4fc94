import itertools

import torch
from threadpoolctl import threadpool_info

from ceil.runtime import derive_seed, fixed_threads


def test_every_coordinate_changes_the_seed():
    coordinates = list(itertools.product(range(5), range(5), ["cluster", "classify"]))
    assert len({derive_seed(*each) for each in coordinates}) == len(coordinates)


def test_threads_are_set_for_the_block_alone():
    before = torch.get_num_threads()
    with fixed_threads(3):
        assert torch.get_num_threads() == 3
        assert {pool["num_threads"] for pool in threadpool_info()} == {3}
    assert torch.get_num_threads() == before
