# What the rules share: paths, input and parameter functions, and resources.

import os
import re

from ceil.encoding.cache import disk_budget
from ceil.experiments import worker
from ceil.experiments.code import code_hash, own_code_hash
from ceil.experiments.config import NAME
from ceil.experiments.hardware import SHARED, local_gpus
from ceil.experiments.plan import RUN, STAGES, Run

RESULTS = plan.results
RUN_LOGS = f"{RESULTS}/logs/runs/{RUN}"
CATALOG = plan.config.catalog
METHODS = plan.methods


wildcard_constraints:
    dataset="|".join(map(re.escape, CATALOG)),
    method="|".join(map(re.escape, METHODS)),
    variant=r"[^/]+",
    seed=r"0|[1-9]\d*",
    iteration=r"0|[1-9]\d*",
    key=r"[^/]+",
    sample=r"\d+",
    size=r"\d+",
    part=r"0|[1-9]\d*",
    shard=r"[1-9]\d*",
    sweep=NAME,
    study=rf"\w+|sweeps/{NAME}",


# Too small to queue for; and a cluster's nodes may have no network.
localrules:
    download,
    evaluate,


onstart:
    if workflow.local_exec:
        share_local_gpus()
        if plan.config.forks:
            worker.start()


def code_of(script, *modules, without=()):
    path = HERE / "workflow" / "scripts" / f"{script}.py"
    return code_hash(path, *modules, without=without)


def settings_of(wildcards):
    return plan.settings(wildcards.dataset, wildcards.get("variant", "base"))


def texts(wildcards):
    return plan.data(wildcards.dataset, "texts")


def truth(wildcards):
    labelled = CATALOG[wildcards.dataset].labelled
    return plan.data(wildcards.dataset, "truth") if labelled else []


def encoded(wildcards):
    return plan.encoded(Run.of(wildcards))


def word_vectors(wildcards):
    """The user's file of word vectors, where a baseline may read one."""
    path = plan.settings(wildcards.dataset, wildcards.variant).baselines.word_vectors
    return in_place(path) if path and METHODS[wildcards.method].baseline else []


def pretrained(wildcards):
    """The folder of an encoding's model, where that is pretrained further on the dataset."""
    encoding, training = plan.by_key(wildcards.dataset, wildcards.key)
    return encoding["spec"]["model"] if training["own"]["steps"] else []


def current(stage):
    return lambda wildcards: plan.path(stage, Run.of(wildcards))


def previous(stage, only=lambda run: True):
    """The stage's file of the iteration before, where there is one and `only` holds."""

    def path(wildcards):
        run = Run.of(wildcards)
        return plan.path(stage, run.previous) if run.iteration and only(run) else []

    return path


def looks_back(run):
    """Whether clustering needs the last clusters: to fall back on, or for the K that it chose."""
    return METHODS[run.method].gated or CATALOG[run.dataset].k is None


def asks_for_merged(run):
    """Whether K is the number of classes that the last aggregation left."""
    return plan.settings(run.dataset, run.variant).aggregate.next_k == "merged"


def encoded_for_voters(wildcards):
    """The encodings, where the filter's voters are the frozen neighbours."""
    own = METHODS[wildcards.method].settled(settings_of(wildcards)).filter
    return encoded(wildcards) if own.frozen else []


def timed_files(wildcards):
    """The files of the stages between the last iteration's clusters and this one's."""
    if CATALOG[wildcards.dataset].divided:
        return []
    earlier = [previous(stage)(wildcards) for stage in list(STAGES)[2:]]
    return [*filter(None, earlier), current("embed")(wildcards)]


def stage_settings(stage):
    return lambda w: plan.stage_settings(stage, w.dataset, w.method, w.variant)


def source_code(wildcards):
    """The benchmarks' own formats do not go through the readers of users' tables."""
    unused = () if CATALOG[wildcards.dataset].format == "table" else ("ceil.io",)
    return code_of("read_dataset", without=unused)


def method_code(script):
    """The script's code and the method's, with that of the researcher's own clusterer."""

    def code(wildcards):
        method = METHODS[wildcards.method]
        if method.estimator is not None:
            own = own_code_hash(method.estimator["class"])
            return code_of(script, method.module) + own
        return code_of(script, method.module)

    return code


def in_place(path):
    """A file named in full is where it is, whatever the default storage."""
    return local(path) if Path(path).is_absolute() else path


def source(name):
    return in_place(plan.source(name))


def datasets_that(divided):
    """A wildcard constraint."""
    names = [name for name, entry in CATALOG.items() if entry.divided == divided]
    return "|".join(map(re.escape, names)) or "(?!)"


PARTS = f"{RESULTS}/data/{{dataset}}/parts-{{sample}}-{{size}}.parquet"
GROUP = f"{RESULTS}/runs/{RUN}/groups/{{part}}"


def loop_settings(wildcards):
    return plan.loop_settings(wildcards.dataset, wildcards.method, wildcards.variant)


def pretrained_for_run(wildcards):
    trained = settings_of(wildcards).pretrain.steps
    return loop_settings(wildcards)["spec"]["model"] if trained else []


def division(wildcards):
    scale = settings_of(wildcards).scale
    return {"dataset": wildcards.dataset, "sample": scale.sample, "size": scale.shard}


def parts(wildcards):
    return PARTS.format(**division(wildcards))


def shards(wildcards):
    """Every group's sample and shards, which are known once the dataset is divided."""
    from ceil.experiments.tables import read_about

    path = checkpoints.divide.get(**division(wildcards)).output[0]
    with path.open("rb"):  # Fetches it, where files are in remote storage.
        last_shards = read_about(str(path))["last_shards"]
    return [
        f"{GROUP}/shard{shard}.parquet".format(**wildcards, part=part)
        for part, last in enumerate(last_shards.values())
        for shard in range(last + 1)
    ]


# What a job asks for. Memory, disk and runtime grow with its inputs, and with each retry.


def growing(least, each_mb):
    """`least`, a number or a function of the wildcards, plus `each_mb` for each MB of input."""

    def amount(wildcards, input, attempt):
        base = least(wildcards) if callable(least) else least
        return attempt * round(base + each_mb * input.size_mb)

    return amount


def memory(least, each_mb=10):
    return growing(least, each_mb)


def minutes(least, each_mb=0.2):
    return growing(least, each_mb)


def disk(wildcards, input, attempt):
    """Room for a job that copies or makes encodings, beside its other files.

    Snakemake gives a folder no size, so theirs is reckoned from the files that hold the texts.
    """
    sizes = dict(zip(input, input.size_files_mb))
    names = "texts", "parts", "train", "test", "sources"
    texts_mb = sum(sizes[path] for path in flatten([input.get(n, []) for n in names]))
    # The budget covers token states; as much again is for vectors and weights.
    encodings_mb = min(2000 * texts_mb, 2 * disk_budget() / 1e6)
    if input.get("encoded") == []:  # This job of the rule does without them.
        encodings_mb = 0
    return attempt * round(4000 + 2 * input.size_mb + encodings_mb)


#: The resources of a job that only reads and writes tables.
SMALL = {"mem_mb": memory(1000), "runtime": minutes(5)}


def by_depth(cached, every_layer):
    """A resource of a job that tunes the encoder."""

    def amount(wildcards):
        return every_layer if settings_of(wildcards).encoder.depth == "all" else cached

    return amount


def cluster_memory(wildcards, input, attempt):
    if wildcards.method.startswith("HAC_SD"):
        # Two distances for each pair of texts, where a MB of vectors is some 650 texts.
        sizes = dict(zip(input, input.size_files_mb))
        return attempt * round(2500 + 3.5 * sizes[input.embeddings] ** 2)
    return memory(by_depth(2500, 24000), 20)(wildcards, input, attempt)


def group_memory(wildcards):
    if wildcards.method.startswith("HAC_SD"):
        return 2500 + 8 * division(wildcards)["sample"] ** 2 / 1e6
    return by_depth(4000, 24000)(wildcards)


def run_threads(wildcards):
    return settings_of(wildcards).compute.threads


def gpus(runs_encoder=lambda wildcards: True):
    """The `gpu` resource. None leaves it off the job."""

    def amount(wildcards):
        count = plan.config.gpus
        if count is None and plan.config.compute.device in {"auto", "cuda"}:
            count = int(not workflow.local_exec or bool(local_gpus()))
        return count if count and runs_encoder(wildcards) else None

    return amount


def share_local_gpus():
    """Snakemake then starts no more such jobs than there are GPUs, and each locks its own."""
    if names := local_gpus():
        os.environ[SHARED] = ",".join(names)
        if "gpu" not in workflow.global_resources:
            workflow.register_resource("gpu", len(names))
