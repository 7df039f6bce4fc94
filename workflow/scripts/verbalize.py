from ceil.experiments.worker import hand_over

hand_over()

from pathlib import Path

import pyarrow as pa

from ceil.base.settings import VerbalizeSettings
from ceil.experiments.job import job
from ceil.experiments.tables import TextTables, write_table
from ceil.train.encodings import Encodings
from ceil.train.verbalize import verbalize

with job(snakemake) as clock:
    tables = TextTables(snakemake.input.texts)
    words = verbalize(
        tables.texts,
        tables.read(snakemake.input.aggregated, "cluster"),
        Encodings(Path(snakemake.input.encoded)).vocabulary,
        VerbalizeSettings(**snakemake.params.settings["own"]),
    )
    table = pa.Table.from_pylist(list(map(vars, words)))
    write_table(snakemake.output[0], table, seconds=clock(snakemake.input.aggregated))
