"""The dynamic convolutional network (Kalchbrenner et al., 2014), in the shape that STCC gives it.

Each of its two layers is a wide convolution of every row by itself, a folding that adds the rows'
two halves, k-max pooling and tanh.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

_MAPS = 12, 8
_WIDTH = 3
_TOP = 5
#: Texts of like length that are padded together.
_CHUNK = 50


class DCNN(nn.Module):
    def __init__(self, table: np.ndarray) -> None:
        """`table` holds the word vectors, which are tuned too."""
        super().__init__()
        # One more row pads texts, and two foldings need a multiple of four columns.
        self.padding = len(table)
        table = np.pad(table, [(0, 1), (0, -table.shape[1] % 4)])
        self.table = nn.Parameter(torch.from_numpy(table))
        half, quarter = table.shape[1] // 2, table.shape[1] // 4
        # Folding is part of each product: folded rows × maps out × (2 halves × maps in × width).
        self.first = nn.Parameter(0.05 * torch.randn(half, _MAPS[0], 2 * _WIDTH))
        self.second = nn.Parameter(0.05 * torch.randn(quarter, _MAPS[1], 2 * _MAPS[0] * _WIDTH))
        self.first_bias = nn.Parameter(torch.zeros(half, _MAPS[0], 1, 1))
        self.second_bias = nn.Parameter(torch.zeros(quarter, _MAPS[1], 1, 1))
        self.n_features = quarter * _MAPS[1] * _TOP

    def forward(self, sequences: Sequence[np.ndarray]) -> Tensor:
        """Features (texts × `n_features`) of texts given as rows of the table."""
        order = np.argsort([len(sequence) for sequence in sequences], kind="stable")
        chunks = [
            self._chunk([sequences[i] for i in order[start : start + _CHUNK]])
            for start in range(0, len(order), _CHUNK)
        ]
        return torch.cat(chunks)[np.argsort(order)]

    def _chunk(self, sequences: list[np.ndarray]) -> Tensor:
        lengths = np.array([max(len(sequence), _TOP - _WIDTH + 1) for sequence in sequences])
        words = np.full((len(sequences), lengths.max()), self.padding)
        for row, sequence in zip(words, sequences, strict=True):
            row[: len(sequence)] = sequence
        maps = functional.embedding(torch.from_numpy(words), self.table, self.padding, sparse=True)
        maps = maps.permute(2, 0, 1)[:, None]

        kept = np.maximum(-(-lengths // 2), _TOP)
        maps = k_max(_convolve(maps, self.first), lengths + _WIDTH - 1, kept)
        real = torch.from_numpy(np.arange(kept.max()) < kept[:, None])
        maps = (maps + self.first_bias).tanh() * real.float()

        maps = k_max(_convolve(maps, self.second), kept + _WIDTH - 1, np.full_like(kept, _TOP))
        return (maps + self.second_bias).tanh().permute(2, 0, 1, 3).flatten(1)


def k_max(values: Tensor, lengths: np.ndarray, kept: np.ndarray) -> Tensor:
    """Of each text's first `lengths` values (… × texts × places), the `kept` largest, in order.

    A text that keeps fewer than the most is filled up from the places after its end.
    """
    n_places, most = values.shape[-1], int(kept.max())
    places = np.arange(n_places, dtype=np.int32)
    # NumPy sorts short rows many times faster than torch ranks them, but gives no indices.
    # So each value becomes an integer of the same order, with its place in the lowest bits.
    bits = values.detach().contiguous().numpy().view(np.int32)
    place_bits = (1 << (n_places - 1).bit_length()) - 1
    keys = (bits >> 31) & 0x7FFFFFFF
    keys ^= bits
    real = places < lengths[:, None]
    filling = places < (lengths + most - kept)[:, None]
    limits = np.iinfo(np.int32)
    beyond = np.where(filling, limits.max & ~place_bits, limits.min)
    keys &= np.where(real, ~place_bits, 0).astype(np.int32)
    keys |= (np.where(real, 0, beyond) | places).astype(np.int32)
    keys.sort()
    chosen = keys[..., -most:] & place_bits
    chosen.sort()
    return values.gather(-1, torch.from_numpy(chosen).long())


def _convolve(maps: Tensor, weights: Tensor) -> Tensor:
    """Convolve widely and fold: rows × maps × texts × places, with half the rows out."""
    n_rows, _, n_texts, n_places = maps.shape
    n_out = n_places + _WIDTH - 1
    halves = functional.pad(maps.unflatten(0, (2, -1)).transpose(0, 1), (_WIDTH - 1, _WIDTH - 1))
    windows = torch.stack([halves[..., shift : shift + n_out] for shift in range(_WIDTH)], dim=3)
    return (weights @ windows.view(n_rows // 2, -1, n_texts * n_out)).unflatten(2, (n_texts, n_out))
