from pathlib import Path

import numpy as np

from ceil.base.settings import Settings
from ceil.experiments.job import job
from ceil.experiments.tables import TextTables
from ceil.experiments.trials import try_templates
from ceil.train.encodings import Encodings

with job(snakemake):
    own, tables = dict(snakemake.params.settings), TextTables(snakemake.input.texts)
    settings = Settings.trusting({name: own.pop(name) for name in ("compute", "graph")})
    plain = Encodings(Path(snakemake.input.encoded))
    trials, columns = [], {}
    for trial, labels in try_templates(tables.texts, plain, **own, settings=settings):
        left_out = len(tables.texts) - len(labels)
        columns[str(len(trials))] = np.pad(labels, (0, left_out), constant_values=-1)
        trials.append({"dataset": snakemake.wildcards.dataset} | trial)
    tables.write(snakemake.output[0], columns, trials=trials)
