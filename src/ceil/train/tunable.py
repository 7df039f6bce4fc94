"""The encoder under training, at each depth, behind one interface."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from ceil.base.runtime import Arrays
from ceil.base.settings import ComputeSettings
from ceil.encoding.devices import pick_device, precision
from ceil.train.encodings import Encodings
from ceil.train.layer import Layer, Packing
from ceil.train.products import Linear

Pooling = Literal["residual", "mean", "token"]
#: Texts a batch on a GPU when nothing is trained.
_GPU_BATCH = 1024
#: The most texts that a CPU takes through the layers together.
_CPU_GROUP = 64
#: The same for the stream's attention, whose states then stay in the cache.
_STREAM_GROUP = 32


@dataclass(frozen=True)
class Noise:
    """How a training view departs from its text."""

    rate: float
    random: np.random.Generator
    #: Gives the rows' texts in other words. Only a whole encoder can read them.
    rewrite: Callable[[np.ndarray], list[str]] | None = None


class TunableEncoder(nn.Module):
    """An encoder bound to some texts, which it addresses by row."""

    #: Texts a batch when nothing is trained, on a CPU.
    batch_size = 256
    #: Whether a CPU's vectors stay in float32, whatever `compute.mixed_vectors` says.
    exact = False

    def __init__(
        self,
        texts: Sequence[str],
        encodings: Encodings,
        pooling: Pooling,
        normalize: bool,
        compute: ComputeSettings,
    ) -> None:
        super().__init__()
        self.texts, self.encodings, self.compute = texts, encodings, compute
        self.pooling, self.normalize = pooling, normalize
        self.device = pick_device(compute)
        #: The model's own dense layers, which are not tuned.
        self.dense = {name: self.tensor(value) for name, value in encodings.pooler.weights.items()}

    def read(self, rows: np.ndarray, noise: Noise | None) -> tuple[Tensor, Tensor]:
        """The pooled final states and the read token's final state (each rows × width).

        Where the token is the vector, it stands for both.
        """
        raise NotImplementedError

    def _pooled(self, rows: np.ndarray, noise: Noise | None) -> tuple[Tensor, Tensor]:
        """The vectors before any dense layer or scaling, and the states of the read token."""
        # By default in training steps alone, so that a saved model assigns alike on every CPU.
        on_cpu = noise is not None or (self.compute.mixed_vectors and not self.exact)
        with precision(self.device, self.compute, on_cpu=on_cpu):
            mean, token = (part.float() for part in self.read(rows, noise))
        if self.pooling == "residual":
            rest = self.encodings.pooled[rows] - self.encodings.token[rows]
            return token + self.tensor(rest), token
        return mean if self.pooling == "mean" else token, token

    def forward(self, rows: np.ndarray, noise: Noise | None = None) -> tuple[Tensor, Tensor]:
        """The vectors to cluster, and the states of the read token (each rows × width)."""
        vectors, token = self._pooled(rows, noise)
        for index, tanh in enumerate(self.encodings.pooler.tanh):
            weight, bias = self.dense[f"{index}.weight"], self.dense.get(f"{index}.bias")
            vectors = nn.functional.linear(vectors, weight, bias)
            vectors = vectors.tanh() if tanh else vectors
        return nn.functional.normalize(vectors) if self.normalize else vectors, token

    def word_states(self, rows: np.ndarray, noise: Noise | None, reads: str) -> Tensor:
        """What label words are scored against, by `classify.reads`."""
        vectors, token = self._pooled(rows, noise)
        return vectors if reads == "vector" else token

    def embed(self, count: int | None = None) -> np.ndarray:
        """The vector of every text, or of the first `count`, with no noise."""
        return self._each(lambda rows: self(rows)[0], self.encodings.mean[:count])

    def token_states(self) -> np.ndarray:
        """The final state of every text's read token."""
        return self._each(lambda rows: self(rows)[1], self.encodings.token)

    def _each(self, read: Callable[[np.ndarray], Tensor], like: np.ndarray) -> np.ndarray:
        vectors = np.empty_like(like)
        by_length = np.argsort(self.encodings.tokens.lengths[: len(like)], kind="stable")
        size = self.batch_size if self.device.type == "cpu" else _GPU_BATCH
        with torch.no_grad():
            for start in range(0, len(by_length), size):
                rows = by_length[start : start + size]
                vectors[rows] = read(rows).cpu().numpy()
        return vectors

    def weights(self) -> Arrays:
        """A copy, on the CPU, of the weights that are tuned."""
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def load_weights(self, weights: Arrays) -> None:
        self.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def through(
        self,
        layers: Sequence[Layer],
        states: Tensor,
        seen: np.ndarray,
        position: Tensor | None,
        slots: np.ndarray,
    ) -> tuple[Tensor, Tensor]:
        """Run the seen tokens' states (end to end) through `layers`. Returns what `read` does.

        Attention costs the square of the longest text, so a CPU groups texts by length.
        """
        if self.device.type != "cpu":
            return self._together(layers, states, seen, position, slots)
        ends = seen.shape[1] - seen[:, ::-1].argmax(axis=1)
        order = np.argsort(ends, kind="stable")
        groups = np.array_split(order, -(-len(order) // _CPU_GROUP))
        places = (seen.cumsum() - 1).reshape(seen.shape)[order][seen[order]]
        parts = states.index_select(0, self.tensor(places)).split([seen[g].sum() for g in groups])
        found = [
            self._together(layers, part, seen[group, : ends[group[-1]]], position, slots[group])
            for group, part in zip(groups, parts, strict=True)
        ]
        back = self.tensor(order.argsort())
        pooled, token = (torch.cat(each)[back] for each in zip(*found, strict=True))
        return pooled, token

    def _together(
        self,
        layers: Sequence[Layer],
        states: Tensor,
        seen: np.ndarray,
        position: Tensor | None,
        slots: np.ndarray,
    ) -> tuple[Tensor, Tensor]:
        packing, shown = Packing(seen, self.device), self.tensor(seen)
        bias = shown.float().log()[:, None, None]
        if position is not None:
            bias = bias + position[:, : seen.shape[1], : seen.shape[1]]
        *lower, top = layers
        for layer in lower:
            states = layer.every_token(states, packing, bias)
        read = torch.arange(len(slots), device=self.device), self.tensor(slots)
        if self.pooling == "token":  # Nothing reads the other tokens' final states.
            states, bias = packing.pad(states), bias.expand(-1, -1, seen.shape[1], -1)
            token = top.one_token(states[read], [(states, bias[read[0], :, read[1]])], len(slots))
            return token, token
        states = packing.pad(top.every_token(states, packing, bias))
        if (mode := self.encodings.pooler.mode) == "mean":
            pooled = states.sum(dim=1) / shown.sum(dim=1, keepdim=True)
        elif mode == "max":
            pooled = states.masked_fill(~shown[..., None], -torch.inf).amax(dim=1)
        else:
            pooled = states[:, 0]
        return pooled, states[read]


class _CachedEncoder(TunableEncoder):
    linear = nn.Linear

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        weights = self.encodings.model_part("layers")
        inner, width = weights["0.expand.weight"].shape
        with torch.random.fork_rng(devices=[]):  # Random starts are overwritten: leave no trace.
            self.layers: Any = nn.ModuleList(
                Layer.blank(width, inner, self.encodings.about["shape"], self.linear)
                for _ in range(self.encodings.spec.layers)
            )
        self.load_weights({f"layers.{name}": value for name, value in weights.items()})
        self.to(self.device)
        position = self.encodings.model_part("position")
        self.position = self.tensor(position["bias"]) if position else None

    def visible(self, rows: np.ndarray, noise: Noise | None) -> tuple[np.ndarray, np.ndarray]:
        """Positions in the cache (rows × tokens), and which of them attention may see."""
        positions, seen = self.encodings.tokens.positions(rows)
        if noise:
            seen &= noise.random.random(seen.shape) >= noise.rate
            seen[np.arange(len(rows)), self.encodings.tokens.slots[rows]] = True
        return positions, seen

    def states(self, layer: int, positions: np.ndarray) -> Tensor:
        return self.tensor(np.asarray(self.encodings.states[layer]).take(positions, axis=0)).float()


class StreamEncoder(_CachedEncoder):
    """Only the read token goes through the tuned layers; all others keep their frozen states."""

    linear, exact = Linear, True

    def read(self, rows: np.ndarray, noise: Noise | None) -> tuple[Tensor, Tensor]:
        tokens = self.encodings.tokens
        # Texts of like length attend together, or half of the states would be padding.
        lengths = tokens.offsets[rows + 1] - tokens.offsets[rows]
        order = np.argsort(lengths, kind="stable")
        positions, seen = (part[order] for part in self.visible(rows, noise))
        slots, size = tokens.slots[rows[order]], len(rows)
        if self.device.type == "cpu":
            size = _STREAM_GROUP
        bias = self.tensor(seen).float().log()[:, None]
        if self.position is not None:
            bias = bias + self.position[:, self.tensor(slots), : seen.shape[1]].transpose(0, 1)
        groups = [slice(start, start + size) for start in range(0, len(rows), size)]
        ends = [lengths[order[group]].max() for group in groups]
        token = self.states(0, positions[np.arange(len(rows)), slots])
        for index, layer in enumerate(self.layers):
            states = (
                (self.states(index, positions[group, :end]), bias[group, :, :end])
                for group, end in zip(groups, ends, strict=True)
            )
            token = layer.one_token(token, states, size)
        return self.tensor(self.encodings.pooled[rows]), token[self.tensor(order.argsort())]


class TopEncoder(_CachedEncoder):
    """Every token goes through the tuned layers."""

    batch_size = 64

    def read(self, rows: np.ndarray, noise: Noise | None) -> tuple[Tensor, Tensor]:
        positions, seen = self.visible(rows, noise)
        seen[:, 0] |= self.encodings.pooler.mode == "cls"
        states, slots = self.states(0, positions[seen]), self.encodings.tokens.slots[rows]
        return self.through(self.layers, states, seen, self.position, slots)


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
    """Every layer is tuned, as in the paper."""

    batch_size = 512

    def __init__(self, *arguments: Any) -> None:
        from ceil.train.pretrained import Pretrained  # Only this depth pays for transformers.

        super().__init__(*arguments)
        model = Pretrained(self.encodings.spec)
        self.body = model.body.to(self.device)
        # A plain list, so that the weights keep the body's names alone.
        self._layers = model.layers()

    def read(self, rows: np.ndarray, noise: Noise | None) -> tuple[Tensor, Tensor]:
        encodings = self.encodings
        tokens = encodings.tokens
        if noise and noise.rewrite:
            texts, length = noise.rewrite(rows), encodings.about["max_length"]
            tokens = encodings.vocabulary.prompt(texts, encodings.spec.template, length)
            rows = np.arange(len(rows))
        positions, real = tokens.positions(rows)
        ids = np.where(real, tokens.ids[positions], encodings.about["special"]["pad"])
        for module in (self.body.embeddings, *self._layers):
            if module.training != bool(noise):
                module.train(bool(noise))
        states, position = self.body.embeddings(input_ids=self.tensor(ids)), None
        if self.body.config.model_type == "mpnet":
            position = self.body.encoder.compute_position_bias(states[:1])[0]
        states = Packing(real, self.device).pack(states)
        return self.through(self._layers, states, real, position, tokens.slots[rows])


DEPTHS: dict[str, type[TunableEncoder]] = {
    "stream": StreamEncoder,
    "top": TopEncoder,
    "all": WholeEncoder,
}
