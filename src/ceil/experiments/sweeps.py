"""A sweep's file, and the variants that it stands for."""

import hashlib
import json
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import yaml
from annotated_types import MinLen

from ceil.errors import CeilError
from ceil.experiments.config import Overrides
from ceil.methods import METHODS
from ceil.settings import Whole
from ceil.validation import check_choice, parse

#: Values by `stage.key`.
Point = dict[str, Any]


@dataclass(frozen=True)
class Sweep:
    #: The methods to run.
    methods: Annotated[list[str], MinLen(1)]
    #: Values for each `stage.key`. Every combination runs.
    grid: dict[str, Annotated[list[Any], MinLen(1)]] = field(default_factory=dict)
    #: Combinations written out, each a mapping from `stage.key` to a value. Crossed with `grid`.
    points: list[Point] = field(default_factory=list)
    #: Settings that every point shares, and that the `base` which they are compared with lacks.
    fixed: Point = field(default_factory=dict)
    #: Empty for the config's.
    datasets: Annotated[list[str], MinLen(1)] | None = None
    #: Empty for the config's.
    seeds: Annotated[list[Whole], MinLen(1)] | None = None
    #: The most classification updates; empty for the config's.
    iterations: Whole | None = None

    def variants(self, name: str) -> dict[str, Point]:
        """Each point by its variant's name, which stays when other points come or go."""
        crossed = [dict(zip(self.grid, row, strict=True)) for row in product(*self.grid.values())]
        points = [listed | row for listed in self.points or [{}] for row in crossed]
        return {f"{name}{SEPARATOR}{_digest(self.fixed | point)}": point for point in points}

    def overrides(self, point: Point) -> Overrides:
        nested: Overrides = {}
        for path, value in (self.fixed | point).items():
            stage, _, key = path.partition(".")
            nested.setdefault(stage, {})[key] = value
        return nested


#: Between a sweep's name and its point's. No variant of a config can hold it.
SEPARATOR = "@"


def read_sweep(path: Path) -> Sweep:
    try:
        values = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise CeilError(f"{path} is not valid YAML. {error}") from None
    if not isinstance(values, dict):
        raise CeilError(f"{path} must hold `methods`, and a `grid` or `points`.")
    sweep = parse(Sweep, values, f"{path}: ")
    if not sweep.grid and not sweep.points:
        raise CeilError(f"{path} varies nothing. Give a `grid` or `points`.")
    for method in sweep.methods:
        check_choice(f"{path}: methods", method, METHODS, "method")
    for key in (key for keys in (sweep.grid, sweep.fixed, *sweep.points) for key in keys):
        if "." not in key:
            raise CeilError(f"{path}: write {key!r} as stage.key, as in filter.agreement.")
    return sweep


def _digest(point: Point) -> str:
    return hashlib.sha256(json.dumps(point, sort_keys=True, default=str).encode()).hexdigest()[:8]
