"""The workflow's config: its keys, a dataset's entry, and the checks that run before any job."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from annotated_types import Ge, Gt, Le, Lt, MinLen

from ceil.base.errors import CeilError
from ceil.base.settings import Count, Settings, Weight, Whole, check_template
from ceil.base.validation import check_choice, check_distinct, parse
from ceil.cluster.methods import LOOP, METHODS, Method


@dataclass(frozen=True)
class Upstream:
    #: The files, whose rows are joined. They have no checksum, so name a commit in each address.
    urls: Annotated[list[str], MinLen(1)]
    #: Their column of texts.
    text: str
    #: Their column of true labels.
    label: str
    #: How pandas reads them.
    format: Literal["csv", "jsonl"] = "csv"
    #: Further arguments of `pandas.read_csv` or `read_json`, such as `sep`.
    options: dict[str, Any] = field(default_factory=dict)
    #: Keep only this many classes, the largest.
    classes: Count | None = None
    #: Keep only this many characters of each text.
    characters: Count | None = None


def prepared_file(name: str | None) -> Path | None:
    """The file of this name in the `CEIL_DATA` folder, if there is one."""
    folder = os.environ.get("CEIL_DATA")
    path = Path(folder, name).expanduser().absolute() if folder and name else None
    return path if path and path.is_file() else None


@dataclass(frozen=True)
class Dataset:
    #: A file of your own, relative to the working folder; or `example`, for the bundled one.
    path: str | None = None
    #: Or a file to download. It needs `sha256`.
    url: str | None = None
    #: Or files to draw a sample from, unless `CEIL_DATA` has a prepared one as `file`.
    upstream: Upstream | None = None
    #: The checksum of the download, or of the prepared sample.
    sha256: str | None = None
    #: The download's name in a `CEIL_DATA` folder; by default the URL's last part.
    file: str | None = None
    #: Any `table` that `ceil cluster` reads; `label<TAB>text` lines (`rakib`); or `clinc` JSON.
    format: Literal["table", "rakib", "clinc"] = "table"
    #: The part of a `clinc` file to read; by default `train`.
    split: str | None = None
    #: The column of texts, where it is not obvious.
    text: str | None = None
    #: The column of true labels. A `table` without one runs unscored.
    label: str | None = None
    #: Its own vectors for the encoder's: a `.npy` file, or a column.
    vectors: str | None = None
    #: K, the number of clusters; empty to have it chosen from the texts.
    k: Count | None = None
    #: Cluster the rows of each value in this column on their own, into `k` each.
    group_by: str | None = None
    #: Fit on `scale.sample` texts in one job, and assign the rest in shards, as groups always are.
    streamed: bool = False
    #: Anything but `en` takes the multilingual encoder.
    language: str = "en"
    #: Take the texts as they are. Else they are cleaned, and near-duplicates become one text.
    raw: bool = False
    #: Keep each distinct text once, and only if all its rows have the same label.
    unambiguous: bool = False
    #: Take only this many rows, by the hash of their text.
    sample: Count | None = None
    #: Count towards Table 3's average.
    averaged: bool = True
    #: The entry that holds its test split, for `discovery.csv`. Without one, a part is held out.
    test: str | None = None

    @property
    def labelled(self) -> bool:
        return self.format != "table" or self.label is not None

    @property
    def divided(self) -> bool:
        """Whether it runs as a job a group and a job a shard, rather than a job a stage."""
        return self.streamed or self.group_by is not None

    @property
    def vector_file(self) -> str | None:
        return self.vectors if self.vectors and self.vectors.lower().endswith(".npy") else None

    @property
    def file_name(self) -> str:
        return self.file or str(self.url).partition("?")[0].rpartition("/")[2]

    def source_settings(self, column: str) -> dict[str, Any]:
        """The keys that decide a column. The labels' column is never taken for the texts."""
        keys = ["format", "text", "raw", "unambiguous", "sample"]
        keys += ["label"] if column == "label" or self.unambiguous or self.text is None else []
        keys += ["group_by"] if self.group_by else []
        keys += ["vectors"] if column == "vectors" else []
        keys += ["split"] if self.split else []
        return {key: getattr(self, key) for key in keys}


@dataclass(frozen=True)
class Assignments:
    #: A table with a row for each text. `{dataset}` and `{seed}` stand for the run's.
    path: str
    #: Its column of clusters.
    column: str = "cluster"

    def file(self, dataset: str, seed: int) -> str:
        return self.path.replace("{dataset}", dataset).replace("{seed}", str(seed))


Part = Annotated[float, Gt(0), Le(1)]
ProperPart = Annotated[float, Gt(0), Lt(1)]

#: The paper's name for the features as they are, and those of its maps.
UNMAPPED, MAPS = "Cosine", ("DT", "TFIDF", "SVMap")
FEATURES = ("counts", "encoder")


@dataclass(frozen=True)
class ConstrainedSettings:
    #: The datasets of `constrained.csv`, `pair_distances.csv` and `discovery.csv`.
    datasets: Annotated[list[str], MinLen(1)] = field(
        default_factory=lambda: ["banking77", "clinc150"]
    )
    #: The share of the classes that is known, in the first two tables.
    known: Part = 0.6
    #: The share of each known class's texts that is labelled there.
    labelled: ProperPart = 0.2
    #: `DT`, `TFIDF`, `SVMap` or chains of them; by default these, `TFIDF+DT` and `SVMap+DT`.
    maps: list[str] = field(default_factory=lambda: [*MAPS, "TFIDF+DT", "SVMap+DT"])
    #: Clusters to request, beside K and the known classes + 1; by default six, from 100 to 1,000.
    clusters: list[Count] = field(default_factory=lambda: [100, 200, 400, 600, 800, 1000])
    #: Starts of cosine k-means; the one with the least inertia wins.
    restarts: Count = 1
    #: The diagonal map's cost of Σ (log λ)². The paper has 0.
    penalty: Weight = 0.001
    #: The diagonal map weighs must-links and cannot-links equally. The paper has false.
    balanced: bool = True
    #: Pairs from one unseen class, and as many from two, for each dataset and seed.
    pairs: Count = 200
    #: The share of the classes that is known, in `discovery.csv`.
    discovery_known: Part = 0.75
    #: The share of each known class's training texts that is labelled there.
    discovery_labelled: Part = 0.1
    #: The share of the texts that is held out, where a dataset has no `test` entry.
    held_out: ProperPart = 0.25

    def check(self, catalog: Mapping[str, Dataset]) -> None:
        """What types cannot say."""
        for key in ("datasets", "maps"):
            check_distinct(f"constrained.{key}", getattr(self, key))
        for chain in self.maps:
            for name in chain.split("+"):
                check_choice("constrained.maps", name, MAPS, "map")
            if "SVMap" in chain.rpartition("TFIDF")[0]:
                raise CeilError(
                    f"constrained.maps: in {chain!r}, TFIDF would get SVMap's scores, but it takes "
                    "counts only. Put it first."
                )
        for name in self.datasets:
            check_choice("constrained.datasets", name, catalog, "dataset")
            test = catalog[name].test or name
            check_choice(f"catalog.{name}.test", test, catalog, "dataset")
            for entry in (name, test):
                if not catalog[entry].labelled:
                    raise CeilError(
                        f"constrained.datasets: {entry} has no true labels to reveal or to score "
                        f"on. Set catalog.{entry}.label."
                    )

    def maps_of(self, features: str) -> list[str]:
        """The maps that exist on these features, after the features themselves."""
        return [UNMAPPED, *(m for m in self.maps if features == "counts" or "TFIDF" not in m)]


@dataclass(frozen=True)
class AuditSettings:
    #: The suggested texts whose labels teach the codebook, 20 a round.
    answers: Whole = 100
    #: The random rows of one audit.
    rows: Count = 200
    #: The audits of each dataset and seed.
    draws: Count = 300
    #: Compare with `ppi_py` too, which `make install-peers` brings.
    ppi: bool = False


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
    "p": {"encoder": {"prompted": True}, "classify": {"head": "prompt"}},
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
    #: Hand the loop's local jobs to one process that has imported the libraries. Linux only.
    forks: bool = True
    #: The folder of your own sweeps. The shipped ones are found too.
    sweeps: str = "config/sweeps"
    #: The folder with a teacher's recorded replies for each dataset.
    replies: str = "replies"
    #: Beside ceil in `real.csv`: `kmeans`, `ward`, `spectral`; if installed, `bertopic`, `evoc`.
    peers: list[Literal["kmeans", "ward", "spectral", "bertopic", "evoc"]] = field(
        default_factory=lambda: ["kmeans", "ward", "spectral"]
    )
    #: The dataset of `figure4`.
    figure4: str = "googlenews_s"
    #: The templates that `templates.csv` compares.
    templates: Annotated[list[str], MinLen(1)]
    #: Every dataset that can be run, by name.
    catalog: dict[str, Dataset]
    #: Your own clusterers by name: a `class`, and `parameters`.
    clusterers: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: Other tools' clusters by name: a `path`, a `column`.
    assignments: dict[str, Assignments] = field(default_factory=dict)
    #: Settings for one dataset alone, by its name.
    per_dataset: dict[str, Overrides] = field(default_factory=dict)
    #: Named sets of settings. Each runs beside `base`, and is scored in `scores.parquet`.
    variants: dict[str, Overrides] = field(default_factory=dict)
    #: The experiments with known labels.
    constrained: ConstrainedSettings = field(default_factory=ConstrainedSettings)
    #: The simulated audits of `audit.csv`.
    audit: AuditSettings = field(default_factory=AuditSettings)

    def known_methods(self) -> dict[str, Method]:
        """ceil's, then the config's. These hold their entries, so that nothing is imported."""
        imported = {name: Method("", imported=entry) for name, entry in self.assignments.items()}
        own = {
            name + suffix: Method.wrapping(entry, loop=bool(suffix))
            for name, entry in self.clusterers.items()
            for suffix in ("", LOOP)
        }
        return METHODS | own | imported


def over_defaults(values: Mapping[str, Any], shipped: Path) -> dict[str, Any]:
    """The config files in the folder `shipped`, with `values` laid over them."""
    merged: dict[str, Any] = {}
    for name in ("datasets.yaml", "config.yaml"):
        merged = laid_over(merged, yaml.safe_load((shipped / name).read_bytes()))
    return dict(laid_over(merged, values))


def laid_over(old: Any, new: Any) -> Any:
    """As Snakemake merges config files."""
    if not isinstance(old, Mapping) or not isinstance(new, Mapping):
        return new
    return {**old, **{key: laid_over(old.get(key), value) for key, value in new.items()}}


def parse_config(values: Mapping[str, Any], *, check_files: bool = True) -> Config:
    config = parse(Config, values)
    reserved = {
        "catalog": [BASE, AVERAGE],
        "variants": [BASE, *ABLATIONS],
        # A clusterer's name stands for its parameters wherever a section's stands for its settings.
        "clusterers": [*METHODS, *(section.name for section in fields(Settings))],
        "assignments": [*METHODS, *(n + end for n in config.clusterers for end in ("", LOOP))],
    }
    for key, taken in reserved.items():
        for name in getattr(config, key):
            if not re.fullmatch(NAME, name) or name in taken:
                raise CeilError(
                    f"{key}: {name!r} cannot be a name. Use letters, digits and _ . = -, "
                    f"and none of: {', '.join(taken)}."
                )
    for name, entry in config.clusterers.items():
        _check_clusterer(name, entry)
    methods = config.known_methods()
    for key in ("datasets", "per_dataset"):
        for name in getattr(config, key):
            check_choice(key, name, config.catalog, "dataset")
    for name in config.methods:
        check_choice("methods", name, methods, "method")
    if isinstance(config.iterations, dict):
        looping = [name for name, method in methods.items() if method.iterations]
        for name in config.iterations:
            check_choice("iterations", name, looping, "CEIL method")
    for key in ("datasets", "methods", "seeds", "peers"):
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


def _check_clusterer(name: str, entry: Mapping[str, Any]) -> None:
    if name.endswith(LOOP) or "." in name:
        raise CeilError(
            f"clusterers: {name!r} cannot be a name. Leave out any dot, and the ending {LOOP}: "
            "each clusterer gets a method with that ending, which runs it in the loop."
        )
    for key in entry:
        check_choice(f"clusterers.{name}.{key}", key, ["class", "parameters"], "key")
    if not isinstance(entry.get("class"), str) or not isinstance(
        entry.get("parameters") or {}, dict
    ):
        raise CeilError(
            f"clusterers.{name}: write {{class: module.Class, parameters: {{name: value}}}}."
        )


def _check_source(name: str, dataset: Dataset, check_file: bool) -> None:
    if sum(source is not None for source in (dataset.path, dataset.url, dataset.upstream)) != 1:
        raise CeilError(f"catalog.{name}: give either a `path`, a `url` or an `upstream`.")
    if dataset.upstream and dataset.file and not dataset.sha256:
        raise CeilError(f"catalog.{name}: a prepared `file` needs its `sha256`.")
    if dataset.upstream and (dataset.text, dataset.label) != ("text", "label"):
        raise CeilError(f"catalog.{name}: a sample has two columns. Add text: text, label: label.")
    if dataset.url and not dataset.sha256:
        raise CeilError(f"catalog.{name}: a `url` needs the file's `sha256`.")
    named = [column for column in (dataset.text, dataset.label, dataset.group_by) if column]
    check_distinct(f"catalog.{name}, its columns", named)
    if dataset.group_by and dataset.format != "table":
        raise CeilError(f"catalog.{name}.group_by: only a `table` has columns to group by.")
    if dataset.vectors and dataset.divided:
        raise CeilError(f"catalog.{name}.vectors: a grouped or streamed dataset cannot have them.")
    if dataset.vectors and not dataset.vector_file and dataset.format != "table":
        raise CeilError(f"catalog.{name}.vectors: only a `table` has columns. Name a .npy file.")
    for key, path in {"path": dataset.path, "vectors": dataset.vector_file}.items():
        if check_file and path not in {None, EXAMPLE} and not Path(str(path)).is_file():
            raise CeilError(f"catalog.{name}.{key}: there is no file {path} in {Path.cwd()}.")
