from ceil.base.files import whole_file
from ceil.experiments.comparison_figures import draw_pair, draw_sweep
from ceil.experiments.comparison_latex import pair_as_latex, sweep_as_latex
from ceil.experiments.comparison_table import comparison_table
from ceil.experiments.figures import save_figure, scored
from ceil.experiments.job import job
from ceil.experiments.provenance import software_column
from ceil.experiments.tables import read_table

with job(snakemake):
    settings, output = snakemake.params.settings, snakemake.output
    scores = scored(read_table(snakemake.input.scores))
    table = comparison_table(scores, **settings)
    rows = table[["method", "variant"]].to_numpy()
    table = table.assign(**software_column(snakemake.input.scores, rows))
    if name := snakemake.wildcards.get("sweep"):
        figure, latex = draw_sweep(table, settings["rows"], name), sweep_as_latex(table, name)
    else:
        figure, latex = draw_pair(table), pair_as_latex(table)
    save_figure(table, figure, output.figure)
    with whole_file(output.latex) as draft:
        draft.write_text(latex, "utf-8")
