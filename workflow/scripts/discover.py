import pyarrow as pa

from ceil.estimator import CEIL
from ceil.experiments.job import job, note
from ceil.experiments.tables import read_table, write_table

with job(snakemake) as clock:
    files, settings = snakemake.input, snakemake.params.settings
    train, test = read_table(files.train), read_table(files.test)
    known = read_table(files.labels)["label"] if files.labels else pa.array([], pa.string())
    model = CEIL(
        n_clusters=settings["k"],
        raw=True,  # Reading the dataset has cleaned them, where its entry asks for that.
        threads=settings["compute"]["threads"],
        settings=settings["sections"],
        cache_dir=snakemake.params.cache,
        random_state=int(snakemake.wildcards.seed),
    ).fit(train["text"], known_labels=known.to_pylist() or None)
    note(models=[model.codebook_.encoder.identity])
    write_table(
        snakemake.output[0],
        pa.table({"id": test["id"], "cluster": model.predict(test["text"])}),
        known_classes=len(known.drop_null().unique()),
        labelled_texts=len(known.drop_null()),
        seconds=clock(),
    )
