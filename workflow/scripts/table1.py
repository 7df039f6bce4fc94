import pandas as pd

from ceil.base.files import whole_file
from ceil.experiments.job import job
from ceil.experiments.paper_tables import dataset_statistics
from ceil.experiments.tables import read_table

with job(snakemake), whole_file(snakemake.output[0]) as draft:
    rows = []
    for name in snakemake.params.settings["datasets"]:
        texts = read_table(snakemake.input[f"texts:{name}"])["text"].to_pylist()
        truth = snakemake.input.get(f"truth:{name}")
        labels = read_table(truth)["label"].to_pylist() if truth else []
        rows.append({"dataset": name} | dataset_statistics(texts, labels))
    pd.DataFrame(rows).astype({"classes": "Int64"}).to_csv(draft, index=False)
