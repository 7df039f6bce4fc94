from pathlib import Path

import pyarrow as pa

from ceil.experiments.config import Dataset
from ceil.experiments.given import read_assignments
from ceil.experiments.job import job
from ceil.experiments.tables import read_table, write_table

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    texts, dataset = read_table(files.texts), Dataset(**settings["dataset"])
    path, source = Path(files.assigned), Path(files.source)
    clusters = read_assignments(path, settings["column"], source, dataset, texts)
    table = pa.table({"id": texts["id"], "cluster": clusters})
    write_table(snakemake.output.clusters, table, accepted=True, seconds=None)
