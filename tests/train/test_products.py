import numpy as np
import pytest
import torch
from torch.nn import functional

from ceil.train import tunable
from ceil.train.products import Linear


@pytest.mark.parametrize("shape", [(0, 5), (1, 5), (7, 5), (2, 3, 5)])
@pytest.mark.parametrize("n_out", [1, 4])
def test_values_and_gradients_are_those_of_torchs_layer(shape, n_out):
    torch.manual_seed(0)
    layer = Linear(5, n_out)
    inputs = torch.randn(*shape[:-1], 10, requires_grad=True)
    found, expected = (
        layer(inputs[..., ::2]),
        functional.linear(inputs[..., ::2], *layer.parameters()),
    )
    torch.testing.assert_close(found, expected)
    leaves = [inputs, *layer.parameters()]
    torch.testing.assert_close(
        *(torch.autograd.grad(values.sin().sum(), leaves) for values in (found, expected))
    )


def test_the_streams_groups_give_each_text_the_vector_that_it_has_alone(encoder_for, monkeypatch):
    monkeypatch.setattr(tunable, "_STREAM_GROUP", 7)
    encoder, rows = encoder_for().open(), np.random.default_rng(0).integers(60, size=30)
    alone = torch.cat([encoder(rows[[i]])[0] for i in range(len(rows))])
    torch.testing.assert_close(encoder(rows)[0], alone)


@pytest.mark.parametrize("count", [1, 25, 99])
def test_the_first_texts_vectors_are_those_of_a_whole_pass(encoder_for, count):
    encoder = encoder_for().open()
    np.testing.assert_allclose(encoder.embed(count), encoder.embed()[:count], atol=1e-6)
