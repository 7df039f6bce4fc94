from ceil.experiments.worker import hand_over

hand_over()

from pathlib import Path

from ceil.experiments.config import Dataset
from ceil.experiments.datasets import load_dataset
from ceil.experiments.job import job
from ceil.experiments.tables import write_table

with job(snakemake):
    table = load_dataset(Path(snakemake.input.source), Dataset(**snakemake.params.settings))
    others = ["label"] if snakemake.params.column == "text" else ["text", "group"]
    kept = [name for name in table.column_names if name not in others]
    write_table(snakemake.output[0], table.select(kept))
