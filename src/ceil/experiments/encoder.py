"""The encoder that a job's inputs and settings describe."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ceil.encoding.store import Encodings
from ceil.experiments.tables import read_weights
from ceil.settings import ComputeSettings
from ceil.train.state import EncoderState


def job_encoder(snakemake: Any, texts: Sequence[str]) -> EncoderState:
    settings, weights = snakemake.params.settings, snakemake.input.get("weights")
    return EncoderState(
        texts,
        Encodings(Path(snakemake.input.encoded)),
        read_weights(weights) if weights else {},
        int(snakemake.wildcards.get("iteration", 0)),
        settings["vector"],
        settings["normalize"],
        ComputeSettings(**settings["compute"]),
    )
