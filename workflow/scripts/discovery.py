import pandas as pd

from ceil.base.files import whole_file
from ceil.experiments.constrained_tables import discovery_row
from ceil.experiments.job import job

with job(snakemake), whole_file(snakemake.output[0]) as draft:
    files, runs = snakemake.input, snakemake.params.settings["runs"]
    rows = map(discovery_row, files.steered, files.unsteered, files.truth)
    pd.concat([pd.DataFrame(runs), pd.DataFrame(rows)], axis=1).to_csv(draft, index=False)
