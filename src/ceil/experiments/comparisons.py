"""The rows that a sweep or a comparison sets side by side, and what each of them really runs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from itertools import product
from typing import Any

from ceil.base.errors import CeilError
from ceil.base.own import OWN_KEYS, spelled
from ceil.base.validation import check_choice
from ceil.cluster.methods import LOOP
from ceil.experiments.clusterers import build
from ceil.experiments.config import BASE
from ceil.experiments.effective import Unread, unread
from ceil.experiments.plan import Plan, Run
from ceil.experiments.sweeps import SEPARATOR, UNUSED, Point, Row, Sweep

SWEEPS, COMPARISONS = "sweeps/", "comparisons/"
#: Stands for a parameter of one's own class or function that the config leaves out.
_OWN_DEFAULT = "its default"


@dataclass(frozen=True)
class Reading:
    """The settings of one row on one dataset, by `stage.key`."""

    #: Those that it reads, with every open default filled in.
    values: dict[str, Any]
    unread: dict[str, Unread]

    def why_not(self, key: str) -> Unread | None:
        """Why the key is not read, or None if it is."""
        parts = key.split(".")
        causes = (self.unread.get(".".join(parts[:length])) for length in (1, 2))
        return next(filter(None, causes), None)

    def shown(self, key: str) -> str:
        if self.why_not(key):
            return UNUSED
        stage, name, *inner = key.split(".")
        value = self.values.get(f"{stage}.{name}", _OWN_DEFAULT)
        for part in inner:
            value = value.get(part, _OWN_DEFAULT) if isinstance(value, Mapping) else _OWN_DEFAULT
        return _as_text(value)


def reading_of(plan: Plan, dataset: str, row: Row, iterations: int) -> Reading:
    method, entry = plan.methods[row.method], plan.config.catalog[dataset]
    given = plan.settings(dataset, row.variant)
    causes = unread(given, method, entry, iterations)
    sections = asdict(method.settled(given))
    sections["encoder"]["prompted"] = method.reads_template(given.encoder)
    sections["encoder"]["int8"] = given.encoder.int8 is True
    for stage in OWN_KEYS:
        sections[stage]["parameters"] = spelled(sections[stage]["parameters"])
    name = row.method.removesuffix(LOOP)
    for other in plan.config.clusterers.keys() - {name}:
        causes[other] = Unread(other, "it does not use that clusterer")
    if clusterer := plan.clusterer(dataset, *row):
        from ceil.cluster.external import count_parameter  # It imports scikit-learn.

        sections[name] = spelled(clusterer["parameters"])
        if entry.k and (count := count_parameter(build(name, clusterer))):
            causes[f"{name}.{count}"] = Unread(f"{name}.{count}", "the dataset's `k` replaces it")
    values = {f"{stage}.{key}": own[key] for stage, own in sections.items() for key in own}
    return Reading({key: value for key, value in values.items() if key not in causes}, causes)


class Comparison:
    """The study `sweeps/{name}` or `comparisons/{row}/{row}`. Refuses one that would mislead."""

    def __init__(self, plan: Plan, study: str) -> None:
        self._plan = plan
        if study.startswith(SWEEPS):
            name = study.removeprefix(SWEEPS)
            self._sweep = plan.variants.sweep(name)
            self._where = str(plan.variants.sweep_files[name])
        else:
            _, name, other = study.split("/")
            self._sweep, self._where = Sweep([name], against=other), study
        sweep = self._sweep
        self._points = sweep.variants(name)
        self._datasets = sweep.datasets or plan.config.datasets
        self._listed = [self._row(each) for each in sweep.methods]
        against = self._row(sweep.against) if sweep.against else None
        rows = [
            row._replace(variant=variant)
            for row in self._listed
            for variant in (row.variant, *self._points)
        ]
        #: Each row with the one that it is compared with.
        self.pairs = {
            row: against or row._replace(variant=BASE) for row in filter(None, [against, *rows])
        }
        self._readings = cache(self._read)
        self._check()

    def runs(self) -> list[Run]:
        sweep = self._sweep
        return self._plan.runs(list(self.pairs), sweep.datasets, sweep.seeds, sweep.iterations)

    def describe_rows(self) -> list[dict[str, Any]]:
        """As plain values: each row's point as it was `asked` for, and what it `ran` by dataset."""
        swept = (key for point in self._points.values() for key in point)
        named = (
            key
            for row in self.pairs
            if row.variant not in self._points
            for key in _paths(self._plan.variants.family(row.variant)[row.variant])
        )
        keys = list(dict.fromkeys([*swept, *self._sweep.fixed, *named]))
        return [
            {
                "row": row.name,
                "against": against.name,
                "iterations": self._iterations(row),
                "asked": {k: _as_text(v) for k, v in self._points.get(row.variant, {}).items()},
                "ran": {
                    dataset: {key: reading.shown(key) for key in keys}
                    for dataset, reading in zip(self._datasets, self._readings(row), strict=True)
                },
            }
            for row, against in self.pairs.items()
        ]

    def _row(self, name: str) -> Row:
        row = Row.named(name)
        try:
            check_choice("row", row.method, self._plan.methods, "method")
            self._plan.variants.family(row.variant)
        except CeilError as error:
            hint = f"A row is METHOD or METHOD{SEPARATOR}variant."
            raise CeilError(f"{self._where}: {error} {hint}") from None
        return row

    def _iterations(self, row: Row) -> int:
        own, most = self._plan.iterations(row.method), self._sweep.iterations
        return own if most is None else min(own, most)

    def _read(self, row: Row) -> list[Reading]:
        return [reading_of(self._plan, name, row, self._iterations(row)) for name in self._datasets]

    def _alike(self, row: Row, other: Row) -> bool:
        return row.method == other.method and all(
            one.values == two.values
            for one, two in zip(self._readings(row), self._readings(other), strict=True)
        )

    def _check(self) -> None:
        if not any(self._plan.config.catalog[name].labelled for name in self._datasets):
            raise CeilError(
                f"{self._where}: no dataset here has true labels to score by. Give one a `label`."
            )
        for row in self.pairs:
            self._readings(row)  # A bad point fails here, before any job.
        for row in self._listed if self._points else []:
            self._check_keys(row.method)
            if all(self._alike(Row(row.method, variant), row) for variant in self._points):
                raise CeilError(
                    f"{self._where}: no point changes a setting that {row.method} reads. "
                    "Give other values than the config's own."
                )
        if all(self._alike(row, against) for row, against in self.pairs.items()):
            names = " and ".join(row.name for row in self.pairs)
            raise CeilError(
                f"{self._where}: there is only one run to compare, as no setting that is read "
                f"sets {names} apart. Name two rows that differ."
            )

    def _check_keys(self, method: str) -> None:
        """Each swept key must be read in one point at least, on one dataset at least."""
        for key in dict.fromkeys(key for point in self._points.values() for key in point):
            points = {variant: point for variant, point in self._points.items() if key in point}
            causes = self._causes(method, key, points)
            if all(causes) and not self._has_twin(method, key, points):
                raise CeilError(f"{self._where}: {self._refusal(method, key, causes[0])}")

    def _causes(self, method: str, key: str, variants: Iterable[str]) -> list[Any]:
        rows = (Row(method, variant) for variant in variants)
        return [reading.why_not(key) for row in rows for reading in self._readings(row)]

    def _has_twin(self, method: str, key: str, points: Mapping[str, Point]) -> bool:
        """Whether the key is another swept method's, and this one's own goes along with it."""
        stage, _, name = key.partition(".")
        twin = f"{self._plan.methods[method].section}.{name}"
        return (
            stage in {self._plan.methods[row.method].section for row in self._listed}
            and all(twin in point and point[twin] == point[key] for point in points.values())
            and not all(self._causes(method, twin, points))
        )

    def _refusal(self, method: str, key: str, cause: Unread) -> str:
        ways = [f"Take {key} out of the sweep"]
        if len(self._listed) > 1:
            ways += [f"take {method} out of `methods`"]
        if cause.remedy:
            values = ", ".join(f"{path}: {_as_yaml(value)}" for path, value in cause.remedy.items())
            ways += [f"have it read with `fixed: {{{values}}}`"]
        return (
            f"{method} never reads {key}, as {cause.reason}, so its values would all score the "
            f"same. {', or '.join(ways)}."
        )


def check_variants(plan: Plan) -> None:
    """Refuse a config's variant that would only repeat the scores of `base` under its name."""
    config = plan.config

    def readings(variant: str) -> Iterator[Reading]:
        for method, dataset in product(config.methods, config.datasets):
            yield reading_of(plan, dataset, Row(method, variant), plan.iterations(method))

    for variant, overrides in config.variants.items():
        pairs = zip(readings(variant), readings(BASE), strict=True)
        if all(own.values == base.values for own, base in pairs):
            causes = {key: next(readings(variant)).why_not(key) for key in _paths(overrides)}
            reasons = "".join(
                f" {config.methods[0]} never reads {key}, as {cause.reason}."
                for key, cause in causes.items()
                if cause
            )
            raise CeilError(
                f"variants.{variant} changes no setting that is read by "
                f"{', '.join(config.methods)}.{reasons} Change the variant, or take it out."
            )


def _paths(overrides: Mapping[str, Any], start: str = "") -> Iterator[str]:
    for key, value in overrides.items():
        yield from _paths(value, f"{start}{key}.") if isinstance(value, Mapping) else [start + key]


def _as_text(value: Any) -> str:
    """So that a whole number stays one beside a word, and no reader takes a value for a gap."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "unset" if value is None else str(value)


def _as_yaml(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
