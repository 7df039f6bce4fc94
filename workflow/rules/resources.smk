# What a job asks for, and which jobs a cluster gets as one.

import os

from ceil.experiments.hardware import SHARED, local_gpus
from ceil.experiments.resources import (
    encodings_mb,
    thousands_of_texts,
    training_minutes,
)


def on_cluster():
    """A dry run hides its executor, but keeps the limit on jobs that only a cluster takes."""
    limited = workflow.resource_settings.nodes is not None
    return not workflow.local_exec or (workflow.dryrun and limited)


def thousands(wildcards):
    """The texts of the job's dataset, or of all where it has none."""
    names = [wildcards.dataset] if wildcards.get("dataset") else plan.config.datasets
    return sum(thousands_of_texts(plan, name) for name in names)


def growing(least, each_thousand=0):
    """`least`, a number or a function of the wildcards, and more for each thousand texts."""

    def amount(wildcards, attempt):
        base = least(wildcards) if callable(least) else least
        return attempt * round(base + each_thousand * thousands(wildcards))

    return amount


def disk(wildcards, attempt):
    """Room for a job that copies or makes encodings, beside its other files."""
    count = thousands(wildcards)
    return attempt * round(4000 + 10 * count + encodings_mb(count))


#: The resources of a job that only reads and writes tables.
SMALL = {"mem_mb": growing(1000, 2), "runtime": growing(3, 0.02)}


def by_depth(cached, every_layer):
    """A resource of a job that tunes the encoder."""

    def amount(wildcards):
        tunes = METHODS[wildcards.method].tunes
        deep = tunes and settings_of(wildcards).encoder.depth == "all"
        return every_layer if deep else cached

    return amount


def training_time(stage=None):
    """Minutes to start, and for the steps of `stage` or of the method's own clusterer."""

    def amount(wildcards):
        method = METHODS[wildcards.method]
        if not stage and not method.trains:
            return 10
        settings = plan.effective(
            wildcards.dataset, wildcards.method, wildcards.variant
        )
        on_gpu = bool(gpus()(wildcards))
        return 10 + training_minutes(settings, stage or method.section, on_gpu)

    return amount


def baseline_memory(wildcards):
    """HAC holds two distances for each pair of texts."""
    return 2500 + 8 * thousands(wildcards) ** 2 * (wildcards.method == "HAC_SD")


def group_memory(wildcards):
    if wildcards.method.startswith("HAC_SD"):
        return 2500 + 8 * division(wildcards)["sample"] ** 2 / 1e6
    return by_depth(4000, 24000)(wildcards)


def run_threads(wildcards):
    return settings_of(wildcards).compute.threads


def encoding_threads(wildcards):
    return plan.by_key(wildcards.dataset, wildcards.key)[0]["compute"]["threads"]


def encoding_priority(wildcards):
    """Below all other jobs, in the order of the config's datasets."""
    names = [*plan.config.datasets, wildcards.dataset]
    return -1 - names.index(wildcards.dataset)


def gpus(runs_encoder=lambda wildcards: True):
    """The `gpu` resource. None leaves it off the job."""

    def amount(wildcards):
        count = plan.config.gpus
        if count is None and plan.config.compute.device in {"auto", "cuda"}:
            count = int(on_cluster() or bool(local_gpus()))
        return count if count and runs_encoder(wildcards) else None

    return amount


def share_local_gpus():
    """Snakemake then starts no more such jobs than there are GPUs, and each locks its own."""
    if names := local_gpus():
        os.environ[SHARED] = ",".join(names)
        if "gpu" not in workflow.global_resources:
            workflow.register_resource("gpu", len(names))


def together(name):
    """A group of jobs, on a cluster."""
    return lambda wildcards: name if on_cluster() else None


def run_group(wildcards):
    """A run is one job. Variants stay apart, as their branches would each take a GPU at once."""
    if not on_cluster() or CATALOG[wildcards.dataset].divided:
        return None
    if "method" not in wildcards.keys() or not METHODS[wildcards.method].tunes:
        return "light"
    return "run" if wildcards.variant == "base" else f"run-{wildcards.variant}"
