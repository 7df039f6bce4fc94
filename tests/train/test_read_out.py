import numpy as np
import pytest

from ceil.base.neighbours import relative_gaps
from ceil.base.settings import SCCLSettings
from ceil.cluster import Task
from ceil.train.frozen import frozen_neighbours
from ceil.train.sccl import read_out


@pytest.fixture(scope="module")
def task(encoder_for):
    state = encoder_for(prompted=False)
    return Task(state.texts, state.embed(), np.ones(60), 3, 0, encoder=state)


def test_each_vector_is_averaged_with_one_step_of_the_walk(task):
    nearest, cosines = frozen_neighbours(task.texts, task.encoder.encodings, 5)
    found = read_out(task, task.vectors, SCCLSettings(neighbours=5)).vectors
    for row, odds in enumerate(np.exp(-1.5 * relative_gaps(cosines))):
        mean = task.vectors[row] + np.average(task.vectors[nearest[row]], 0, odds)
        np.testing.assert_allclose(found[row], mean / np.linalg.norm(mean), atol=1e-5)


@pytest.mark.parametrize("settings", [SCCLSettings(smooth=False), SCCLSettings(neighbours=0)])
def test_with_no_smoothing_or_no_neighbours_the_tuned_vectors_are_clustered(task, settings):
    assert np.array_equal(read_out(task, task.vectors, settings).vectors, task.vectors)
