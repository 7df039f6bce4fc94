from ceil.experiments.job import job
from ceil.experiments.splits import labelled_part
from ceil.experiments.tables import read_table, write_table

with job(snakemake):
    texts, truth = read_table(snakemake.input.texts), read_table(snakemake.input.truth)
    part = labelled_part(texts, truth, int(snakemake.wildcards.seed), **snakemake.params.settings)
    write_table(snakemake.output[0], part)
