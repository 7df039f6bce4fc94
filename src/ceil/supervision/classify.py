"""Prompt classification: tune the encoder so that the mask predicts a class's label words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ceil.encoding.head import Head
from ceil.encoding.state import EncoderState
from ceil.encoding.store import Arrays
from ceil.encoding.training import Adam, descend, seeded, shuffled_batches
from ceil.encoding.tunable import Noise
from ceil.settings.stages import ClassifySettings
from ceil.supervision.verbalize import LabelWord


def classify(
    state: EncoderState,
    classes: np.ndarray,
    words: Sequence[LabelWord],
    settings: ClassifySettings,
    seed: int,
) -> Arrays:
    """The encoder's weights after training on the texts whose class is not −1."""
    encoder = state.open()
    head = Head(state.encodings, encoder.device)
    token_ids, shares = map(encoder.tensor, label_shares(words))
    if settings.loss == "classes":
        # A mean of token scores is the score of the tokens' mean embedding.
        outputs, bias = shares @ head.words[token_ids].float(), shares @ head.bias[token_ids]
    else:
        outputs, bias = head.words.float(), head.bias

    with seeded(seed, encoder.device) as random:
        noise = Noise(settings.noise, random)

        def loss_of(rows: np.ndarray) -> Tensor:
            _, token = encoder(rows, noise)
            scores = functional.linear(head.transform(token), outputs, bias)
            targets = encoder.tensor(classes[rows])
            if settings.loss == "classes":
                return functional.cross_entropy(scores, targets)
            return vocabulary_loss(scores, token_ids, shares[targets])

        rows = np.flatnonzero(classes >= 0)
        batches = shuffled_batches(
            rows, settings.batch_size, settings.steps, settings.passes, random
        )
        descend(loss_of, batches, [Adam(encoder.parameters(), settings.learning_rate)], "classify")
    return encoder.weights()


def label_shares(words: Sequence[LabelWord]) -> tuple[np.ndarray, np.ndarray]:
    """The label tokens' ids, and each one's share of each class (classes × label tokens).

    A class's words share it equally, and a word's tokens share the word.
    """
    token_ids = np.unique([token for word in words for token in word.token_ids])
    sizes = Counter(word.cluster for word in words)
    shares = np.zeros((len(sizes), len(token_ids)), dtype=np.float32)
    for word in words:
        share = 1 / (sizes[word.cluster] * len(word.token_ids))
        np.add.at(shares[word.cluster], np.searchsorted(token_ids, word.token_ids), share)
    return token_ids, shares


def vocabulary_loss(scores: Tensor, token_ids: Tensor, shares: Tensor) -> Tensor:
    """−ln of the mean probability of each text's label words, Eq. 8.

    Scores: texts × vocabulary. Shares: texts × label tokens, the row of each text's class.
    """
    log_probabilities = scores.log_softmax(dim=1)[:, token_ids]
    return -torch.logsumexp(log_probabilities + shares.log(), dim=1).mean()
