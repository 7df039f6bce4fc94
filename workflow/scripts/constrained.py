from ceil.base.files import whole_file
from ceil.experiments.constrained_tables import constrained_table, score_runs
from ceil.experiments.job import job
from ceil.experiments.tables import read_table

with job(snakemake), whole_file(snakemake.output[0]) as draft:
    files = snakemake.input
    paths = zip(files.clusters, files.classified, files.labels, files.truth, strict=True)
    rows = [
        {"dataset": run["dataset"], "features": run["features"], **row}
        for run, own in zip(snakemake.params.settings["runs"], paths, strict=True)
        for row in score_runs(*map(read_table, own))
    ]
    constrained_table(rows).to_csv(draft, index=False)
