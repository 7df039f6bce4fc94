import pandas as pd

from ceil.experiments.audit_figure import audit_table, draw_audit
from ceil.experiments.figures import save_figure
from ceil.experiments.job import job
from ceil.experiments.tables import read_table

with job(snakemake):
    table = audit_table(pd.concat([read_table(path).to_pandas() for path in snakemake.input.runs]))
    save_figure(table, draw_audit(table), snakemake.output)
