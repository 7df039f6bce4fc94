from pathlib import Path

from ceil.experiments.datasets import fetch
from ceil.experiments.job import job

with job(snakemake):
    fetch(**snakemake.params.settings, target=Path(snakemake.output[0]))
