from pathlib import Path

from ceil.experiments.divided import assign_part
from ceil.experiments.hardware import hardware
from ceil.experiments.job import job
from ceil.experiments.parts import part_of
from ceil.experiments.tables import read_table, write_table
from ceil.storage import load_model

with job(snakemake) as clock:
    files, run = snakemake.input, snakemake.wildcards
    shard = part_of(read_table(files.parts), int(run.part), int(run.shard))
    found = assign_part(load_model(Path(files.model))[0], shard, snakemake.params.settings)
    write_table(snakemake.output[0], found, accepted=False, seconds=clock(), hardware=[hardware()])
