from pathlib import Path

import pyarrow as pa

from ceil.codebook.store import load_model
from ceil.experiments.audits import Survey, simulate
from ceil.experiments.job import job
from ceil.experiments.tables import read_table, write_table

with job(snakemake) as clock:
    model, seed = load_model(Path(snakemake.input.model)), int(snakemake.wildcards.seed)
    draft = model.steps[0].before if model.steps else model.codebook
    survey = Survey.of(read_table(snakemake.input.truth)["label"].to_pylist(), seed)
    own = snakemake.params.settings
    scores = simulate((draft, model.codebook), survey, own["rows"], own["draws"], own["ppi"])
    scores = scores.reset_index().assign(dataset=snakemake.wildcards.dataset, seed=seed)
    write_table(snakemake.output[0], pa.table(scores.to_dict("list")), seconds=clock())
