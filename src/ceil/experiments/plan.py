"""The runs that a config asks for, the settings of each, and where its files go."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from ceil.base.errors import CeilError
from ceil.base.own import OWN_KEYS, own_function, own_path
from ceil.base.settings import GraphSettings, Settings
from ceil.base.validation import parse_settings
from ceil.cluster.methods import LOOP
from ceil.encoding.spec import EncodingSpec
from ceil.experiments.clusterers import build, use_working_folder
from ceil.experiments.config import BASE, EXAMPLE, Overrides, parse_config
from ceil.experiments.effective import without_unread
from ceil.experiments.sweeps import Variants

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
_BESIDE = {
    "weights": ("cluster", "cluster.safetensors"),
    "space": ("cluster", "vectors.parquet"),
    "evaluate": ("cluster", "scores.parquet"),
}
#: The baselines that read word vectors, by their functions.
_ON_WORD_VECTORS = {"stcc", "self_train", "hac_sd"}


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
        self.effective = cache(self._effective)
        self._owner = cache(self._first_alike)
        use_working_folder()
        parse_settings(self._shared)
        for variant, dataset in product(self.variants.configured, self.config.catalog):
            self.settings(dataset, variant)
        if check_files:
            self.check_clusterers(self.runs())

    def check_clusterers(self, runs: Sequence[Run]) -> None:
        """Find all of the researcher's own that these runs use: code, vectors and clusters."""
        for dataset, method, variant in dict.fromkeys(
            (r.dataset, r.method, r.variant) for r in runs
        ):
            if entry := self.clusterer(dataset, method, variant):
                build(method.removesuffix(LOOP), entry)
            for stage in OWN_KEYS:
                section = getattr(self.effective(dataset, method, variant), stage)
                if own_path(stage, vars(section)):
                    takes_texts = {"texts": ()} if stage in {"filter", "aggregate"} else {}
                    own_function(stage, section, **takes_texts)
            if self.config.catalog[dataset].vectors and self.methods[method].tunes:
                raise CeilError(
                    f"{method} tunes the encoder, and {dataset} has vectors of its own in the "
                    "encoder's place. Leave out the method, or the dataset's `vectors`."
                )
            if self.config.catalog[dataset].divided and self.methods[method].imported:
                raise CeilError(f"{method}: {dataset} is grouped or streamed. Leave one out.")
        for run in runs:
            own = self.methods[run.method].imported
            if own and not Path(path := own.file(run.dataset, run.seed)).is_file():
                raise CeilError(f"assignments.{run.method}: there is no {path} in {Path.cwd()}.")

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

    def path(self, stage: str, run: Run) -> str:
        """A stage's file. Variants that are alike in and before the stage share the first's.

        A CEIL row also starts from its base row's clusters, where that is run and is the same.
        """
        last = list(STAGES)[-1] if run.iteration else _BESIDE.get(stage, (stage,))[0]
        method, variant = self._owner(run.dataset, run.method, run.variant, last)
        folder = RUN.format_map(vars(run) | {"method": method, "variant": variant})
        return f"{self.results}/runs/{folder}/{STAGES.get(stage) or _BESIDE[stage][1]}"

    def vectors(self, run: Run) -> str | None:
        """The file of vectors that a run's clusterer is given. Iteration 0's serves all runs."""
        if not self.reads_vectors(run.dataset, run.method):
            return None
        # SCCL and CDCC run the tuned encoder themselves.
        if run.iteration and not self.methods[run.method].trains:
            return self.path("embed", run)
        scale = "unit" if self.settings(run.dataset, run.variant).encoder.normalize else "raw"
        if self.config.catalog[run.dataset].vectors:
            return self.data(run.dataset, f"vectors-{scale}")
        key, _ = self.encoding(run.dataset, run.method, run.variant)
        return f"{self.results}/frozen/{run.dataset}/{key}/vectors-{scale}.parquet"

    def reads_vectors(self, dataset: str, method: str) -> bool:
        """A baseline does only to choose K."""
        entry, own = self.config.catalog[dataset], self.methods[method]
        return not own.imported and (not own.baseline or entry.k is None or entry.divided)

    def neighbours(self, stage: str, run: Run) -> str | None:
        """The file of frozen neighbours that `cluster` or `filter` reads, if it does."""
        method = self.methods[run.method]
        settings = self.effective(run.dataset, run.method, run.variant)
        count, weight = 0, GraphSettings.lexical_weight
        if stage == "filter" and settings.filter.frozen:
            count = settings.filter.neighbours
        elif stage == "cluster" and method.trains:
            own = getattr(settings, method.section)
            count, weight = own.neighbours, own.lexical_weight
        if not count:
            return None
        key, _ = self.encoding(run.dataset, run.method, run.variant)
        return f"{self.results}/frozen/{run.dataset}/{key}/neighbours-{count}-{weight}.parquet"

    def words(self, run: Run) -> str | None:
        """The file of word vectors that a baseline reads, if it does. Four rows share one."""
        if self.methods[run.method].baseline not in _ON_WORD_VECTORS:
            return None
        variant = self._first(run.variant, lambda name: self.word_settings(run.dataset, name))
        return f"{self.results}/words/{run.dataset}/{variant}/seed{run.seed}.parquet"

    def word_settings(self, dataset: str, variant: str) -> dict[str, Any]:
        settings = self.settings(dataset, variant)
        own = {key: vars(settings.baselines)[key] for key in ("word_vectors", "drop_stop_words")}
        return {"compute": {"threads": settings.compute.threads}, "own": own}

    def data(self, dataset: str, table: str) -> str:
        return f"{self.results}/data/{dataset}/{table}.parquet"

    def source(self, name: str) -> str:
        dataset = self.config.catalog[name]
        if dataset.path == EXAMPLE:
            return str(Path(__file__).parents[1] / "example.csv")
        if dataset.upstream:
            return f"{self.results}/samples/{name}.tsv"
        return dataset.path or f"{self.results}/downloads/{name}/{dataset.file_name}"

    def encoded(self, run: Run) -> str:
        """The folder of frozen encodings, which methods, variants and seeds share."""
        if self.config.catalog[run.dataset].vectors:
            raise CeilError(f"This target runs the encoder, and {run.dataset} has its own vectors.")
        key, _ = self.encoding(run.dataset, run.method, run.variant)
        return f"{self.results}/encoded/{run.dataset}/{key}"

    def loop_settings(self, dataset: str, method: str, variant: str) -> dict[str, Any]:
        """All that a job which runs the whole loop reads of the config."""
        cluster = self.stage_settings("cluster", dataset, method, variant)
        settings = self.effective(dataset, method, variant)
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
        return spec.key(read["own"], self._decisive(dataset, variant)), read | {
            "spec": asdict(spec)
        }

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

    def _first_alike(self, dataset: str, method: str, variant: str, last: str) -> tuple[str, str]:
        """The method and the variant whose folder holds a run's files up to the stage `last`."""
        stages = list(STAGES)[: list(STAGES).index(last) + 1]

        def upstream(row: str, name: str) -> list[dict[str, Any]]:
            return [self.stage_settings(stage, dataset, row, name) for stage in stages]

        plain = method.removesuffix(LOOP)
        shares = last == "cluster" and not self.config.catalog[dataset].divided
        if shares and plain in self.config.methods:
            method = plain if upstream(plain, variant) == upstream(method, variant) else method
        return method, self._first(variant, lambda name: upstream(method, name))

    def _first(self, variant: str, read: Callable[[str], Any]) -> str:
        """The first of the variant's family of which the same is `read`."""
        own = read(variant)
        for name in self.variants.family(variant):
            with suppress(CeilError):  # An ablation may not suit this config.
                if read(name) == own:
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

    def clusterer(self, dataset: str, method: str, variant: str) -> dict[str, Any] | None:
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
        key = spec.key(self._decisive(dataset, variant))
        return key, {"spec": asdict(spec), "compute": compute}

    def _decisive(self, dataset: str, variant: str) -> dict[str, Any]:
        """`compute`, for a folder's name. The device counts only where a variant changes it."""
        own, base = (asdict(self.settings(dataset, name).compute) for name in (variant, BASE))
        return own | {"device": None} if own["device"] == base["device"] else own

    def _effective(self, dataset: str, method: str, variant: str) -> Settings:
        """The settings as the run reads them, so that one which it ignores reruns nothing."""
        given, own = self.settings(dataset, variant), self.methods[method]
        anywhere = replace(given, compute=replace(given.compute, device="auto"))
        read = without_unread(anywhere, own, self.config.catalog[dataset])
        device = given.compute.device if self.reads_vectors(dataset, method) else "auto"
        return own.settled(replace(read, compute=replace(read.compute, device=device)))

    def _stage_settings(
        self, stage: str, dataset: str, method: str, variant: str
    ) -> dict[str, Any]:
        """All that a stage reads of the config, as plain values that Snakemake can compare."""
        entry, own = self.config.catalog[dataset], self.methods[method]
        if own.imported:
            return {"column": own.imported.column}
        settings = self.effective(dataset, method, variant)
        read: dict[str, Any] = {"compute": asdict(settings.compute)}
        if stage in {"embed", "cluster", "classify"} and self.reads_vectors(dataset, method):
            read["normalize"] = settings.encoder.normalize
            if not entry.vectors:
                read["encoding"] = self.encoding(dataset, method, variant)[0]
                read["vector"] = settings.encoder.vector
        if stage == "embed" and entry.divided:
            read["scale"] = asdict(settings.scale)
        if stage == "cluster":
            sections = sorted({own.section, *([] if entry.k else ["graph"])})
            if clusterer := self.clusterer(dataset, method, variant):
                read["clusterer"], sections = clusterer, []
            read["k"], read["gated"] = entry.k, own.gated
            read["sections"] = {name: asdict(getattr(settings, name)) for name in sections}
        elif stage != "embed":
            read["own"] = asdict(getattr(settings, stage))
        return read
