"""Every tuning depth against transformers' own forward pass."""

from dataclasses import replace

import numpy as np
import pytest
import tiny
import torch
from transformers import AutoModel, AutoModelForMaskedLM

from ceil.base.errors import CeilError
from ceil.base.settings import ComputeSettings
from ceil.encoding import devices
from ceil.train import tunable
from ceil.train.layer import Head
from ceil.train.training import seeded
from ceil.train.tunable import Noise, change_words

TEXTS = ["my parcel", "my invoice is wrong today", "locked", "my shipment is lost"]
ROWS = np.arange(len(TEXTS))


@pytest.fixture(scope="module", params=tiny.FAMILIES)
def family_model(request, tmp_path_factory):
    return tiny.save_model(tmp_path_factory.mktemp("family"), request.param)


def one_by_one(model, tokens):
    """The model's first output for each text, run alone."""
    texts = np.split(tokens.ids, tokens.offsets[1:-1])
    return [model(input_ids=torch.tensor(ids[None]))[0][0] for ids in texts]


def at_slots(outputs, tokens):
    return torch.stack([output[slot] for output, slot in zip(outputs, tokens.slots, strict=True)])


@pytest.mark.parametrize(
    ("depth", "layers"), [("stream", 1), ("stream", 2), ("top", 2), ("all", 1)]
)
@torch.no_grad()
def test_untuned_depths_equal_the_full_model(encoder_for, family_model, depth, layers):
    state = encoder_for(TEXTS, model=family_model, depth=depth, layers=layers)
    tokens = state.encodings.tokens
    outputs = one_by_one(AutoModel.from_pretrained(family_model), tokens)
    mean, token = state.open().read(ROWS, None)
    np.testing.assert_allclose(token, at_slots(outputs, tokens), atol=4e-3)
    np.testing.assert_allclose(mean, [output.mean(0).numpy() for output in outputs], atol=4e-3)


def test_the_stream_has_the_full_models_gradients(encoder_for, tiny_model):
    state = encoder_for(TEXTS)
    stream, full = state.open(), AutoModel.from_pretrained(tiny_model)
    direction = torch.linspace(-1, 1, 32)
    (stream(ROWS)[1] @ direction).sum().backward()
    tokens = state.encodings.tokens
    (at_slots(one_by_one(full, tokens), tokens) @ direction).sum().backward()
    for name in ("query", "key", "value"):
        expected = getattr(full.encoder.layer[-1].attention.self, name).weight.grad
        assert expected.abs().max() > 0.1
        np.testing.assert_allclose(getattr(stream.layers[0], name).weight.grad, expected, atol=5e-3)


@pytest.mark.parametrize("group", [1, 3, 64])
def test_packed_layers_have_the_full_models_gradients(
    encoder_for, family_model, monkeypatch, group
):
    monkeypatch.setattr(tunable, "_CPU_GROUP", group)
    state = encoder_for(TEXTS, model=family_model, depth="all")
    ours, full = state.open(), AutoModel.from_pretrained(family_model)
    direction = torch.linspace(-1, 1, 32)
    (ours.read(ROWS, None)[0] @ direction).sum().backward()
    sum(each.mean(0) @ direction for each in one_by_one(full, state.encodings.tokens)).backward()
    expected = dict(full.named_parameters())
    for name, parameter in ours.body.named_parameters():
        np.testing.assert_allclose(parameter.grad, expected[name].grad, atol=1e-4, err_msg=name)


def test_the_mask_alone_through_the_top_layer_has_the_full_models_gradients(
    encoder_for, family_model
):
    state = encoder_for(TEXTS, model=family_model, depth="all", vector="mask", iteration=1)
    ours, full = state.open(), AutoModel.from_pretrained(family_model)
    direction, tokens = torch.linspace(-1, 1, 32), state.encodings.tokens
    found, expected = ours(ROWS)[1], at_slots(one_by_one(full, tokens), tokens)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)
    ((found + expected) @ direction).sum().backward()
    theirs = dict(full.named_parameters())
    for name, parameter in ours.body.named_parameters():
        # The top key's bias shifts all scores alike, and so has no gradient.
        gradient = 0 if parameter.grad is None else parameter.grad
        np.testing.assert_allclose(gradient, theirs[name].grad, atol=1e-4, err_msg=name)


@torch.no_grad()
def test_grouping_by_length_changes_no_view(encoder_for, family_model, monkeypatch):
    encoder = encoder_for(model=family_model, depth="top", layers=2).open()
    rows, found = np.random.default_rng(0).integers(len(tiny.TEXTS), size=50), []
    for group in (7, 50):
        monkeypatch.setattr(tunable, "_CPU_GROUP", group)
        found.append(encoder.read(rows, Noise(0.4, np.random.default_rng(1))))
    torch.testing.assert_close(*found, atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    ("depth", "able", "compute", "step", "vectors"),
    [
        ("top", True, {}, True, False),
        ("all", True, {}, True, False),
        ("top", True, {"mixed_vectors": True}, True, True),
        ("top", True, {"mixed_precision": False, "mixed_vectors": True}, False, False),
        ("top", False, {"mixed_vectors": True}, False, False),
        ("stream", True, {"mixed_vectors": True}, True, False),
    ],
)
def test_what_a_cpu_computes_in_bfloat16(
    encoder_for, monkeypatch, depth, able, compute, step, vectors
):
    state, found = encoder_for(TEXTS, depth=depth), []
    for has, own in ((False, {}), (able, compute)):
        monkeypatch.setattr(devices, "_cpu_has_bfloat16", lambda has=has: has)
        encoder = replace(state, compute=ComputeSettings("cpu", **own)).open()
        with seeded(0, encoder.device) as random:
            encoder(ROWS, Noise(0, random))[0][:, 0].sum().backward()
        gradient = torch.cat([p.grad.ravel() for p in encoder.parameters() if p.grad is not None])
        found.append((gradient.numpy(), encoder.embed()))
    for exact, ours, mixed in zip(*found, (step, vectors), strict=True):
        error = np.linalg.norm(ours - exact) / np.linalg.norm(exact)
        assert 1e-5 < error < 0.1 if mixed else error == 0


@torch.no_grad()
def test_every_layers_dropout_scatters_a_text_as_the_full_models_does(encoder_for, family_model):
    state = encoder_for(TEXTS, model=family_model, depth="all")
    tokens, rows = state.encodings.tokens, np.ones(1000, int)
    ids = torch.tensor(tokens.ids[tokens.positions(rows)[0]])
    with seeded(0, torch.device("cpu")) as random:
        ours = state.open().read(rows, Noise(0, random))[0]
        full = AutoModel.from_pretrained(family_model).train()(ids)[0].mean(dim=1)
    assert ours.var(dim=0).sum().item() == pytest.approx(full.var(dim=0).sum().item(), rel=0.07)


@torch.no_grad()
def test_a_real_head_gives_the_masked_models_scores(encoder_for, family_model):
    encodings = encoder_for(TEXTS, model=family_model).encodings
    head = Head(encodings, torch.device("cpu"))
    scores = head.transform(torch.tensor(encodings.token)) @ head.words.float().T + head.bias
    outputs = one_by_one(AutoModelForMaskedLM.from_pretrained(family_model), encodings.tokens)
    np.testing.assert_allclose(scores, at_slots(outputs, encodings.tokens), atol=1e-2)


def test_with_no_head_words_are_scored_by_the_input_embeddings(encoder_for, tmp_path):
    model = tiny.save_model(tmp_path, head=False)
    head = Head(encoder_for(TEXTS, model=model).encodings, torch.device("cpu"))
    states = torch.ones(1, 32)
    assert head.transform(states) is states
    expected = AutoModel.from_pretrained(model).get_input_embeddings().weight.detach()
    np.testing.assert_allclose(head.words.float(), expected, atol=1e-3)


def test_the_residual_vector_is_the_mean_plus_the_tokens_move(encoder_for):
    state = encoder_for(TEXTS, normalize=False)
    weights = state.open().weights()
    weights["layers.0.norm.bias"] += 0.5
    moved = replace(state, weights=weights).embed()
    np.testing.assert_allclose(moved, state.encodings.mean + 0.5, atol=4e-3)


def test_the_papers_vector_is_the_mean_and_then_the_mask(encoder_for):
    state = encoder_for(TEXTS, depth="top", vector="mask", normalize=False)
    tuned = replace(state, weights=state.open().weights())
    np.testing.assert_allclose(tuned.embed(), state.encodings.mean, atol=4e-3)
    np.testing.assert_allclose(
        replace(tuned, iteration=1).embed(), state.encodings.token, atol=4e-3
    )


def test_the_mean_vector_stays_the_mean_after_iteration_0(encoder_for):
    state = encoder_for(TEXTS, depth="top", vector="mean", normalize=False, iteration=1)
    tuned = replace(state, weights=state.open().weights())
    np.testing.assert_allclose(tuned.embed(), state.encodings.mean, atol=4e-3)


@pytest.mark.parametrize(("length", "counted", "uncounted"), [(8, 8, 11), (33, 33, 34)])
def test_a_length_may_leave_the_template_out_up_to_the_models_limit(
    encoder_for, length, counted, uncounted
):
    def longest(**more):
        own = {"template": "[X] about [MASK] .", "max_length": length}
        return encoder_for(["parcel " * 50], **own, **more).encodings.tokens.lengths.max()

    assert (longest(), longest(count_template=False)) == (counted, uncounted)
    assert longest(count_template=False, prompted=False) == length


@pytest.mark.parametrize(
    ("depth", "words"), [("stream", False), ("top", False), ("all", False), ("all", True)]
)
@torch.no_grad()
def test_two_views_differ_and_the_plain_pass_does_not(encoder_for, depth, words):
    encoder = encoder_for(TEXTS, depth=depth).open()
    random = np.random.default_rng(0)

    def rewrite(rows):
        return [change_words(TEXTS[row], 0.5, random) for row in rows]

    noise = Noise(0.5, random, rewrite if words else None)
    assert not torch.allclose(encoder(ROWS, noise)[0], encoder(ROWS, noise)[0], atol=1e-3)
    assert torch.equal(encoder(ROWS)[0], encoder(ROWS)[0])


def test_changed_words_come_from_the_text_and_never_all_go():
    random = np.random.default_rng(0)
    views = {change_words("a b c", 0.9, random) for _ in range(200)}
    assert all(view and set(view.split()) <= set("abc") for view in views)
    assert {"a c", "c b a"} <= views


def test_a_missing_model_is_named_with_the_way_out(encoder_for, tmp_path):
    with pytest.raises(CeilError, match=rf"{tmp_path.name}.*give the folder"):
        encoder_for(TEXTS, model=str(tmp_path))


def test_more_layers_than_the_model_has_are_refused(encoder_for):
    with pytest.raises(CeilError, match=r"encoder\.layers is 4, but .* has 3"):
        encoder_for(TEXTS, layers=4)


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_an_accelerator_agrees_with_the_cpu_or_is_refused_by_name(encoder_for, device):
    if getattr(torch, device).is_available():
        found = encoder_for(TEXTS, device=device).open().embed()
        np.testing.assert_allclose(found, encoder_for(TEXTS).embed(), atol=3e-2)
    else:
        with pytest.raises(CeilError, match=f"{device}.*Choose from: auto"):
            encoder_for(TEXTS, device=device)
