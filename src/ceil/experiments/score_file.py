"""A CSV file of scores that grows run by run, and beside it the settings that its rows had."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from ceil.base.errors import CeilError
from ceil.base.files import whole_file
from ceil.experiments.comparisons import reading_of
from ceil.experiments.plan import Plan
from ceil.experiments.sweeps import Row

RUN = ["dataset", "method", "variant", "seed"]
COLUMNS = [*RUN, "iteration", "acc", "nmi", "n_clusters", "kept", "classes", "seconds", "hardware"]
FORMAT = 2
#: They say where and how a run is computed, and not what.
_MACHINE = ("compute.device", "compute.threads", "compute.deterministic")


def settings_read(plan: Plan, dataset: str, method: str, variant: str) -> dict[str, Any]:
    """All that decides a row's scores on a dataset, by `stage.key`."""
    iterations = plan.iterations(method)
    values = reading_of(plan, dataset, Row(method, variant), iterations).values
    entry = plan.config.catalog[dataset]
    values = values | {"iterations": iterations, "k": entry.k, "sample": entry.sample}
    return {key: value for key, value in values.items() if key not in _MACHINE}


class ScoreFile:
    """Scores are in percent, with a row for each iteration. A run is there whole, or not at all."""

    def __init__(self, path: Path) -> None:
        self.path, self.provenance = path, path.with_suffix(".provenance.json")

    def read(self) -> pd.DataFrame:
        if not self.path.exists():
            return pd.DataFrame(columns=COLUMNS)
        with self.path.open(encoding="utf-8-sig", errors="replace") as lines:
            if lines.readline().strip() != ",".join(COLUMNS):
                raise CeilError(
                    f"{self.path} lacks the header {','.join(COLUMNS)}. Name a new file."
                )
        return pd.read_csv(self.path, dtype={"kept": "Int64", "classes": "Int64"})

    def runs(self) -> set[tuple[str, str, str, int]]:
        return set(self.read()[RUN].itertuples(index=False, name=None))

    def settings(self, dataset: str, method: str, variant: str) -> dict[str, Any]:
        """Those that the row had there. Empty for a file of release 0.2.0, which recorded none."""
        return dict(self._about().get("settings", {}).get(f"{dataset}/{method}/{variant}", {}))

    def check(self, plan: Plan, dataset: str, method: str, variant: str) -> None:
        """Refuse to let scores of other settings pass for the plan's."""
        if not any(run[:3] == (dataset, method, variant) for run in self.runs()):
            return
        had = self.settings(dataset, method, variant)
        if not had:
            raise CeilError(
                f"{self.provenance} does not say which settings {Row(method, variant).name} had on "
                f"{dataset}, so no seed can join it. Name another file than {self.path}."
            )
        for key, value in settings_read(plan, dataset, method, variant).items():
            if had.get(key, value) != value:
                raise CeilError(
                    f"{self.path} has {Row(method, variant).name} on {dataset} with {key} "
                    f"{had[key]}, and the config now has {value}. Delete those rows, or name "
                    "another file."
                )

    def add(
        self,
        rows: Sequence[Sequence[Any]],
        settings: Mapping[str, Any],
        made_with: Mapping[str, Any],
    ) -> None:
        """One run's rows, with the `settings` that it read, and its software and model."""
        dataset, method, variant, seed = rows[0][:4]
        name = f"{dataset}/{method}/{variant}"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(f".{self.path.name}.lock")):
            about: dict[str, Any] = {"format": FORMAT, "settings": {}, "made_with": []}
            about |= self._about() | {"format": FORMAT}
            about["settings"][name] = settings
            alike = (own for own in about["made_with"] if own | made_with == own)
            if not (entry := next(alike, None)):
                about["made_with"].append(entry := {"runs": [], **made_with})
            entry["runs"] = sorted({*entry["runs"], f"{name}/seed{seed}"})
            with whole_file(self.provenance) as draft:
                draft.write_text(json.dumps(about, indent=1) + "\n", "utf-8")
            table = pd.concat([self.read(), pd.DataFrame(rows, columns=COLUMNS)])
            table = table.astype({"kept": "Int64", "classes": "Int64"})
            table = table.drop_duplicates(COLUMNS[:5], keep="last").sort_values(COLUMNS[:5])
            with whole_file(self.path) as draft:
                table.to_csv(draft, index=False, lineterminator="\n")

    def _about(self) -> dict[str, Any]:
        return json.loads(self.provenance.read_bytes()) if self.provenance.exists() else {}
