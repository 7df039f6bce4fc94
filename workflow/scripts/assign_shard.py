from pathlib import Path

from ceil.codebook.store import load_model
from ceil.experiments.divided import assign_part, part_of
from ceil.experiments.job import job
from ceil.experiments.tables import read_table, write_table

with job(snakemake) as clock:
    files, run = snakemake.input, snakemake.wildcards
    shard = part_of(read_table(files.parts), int(run.part), int(run.shard))
    found = assign_part(load_model(Path(files.model)).codebook, shard, snakemake.params.settings)
    write_table(snakemake.output[0], found, accepted=False, seconds=clock())
