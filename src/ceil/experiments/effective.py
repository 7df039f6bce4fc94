"""Which settings a run never reads, and why. They rerun nothing, and no sweep may vary them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ceil.base.own import OWN_KEYS, is_import_path
from ceil.base.settings import Settings
from ceil.cluster.methods import Method
from ceil.experiments.config import Dataset


@dataclass(frozen=True)
class Unread:
    #: Each is a `stage.key`, or a stage for all its keys. Spaces part them.
    keys: str
    #: Ends the sentence "The method never reads this, as …".
    reason: str
    #: Other settings, by `stage.key`, that lift this reason.
    remedy: Mapping[str, Any] = field(default_factory=dict)


_DEFAULTS = Settings()
_LOOP = "filter aggregate verbalize classify"
#: Choosing K on the graph takes none of these.
_PARTITION = "graph.readouts graph.skew graph.refinements graph.balance"
#: The baselines that read each key.
_BASELINE_READERS = {
    "word_vectors": {"stcc", "self_train", "hac_sd", "hac_sd_ic"},
    "drop_stop_words": {"tfidf", "stcc", "self_train", "hac_sd", "hac_sd_ic"},
    "bow_drop_stop_words": {"bow"},
    "features": {"bow", "tfidf"},
    "restarts": {"bow", "tfidf", "stcc", "self_train"},
    "epochs": {"stcc", "self_train"},
    "rounds": {"hac_sd_ic"},
}


def without_unread(
    settings: Settings,
    method: Method,
    dataset: Dataset | None = None,
    iterations: int | None = None,
) -> Settings:
    """The settings with the default for each value that the run never reads.

    Some defaults are left open, so `Method.settled` comes after this.
    """
    resets: dict[str, dict[str, Any]] = {}
    for path in unread(settings, method, dataset, iterations):
        stage, key = path.split(".")
        resets.setdefault(stage, {})[key] = getattr(getattr(_DEFAULTS, stage), key)
    stages = {stage: replace(getattr(settings, stage), **own) for stage, own in resets.items()}
    return replace(settings, **stages)


def unread(
    settings: Settings,
    method: Method,
    dataset: Dataset | None = None,
    iterations: int | None = None,
) -> dict[str, Unread]:
    """Each `stage.key` that the run never reads, with the broadest reason.

    Without a dataset or a number of iterations, those that no such run reads.
    """
    loops = bool(method.iterations) and iterations != 0
    found: dict[str, Unread] = {}
    for cause in (
        *_of_clusterers(settings, method, dataset),
        *_of_encoder(settings, method, dataset, loops),
        *_of_loop(settings, method, loops),
        *_of_parameters(settings),
    ):
        for name in cause.keys.split():
            for path in [name] if "." in name else _keys_of(name).split():
                found.setdefault(path, cause)
    return found


def _keys_of(stage: str, but: str = "") -> str:
    return " ".join(f"{stage}.{key}" for key in vars(getattr(_DEFAULTS, stage)) if key != but)


def _because(
    settings: Settings, path: str, keys: str, remedy: Any, also: Mapping[str, Any] = {}
) -> Unread:
    """For keys that the value at `path` leaves unread, and `remedy` there would not."""
    stage, key = path.split(".")
    value = getattr(getattr(settings, stage), key)
    reason = f"{path} is {'empty' if value is None else value}"
    return Unread(keys, reason, {path: remedy, **also})


def _chooses_k(method: Method, dataset: Dataset | None) -> bool:
    return method.estimator is None and (dataset is None or dataset.k is None)


def _of_clusterers(settings: Settings, method: Method, dataset: Dataset | None) -> Iterator[Unread]:
    if method.imported:
        yield Unread(" ".join(vars(settings)), "it is another tool's clusters")
    others = {"kmeans", "gmm", "sccl", "cdcc", "baselines"} - {method.section}
    own = f"its clusterer's settings are under `{method.section}`"
    yield Unread(" ".join(others), own if method.estimator is None else "it has its `parameters`")
    if method.section != "graph":
        keys = _PARTITION if _chooses_k(method, dataset) else "graph"
        yield Unread(keys, "it does not cluster with GRAPH")
    elif not settings.graph.refinements:
        yield _because(settings, "graph.refinements", "graph.balance", _DEFAULTS.graph.refinements)
    if method.baseline:
        for key, readers in _BASELINE_READERS.items():
            if method.baseline not in readers:
                yield Unread(f"baselines.{key}", "that is for other baselines")
    if method.trains:
        yield from _of_contrastive(settings, method.section)
    if dataset and not dataset.divided:
        yield Unread("scale", "the dataset is neither `streamed` nor grouped")


def _of_contrastive(settings: Settings, stage: str) -> Iterator[Unread]:
    own = getattr(settings, stage)

    def because(key: str, keys: str, remedy: Any, also: Mapping[str, Any] = {}) -> Unread:
        paths = " ".join(f"{stage}.{name}" for name in keys.split())
        return _because(settings, f"{stage}.{key}", paths, remedy, also)

    if own.views != "substitution":
        whole = {} if settings.encoder.depth == "all" else {"encoder.depth": "all"}
        yield because("views", "first_augmenter second_augmenter", "substitution", whole)
    if own.views == "dropout" and settings.encoder.depth == "all":
        reason = f"encoder.depth is all, where {stage}.views dropout takes the model's own rate"
        yield Unread(f"{stage}.noise", reason, {f"{stage}.views": "words"})
    if not own.neighbours:
        yield because("neighbours", "hops lexical_weight smooth", _DEFAULTS.sccl.neighbours)
    if not own.contrast_weight:
        yield because("contrast_weight", "temperature", 1)
    if not own.cluster_weight:
        yield because("cluster_weight", "reduction", 1)
        if not own.loss and not getattr(own, "category_weight", 0):
            heads = "" if own.projection else "head_rate"
            yield because("cluster_weight", f"alpha sharpness {heads}", 1)
    if stage == "cdcc" and not own.category_weight:
        yield because("category_weight", "theta", 1)


def _of_encoder(
    settings: Settings, method: Method, dataset: Dataset | None, loops: bool
) -> Iterator[Unread]:
    encoder, compute, tunes = settings.encoder, settings.compute, method.trains or loops
    devices = _keys_of("compute", but="threads")
    # A divided dataset's clusters get names, which takes the encoder.
    if method.baseline and dataset and not (dataset.divided or _chooses_k(method, dataset)):
        yield Unread(f"encoder pretrain {devices}", "it uses no encoder")
    if dataset and dataset.vectors:
        keys = _keys_of("encoder", but="normalize")
        yield Unread(f"{keys} pretrain {devices}", "the dataset has its own vectors")
    if dataset:
        keys = "encoder.multilingual_model encoder.multilingual_revision"
        if dataset.language != "en":
            keys = "encoder.model encoder.revision"
        yield Unread(keys, f"the dataset's language is {dataset.language}")

    template = "encoder.template encoder.count_template"
    if not method.prompted:
        yield Unread(f"{template} encoder.prompted", "it reads the plain text")
    elif not method.reads_template(encoder):
        yield _because(settings, "encoder.prompted", template, True)

    if not tunes:
        keys = "encoder.depth encoder.layers encoder.vector compute.mixed_vectors"
        yield Unread(keys, "it does not tune the encoder" + " in 0 iterations" * method.tunes)
    elif encoder.depth == "all":
        yield _because(settings, "encoder.depth", "encoder.layers", "top")
    elif encoder.depth == "stream":
        yield _because(settings, "encoder.depth", "compute.mixed_vectors", "top")
    if not compute.mixed_precision:
        yield _because(settings, "compute.mixed_precision", "compute.mixed_vectors", True)
    if compute.device == "cpu" and not tunes:
        yield Unread("compute.mixed_precision", "a CPU uses it only to tune")
    if not tunes and not settings.pretrain.steps:
        yield Unread("compute.deterministic", "it trains no encoder")
    if compute.device in {"cpu", "mps"}:
        yield _because(settings, "compute.device", "compute.deterministic", "cuda")

    if not settings.pretrain.steps:
        yield _because(settings, "pretrain.steps", _keys_of("pretrain", but="steps"), 200)
    elif not settings.pretrain.head_steps:
        steps = _DEFAULTS.pretrain.head_steps
        yield _because(settings, "pretrain.head_steps", "pretrain.head_learning_rate", steps)


def _of_loop(settings: Settings, method: Method, loops: bool) -> Iterator[Unread]:
    if not loops:
        yield Unread(_LOOP, "it runs 0 iterations" if method.iterations else "it has no loop")
    if settings.filter.method != "neighbours":
        keys = "filter.neighbours filter.agreement filter.least filter.frozen"
        yield _because(settings, "filter.method", keys, "neighbours")
    if settings.filter.method != "search":
        yield _because(settings, "filter.method", "filter.beta filter.mode", "search")

    if settings.aggregate.method != "spread":
        keys = "aggregate.closeness aggregate.exchange"
        yield _because(settings, "aggregate.method", keys, "spread")
    if settings.aggregate.method != "delta":
        yield _because(settings, "aggregate.method", "aggregate.delta", "delta")
    # One's own clusterer may find another K than it is asked for, and one's own filter leave fewer.
    keeps_k = method.estimator is None and not is_import_path(settings.filter.method)
    if settings.aggregate.method == "none" and keeps_k:
        yield _because(settings, "aggregate.method", "aggregate.next_k", "spread")

    if settings.classify.head == "mlp":
        loss = "" if is_import_path(settings.classify.loss) else "classify.loss"
        keys = f"verbalize classify.reads classify.backend {loss}"
        yield _because(settings, "classify.head", keys, "prompt")
    if settings.verbalize.method != "tfidf":
        yield _because(settings, "verbalize.method", "verbalize.unit", "tfidf")
    if settings.encoder.vector == "mask":
        yield _because(settings, "encoder.vector", "classify.reads", "residual")
    if settings.encoder.depth == "all":
        yield _because(settings, "encoder.depth", "classify.noise", "top")


def _of_parameters(settings: Settings) -> Iterator[Unread]:
    for stage, key in OWN_KEYS.items():
        if not is_import_path(getattr(getattr(settings, stage), key)):
            yield _because(settings, f"{stage}.{key}", f"{stage}.parameters", "module.function")
