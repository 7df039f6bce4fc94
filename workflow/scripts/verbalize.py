from pathlib import Path

import pyarrow as pa

from ceil.data.tables import TextTables, write_table
from ceil.encoding.store import Encodings
from ceil.grid.job import job
from ceil.settings.stages import VerbalizeSettings
from ceil.supervision.verbalize import verbalize

with job(snakemake) as clock:
    tables = TextTables(snakemake.input.texts)
    words = verbalize(
        tables.texts,
        tables.read(snakemake.input.aggregated, "cluster"),
        Encodings(Path(snakemake.input.encoded)).vocabulary,
        VerbalizeSettings(**snakemake.params.settings["own"]),
    )
    write_table(snakemake.output[0], pa.Table.from_pylist(list(map(vars, words))), seconds=clock())
