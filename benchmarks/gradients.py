"""Each loss's share of the encoder's gradient in CDCC.

A share is the length of one term's gradient over the sum of all three lengths, as a mean over the
steps of the base row.
"""

import argparse
import tempfile
from dataclasses import replace
from unittest.mock import patch

import grid
import numpy as np
import torch

from ceil.train import cdcc
from ceil.train.encodings import EncoderState

WEIGHTS = {"Eq. 2": "contrast_weight", "Eq. 5": "cluster_weight", "Eq. 6": "category_weight"}


def shares(files, scratch, dataset, variant):
    whole, open_encoder, encoders, found = cdcc.objective, EncoderState.open, [], []

    def opened(state):
        encoders.append(open_encoder(state))
        return encoders[-1]

    def length(term):
        if not term.requires_grad:
            return 0
        parameters = list(encoders[-1].parameters())
        parts = torch.autograd.grad(term, parameters, retain_graph=True, allow_unused=True)
        return sum(part.square().sum() for part in parts if part is not None).sqrt().item()

    def watched(settings):
        silent = replace(settings, **dict.fromkeys(WEIGHTS.values(), 0))
        alone = [replace(silent, **{name: getattr(settings, name)}) for name in WEIGHTS.values()]

        def loss(*batch):
            lengths = np.array([length(whole(each)(*batch)) for each in alone])
            found.append(lengths / lengths.sum())
            return whole(settings)(*batch)

        return loss

    with patch.object(cdcc, "objective", watched), patch.object(EncoderState, "open", opened):
        next(grid.iterations_of(files, scratch, dataset, "CDCC", variant, 0))
    return np.mean(found, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--configfile", nargs="+", default=[])
    parser.add_argument("--datasets", nargs="+", default=["tweet"])
    parser.add_argument("--variants", nargs="+", default=["base"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for dataset in arguments.datasets:
            for variant in arguments.variants:
                found = shares(tuple(arguments.configfile), scratch, dataset, variant)
                cells = [f"{name} {share:6.1%}" for name, share in zip(WEIGHTS, found, strict=True)]
                print(f"{dataset:16}{variant:12}", *cells, sep="  ", flush=True)


if __name__ == "__main__":
    main()
