"""What each of the workflow's files was made from and with. The file itself carries that record.

Its `recipe` says whether the file is still the one that a config asks for, and `read` whether an
input has since been made again with another outcome. The rest is passed on from inputs to outputs,
so that a table knows the data, code and machines behind all of its runs.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from safetensors import SafetensorError, safe_open

from ceil.base.files import checksum

Record = dict[str, Any]
#: The names of the rules' inputs that come from outside. They are known by their checksums.
GIVEN = ("source", "word_vectors", "own_vectors", "assigned", "committed")
#: A folder's record. Tables and figures have no room for one, so theirs ends their log.
IN_FOLDER, IN_LOG = ".record.json", "Record: "
#: What is passed on. `software` is that of every job on the way, and `devices` their GPUs' kinds.
_LISTS, _MAPPINGS = ("software", "hardware", "devices", "models"), ("data", "own_code")


def recipe(job: Any, identity: Callable[[Any, bool], str]) -> dict[str, str]:
    """Hashes of all that decides a job's outputs. `identity` tells an input's contents.

    A job is Snakemake's, when it is planned or when it runs. Its method and variant count only by
    their settings, since those that are alike share files. The device is a matter of record.
    """
    given = given_inputs(job)
    run = {key: value for key, value in job.wildcards.items() if key not in {"method", "variant"}}
    return {
        "settings": digest([_without_device(job.params.settings), run]),
        "code": digest(job.params.code),
        "inputs": digest(
            [
                identity(path, path in given)
                for path in job.input
                if path in given or not _is_table(path)
            ]
        ),
    }


def _is_table(path: str) -> bool:
    """A finished table or its provenance, which has no recipe inside, and counts as it was read."""
    return str(path).endswith((".csv", ".json"))


def contents(path: str) -> str | None:
    """A hash of what a file of ours holds, without its record and its timings."""
    return read_record(path).get("contents") if holds_record(path) else checksum(Path(path))[:16]


def folder_contents(folder: Path) -> str:
    return digest([checksum(path) for path in sorted(folder.rglob("[!.]*")) if path.is_file()])


def given_inputs(job: Any) -> list[Any]:
    named = (job.input.get(name, []) for name in GIVEN)
    return [path for own in named for path in ([own] if isinstance(own, str) else own)]


def stored_identity(path: str, given: bool) -> str:
    """The hash of a `given` file, or of the recipe that made one of ours."""
    return checksum(Path(path)) if given else digest(read_record(path).get("recipe"))


def holds_record(path: str) -> bool:
    return str(path).endswith((".parquet", ".safetensors")) or Path(path).is_dir()


def read_record(path: str) -> Record:
    """Of a table, weights, a folder or a log. Empty if it has none, or is damaged."""
    with suppress(OSError, ValueError, LookupError, TypeError, SafetensorError, pa.ArrowException):
        if Path(path).is_dir():
            return dict(json.loads(Path(path, IN_FOLDER).read_bytes()))
        if str(path).endswith(".log"):
            return dict(json.loads(Path(path).read_text("utf-8").rpartition(IN_LOG)[2]))
        return dict(stored_about(path)["record"])
    return {}


def stored_about(path: Any) -> dict[str, Any]:
    """The metadata of a Parquet or safetensors file."""
    if str(path).endswith(".safetensors"):
        with safe_open(path, "np") as file:
            return dict(json.loads(file.metadata()["ceil"]))
    return dict(json.loads(pq.read_schema(path).metadata[b"ceil"]))


def joined(records: Iterable[Mapping[str, Any]]) -> Record:
    """All that these records pass on, each thing once."""
    found: Record = {name: {} for name in (*_LISTS, *_MAPPINGS)}
    for record in records:
        for name in _LISTS:
            found[name] |= {json.dumps(each, sort_keys=True): each for each in record.get(name, [])}
        for name in _MAPPINGS:
            found[name] |= record.get(name, {})
    return found | {name: [found[name][key] for key in sorted(found[name])] for name in _LISTS}


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def _without_device(settings: Any) -> Any:
    if not isinstance(settings, Mapping):
        return settings
    return {
        str(key): {**value, "device": None} if key == "compute" else _without_device(value)
        for key, value in settings.items()
        # One's own function may have a parameter of any name.
        if key != "parameters"
    } | {"parameters": settings.get("parameters")}
