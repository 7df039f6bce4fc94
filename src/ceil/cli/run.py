"""A results folder's `run.json`, and the folder opened again by a later command."""

import json
import warnings
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, PositiveInt, ValidationError

from ceil.cli.files import cache_folder
from ceil.cli.steering import read_labels
from ceil.errors import CeilError, CeilWarning, check_format
from ceil.guidance import Hints, Pair
from ceil.io import UserTable, column_texts, read_table

if TYPE_CHECKING:
    from ceil.estimator import CEIL

RUN = "run.json"
_FORMAT = 1


class Run(BaseModel):
    """What `ceil cluster` noted of its input. docs/commands.md gives the format."""

    format: int
    ceil: str
    #: The input's own names for the first columns of `assignments.parquet`.
    columns: list[str]
    text: str
    labels: str | None
    group_by: str | None
    pairs: list[tuple[PositiveInt, PositiveInt, Literal["must", "cannot"]]]
    device: str
    cache: bool

    @classmethod
    def of(cls, **facts: Any) -> "Run":
        return cls(format=_FORMAT, ceil=version("ceil"), **facts)

    def write(self, folder: Path) -> None:
        (folder / RUN).write_text(self.model_dump_json() + "\n", "utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Run":
        path, found = folder / RUN, _FORMAT
        if not path.is_file():
            raise CeilError(
                f"{folder} holds no {RUN}. Name a folder that `ceil cluster --out` wrote, "
                "or run that again."
            )
        stored = path.read_bytes()
        with suppress(ValueError, KeyError, TypeError):
            found = int(json.loads(stored)["format"])
        check_format(path, found, _FORMAT)
        try:
            return cls.model_validate_json(stored)
        except ValidationError as error:
            raise _damaged(path) from error


@dataclass(frozen=True)
class Results:
    run: Run
    #: The rows as `ceil cluster` got them, and each one's text.
    source: UserTable
    texts: list[str | None]
    model: "CEIL"

    @classmethod
    def read(cls, folder: Path, encoder: Path | None, device: str | None) -> "Results":
        from ceil.estimator import CEIL

        run, path = Run.read(folder), folder / "assignments.parquet"
        if run.group_by is not None:
            raise CeilError(
                f"{folder} was clustered with --group-by, and this command takes one model's "
                "results. Run `ceil cluster` on one group's rows."
            )
        model = CEIL.load(folder / "model", model=encoder)
        # The cache is keyed by device and threads, so they are the run's own.
        cache = cache_folder() if run.cache else None
        model.set_params(device=device or run.device, cache_dir=cache)
        if not path.is_file():
            raise CeilError(f"{path} is missing. Put it back, or run `ceil cluster` again.")
        table, n_own = read_table(path).table, len(run.columns)
        if table.column_names[n_own:] != ["cluster", "cluster_name", "confidence"] or (
            table["cluster"].to_pylist() != model.labels_.tolist()
        ):
            raise CeilError(
                f"{path} has been changed, or is from another run than {folder / 'model'}. "
                "Put it back, or run `ceil cluster` again."
            )
        if any(max(a, b) > len(table) for a, b, _ in run.pairs):
            raise _damaged(folder / RUN)
        source = UserTable(table.select(range(n_own)).rename_columns(run.columns), str(folder))
        return cls(run, source, column_texts(source, run.text), model)

    def labels(self, column: str | None) -> list[str | None]:
        with warnings.catch_warnings(action="ignore", category=CeilWarning):  # The run said them.
            return read_labels(self.source, column) if column else []

    def hints(self) -> Hints:
        """The labels and pairs that the run was given."""
        pairs = [Pair((a - 1, b - 1), link == "must", RUN) for a, b, link in self.run.pairs]
        return Hints(self.labels(self.run.labels), pairs, range(1, len(self.texts) + 1))


def _damaged(path: Path) -> CeilError:
    return CeilError(f"{path} is damaged, or not ceil's. Run `ceil cluster` again.")
