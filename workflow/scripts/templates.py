import pandas as pd

from ceil.base.files import whole_file
from ceil.experiments.figures import score_trials, template_table
from ceil.experiments.job import job
from ceil.experiments.tables import read_about, read_table

with job(snakemake), whole_file(snakemake.output[0]) as draft:
    scored = []
    for path in snakemake.input.trials:
        trials = read_about(path)["trials"]
        truth = snakemake.input.get(f"truth:{trials[0]['dataset']}")
        scored.append(score_trials(read_table(path), trials, read_table(truth) if truth else None))
    template_table(pd.concat(scored)).to_csv(draft, index=False)
