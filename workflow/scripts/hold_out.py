from ceil.experiments.job import job
from ceil.experiments.splits import hold_out
from ceil.experiments.tables import read_table, write_table

with job(snakemake):
    texts, seed = read_table(snakemake.input.texts), int(snakemake.wildcards.seed)
    train, test = hold_out(texts, seed, **snakemake.params.settings)
    write_table(snakemake.output.train, train)
    write_table(snakemake.output.test, test)
