"""Every named set of overrides: the config's variants, the paper's ablations, a sweep's points."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import yaml
from annotated_types import MinLen

from ceil.base.errors import CeilError
from ceil.base.settings import Whole
from ceil.base.validation import check_choice, parse
from ceil.experiments.config import ABLATIONS, BASE, Config, Overrides

#: Values by `stage.key`.
Point = dict[str, Any]
#: Between a method and its variant, and between a sweep's name and its point's. No name holds it.
SEPARATOR = "@"
#: Stands in a table for a value that the row never read.
UNUSED = "unused"


class Row(NamedTuple):
    method: str
    variant: str = BASE

    @classmethod
    def named(cls, name: str) -> "Row":
        return cls(*name.split(SEPARATOR, 1))

    @property
    def name(self) -> str:
        return self.method if self.variant == BASE else SEPARATOR.join(self)


@dataclass(frozen=True)
class Sweep:
    #: The methods to run. With no points, any rows.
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
    #: The row that all are compared with; empty for each method's own `base`.
    against: str | None = None

    def variants(self, name: str) -> dict[str, Point]:
        """Each point by its variant's name, which stays when other points come or go."""
        crossed = [dict(zip(self.grid, row, strict=True)) for row in product(*self.grid.values())]
        points = [listed | row for listed in self.points or [{}] for row in crossed]
        return {
            f"{name}{SEPARATOR}{_digest(self.fixed | point)}": point
            for point in points
            if point or self.fixed
        }

    def overrides(self, point: Point) -> Overrides:
        nested: Overrides = {}
        for path, value in (self.fixed | point).items():
            *outer, key = path.split(".")
            reduce(lambda inner, part: inner.setdefault(part, {}), outer, nested)[key] = value
        return nested


def read_sweep(path: Path) -> Sweep:
    try:
        values = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise CeilError(f"{path} is not valid YAML. {error}") from None
    if not isinstance(values, dict):
        raise CeilError(f"{path} must hold `methods`, and a `grid`, `points` or `against`.")
    sweep = parse(Sweep, values, f"{path}: ")
    if not (sweep.grid or any(sweep.points) or sweep.against):
        raise CeilError(f"{path} varies nothing. Give a `grid`, `points` or `against`.")
    keys = [key for keys in (sweep.grid, sweep.fixed, *sweep.points) for key in keys]
    for key in keys:
        if "." not in key:
            raise CeilError(f"{path}: write {key!r} as stage.key, as in filter.agreement.")
        if inner := next((other for other in keys if other.startswith(f"{key}.")), None):
            raise CeilError(f"{path}: {inner} is a part of {key}. Give its parts one by one.")
        if key in sweep.grid and keys.count(key) > 1:
            raise CeilError(f"{path}: the `grid` would override the other {key}. Give it once.")
    if keys and (row := next((name for name in sweep.methods if SEPARATOR in name), None)):
        raise CeilError(
            f"{path}: points are laid over `base`, not over {row}. Name the method alone, and put "
            "the variant's settings in `fixed`."
        )
    return sweep


def _digest(point: Point) -> str:
    return hashlib.sha256(json.dumps(point, sort_keys=True, default=str).encode()).hexdigest()[:8]


class Variants:
    """A sweep is read when it is first needed, so that a faulty one stops nothing else."""

    def __init__(self, config: Config, sweep_folders: Sequence[Path]) -> None:
        self._config = config
        self.configured = {BASE: {}, **config.variants}
        #: By name. The first folder wins.
        self.sweep_files = {
            path.stem: path
            for folder in reversed(sweep_folders)
            for path in sorted([*folder.glob("*.yaml"), *folder.glob("*.yml")])
        }
        self.sweep = cache(self._sweep)

    def family(self, variant: str) -> dict[str, Overrides]:
        """The variant and those that it may share files with; `base` comes first."""
        name, swept, _ = variant.partition(SEPARATOR)
        family = self.configured | (self._points(name) if swept else ABLATIONS)
        check_choice("variant", variant, family, "variant")
        return family

    def where(self, variant: str) -> str:
        """The start of the keys in a variant's errors."""
        name, swept, _ = variant.partition(SEPARATOR)
        return f"{self.sweep_files[name]}: " if swept else f"variants.{variant}."

    def __iter__(self) -> Iterator[str]:
        yield from self.configured | ABLATIONS
        for name in self.sweep_files:
            with suppress(CeilError):
                yield from self._points(name)

    def _points(self, name: str) -> dict[str, Overrides]:
        sweep = self.sweep(name)
        return {variant: sweep.overrides(point) for variant, point in sweep.variants(name).items()}

    def _sweep(self, name: str) -> Sweep:
        check_choice("sweeps", name, self.sweep_files, "sweep")
        sweep = read_sweep(path := self.sweep_files[name])
        for dataset in sweep.datasets or []:
            check_choice(f"{path}: datasets", dataset, self._config.catalog, "dataset")
        return sweep
