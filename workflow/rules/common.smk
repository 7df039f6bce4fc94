# Input and parameter functions that the rules share.

import re

from ceil.methods import CHOOSES_K, METHODS
from ceil.experiments import forks
from ceil.experiments.code import code_hash
from ceil.experiments.config import NAME
from ceil.experiments.runs import RUN, STAGES, Run

RESULTS = plan.results
RUN_LOGS = f"{RESULTS}/logs/runs/{RUN}"
CATALOG = plan.config.catalog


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
    # Under a rate limit, Snakemake 9.27 starts one more endless timer for each job that ends, and
    # on this grid they come to fill a core. Its default limit never binds here, so that one goes.
    limiter = getattr(workflow.scheduler, "job_rate_limiter", None)
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
    if workflow.local_exec:
        share_local_gpus()
        if plan.config.forks:
            forks.start()


def code_of(script, *modules):
    return code_hash(HERE / "workflow" / "scripts" / f"{script}.py", *modules)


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


def timed_files(wildcards):
    """The files of the stages between the last iteration's clusters and this one's."""
    if CATALOG[wildcards.dataset].divided:
        return []
    earlier = [previous(stage)(wildcards) for stage in list(STAGES)[2:]]
    return [*filter(None, earlier), current("embed")(wildcards)]


def stage_settings(stage):
    return lambda w: plan.stage_settings(stage, w.dataset, w.method, w.variant)


def source_code(wildcards):
    return code_of("read_dataset", CATALOG[wildcards.dataset].reader)


def cluster_code(wildcards):
    chooser = [CHOOSES_K] if CATALOG[wildcards.dataset].k is None else []
    return code_of("cluster", METHODS[wildcards.method].module, *chooser)


def in_place(path):
    """A file named in full is where it is, whatever the default storage."""
    return local(path) if Path(path).is_absolute() else path


def source(name):
    return in_place(plan.source(name))


def datasets_that(divided):
    """A wildcard constraint."""
    names = [name for name, entry in CATALOG.items() if entry.divided == divided]
    return "|".join(map(re.escape, names)) or "(?!)"
