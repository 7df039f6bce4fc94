"""Which of the large files stay once the workflow's jobs are done with them.

Keeping all takes 18 GB for a seed of Table 3. These spare the most work for their size.
"""

from collections.abc import Iterator, Sequence
from typing import Any

#: A run over more datasets keeps no token states and no tuned vectors.
FEW_DATASETS = 2


def kept_files(jobs: Sequence[Any]) -> Iterator[str]:
    """Of these jobs' temporary outputs, which the rules name `encoded`, `vectors` and `weights`.

    Variants branch off in a run's first iteration, and more iterations go on from its last.
    """
    datasets = {job.wildcards.dataset for job in jobs if job.output.get("encoded")}
    staged = [job for job in jobs if job.wildcards.get("iteration")]
    last: dict[tuple[str, ...], int] = {}
    for job in staged:
        last[_run(job)] = max(last.get(_run(job), 0), int(job.wildcards.iteration))
    if few := len(datasets) <= FEW_DATASETS:
        yield from (job.output.encoded for job in jobs if job.output.get("encoded"))
    for job in staged:
        iteration, final = int(job.wildcards.iteration), last[_run(job)]
        if iteration in (0, final):
            # A GPU would not make them again as they were, and the clusters would change with them.
            vectors = few or (not iteration and bool(job.resources.get("gpu")))
            yield from filter(None, map(job.output.get, ["weights", *["vectors"] * vectors]))
        if iteration == final - 1 and job.output.get("next_weights"):
            yield job.output.next_weights


def _run(job: Any) -> tuple[str, ...]:
    return tuple(job.wildcards[name] for name in ("dataset", "method", "variant", "seed"))
