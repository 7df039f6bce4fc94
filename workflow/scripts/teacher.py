import pandas as pd

from ceil.base.files import whole_file
from ceil.experiments.job import job
from ceil.experiments.real import score_run
from ceil.experiments.tables import read_about

with job(snakemake), whole_file(snakemake.output[0]) as draft:
    rows, files = snakemake.params.settings["runs"], snakemake.input
    for row, alone, taught, truth in zip(rows, files.alone, files.taught, files.truth, strict=True):
        row |= {key: read_about(taught)[key] for key in ("teacher", "unrecorded")}
        for name, path in {"alone": alone, "taught": taught}.items():
            scores = score_run(path, truth)
            row |= {f"{key}_{name}": scores[key] for key in ("acc", "ami", "k")}
    pd.DataFrame(rows).round(2).to_csv(draft, index=False)
