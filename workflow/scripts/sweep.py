from ceil.experiments.figures import draw_sweep, save_figure, scored, sweep_table
from ceil.experiments.job import job
from ceil.experiments.paper_tables import sweep_as_latex
from ceil.experiments.tables import read_table
from ceil.io.files import whole_file

with job(snakemake):
    name, output = snakemake.wildcards.sweep, snakemake.output
    table = sweep_table(scored(read_table(snakemake.input.scores)), **snakemake.params.settings)
    save_figure(table, draw_sweep(table, name), output.figure)
    with whole_file(output.latex) as draft:
        draft.write_text(sweep_as_latex(table, name), "utf-8")
