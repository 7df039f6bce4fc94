from ceil.experiments import figures
from ceil.experiments.job import job
from ceil.experiments.tables import read_table

with job(snakemake):
    name = snakemake.rule
    table = getattr(figures, name)(figures.scored(read_table(snakemake.input.scores)))
    figures.save_figure(table, getattr(figures, f"draw_{name}")(table), snakemake.output)
