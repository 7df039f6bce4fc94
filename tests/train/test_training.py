import numpy as np
import pytest
import torch

from ceil.base.errors import CeilError
from ceil.train.training import Adam, descend, shuffled_batches


def test_adam_equals_torchs_optimizer():
    ours, theirs = (torch.nn.Parameter(torch.tensor([1.0, -2.0, 3.0])) for _ in range(2))
    descend(lambda rows: ours.pow(4).sum(), [None] * 5, [Adam([ours], 0.1)], "test")
    optimizer = torch.optim.Adam([theirs], 0.1)
    for _ in range(5):
        optimizer.zero_grad()
        theirs.pow(4).sum().backward()
        optimizer.step()
    torch.testing.assert_close(ours, theirs)


def test_a_loss_that_is_not_a_number_names_the_setting():
    with pytest.raises(CeilError, match=r"diverged at step 1.*cdcc\.learning_rate"):
        descend(lambda rows: torch.tensor(torch.nan), [None], [], "cdcc")


@pytest.mark.parametrize(
    ("size", "steps", "passes", "shape"),
    [(4, 7, 9, (7, 4)), (4, 7, 2, (4, 4)), (99, 7, 3, (3, 10))],
)
def test_training_ends_with_the_steps_or_the_passes(size, steps, passes, shape):
    batches = shuffled_batches(np.arange(10), size, steps, passes, np.random.default_rng(0))
    assert np.shape(batches) == shape
    assert all(len(set(batch)) == len(batch) for batch in batches)
