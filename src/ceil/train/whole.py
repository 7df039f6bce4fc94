"""Tuning every layer, as the paper does."""

from typing import Any

import numpy as np
from torch import Tensor

from ceil.train.pretrained import Pretrained
from ceil.train.tunable import Noise, TunableEncoder


def change_words(text: str, rate: float, random: np.random.Generator) -> str:
    """Each word, with probability `rate`, is dropped or swaps places with another. One stays."""
    words = text.split()
    dropped = set()
    for index in np.flatnonzero(random.random(len(words)) < rate):
        if random.random() < 0.5:
            dropped.add(index)
        else:
            other = random.integers(len(words))
            words[index], words[other] = words[other], words[index]
    return " ".join(word for index, word in enumerate(words) if index not in dropped) or text


class WholeEncoder(TunableEncoder):
    batch_size = 64

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.body = Pretrained(self.encodings.spec).body.to(self.device)

    def read(self, rows: np.ndarray, noise: Noise | None) -> tuple[Tensor, Tensor]:
        encodings = self.encodings
        tokens = encodings.tokens
        if noise and noise.words:
            texts = [change_words(self.texts[row], noise.rate, noise.random) for row in rows]
            length = encodings.about["max_length"]
            tokens = encodings.vocabulary.prompt(texts, encodings.spec.template, length)
            rows = np.arange(len(rows))
        positions, real = tokens.positions(rows)
        ids = np.where(real, tokens.ids[positions], encodings.about["special"]["pad"])
        seen = self.tensor(real)
        self.body.train(noise is not None)
        states = self.body(input_ids=self.tensor(ids), attention_mask=seen.long()).last_hidden_state
        return self.pool(states, seen, tokens.slots[rows])
