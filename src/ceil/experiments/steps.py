"""The loop's state between jobs: the encoder, and the frozen neighbours that go with it."""

from pathlib import Path
from typing import Any

from ceil.base.settings import ComputeSettings
from ceil.experiments.tables import TextTables, read_about, read_weights
from ceil.train.encoder import EncoderState
from ceil.train.encodings import Encodings


def job_encoder(snakemake: Any, tables: TextTables) -> EncoderState:
    files, settings = snakemake.input, snakemake.params.settings
    encodings = Encodings(Path(files.encoded))
    if path := files.get("neighbours"):
        found = tables.read(path, "nearest"), tables.read(path, "cosine")
        encodings.neighbours[tuple(read_about(path)["asked"])] = found
    return EncoderState(
        tables.texts,
        encodings,
        read_weights(files.weights) if files.get("weights") else {},
        int(snakemake.wildcards.get("iteration", 0)),
        settings["vector"],
        settings["normalize"],
        ComputeSettings(**settings["compute"]),
    )
