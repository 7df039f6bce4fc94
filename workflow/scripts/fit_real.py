from pathlib import Path

import pyarrow as pa

from ceil.estimator import CEIL
from ceil.experiments.job import job, note
from ceil.experiments.real import ceil_clusters, peer_clusters
from ceil.experiments.recorded import Recorded, Recording
from ceil.experiments.tables import read_table, write_table

with job(snakemake) as clock:
    settings, table = snakemake.params.settings, read_table(snakemake.input.texts)
    tool, texts, about = snakemake.wildcards.tool, table["text"].to_pylist(), {}
    model = CEIL(
        threads=settings["compute"]["threads"],
        settings=settings["sections"],
        cache_dir=snakemake.params.cache,
        random_state=int(snakemake.wildcards.seed),
    )
    if tool == "ceil":
        clusters = ceil_clusters(model, texts, settings["k"])
    elif tool == "teacher":
        recording = Recording.read(Path(snakemake.input.replies))
        model.set_params(question=recording.question, teacher=(teacher := Recorded(recording)))
        clusters = ceil_clusters(model, texts, None)
        about = {"teacher": recording.model, "unrecorded": teacher.n_unrecorded}
    else:
        clusters = peer_clusters(tool, model, texts, settings["k"])
    note(models=[model.codebook_.encoder.identity])
    clusters = pa.table({"id": table["id"], **clusters})
    write_table(snakemake.output[0], clusters, seconds=clock(), k=settings["k"], **about)
