from pathlib import Path

from ceil.base.runtime import derive_seed
from ceil.base.settings import ComputeSettings, PretrainSettings
from ceil.encoding.spec import EncodingSpec
from ceil.experiments.job import job
from ceil.experiments.tables import TextTables
from ceil.train.pretrain import pretrain

with job(snakemake):
    settings = snakemake.params.settings
    pretrain(
        TextTables(snakemake.input.texts).texts,
        EncodingSpec(**settings["spec"]),
        PretrainSettings(**settings["own"]),
        ComputeSettings(**settings["compute"]),
        derive_seed(0, 0, "pretrain"),
        Path(snakemake.output[0]),
    )
