# What a job asks for. Memory and runtime grow with its inputs, and with each retry.

import os

from ceil.experiments.gpus import SHARED, local_gpus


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
