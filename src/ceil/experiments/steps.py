"""The loop's state between jobs: the encoder, and an iteration's clusters and weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ceil.cluster import Clustering
from ceil.cluster.step import Step
from ceil.experiments.hardware import hardware
from ceil.experiments.tables import (
    FilePath,
    TextTables,
    has_vectors,
    read_about,
    read_weights,
    write_weights,
)
from ceil.settings import ComputeSettings
from ceil.train.encodings import EncoderState, Encodings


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


def write_step(
    tables: TextTables, step: Step, clusters: FilePath, weights: FilePath, seconds: float
) -> None:
    found = step.clustering
    columns = {"cluster": found.labels, "confidence": found.confidence, "vector": found.vectors}
    about = {"accepted": step.accepted, "score": step.score, "hardware": [hardware()]}
    tables.write(clusters, columns, seconds=seconds, **about)
    write_weights(weights, step.weights, accepted=step.accepted)


def read_step(tables: TextTables, clusters: FilePath, weights: FilePath) -> Step:
    about = read_about(clusters)
    found = Clustering(
        tables.read(clusters, "cluster"),
        tables.read(clusters, "confidence"),
        state={},
        vectors=tables.read(clusters, "vector") if has_vectors(clusters) else None,
    )
    return Step(found, read_weights(weights), about["accepted"], about["score"])
