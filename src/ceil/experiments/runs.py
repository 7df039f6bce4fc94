"""A run's coordinates, and the stages of one iteration."""

from dataclasses import dataclass, replace
from typing import Any

#: An iteration's stages in order, each with its file.
STAGES = {
    "embed": "embeddings.parquet",
    "cluster": "clusters.parquet",
    "filter": "filtered.parquet",
    "aggregate": "aggregated.parquet",
    "verbalize": "verbalizer.parquet",
    "classify": "classify.safetensors",
}
RUN = "{dataset}/{method}/{variant}/seed{seed}/iter{iteration}"


@dataclass(frozen=True)
class Run:
    dataset: str
    method: str
    variant: str
    seed: int
    iteration: int

    @classmethod
    def of(cls, wildcards: Any) -> "Run":
        names = wildcards.dataset, wildcards.method, wildcards.variant
        return cls(*names, int(wildcards.seed), int(wildcards.iteration))

    @property
    def previous(self) -> "Run":
        return replace(self, iteration=self.iteration - 1)
