import numpy as np
import pytest
import tiny
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from ceil.base.errors import CeilError
from ceil.base.settings import ComputeSettings, SCCLSettings
from ceil.cluster import Task
from ceil.train import sccl
from ceil.train import substitute as module
from ceil.train.substitute import substitute
from ceil.train.tunable import WholeEncoder


def changed(texts, model, share=0.3):
    return substitute(texts, model, share, ComputeSettings("cpu"), np.random.default_rng(0))


def test_a_share_of_the_words_and_one_at_least_become_other_whole_words(tiny_model):
    texts = [*tiny.TEXTS, "Parcel", "[MASK] [PAD] ☃", "parcel " * 100]
    counts = []
    for text, view in zip(texts, changed(texts, tiny_model), strict=True):
        pairs = zip(text.split(), view.split(), strict=True)
        new = [after for before, after in pairs if before.lower() != after.lower()]
        assert all(word.isalpha() for word in new)
        counts.append(len(new))
    # The texts have 6 or 7 words. Of the long one, 32 fit the model.
    assert counts == [2] * 60 + [1, 1, 10]


def test_a_text_with_no_word_that_fits_stays(tiny_model):
    assert changed(["." * 40], tiny_model) == ["." * 40]


@torch.no_grad()
def test_with_one_candidate_the_word_is_transformers_likeliest_other(tiny_model, monkeypatch):
    monkeypatch.setattr(module, "_CANDIDATES", 1)
    old = "my shipment is lost today".split()
    new = changed([" ".join(old), *tiny.TEXTS[:3]], tiny_model, 0)[0].split()
    (place,) = np.flatnonzero(np.array(old) != new)
    tokenizer = AutoTokenizer.from_pretrained(tiny_model)
    ids = torch.tensor(tokenizer(" ".join([*old[:place], "[MASK]", *old[place + 1 :]])).input_ids)
    scores = AutoModelForMaskedLM.from_pretrained(tiny_model)(ids[None]).logits[0]
    order = scores[ids == tokenizer.mask_token_id][0].argsort(descending=True).tolist()
    words = tokenizer.convert_ids_to_tokens(order)
    assert new[place] == next(word for word in words if word.isalpha() and word != old[place])


def test_an_augmenter_with_no_head_is_refused(tmp_path):
    with pytest.raises(CeilError, match="no masked-LM head"):
        changed(["a"], tiny.save_model(tmp_path, head=False))


def test_each_view_is_read_from_its_own_augmenter(encoder_for, monkeypatch):
    monkeypatch.setattr(module, "substitute", lambda texts, name, *_: [name] * len(texts))
    read, seen = WholeEncoder.read, []

    def watched(encoder, rows, noise):
        seen.extend(noise.rewrite(rows) if noise and noise.rewrite else [])
        return read(encoder, rows, noise)

    monkeypatch.setattr(WholeEncoder, "read", watched)
    state = encoder_for(depth="all")
    augmenters = {"first_augmenter": "a", "second_augmenter": "b"}
    settings = SCCLSettings(steps=1, batch_size=2, views="substitution", **augmenters)
    sccl.cluster(Task(state.texts, state.embed(), np.ones(60), 3, 0, encoder=state), settings)
    assert seen == ["a", "a", "b", "b"]
