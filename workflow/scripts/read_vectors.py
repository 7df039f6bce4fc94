from pathlib import Path

from ceil.base.neighbours import unit
from ceil.experiments.config import Dataset
from ceil.experiments.given import own_vectors
from ceil.experiments.job import job
from ceil.experiments.tables import TextTables

with job(snakemake):
    files, tables = snakemake.input, TextTables(snakemake.input.texts)
    dataset = Dataset(**snakemake.params.settings)
    vectors = own_vectors(Path(files.source), dataset, files.own_vectors, tables.first_ids)
    scaled = unit(vectors) if snakemake.wildcards.scale == "unit" else vectors
    tables.write(snakemake.output[0], {"vector": scaled})
