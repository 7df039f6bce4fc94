from dataclasses import replace
from math import log

import numpy as np
import pytest
import torch
from sklearn.metrics import silhouette_score
from torch.nn.functional import cross_entropy
from transformers import AutoModelForMaskedLM

from ceil.base.settings import ClassifySettings, VerbalizeSettings
from ceil.train import classify as module
from ceil.train.classify import classify, each_word_loss, label_shares, vocabulary_loss
from ceil.train.layer import Head
from ceil.train.training import descend
from ceil.train.verbalize import LabelWord, verbalize

CLASSES = np.repeat([0, 1, 2], 20)


def test_equation_8_is_hand_worked():
    words = [
        LabelWord(0, 0, "a", [1], 1),
        LabelWord(0, 1, "b", [2, 3], 1),
        LabelWord(1, 0, "c", [3], 1),
    ]
    token_ids, shares = map(torch.tensor, label_shares(words))
    scores = torch.tensor([[0.1, 0.2, 0.3, 0.4]] * 2).log() + 7
    expected = -(log((0.2 + (0.3 + 0.4) / 2) / 2) + log(0.4)) / 2
    assert vocabulary_loss(scores, token_ids, shares).item() == pytest.approx(expected)
    each = -((log(0.2) + (log(0.3) + log(0.4)) / 2) / 2 + log(0.4)) / 2
    assert each_word_loss(scores, token_ids, shares).item() == pytest.approx(each)


@torch.no_grad()
def test_the_class_loss_is_cross_entropy_on_the_full_models_mean_scores(
    encoder_for, tiny_model, monkeypatch
):
    state, losses = encoder_for(), []
    words = verbalize(state.texts, CLASSES, state.encodings.vocabulary, VerbalizeSettings())
    monkeypatch.setattr(module, "descend", lambda loss, *rest: losses.append(loss(np.array([25]))))
    classify(state, CLASSES, words, ClassifySettings(noise=0), 0)

    tokens = state.encodings.tokens
    ids = torch.tensor(tokens.ids[None, tokens.offsets[25] : tokens.offsets[26]])
    logits = AutoModelForMaskedLM.from_pretrained(tiny_model)(ids).logits[0, tokens.slots[25]]
    scores = [
        np.mean([logits[word.token_ids].mean() for word in words if word.cluster == cluster])
        for cluster in range(3)
    ]
    assert losses[0].item() == pytest.approx(log(np.exp(scores).sum()) - scores[1], abs=5e-3)


def test_reading_the_vector_teaches_the_very_vectors_that_are_clustered(encoder_for):
    state = encoder_for(normalize=False)
    words = verbalize(state.texts, CLASSES, state.encodings.vocabulary, VerbalizeSettings(3))
    head = Head(state.encodings, torch.device("cpu"))
    token_ids, shares = map(torch.tensor, label_shares(words))

    def loss(reads):
        settings = ClassifySettings(reads=reads, steps=40, passes=40, learning_rate=5e-3)
        vectors = replace(state, weights=classify(state, CLASSES, words, settings, 0)).embed()
        scores = head.transform(torch.tensor(vectors)) @ head.words.float().T + head.bias
        return cross_entropy(scores[:, token_ids] @ shares.T, torch.tensor(CLASSES)).item()

    assert loss("vector") < loss("token")


@pytest.mark.parametrize("loss", ["classes", "vocabulary", "each_word"])
@pytest.mark.parametrize("depth", ["stream", "all"])
def test_training_teaches_the_mask_its_label_words_even_on_dropped_texts(encoder_for, loss, depth):
    state = encoder_for(depth=depth)
    classes = np.where(np.arange(60) % 5 == np.arange(60) // 5 % 5, -1, CLASSES)
    words = verbalize(state.texts, classes, state.encodings.vocabulary, VerbalizeSettings(3))
    settings = ClassifySettings(loss=loss, steps=40, passes=40, learning_rate=5e-3)
    head = Head(state.encodings, torch.device("cpu"))
    token_ids, shares = map(torch.tensor, label_shares(words))

    def accuracy(weights):
        token = replace(state, weights=weights).open()(np.arange(60))[1]
        scores = head.transform(token) @ head.words.float().T + head.bias
        if loss == "vocabulary":
            scores = scores.softmax(dim=1)
        return ((scores[:, token_ids] @ shares.T).argmax(dim=1).numpy() == CLASSES).mean()

    assert accuracy({}) < 0.7
    assert accuracy(classify(state, classes, words, settings, 0)) > 0.95


@pytest.mark.parametrize(
    "encoder", [{"depth": "stream"}, {"depth": "all", "vector": "mask", "normalize": False}]
)
def test_an_mlp_head_gathers_each_class_in_the_next_iterations_vectors(encoder_for, encoder):
    state = encoder_for(prompted=False, **encoder)
    # Whether a text ends in "today" cuts across the subjects, which shape the first vectors.
    classes = np.array([int(text.endswith("today")) for text in state.texts])
    settings = ClassifySettings(head="mlp", loss="vocabulary", steps=40, passes=40, noise=0)
    weights = classify(state, np.where(np.arange(60) % 7, classes, -1), [], settings, 0)

    before, after = (replace(state, weights=w, iteration=1).embed() for w in ({}, weights))
    assert silhouette_score(before, classes) < 0.3
    assert silhouette_score(after, classes) > 0.6
    assert weights.keys() == state.open().weights().keys()


def test_an_mlp_head_learns_at_its_own_rate_when_the_encoder_barely_moves(encoder_for, monkeypatch):
    losses = []

    def watched(loss_of, batches, *rest):
        losses.append(loss_of(batches[0]).item())
        descend(loss_of, batches, *rest)
        losses.append(loss_of(batches[0]).item())

    monkeypatch.setattr(module, "descend", watched)
    settings = ClassifySettings(head="mlp", passes=60, learning_rate=1e-9, noise=0)
    classify(encoder_for(prompted=False), CLASSES, [], settings, 0)
    assert losses[0] == pytest.approx(log(3), abs=0.05)
    assert losses[1] < 0.2


def test_an_mlp_head_depends_on_the_seed_alone(encoder_for):
    state, settings = encoder_for(prompted=False), ClassifySettings(head="mlp")
    first, again, other = (classify(state, CLASSES, [], settings, seed) for seed in (0, 0, 1))
    assert all(np.array_equal(first[name], again[name]) for name in first)
    assert not all(np.array_equal(first[name], other[name]) for name in first)
