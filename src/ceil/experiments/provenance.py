"""How a table was made: its config, and each run's code, packages, models, data and hardware."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ceil.base.errors import CeilWarning
from ceil.experiments.records import Record, joined, read_record
from ceil.experiments.software import software
from ceil.experiments.tables import read_about

FORMAT = 2
_NAMED = 3


def run_records(names: Sequence[str], paths: Iterable[str]) -> list[dict[str, Any]]:
    """What each run's files record, for a table that gathers them. Runs alike share an entry."""
    by_name: dict[str, list[Record]] = {}
    for name, path in zip(names, paths, strict=True):
        by_name.setdefault(name, []).append(read_record(path))
    entries: dict[str, dict[str, Any]] = {}
    for name, own in by_name.items():
        together = joined(own)
        facts = {key: together[key] for key in ("software", "hardware", "own_code")}
        entries.setdefault(repr(facts), facts | {"runs": []})["runs"].append(name)
    return list(entries.values())


def provenance(config: Mapping[str, Any], made: Sequence[str]) -> dict[str, Any]:
    """From the records of the files that a table is `made` from.

    `code`, `python` and `packages` hold what all runs share, and null where they differ.
    """
    used = joined(map(read_record, made))
    entries = [entry for path in made for entry in _entries(path)]
    of_runs = joined(entries)
    kinds = of_runs["software"]
    shared = _shared(kinds)
    if len(distinct := {describe(each, kinds) for each in kinds}) > 1:
        warnings.warn(
            f"This table's runs were made with different software: {' | '.join(sorted(distinct))}. "
            "Its provenance file says which; --forceall makes them all again.",
            CeilWarning,
            stacklevel=2,
        )
    return {
        "format": FORMAT,
        "config": config,
        **shared,
        "own_code": used["own_code"],
        "models": [
            dict(zip(("name", "revision", "fingerprint"), model, strict=True))
            for model in used["models"]
        ],
        "data": used["data"],
        "hardware": of_runs["hardware"],
        "made_with": [
            entry | {"software": [_beyond(each, shared) for each in entry["software"]]}
            for entry in entries
        ],
        "tabulated_with": software()["code"],
    }


def software_column(scores: str, rows: Iterable[Sequence[str]]) -> dict[str, list[str]]:
    """The column `software` for these methods and variants; none where all their runs agree."""
    by_row: dict[tuple[str, ...], dict[int, Record]] = {}
    for index, entry in enumerate(_entries(scores)):
        for run in entry["runs"]:
            by_row.setdefault(tuple(run.split("/")[1:3]), {})[index] = entry
    used = [joined(by_row[tuple(row)].values()) for row in rows]
    kinds = joined(used)["software"]
    cells = [" | ".join(sorted({describe(one, kinds) for one in own["software"]})) for own in used]
    return {"software": cells} if any(cells) else {}


def describe(one: Mapping[str, Any], kinds: Sequence[Mapping[str, Any]]) -> str:
    """Where one kind of software differs from the others."""
    own = _beyond(one, _shared(kinds))
    code = own.get("code", {})
    names = {"version": "ceil", "commit": "commit", "sha256": "source"}
    parts = [f"{names[key]} {str(code[key])[:8]}" for key in names if key in code]
    parts += [f"Python {own['python']}"] if "python" in own else []
    packages = [f"{name} {version}" for name, version in own.get("packages", {}).items()]
    more = [f"{len(packages) - _NAMED} more packages"] * (len(packages) > _NAMED)
    return ", ".join([*parts, *packages[:_NAMED], *more])


def _entries(path: str) -> list[dict[str, Any]]:
    """A table of scores lists its runs. Any other file stands for itself."""
    return read_about(path).get("runs") or run_records([str(path)], [path])


def _shared(values: Sequence[Any]) -> Any:
    """Nested mappings as one, with None for each value that is not the same in all."""
    if all(isinstance(value, Mapping) for value in values):
        keys = dict.fromkeys(key for value in values for key in value)
        return {key: _shared([value.get(key) for value in values]) for key in keys}
    return values[0] if values.count(values[0]) == len(values) else None


def _beyond(own: Mapping[str, Any], shared: Mapping[str, Any]) -> dict[str, Any]:
    """The values that `shared` leaves open."""
    nested = {
        key: _beyond(own[key], common) if isinstance(common, Mapping) else own.get(key)
        for key, common in shared.items()
    }
    return {key: value for key, value in nested.items() if value not in (shared[key], {})}
