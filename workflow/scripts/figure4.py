import pandas as pd

from ceil.experiments.figures import draw_figure4, over_seeds, save_figure, score_trials
from ceil.experiments.job import job
from ceil.experiments.tables import read_about, read_table

with job(snakemake):
    truth = read_table(snakemake.input.truth)
    scores = pd.concat(
        score_trials(read_table(path), read_about(path)["trials"], truth)
        for path in snakemake.input.traces
    )
    table = over_seeds(scores, ["method", "dataset", "step"], ["distance"])
    save_figure(table, draw_figure4(table), snakemake.output)
