from ceil.experiments.figures import draw_sweep, save_figure, scored, sweep_table
from ceil.experiments.job import job
from ceil.experiments.tables import read_table

with job(snakemake):
    table = sweep_table(scored(read_table(snakemake.input.scores)), **snakemake.params.settings)
    save_figure(table, draw_sweep(table, snakemake.wildcards.sweep), snakemake.output)
