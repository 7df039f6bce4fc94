"""Continued masked-LM pretraining of every layer on a dataset's own texts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ceil.base.errors import CeilError
from ceil.base.runtime import fixed_threads
from ceil.base.settings import PLAIN, ComputeSettings, PretrainSettings
from ceil.encoding.devices import pick_device, precision
from ceil.encoding.spec import EncodingSpec
from ceil.train.pretrained import Pretrained
from ceil.train.training import Adam, descend, seeded

#: Batches that are sorted by length together. More would pad less, but vary less between passes.
_BUCKET = 50
#: The share of tokens to predict, as in BERT.
_MASK_SHARE = 0.15


def pretrain(
    texts: Sequence[str],
    spec: EncodingSpec,
    settings: PretrainSettings,
    compute: ComputeSettings,
    seed: int,
    folder: Path,
) -> None:
    """Train `spec.model` on the plain texts, and save it with its head and tokenizer."""
    if not settings.steps:
        raise CeilError("pretrain.steps is 0, so there is nothing to train. Raise it.")
    if folder.resolve() == Path(spec.model).resolve():
        raise CeilError(f"Pretraining would overwrite the model in {folder}. Save it elsewhere.")
    device = pick_device(compute)
    # Loading is seeded too: it draws the head of a checkpoint that has none.
    with fixed_threads(compute.threads), seeded(seed, device, compute.deterministic) as random:
        model = Pretrained(spec)
        task = _Task(model, texts, settings, compute, random)
        if not model.has_head:
            _warm_head(task, settings)
        model.body.train()
        optimizer = Adam(model.masked_lm.parameters(), settings.learning_rate)
        shares = iter(rate_shares(settings.steps))

        def loss_of(rows: np.ndarray) -> Tensor:
            optimizer.rate = settings.learning_rate * next(shares)
            return task.loss(rows)

        descend(loss_of, task.batches(settings.steps), [optimizer], "pretrain")
    model.save(folder)


class _Task:
    """The masked-LM loss of a model on some texts."""

    def __init__(
        self,
        model: Pretrained,
        texts: Sequence[str],
        settings: PretrainSettings,
        compute: ComputeSettings,
        random: np.random.Generator,
    ) -> None:
        self.model, self.settings, self.compute, self.random = model, settings, compute, random
        self.device = pick_device(compute)
        model.masked_lm.to(self.device)
        vocabulary = model.vocabulary
        special = list(vocabulary.special.values())
        self.tokens = vocabulary.prompt(texts, PLAIN, model.max_length)
        self.ordinary = np.setdiff1d(np.arange(vocabulary.tokenizer.get_vocab_size()), special)
        #: Which of `tokens.ids` may be predicted.
        self.eligible = ~np.isin(self.tokens.ids, special)
        self.rows = np.unique(np.repeat(np.arange(len(texts)), self.tokens.lengths)[self.eligible])
        if not len(self.rows):
            raise CeilError(
                f"{model.spec.model} knows no token of these texts, so it has none to predict. "
                "Choose a model for their language, or set pretrain.steps to 0."
            )

    def batches(self, steps: int) -> list[np.ndarray]:
        size = self.settings.batch_size
        return bucketed_batches(self.rows, self.tokens.lengths, size, steps, self.random)

    def loss(self, rows: np.ndarray) -> Tensor:
        special = self.model.vocabulary.special
        positions, real = self.tokens.positions(rows)
        ids = np.where(real, self.tokens.ids[positions], special["pad"])
        chosen = choose(real & self.eligible[positions], _MASK_SHARE, self.random)
        inputs = ids.copy()
        inputs[chosen] = corrupt(ids[chosen], special["mask"], self.ordinary, self.random)
        with precision(self.device, self.compute):
            output = self.model.body(
                input_ids=self._tensor(inputs), attention_mask=self._tensor(real).long()
            )
            scores = self.model.token_scores(output.last_hidden_state[self._tensor(chosen)])
        return functional.cross_entropy(scores.float(), self._tensor(ids[chosen]))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)


def _warm_head(task: _Task, settings: PretrainSettings) -> None:
    """Train a random head on the frozen body, which would otherwise be bent to fit it."""
    whole, body = task.model.masked_lm, task.model.body
    bias = whole.get_output_embeddings().bias
    # Adam would take thousands of steps to learn the tokens' frequencies.
    counts = np.bincount(task.tokens.ids[task.eligible], minlength=len(bias)) + 1
    with torch.no_grad():
        bias.copy_(torch.from_numpy(np.log(counts / counts.sum()).astype(np.float32)))
    body.requires_grad_(False)  # With it the output embeddings, where they are tied.
    own = [parameter for parameter in whole.parameters() if parameter.requires_grad]
    optimizer = Adam(own, settings.head_learning_rate)
    descend(task.loss, task.batches(settings.head_steps), [optimizer], "pretrain")
    body.requires_grad_(True)


def choose(eligible: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    """As BERT does, `share` of each text's eligible tokens (texts × tokens), and at least one."""
    wanted = np.maximum(1, np.rint(share * eligible.sum(axis=1, keepdims=True)))
    draws = np.where(eligible, random.random(eligible.shape), np.inf)
    return eligible & (draws.argsort(axis=1).argsort(axis=1) < wanted)


def corrupt(
    ids: np.ndarray, mask: int, ordinary: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """80% of the ids become the mask, 10% any `ordinary` token, and 10% stay."""
    draws = random.random(len(ids))
    return np.select([draws < 0.8, draws < 0.9], [mask, random.choice(ordinary, len(ids))], ids)


def bucketed_batches(
    rows: np.ndarray, lengths: np.ndarray, size: int, steps: int, random: np.random.Generator
) -> list[np.ndarray]:
    """`steps` batches, each of texts of like length, from as many passes as that takes."""
    size = min(size, len(rows))
    batches: list[np.ndarray] = []
    while len(batches) < steps:
        order = random.permutation(rows)[: len(rows) // size * size]
        order = order[np.lexsort((lengths[order], np.arange(len(order)) // (size * _BUCKET)))]
        batches += list(random.permutation(order.reshape(-1, size)))
    return batches[:steps]


def rate_shares(steps: int) -> list[float]:
    """Each step's share of the highest rate: a straight rise for a tenth, then a straight fall."""
    rise = -(-steps // 10)
    return np.interp(np.arange(1, steps + 1), [0, rise, steps + 1], [0, 1, 0]).tolist()
