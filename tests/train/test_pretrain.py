from dataclasses import replace

import numpy as np
import pytest
import tiny
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from ceil.base.errors import CeilError
from ceil.base.settings import ComputeSettings, EncoderSettings, PretrainSettings
from ceil.encoding.embed import embed_texts
from ceil.encoding.spec import EncodingSpec
from ceil.train import pretrain as module
from ceil.train.pretrain import bucketed_batches, choose, corrupt, pretrain, rate_shares
from ceil.train.pretrained import Pretrained

CPU = ComputeSettings(device="cpu")
BRIEF = PretrainSettings(steps=2, head_steps=2, batch_size=8)


def spec_of(model):
    return EncodingSpec.of(EncoderSettings(model=str(model)), prompted=True, english=True)


def run(model, folder, settings=BRIEF, seed=0, texts=tiny.TEXTS):
    pretrain(texts, spec_of(model), settings, CPU, seed, folder)
    return folder


@torch.no_grad()
def loss_on_is(folder):
    """By transformers alone: the loss of the word "is", masked in every text."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    texts = [f"[CLS] {text.replace(' is ', ' [MASK] ')} [SEP]" for text in tiny.TEXTS]
    batch = tokenizer(texts, padding=True, add_special_tokens=False, return_tensors="pt")
    labels = torch.where(batch.input_ids == tokenizer.mask_token_id, tokenizer.vocab["is"], -100)
    model = AutoModelForMaskedLM.from_pretrained(folder)
    return model(batch.input_ids, attention_mask=batch.attention_mask, labels=labels).loss.item()


def test_the_saved_model_has_learned_the_texts_in_every_layer(tiny_model, tmp_path):
    run(tiny_model, tmp_path, PretrainSettings(steps=100, batch_size=16, learning_rate=1e-2))
    assert loss_on_is(tiny_model) > 4
    assert loss_on_is(tmp_path) < 1.5
    before, after = (Pretrained(spec_of(model)) for model in (tiny_model, tmp_path))
    for old, new in zip(before.body.encoder.layer, after.body.encoder.layer, strict=True):
        assert not torch.equal(old.output.dense.weight, new.output.dense.weight)
    texts = [*tiny.TEXTS, "Shipment [MASK] 42"]
    assert after.vocabulary.ids(texts) == before.vocabulary.ids(texts)


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_the_loss_is_that_of_transformers_on_the_saved_model(family, tmp_path, monkeypatch):
    source, tasks, seen = tiny.save_model(tmp_path / "in", family, head=False), [], {}
    warm = module._warm_head
    monkeypatch.setattr(module, "_warm_head", lambda t, s: (tasks.append(t), warm(t, s)))
    saved = run(source, tmp_path / "out")
    assert Pretrained(spec_of(saved)).has_head

    monkeypatch.setattr(module, "choose", lambda *given: seen.setdefault("chosen", choose(*given)))
    body = tasks[0].model.body.eval()
    body.register_forward_pre_hook(lambda _, __, given: seen.update(given), with_kwargs=True)
    rows = np.arange(0, 60, 7)
    loss = tasks[0].loss(rows)
    prompts = [f"[CLS] {tiny.TEXTS[row]} [SEP]" for row in rows]
    plain = AutoTokenizer.from_pretrained(saved)(
        prompts, padding=True, add_special_tokens=False, return_tensors="pt"
    )
    chosen = torch.tensor(seen["chosen"])
    assert torch.equal(seen["input_ids"][~chosen], plain.input_ids[~chosen])
    assert (plain.input_ids[chosen] >= len(tiny.SPECIAL)).all()
    expected = AutoModelForMaskedLM.from_pretrained(saved)(
        seen["input_ids"],
        attention_mask=plain.attention_mask,
        labels=torch.where(chosen, plain.input_ids, -100),
    )
    torch.testing.assert_close(loss, expected.loss)


def test_a_missing_head_is_trained_while_the_body_stays(tmp_path):
    source = tiny.save_model(tmp_path / "in", head=False)
    still = PretrainSettings(steps=1, learning_rate=1e-12, batch_size=16, head_learning_rate=1e-2)
    cold = run(source, tmp_path / "cold", replace(still, head_steps=0))
    warm = run(source, tmp_path / "warm", replace(still, head_steps=60))
    assert loss_on_is(warm) < loss_on_is(cold) - 0.5
    before, after = (Pretrained(spec_of(model)).body.state_dict() for model in (source, warm))
    torch.testing.assert_close(after, before, atol=1e-9, rtol=0)


def test_a_checkpoints_own_head_is_kept(tiny_model, tmp_path):
    run(tiny_model, tmp_path, replace(BRIEF, learning_rate=1e-12))
    assert loss_on_is(tmp_path) == pytest.approx(loss_on_is(tiny_model))


def test_the_saved_weights_depend_on_the_seed_alone(tmp_path):
    source, saved = tiny.save_model(tmp_path / "in", head=False), []
    for index, seed in enumerate((0, 0, 1)):
        torch.manual_seed(index)
        folder = run(source, tmp_path / str(index), seed=seed)
        saved.append((folder / "model.safetensors").read_bytes())
    assert saved[0] == saved[1] != saved[2]


def test_texts_with_nothing_to_predict_are_passed_over(tiny_model, tmp_path):
    settings = replace(BRIEF, steps=4, batch_size=1)
    mixed = run(tiny_model, tmp_path / "a", settings, texts=["", "☃", "invoice " * 99])
    alone = run(tiny_model, tmp_path / "b", settings, texts=["invoice " * 99])
    assert loss_on_is(mixed) == loss_on_is(alone)


def test_bad_input_is_refused(tiny_model, tmp_path):
    with pytest.raises(CeilError, match="knows no token"):
        run(tiny_model, tmp_path, texts=["", "☃"])
    with pytest.raises(CeilError, match=r"pretrain\.steps is 0"):
        run(tiny_model, tmp_path, PretrainSettings())
    with pytest.raises(CeilError, match="overwrite"):
        run(tiny.save_model(tmp_path), tmp_path)


def test_each_text_has_its_share_chosen_evenly_and_at_least_one():
    eligible = np.tile(np.arange(44) < np.array([[1], [3], [20], [40]]), (2000, 1))
    chosen = choose(eligible, 0.15, np.random.default_rng(0))
    assert not chosen[~eligible].any()
    assert (chosen.sum(axis=1).reshape(-1, 4) == [1, 1, 3, 6]).all()
    assert chosen[3::4, :40].mean(axis=0) == pytest.approx(0.15, abs=0.03)


def test_chosen_tokens_are_masked_replaced_or_kept_as_80_10_10():
    ids = corrupt(np.full(20_000, 3), 0, np.array([1, 2]), np.random.default_rng(0))
    assert np.bincount(ids) / len(ids) == pytest.approx([0.8, 0.05, 0.05, 0.1], abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_batches_hold_each_text_once_a_pass_with_little_padding(seed):
    random = np.random.default_rng(seed)
    lengths, rows = random.integers(3, 40, size=2400), np.arange(0, 2400, 2)
    batches = np.array(bucketed_batches(rows, lengths, 8, 310, random))
    assert batches.shape == (310, 8)
    assert sorted(batches[:150].flat) == sorted(batches[150:300].flat) == rows.tolist()
    longest = lengths[batches].max(axis=1)
    assert longest.mean() < 1.05 * lengths[batches].mean()
    assert (np.diff(longest) < 0).mean() > 0.3


def test_the_rate_rises_then_falls_and_wastes_no_step():
    assert rate_shares(1) == [1]
    assert rate_shares(11) == pytest.approx([0.5, 1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1])


def test_the_saved_model_keeps_its_pooling_and_dense_layer(tmp_path):
    source = tiny.add_modules(tiny.save_model(tmp_path / "old"), "cls_token", [(8, tiny.TANH)])
    run(source, tmp_path / "new", PretrainSettings(steps=1, learning_rate=1e-9))
    before, after = (
        embed_texts(tiny.TEXTS, spec_of(model), ComputeSettings("cpu")).vectors
        for model in (source, tmp_path / "new")
    )
    np.testing.assert_allclose(after, before, atol=1e-5)
