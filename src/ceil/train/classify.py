"""Tune the encoder to predict each text's class: by label words at the mask, or by an MLP."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ceil.base.own import is_import_path
from ceil.base.runtime import Arrays
from ceil.base.settings import CLASSIFY_STEPS, VOCABULARY_LOSSES, ClassifySettings
from ceil.encoding.devices import precision
from ceil.train.encoder import EncoderState
from ceil.train.layer import Head
from ceil.train.open_prompt import OpenPromptScorer
from ceil.train.own_loss import own_loss
from ceil.train.progress import Progress
from ceil.train.training import Adam, descend, seeded, shuffled_batches
from ceil.train.tunable import Noise, TunableEncoder
from ceil.train.verbalize import LabelWord

#: The MLP starts from nothing, whatever the encoder's rate is.
_MLP_RATE = 3e-3

#: From rows, and the noise to read them with, to their scores (rows × classes, or × vocabulary).
Scorer = Callable[[np.ndarray, Noise | None], Tensor]


def classify(
    state: EncoderState,
    classes: np.ndarray,
    words: Sequence[LabelWord],
    settings: ClassifySettings,
    seed: int,
) -> Arrays:
    """The encoder's weights after training on the texts whose class is not −1."""
    # An MLP must read the vector that the next iteration clusters, which may be pooled otherwise.
    encoder = replace(state, iteration=state.iteration + 1).open()
    optimizers = [Adam(encoder.parameters(), settings.learning_rate)]
    over_vocabulary = settings.head == "prompt" and settings.loss in VOCABULARY_LOSSES
    if over_vocabulary:
        token_ids, shares = map(encoder.tensor, label_shares(words))
        word_loss = each_word_loss if settings.loss == "each_word" else vocabulary_loss
    class_loss: Callable[[Tensor, Tensor], Tensor] = functional.cross_entropy
    if is_import_path(settings.loss):
        class_loss = own_loss("classify", settings)

    with seeded(seed, encoder.device, state.compute.deterministic) as random:
        noise = Noise(settings.noise, random)
        if settings.head == "mlp":
            mlp = mlp_head(state.encodings.mean.shape[1], classes.max() + 1).to(encoder.device)
            optimizers.append(Adam(mlp.parameters(), _MLP_RATE))
            score = mlp_scorer(encoder, mlp)
        else:
            score = prompt_scorer(encoder, words, settings)

        def loss_of(rows: np.ndarray) -> Tensor:
            scores, targets = score(rows, noise), encoder.tensor(classes[rows])
            if over_vocabulary:
                return word_loss(scores, token_ids, shares[targets])
            return class_loss(scores, targets)

        rows = np.flatnonzero(classes >= 0)
        batches = shuffled_batches(
            rows, settings.batch_size, settings.steps or CLASSIFY_STEPS, settings.passes, random
        )
        done = Progress(f"classify-{state.iteration}", optimizers, random)
        descend(loss_of, batches[done.steps :], optimizers, "classify", lambda _: done.count_step())
    return encoder.weights()


def prompt_scorer(
    encoder: TunableEncoder, words: Sequence[LabelWord], settings: ClassifySettings
) -> Scorer:
    """Scores at the mask: each class's mean over its words, or every vocabulary token's."""
    if settings.backend == "openprompt":
        return OpenPromptScorer(encoder, words, settings.reads)
    head = Head(encoder.encodings, encoder.device)
    if settings.loss not in VOCABULARY_LOSSES:
        token_ids, shares = map(encoder.tensor, label_shares(words))
        # A mean of token scores is the score of the tokens' mean embedding.
        outputs, bias = shares @ head.words[token_ids].float(), shares @ head.bias[token_ids]
    else:
        outputs, bias = head.words.float(), head.bias
    large = encoder.device.type == "cpu" and settings.loss in VOCABULARY_LOSSES

    def score(rows: np.ndarray, noise: Noise | None) -> Tensor:
        states = head.transform(encoder.word_states(rows, noise, settings.reads))
        with precision(encoder.device, encoder.compute, on_cpu=True) if large else nullcontext():
            return functional.linear(states, outputs).float() + bias

    return score


def mlp_scorer(encoder: TunableEncoder, mlp: nn.Module) -> Scorer:
    return lambda rows, noise: mlp(encoder(rows, noise)[0])


def mlp_head(width: int, n_classes: int) -> nn.Module:
    """The head of Table 4's `_f` rows, with one hidden layer as wide as the vector."""
    output = nn.Linear(width, n_classes)
    # From zero, the head sends the encoder no gradient until it has learned something.
    nn.init.zeros_(output.weight)
    # Vectors of length 1 have coordinates too small for a fresh layer to learn from in time.
    scale = nn.LayerNorm(width, elementwise_affine=False)
    return nn.Sequential(scale, nn.Linear(width, width), nn.ReLU(), output)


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


def each_word_loss(scores: Tensor, token_ids: Tensor, shares: Tensor) -> Tensor:
    """Eq. 8 with the logarithm inside the mean: −ln of each label word's probability, averaged.

    `vocabulary_loss` is content with one likely word a text. This asks for all of the class's, so
    its texts get one target, and clusters that share their words get nearly the same.
    """
    return -(scores.log_softmax(dim=1)[:, token_ids] * shares).sum(dim=1).mean()
