from pathlib import Path

from ceil.data.download import fetch
from ceil.grid.job import job

with job(snakemake):
    fetch(**snakemake.params.settings, target=Path(snakemake.output[0]))
