"""Which of the workflow's jobs run: those whose files have another recipe than the config's.

Snakemake's own test goes by file times and by notes in `.snakemake/`. It misses an older file that
replaces a dataset, and any change to copied results. It also reruns a job whose script was only
touched, and all that follows a temporary file which had to be made again. Snakemake has no hook
for this, so `take_over` wraps two methods of its DAG. Other workflows' jobs keep its own test.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from ceil.experiments.disk import kept_files
from ceil.experiments.records import (
    Record,
    contents,
    digest,
    given_inputs,
    holds_record,
    read_record,
    recipe,
    stored_identity,
)

Job = Any
_NO_RECORD = "no record"


def take_over(dag_class: Any, say: Callable[[str], None]) -> None:
    """Decide for ceil's jobs from now on, and `say` what is out of date."""
    snakemakes_test, snakemake_needs = dag_class.update_needrun, dag_class.is_needed_tempfile
    if snakemakes_test.__module__ == __name__:  # A project may import the workflow twice.
        return
    staying = set[str]()

    async def update_needrun(dag: Any, *arguments: Any, **keywords: Any) -> None:
        jobs = [job for level in dag.toposorted() for job in level]
        ours = [job for job in jobs if _is_ours(job)]
        if not dag.workflow.storage_settings.all_temp:
            staying.update(kept_files(ours))
        if not _decides(dag.workflow, ours):
            await snakemakes_test(dag, *arguments, **keywords)
            return
        pending, others = {job for job in ours if not dag.finished(job)}, set(jobs) - set(ours)
        causes = _outdated(dag, ours, pending)
        _announce(dag, causes, say)
        due = set(filter(dag.needrun, pending))
        # What a killed job left is made again as it was to be, which changes nothing after it.
        mended = {job for job in causes if causes[job] == _NO_RECORD and _holds(job.output[0])}
        changing = {job for job in pending - mended if job in causes or _is_forced(job)}
        changing |= {job for job in pending - dag.omitforce if job.rule in dag.forcerules}
        wanted = {job for job in pending & dag.targetjobs if await _lacks_target(dag, job)}
        is_finished = dag.finished
        while True:
            again = mended | pending.intersection(dag.bfs(dag.depending, *changing))
            dag.forcefiles.update(path for job in again for path in job.output)
            due |= pending & await _with_missing_inputs(dag, changing | again | wanted | due)
            # Snakemake looks at no job that has finished.
            dag.finished = (pending - due | set(filter(is_finished, jobs))).__contains__
            try:
                await snakemakes_test(dag, *arguments, **keywords)
            finally:
                dag.finished = is_finished
            if not (foreign := set(filter(dag.needrun, others)) - changing):
                return
            changing |= foreign

    def is_needed_tempfile(dag: Any, job: Job, path: str, *more: Any, **keywords: Any) -> bool:
        return path in staying or snakemake_needs(dag, job, path, *more, **keywords)

    dag_class.update_needrun, dag_class.is_needed_tempfile = update_needrun, is_needed_tempfile


def _is_ours(job: Job) -> bool:
    named = set(job.rule.params.keys())
    return {"settings", "code"} <= named and "ceil" in job.params.code


def _decides(workflow: Any, ours: list[Job]) -> bool:
    """Not inside a cluster's job, under `--rerun-triggers mtime`, or for files that lie far off."""
    by_settings = any(trigger.name == "PARAMS" for trigger in workflow.rerun_triggers)
    at_hand = not any("://" in _place(job.output[0]) for job in ours)
    return bool(ours and workflow.is_main_process and by_settings and at_hand)


def _outdated(dag: Any, ours: list[Job], pending: set[Job]) -> dict[Job, str]:
    """The jobs that have outputs of another recipe, and which part of it differs."""
    expected: dict[str, str] = {}
    stored, held = cache(stored_identity), cache(contents)
    causes, unknown = dict[Job, str](), set[Job]()

    def identity(path: Any, given: bool) -> str:
        if path in expected:
            return expected[path]
        return stored(_place(path), given) if Path(_place(path)).exists() else ""

    for job in ours:
        # What lies behind a checkpoint is known, and judged, once that has been passed.
        waits = any(path.flags.get("checkpoint_target") for path in job.input)
        if waits or not unknown.isdisjoint(dag.dependencies[job]):
            unknown.add(job)
            continue
        present = [place for place in map(_place, job.output) if Path(place).exists()]
        if sha256 := job.params.settings.get("sha256"):  # A download is as good as its checksum.
            expected[job.output[0]] = sha256.lower()
            cause = "checksum" * any(stored(place, True) != sha256.lower() for place in present)
        else:
            own = recipe(job, identity)
            expected |= dict.fromkeys(filter(_holds, job.output), digest(own))
            holders = {place if holds_record(place) else _place(job.log[0]) for place in present}
            if not present and not _holds(job.output[0]):  # What was made from it may be left.
                holders = {place for place in map(_place, job.log) if read_record(place)}
            given = given_inputs(job)
            inputs = [_place(path) for path in job.input if path not in given]
            now = [held(place) if Path(place).exists() else None for place in inputs]
            differences = (_difference(job, own, now, read_record(place)) for place in holders)
            cause = next(filter(None, differences), "")
        if job in pending and (cause or (job.is_checkpoint and not present)):
            causes[job] = cause
    return causes


def _difference(job: Job, wanted: dict[str, str], inputs: list[str | None], record: Record) -> str:
    """`inputs` are the contents of those that are ours; None where one is gone or unfinished."""
    if "recipe" not in record:
        return _NO_RECORD
    if parts := [part for part, hashed in wanted.items() if record["recipe"].get(part) != hashed]:
        return parts[0]
    if any(now not in (None, read) for now, read in zip(inputs, record["read"], strict=False)):
        return "an input was made again"
    device = job.params.settings.get("compute", {}).get("device", "auto")
    used = record["devices"] or ["cpu"]
    return "device" * bool(record["models"] and device != "auto" and device not in used)


def _announce(dag: Any, causes: dict[Job, str], say: Callable[[str], None]) -> None:
    """The jobs that follow no other which is out of date. Each is named once."""
    following = set(dag.bfs(dag.depending, *(job for own in causes for job in dag.depending[own])))
    first = [job for job in causes if causes[job] and job not in following and not _is_forced(job)]
    if counts := Counter((job.rule.name, causes[job]) for job in first):
        listed = ", ".join(f"{n} × {rule} ({cause})" for (rule, cause), n in counts.items())
        say(f"Out of date, with all that follows: {listed}.")


def _is_forced(job: Job) -> bool:
    return not job.dag.forcefiles.isdisjoint(job.output)


def _holds(output: Any) -> bool:
    """Whether an output has its record inside, once it is there."""
    return bool(output.is_directory or holds_record(output))


async def _lacks_target(dag: Any, job: Job) -> bool:
    asked = [path for path in job.products() if path in dag.targetfiles] or job.output
    return any([not await path.exists() for path in asked])


async def _with_missing_inputs(dag: Any, jobs: set[Job]) -> set[Job]:
    """These jobs, and those that make a file which they lack."""
    found, waiting = set(jobs), list(jobs)
    while waiting:
        for maker, paths in dag.dependencies[waiting.pop()].items():
            if maker not in found and any([not await path.exists() for path in paths]):
                found.add(maker)
                waiting.append(maker)
    return found


def _place(path: Any) -> str:
    """Where a file lies, also under a storage plugin."""
    return str(path.storage_object.query if path.is_storage else path)
