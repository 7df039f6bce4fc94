from pathlib import Path

from ceil.experiments.config import Upstream, prepared_file
from ceil.experiments.datasets import fetch
from ceil.experiments.job import job
from ceil.experiments.samples import draw_sample

with job(snakemake):
    settings, target = snakemake.params.settings, Path(snakemake.output[0])
    if prepared := prepared_file(settings["file"]):
        fetch(prepared.as_uri(), settings["sha256"], target)
    else:
        draw_sample(Upstream(**settings["upstream"]), target)
