from ceil.base.settings import ScaleSettings
from ceil.experiments.divided import divide
from ceil.experiments.job import job
from ceil.experiments.tables import read_table, write_table

with job(snakemake):
    scale = ScaleSettings(int(snakemake.wildcards.sample), int(snakemake.wildcards.size))
    parts, last = divide(read_table(snakemake.input.texts), snakemake.params.settings["k"], scale)
    write_table(snakemake.output[0], parts, last_shards=last)
