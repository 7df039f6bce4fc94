"""What a valid workflow config is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Ge, Le, MinLen

from ceil.clustering.registry import METHODS
from ceil.errors import CeilError
from ceil.settings import Settings
from ceil.settings.constrained import ConstrainedSettings
from ceil.settings.dataset import Dataset
from ceil.settings.parsing import check_choice, check_distinct, parse
from ceil.settings.stages import Whole
from ceil.settings.template import check_template

#: What may name a dataset or a variant, since names become folders.
NAME = r"[A-Za-z0-9][A-Za-z0-9_.=-]*"
BASE = "base"
#: Stands for the mean over datasets in tables.
AVERAGE = "average"
#: The `path` of the bundled dataset.
EXAMPLE = "example"

Overrides = dict[str, dict[str, Any]]
#: The variants of the paper's Table 4 and Figure 5, under its suffixes.
ABLATIONS: dict[str, Overrides] = {
    "f": {"encoder": {"prompted": False}, "classify": {"head": "mlp"}},
    "p": {"encoder": {"prompted": True}},
    "rf": {"filter": {"method": "none"}},
    "ra": {"aggregate": {"method": "none"}},
}


@dataclass(frozen=True, kw_only=True)
class Config(Settings):
    #: The folder that everything is written to.
    results: str
    #: The datasets to run, by their names in `catalog`.
    datasets: Annotated[list[str], MinLen(1)]
    #: The rows of the table.
    methods: Annotated[list[str], MinLen(1)]
    #: Each method runs once for each seed.
    seeds: Annotated[list[Whole], MinLen(1)]
    #: Classification updates of every CEIL row, or of some by name; empty for each row's own.
    iterations: Whole | dict[str, Whole] | None = None
    #: 1: jobs that run the encoder ask for a GPU. Empty: they do on a cluster, or if there is one.
    gpus: Annotated[int, Ge(0), Le(1)] | None = None
    #: Start local jobs from one process that has imported the libraries. Linux only.
    forks: bool = True
    #: The folder of your own sweeps. The shipped ones are found too.
    sweeps: str = "config/sweeps"
    #: The dataset of `figure4`.
    figure4: str = "googlenews_s"
    #: The templates that `templates.csv` compares.
    templates: Annotated[list[str], MinLen(1)]
    #: Every dataset that can be run, by name.
    catalog: dict[str, Dataset]
    #: Settings for one dataset alone, by its name.
    per_dataset: dict[str, Overrides] = field(default_factory=dict)
    #: Named sets of settings. Each runs beside `base`, and is scored in `scores.parquet`.
    variants: dict[str, Overrides] = field(default_factory=dict)
    #: The experiments with known labels; its keys are [below](#constrained).
    constrained: ConstrainedSettings = field(default_factory=ConstrainedSettings)


def parse_config(values: Mapping[str, Any], *, check_files: bool = True) -> Config:
    config = parse(Config, values)
    for key in ("catalog", "variants"):
        for name in getattr(config, key):
            taken = [BASE, *ABLATIONS] if key == "variants" else [BASE, AVERAGE]
            if not re.fullmatch(NAME, name) or name in taken:
                raise CeilError(
                    f"{key}: {name!r} cannot be a name. Use letters, digits and _ . = -, "
                    f"and none of: {', '.join(taken)}."
                )
    for key in ("datasets", "per_dataset"):
        for name in getattr(config, key):
            check_choice(key, name, config.catalog, "dataset")
    for name in config.methods:
        check_choice("methods", name, METHODS, "method")
    if isinstance(config.iterations, dict):
        looping = [name for name, method in METHODS.items() if method.iterations]
        for name in config.iterations:
            check_choice("iterations", name, looping, "CEIL method")
    for key in ("datasets", "methods", "seeds"):
        check_distinct(key, getattr(config, key))
    for template in config.templates:
        try:
            check_template(template)
        except CeilError as error:
            raise CeilError(f"templates: {error}") from None
    for name, dataset in config.catalog.items():
        _check_source(name, dataset, check_files and name in config.datasets)
    config.constrained.check(config.catalog)
    return config


def _check_source(name: str, dataset: Dataset, check_file: bool) -> None:
    if (dataset.path is None) == (dataset.url is None):
        raise CeilError(f"catalog.{name}: give either a `path` or a `url`.")
    if dataset.url and not dataset.sha256:
        raise CeilError(f"catalog.{name}: a `url` needs the file's `sha256`.")
    named = [column for column in (dataset.text, dataset.label, dataset.group_by) if column]
    check_distinct(f"catalog.{name}, its columns", named)
    if dataset.group_by and dataset.format != "table":
        raise CeilError(f"catalog.{name}.group_by: only a `table` has columns to group by.")
    if check_file and dataset.path not in {None, EXAMPLE} and not Path(str(dataset.path)).is_file():
        raise CeilError(f"catalog.{name}.path: there is no file {dataset.path} in {Path.cwd()}.")
