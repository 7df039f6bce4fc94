"""The runs that a config asks for, the settings of each, and where its files go."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from ceil.encoding.spec import EncodingSpec
from ceil.errors import CeilError
from ceil.experiments.clusterers import build
from ceil.experiments.config import BASE, EXAMPLE, LOOP, Overrides, parse_config
from ceil.experiments.sweeps import Variants
from ceil.settings import Settings
from ceil.validation import parse_settings

#: An iteration's stages in order, each with its file.
STAGES = {
    "embed": "embeddings.parquet",
    "cluster": "clusters.parquet",
    "filter": "filtered.parquet",
    "aggregate": "aggregated.parquet",
    "verbalize": "verbalizer.parquet",
    "classify": "classify.safetensors",
}
RUN = "{dataset}/{method}/{variant}/seed{seed}/iter{iteration}"


@dataclass(frozen=True)
class Run:
    dataset: str
    method: str
    variant: str
    seed: int
    iteration: int

    @classmethod
    def of(cls, wildcards: Any) -> "Run":
        names = wildcards.dataset, wildcards.method, wildcards.variant
        return cls(*names, int(wildcards.seed), int(wildcards.iteration))

    @property
    def previous(self) -> "Run":
        return replace(self, iteration=self.iteration - 1)


#: Further files, each with the stage whose settings decide it.
_BESIDE = {"weights": ("cluster", "cluster.safetensors"), "evaluate": ("cluster", "scores.parquet")}


class Plan:
    """Raises `CeilError` on a bad config, so that it fails before any job."""

    def __init__(
        self,
        values: Mapping[str, Any],
        shipped_sweeps: Path | None = None,
        *,
        check_files: bool = True,
    ) -> None:
        self.config = parse_config(values, check_files=check_files)
        self.methods = self.config.known_methods()
        self.results = Path(self.config.results).as_posix()
        folders = [Path(self.config.sweeps), *filter(None, [shipped_sweeps])]
        self.variants = Variants(self.config, folders)
        self._shared = {f.name: values[f.name] for f in fields(Settings) if f.name in values}
        # A grid has tens of thousands of jobs, but few distinct settings.
        self.settings = cache(self._settings)
        self.encoding = cache(self._encoding)
        self.stage_settings = cache(self._stage_settings)
        self.by_key = cache(self._by_key)
        self._owner = cache(self._first_alike)
        parse_settings(self._shared)
        for variant, dataset in product(self.variants.configured, self.config.catalog):
            self.settings(dataset, variant)
        if check_files:
            self.check_clusterers(self.runs())

    def check_clusterers(self, runs: Sequence[Run]) -> None:
        """Make each of the researcher's own clusterers that these runs use."""
        for dataset, method, variant in dict.fromkeys(
            (r.dataset, r.method, r.variant) for r in runs
        ):
            if entry := self._clusterer(dataset, method, variant):
                build(method.removesuffix(LOOP), entry)

    def runs(
        self,
        pairs: Sequence[tuple[str, str]] | None = None,
        datasets: Sequence[str] | None = None,
        seeds: Sequence[int] | None = None,
        most_iterations: int | None = None,
    ) -> list[Run]:
        """Every iteration of these methods and variants; by default, of all in the config.

        A divided dataset has only the last: its jobs run the whole loop.
        """
        config = self.config
        pairs = pairs or list(product(config.methods, self.variants.configured))

        def iterations(dataset: str, method: str) -> range:
            last = self.iterations(method)
            last = last if most_iterations is None else min(last, most_iterations)
            return range(last if config.catalog[dataset].divided else 0, last + 1)

        return [
            Run(dataset, method, variant, seed, iteration)
            for dataset in dict.fromkeys(datasets or config.datasets)
            for method, variant in dict.fromkeys(pairs)
            for seed in dict.fromkeys(seeds or config.seeds)
            for iteration in iterations(dataset, method)
        ]

    def iterations(self, method: str) -> int:
        own, asked = self.methods[method].iterations, self.config.iterations
        if not own or asked is None:
            return own
        return asked.get(method, own) if isinstance(asked, dict) else asked

    def base_value(self, dataset: str, key: str) -> Any:
        """What `base` has for a `stage.key`; the stage may be one of the `clusterers`."""
        stage, _, name = key.partition(".")
        if stage not in self.config.clusterers:
            return getattr(getattr(self.settings(dataset, BASE), stage), name)
        return (self._clusterer(dataset, stage, BASE) or {})["parameters"].get(name, "its default")

    def path(self, stage: str, run: Run) -> str:
        """A stage's file. Variants that are alike in and before the stage share the first's."""
        last = list(STAGES)[-1] if run.iteration else _BESIDE.get(stage, (stage,))[0]
        variant = self._owner(run.dataset, run.method, run.variant, last)
        return self.pattern(stage).format_map(vars(run) | {"variant": variant})

    def pattern(self, stage: str) -> str:
        return f"{self.results}/runs/{RUN}/{STAGES.get(stage) or _BESIDE[stage][1]}"

    def data(self, dataset: str, table: str) -> str:
        return f"{self.results}/data/{dataset}/{table}.parquet"

    def source(self, name: str) -> str:
        dataset = self.config.catalog[name]
        if dataset.path == EXAMPLE:
            return str(Path(__file__).parents[1] / "example.csv")
        return dataset.path or f"{self.results}/downloads/{name}/{dataset.file_name}"

    def encoded(self, run: Run) -> str:
        """The folder of frozen encodings, which methods, variants and seeds share."""
        key, _ = self.encoding(run.dataset, run.method, run.variant)
        return f"{self.results}/encoded/{run.dataset}/{key}"

    def loop_settings(self, dataset: str, method: str, variant: str) -> dict[str, Any]:
        """All that a job which runs the whole loop reads of the config."""
        cluster = self.stage_settings("cluster", dataset, method, variant)
        settings = self.methods[method].settled(self.settings(dataset, variant))
        names = [
            "compute",
            "encoder",
            "scale",
            *(list(STAGES)[2:] * bool(self.methods[method].iterations)),
        ]
        return self.encoding(dataset, method, variant)[1] | {
            "k": cluster["k"],
            "clusterer": cluster.get("clusterer"),
            "sections": cluster["sections"]
            | {name: asdict(getattr(settings, name)) for name in names},
        }

    def pretraining(self, dataset: str, variant: str) -> tuple[str, dict[str, Any]]:
        """The key and the settings of the model that is pretrained further on the dataset."""
        settings = self.settings(dataset, variant)
        english = self.config.catalog[dataset].language == "en"
        encoder = replace(settings.encoder, depth="all", int8=False)
        spec = EncodingSpec.of(encoder, prompted=False, english=english)
        read = {"own": asdict(settings.pretrain), "compute": asdict(settings.compute)}
        return spec.key(read), read | {"spec": asdict(spec)}

    def _by_key(self, dataset: str, key: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """The settings of the encoding, and of the pretraining, that has this key or serves it."""
        for variant in self.variants:
            with suppress(CeilError):
                trained_key, training = self.pretraining(dataset, variant)
                for method in self.methods:
                    encoded_key, encoding = self.encoding(dataset, method, variant)
                    if key in {encoded_key, trained_key}:
                        return encoding, training
        raise CeilError(f"Nothing in the config or the sweeps asks for {dataset}/{key}.")

    def _first_alike(self, dataset: str, method: str, variant: str, last: str) -> str:
        stages = list(STAGES)[: list(STAGES).index(last) + 1]

        def upstream(name: str) -> list[dict[str, Any]]:
            return [self.stage_settings(stage, dataset, method, name) for stage in stages]

        own = upstream(variant)
        for name in self.variants.family(variant):
            with suppress(CeilError):  # An ablation may not suit this config.
                if upstream(name) == own:
                    return name
        return variant

    def _overrides(self, dataset: str, variant: str) -> list[Overrides]:
        return [self.config.per_dataset.get(dataset, {}), self.variants.family(variant)[variant]]

    def _settings(self, dataset: str, variant: str) -> Settings:
        layers = [
            {name: values for name, values in layer.items() if name not in self.config.clusterers}
            for layer in self._overrides(dataset, variant)
        ]
        where = f"per_dataset.{dataset}." if variant == BASE else self.variants.where(variant)
        return parse_settings(self._shared, *layers, where=where)

    def _clusterer(self, dataset: str, method: str, variant: str) -> dict[str, Any] | None:
        """The `class` and `parameters` of a researcher's own clusterer; None for ceil's."""
        if (entry := self.methods[method].estimator) is None:
            return None
        parameters = dict(entry.get("parameters") or {})
        for layer in self._overrides(dataset, variant):
            parameters |= layer.get(method.removesuffix(LOOP), {})
        return {"class": entry["class"], "parameters": parameters}

    def _encoding(self, dataset: str, method: str, variant: str) -> tuple[str, dict[str, Any]]:
        settings = self.settings(dataset, variant)
        english = self.config.catalog[dataset].language == "en"
        prompted = self.methods[method].reads_template(settings.encoder)
        spec = EncodingSpec.of(settings.encoder, prompted=prompted, english=english)
        if settings.pretrain.steps:
            key, _ = self.pretraining(dataset, variant)
            spec = replace(spec, model=f"{self.results}/pretrained/{dataset}/{key}", revision=key)
        compute = asdict(settings.compute)
        return spec.key(compute), {"spec": asdict(spec), "compute": compute}

    def _stage_settings(
        self, stage: str, dataset: str, method: str, variant: str
    ) -> dict[str, Any]:
        """All that a stage reads of the config, as plain values that Snakemake can compare."""
        settings = self.settings(dataset, variant)
        read: dict[str, Any] = {"compute": asdict(settings.compute)}
        if stage in {"embed", "cluster", "classify"}:
            read["encoding"] = self.encoding(dataset, method, variant)[0]
            read["vector"], read["normalize"] = settings.encoder.vector, settings.encoder.normalize
        if stage == "embed" and self.config.catalog[dataset].divided:
            read["scale"] = asdict(settings.scale)
        if stage == "cluster":
            k = self.config.catalog[dataset].k
            sections = sorted({self.methods[method].section, *([] if k else ["graph"])})
            if entry := self._clusterer(dataset, method, variant):
                read["clusterer"], sections = entry, []
            read["k"], read["gated"] = k, self.methods[method].gated
            read["sections"] = {name: asdict(getattr(settings, name)) for name in sections}
        elif stage != "embed":
            read["own"] = asdict(getattr(self.methods[method].settled(settings), stage))
        return read
