# What the rules of grouped and streamed datasets share.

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
