# What the rules share: their wildcards, and the functions that give their inputs and parameters.
# Every rule has two parameters, `settings` and `code`. With its inputs, they decide when it reruns.

import re
from dataclasses import asdict

from ceil.base.files import checksum
from ceil.experiments import worker
from ceil.experiments.code import code_hash, own_code_hash
from ceil.experiments.config import NAME, prepared_file
from ceil.experiments.plan import STAGES, Run
from ceil.base.own import own_path

CATALOG = plan.config.catalog
METHODS = plan.methods
#: Imported by jobs that call them only to choose K, and only to run the encoder.
GRAPH_CODE, TUNING_CODE = ("ceil.cluster.graph",), ("ceil.train.tunable",)


def one_of(names):
    """A wildcard constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


def datasets_that(divided):
    return one_of(name for name, entry in CATALOG.items() if entry.divided == divided)


def methods_that(holds):
    return one_of(name for name, method in METHODS.items() if holds(method))


wildcard_constraints:
    dataset=one_of(CATALOG),
    method=one_of(METHODS),
    variant=r"[^/]+",
    seed=r"0|[1-9]\d*",
    iteration=r"0|[1-9]\d*",
    key=r"[^/]+",
    scale="unit|raw",
    sample=r"\d+",
    size=r"\d+",
    part=r"0|[1-9]\d*",
    shard=r"[1-9]\d*",
    sweep=NAME,
    study=rf"\w+|sweeps/{NAME}|comparisons/[^/]+/[^/]+",


onstart:
    if workflow.local_exec:
        share_local_gpus()
        # With a limit on its rate, the scheduler wakes once a second for each job that has ended.
        workflow.scheduler.job_rate_limiter = None
        if plan.config.forks:
            worker.start()


def code_of(script, *modules, without=(), own=()):
    """Hashes of ceil's code in a job, and of the researcher's `own` import paths."""
    path = ROOT / "workflow" / "scripts" / f"{script}.py"
    hashes = {name: own_code_hash(name) for name in own if name}
    return {"ceil": code_hash(path, *modules, without=without)} | hashes


def stage_settings(stage):
    return lambda w: plan.stage_settings(stage, w.dataset, w.method, w.variant)


def stage_code(stage):
    """For a stage of the loop after `cluster`, which may be the researcher's own."""

    def code(wildcards):
        own = own_path(stage, stage_settings(stage)(wildcards)["own"])
        return code_of(stage, own=[own])

    return code


def method_code(script):
    """The script's code and the method's, with any that is the researcher's own."""

    def code(wildcards):
        method, variant = METHODS[wildcards.method], wildcards.get("variant", "base")
        settings = plan.effective(wildcards.dataset, wildcards.method, variant)
        stages = [method.section] * method.trains
        if script == "fit_group":
            stages += list(STAGES)[2:]
        own = [own_path(stage, vars(getattr(settings, stage))) for stage in stages]
        unused = () if method.trains else TUNING_CODE
        if method.estimator is not None:
            own.append(method.estimator["class"])
        if method.section != "graph" and CATALOG[wildcards.dataset].k:
            unused += GRAPH_CODE
        unused = () if script == "fit_group" else unused
        return code_of(script, method.module, without=unused, own=own)

    return code


def source_code(script):
    """The benchmarks' own formats go through no reader of users' tables, and no cleaning."""

    def code(wildcards):
        entry = CATALOG[wildcards.dataset]
        unused = () if entry.format == "table" else ("ceil.io", "ceil.io.*")
        unused += ("ceil.text.cleaning", "ceil.text.duplicates") * entry.raw
        return code_of(script, without=unused)

    return code


def encoding_code(wildcards):
    int8 = plan.by_key(wildcards.dataset, wildcards.key)[0]["spec"]["int8"]
    return code_of("encode", without=() if int8 else TUNING_CODE)


def settings_of(wildcards):
    return plan.settings(wildcards.dataset, wildcards.get("variant", "base"))


def in_place(path):
    """A file named in full is where it is, whatever the default storage."""
    return local(path) if Path(path).is_absolute() else path


def source(wildcards):
    return in_place(plan.source(wildcards.dataset))


def is_prepared(name):
    """Whether a dataset's prepared sample is at hand: in `CEIL_DATA`, or copied from there."""
    entry, copy = CATALOG[name], Path(plan.source(name))
    if prepared_file(entry.file):
        return True
    return bool(
        entry.sha256 and copy.is_file() and checksum(copy) == entry.sha256.lower()
    )


def sample_settings(wildcards):
    """With a `sha256`, the job's file is as good as its checksum."""
    entry = CATALOG[wildcards.dataset]
    sha256 = entry.sha256 if is_prepared(wildcards.dataset) else None
    return {"file": entry.file, "sha256": sha256, "upstream": asdict(entry.upstream)}


def truth(wildcards):
    labelled = CATALOG[wildcards.dataset].labelled
    return plan.data(wildcards.dataset, "truth") if labelled else []


def of_run(file, *arguments):
    """The file that a method of the plan names for the job's run, where there is one."""
    return lambda wildcards: file(*arguments, Run.of(wildcards)) or []


def encoded_to_tune(wildcards):
    tunes = METHODS[wildcards.method].tunes
    return plan.encoded(Run.of(wildcards)) if tunes else []


def word_vectors(wildcards):
    """The user's file of word vectors, where the job may read one."""
    path = settings_of(wildcards).baselines.word_vectors
    reads = "method" not in wildcards.keys() or METHODS[wildcards.method].baseline
    return in_place(path) if path and reads else []


def pretrained(wildcards):
    """The folder of an encoding's model, where that is pretrained further on the dataset."""
    encoding, training = plan.by_key(wildcards.dataset, wildcards.key)
    return encoding["spec"]["model"] if training["own"]["steps"] else []


def current(stage):
    """The stage's file, which may lie with a variant or a method that is alike so far."""
    return of_run(plan.path, stage)


def previous(stage, only=lambda run: True):
    """The stage's file of the iteration before, where there is one and `only` holds."""

    def path(wildcards):
        run = Run.of(wildcards)
        return plan.path(stage, run.previous) if run.iteration and only(run) else []

    return path


def is_gated(run):
    return METHODS[run.method].gated


def looks_back(run):
    """Whether clustering needs the last clusters: to fall back on, or for the K that it chose."""
    return is_gated(run) or CATALOG[run.dataset].k is None


def asks_for_merged(run):
    """Whether K is the number of classes that the last aggregation left."""
    settings = plan.effective(run.dataset, run.method, run.variant)
    return settings.aggregate.next_k == "merged"


def clustered_vectors(wildcards):
    """SCCL, CDCC and GRAPH cluster vectors of their own making."""
    run, method = Run.of(wildcards), METHODS[wildcards.method]
    own = method.trains or method.section == "graph"
    return plan.path("space", run) if own else plan.vectors(run)


def baseline_start(wildcards):
    """HAC_SD_IC mends HAC_SD's clusters."""
    run = Run.of(wildcards)
    start = Run(run.dataset, "HAC_SD", run.variant, run.seed, 0)
    return plan.path("cluster", start) if run.method == "HAC_SD_IC" else []


def assigned(wildcards):
    entry = METHODS[wildcards.method].imported
    return in_place(entry.file(wildcards.dataset, int(wildcards.seed)))


def assignment_settings(wildcards):
    dataset = CATALOG[wildcards.dataset].source_settings("text")
    return stage_settings("cluster")(wildcards) | {"dataset": dataset}


def vector_file(wildcards):
    path = CATALOG[wildcards.dataset].vector_file
    return in_place(path) if path else []


def loop_settings(wildcards):
    return plan.loop_settings(wildcards.dataset, wildcards.method, wildcards.variant)


def pretrained_for_run(wildcards):
    trained = settings_of(wildcards).pretrain.steps
    return loop_settings(wildcards)["spec"]["model"] if trained else []


def division(wildcards):
    scale = settings_of(wildcards).scale
    return {"dataset": wildcards.dataset, "sample": scale.sample, "size": scale.shard}


def parts(wildcards):
    path = "data/{dataset}/parts-{sample}-{size}.parquet".format(**division(wildcards))
    return f"{plan.results}/{path}"


def shards(wildcards):
    """Every group's sample and shards, which are known once the dataset is divided."""
    from ceil.experiments.tables import read_about

    path = checkpoints.divide.get(**division(wildcards)).output[0]
    with path.open("rb"):  # Fetches it, where files are in remote storage.
        last_shards = read_about(str(path))["last_shards"]
    run = "runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}"
    return [
        f"{plan.results}/{run.format(**wildcards)}/groups/{part}/shard{shard}.parquet"
        for part, last in enumerate(last_shards.values())
        for shard in range(last + 1)
    ]
