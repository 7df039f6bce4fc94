from pathlib import Path

import pyarrow as pa

from ceil.estimator import CEIL
from ceil.experiments.job import job, note
from ceil.experiments.recorded import Recorded, Recording
from ceil.experiments.tables import read_table, write_table

with job(snakemake) as clock:
    settings, texts = snakemake.params.settings, read_table(snakemake.input.texts)
    recording = Recording.read(Path(snakemake.input.replies))
    model = CEIL(
        threads=settings["compute"]["threads"],
        settings=settings["sections"],
        cache_dir=snakemake.params.cache,
        random_state=int(snakemake.wildcards.seed),
    )
    clusters = {"id": texts["id"], "alone": model.fit_predict(texts["text"])}
    model.set_params(question=recording.question, teacher=(teacher := Recorded(recording)))
    clusters["taught"] = model.fit_predict(texts["text"])
    note(models=[model.codebook_.encoder.identity])
    about = {"teacher": recording.model, "unrecorded": teacher.n_unrecorded}
    write_table(snakemake.output[0], pa.table(clusters), seconds=clock(), **about)
