from ceil.base.files import whole_file
from ceil.experiments.job import job
from ceil.experiments.paper_tables import method_table
from ceil.experiments.provenance import software_column
from ceil.experiments.tables import read_table

with job(snakemake), whole_file(snakemake.output[0]) as draft:
    scores = read_table(snakemake.input.scores).to_pandas()
    table = method_table(scores, **snakemake.params.settings)
    rows = [row[:2] for row in snakemake.params.settings["rows"].values()]
    table.assign(**software_column(snakemake.input.scores, rows)).to_csv(draft, index=False)
