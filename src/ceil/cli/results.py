"""A results folder's `run.json`, and the folder opened again by a later command."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

import pyarrow as pa
from pydantic import BaseModel, PositiveInt

from ceil import __version__
from ceil.base.errors import CeilError, check_format
from ceil.base.files import user_path
from ceil.cli.inputs import (
    Request,
    cache_folder,
    label_cells,
    quiet_class_names,
    read_corpus,
    with_answers,
)
from ceil.cluster.guidance import Pair
from ceil.io.moves import make_whole
from ceil.io.tables import UserTable, read_table
from ceil.io.vectors import read_vectors
from ceil.text.corpus import Corpus

if TYPE_CHECKING:
    from ceil.codebook.groups import GroupedCodebook
    from ceil.codebook.state import Codebook
    from ceil.estimator import CEIL

RUN, ROWS = "run.json", "assignments.parquet"
#: A copy of the user's own vectors, which later commands need again.
VECTORS = "vectors.npy"
_FORMAT = 3
#: The damaged folder may still hold edits, so the way out never writes over it.
_AFRESH = "run `ceil cluster` again with another --out"


class Run(BaseModel):
    """What `ceil cluster` noted of its input. docs/commands.md gives the format."""

    format: int
    ceil: str
    #: The input file's name, for the report.
    title: str = ""
    #: The names of the files that `ceil update` has added, in order.
    added: list[str] = []
    #: Of the first file's table and each added one's, to know a file that is given again.
    digests: list[str] = []
    #: Whether `ceil apply` has changed this folder.
    edited: bool = False
    #: The user's own columns of `clusters.csv`, by cluster. The report's download lacks them.
    notes: dict[str, dict[int, str]] = {}
    spreadsheet: Literal["csv", "xlsx"] = "csv"
    #: The input's own names for the first columns of `assignments.parquet`.
    columns: list[str]
    #: The wording of those that a survey's header gives one.
    questions: dict[str, str] = {}
    text: list[str]
    #: Whether cells such as #NAME? were fitted as texts, as they were up to format 2.
    errors_are_texts: bool = False
    #: As `Request.id`.
    id: str | None = None
    labels: str | None
    group_by: str | None
    pairs: list[tuple[PositiveInt, PositiveInt, Literal["must", "cannot"]]]
    answers: list[tuple[PositiveInt, str]] = []
    #: Under "answers" and "pairs", the files that those came from.
    taught_by: dict[str, list[str]] = {}
    categories: list[dict[str, str | None]] | None = None
    by: list[str] = []
    date: str | None = None
    date_format: str | None = None
    show: list[str] = []
    #: True puts all visible columns in the report, False none, and None those that were named.
    report_columns: bool | None = None
    device: str
    cache: bool

    @classmethod
    def of(cls, **facts: Any) -> "Run":
        return cls(format=_FORMAT, ceil=__version__, **facts)

    @classmethod
    def of_input(cls, request: Request, source: UserTable, model: "CEIL", **facts: Any) -> "Run":
        """A new run on `source`. `request` is as `read_input` returns it."""
        files = {"answers": request.answers, "pairs": request.pairs}
        run = cls.of(
            columns=[],
            text=[],
            labels=request.labels,
            group_by=request.group_by,
            id=request.id,
            digests=[table_digest(source.table)],
            taught_by={
                option: [str(user_path(file).resolve()) for file in given]
                for option, given in files.items()
                if given
            },
            device=model.device,
            cache=model.cache_dir is not None,
            **facts,
        )
        return run.on_input(request, source)

    def on_input(self, request: Request, source: UserTable) -> "Run":
        """This run's choices, for the rows of another file."""
        facts = {
            "title": Path(source.name).name,
            "added": [],
            "columns": source.table.column_names,
            "questions": source.questions,
            "text": list(request.text),
        }
        return self.model_copy(update=facts).showing(request.report_columns, request.show)

    def with_file(
        self, name: str, digest: str, columns: list[str], questions: dict[str, str]
    ) -> "Run":
        """After an update."""
        facts = {"added": [*self.added, Path(name).name], "digests": [*self.digests, digest]}
        table = {"columns": columns, "questions": questions, "errors_are_texts": False}
        return self.model_copy(update=facts | table)

    def called(self, column: str) -> str:
        """For a message: its name may be another question's by now."""
        asked = self.questions.get(column)
        return f"{column!r} that asks {asked!r}" if asked else repr(column)

    @property
    def heading(self) -> str:
        """The files that the rows came from."""
        if len(self.added) > 1:
            return f"{self.title} to {self.added[-1]} ({len(self.added) + 1} files)"
        return " and ".join([self.title, *self.added])

    def showing(self, columns: bool | None, show: Sequence[str] = ()) -> "Run":
        """With a command's `--report-columns` and `--show`. Giving neither keeps the run's."""
        if columns is None and not show:
            return self
        named = list(dict.fromkeys(filter(None, show)))
        return self.model_copy(update={"report_columns": columns, "show": named})

    def shown_columns(self, source: UserTable, counted: Sequence[str]) -> list[str]:
        """Those that the report holds beside the text. `counted` are of `--by` and `--date`."""
        names = source.table.column_names
        asked = [*self.show, *(counted if self.report_columns is not False else ())]
        named = {name for name in asked if name in names}
        unnamed = (
            names if self.report_columns else [n for own in named for n in source.repeats(own)]
        )
        shown = named | (set(unnamed) - set(source.hidden))
        shown -= {own for name in self.text for own in source.repeats(name)}
        return [name for name in names if name in shown]

    def write(self, folder: Path) -> None:
        (folder / RUN).write_text(self.model_dump_json() + "\n", "utf-8")

    @classmethod
    def beside(cls, model: Path) -> "Run":
        """The run that wrote the folder `model`; an empty one if that has been moved out."""
        model = model.resolve()
        make_whole(model.parent)
        if model.name == "model" and (model.parent / RUN).is_file():
            return cls.read(model.parent)
        nothing = {"labels": None, "group_by": None, "device": "auto", "cache": False}
        return cls.of(columns=[], text=[], pairs=[], **nothing)

    @classmethod
    def read(cls, folder: Path) -> "Run":
        make_whole(folder)
        path = folder / RUN
        if not path.is_file():
            raise CeilError(
                f"{folder} holds no {RUN}. Name a folder that `ceil cluster --out` wrote."
            )
        try:
            stored = json.loads(path.read_bytes())
            check_format(path, int(stored["format"]), _FORMAT)
            return cls.model_validate(_migrated(stored))
        except CeilError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise _damaged(path) from error


def table_digest(table: pa.Table) -> str:
    stored = pa.BufferOutputStream()
    with pa.ipc.new_stream(stored, table.schema) as stream:
        stream.write_table(table)
    return hashlib.sha256(stored.getvalue()).hexdigest()


def _migrated(stored: dict[str, Any]) -> dict[str, Any]:
    """The contents of an earlier release's `run.json`, as today's format has them."""
    if stored["format"] == 1:
        stored["text"] = [stored["text"]]
    if stored["format"] <= 2:
        stored["errors_are_texts"] = True
        if stored.get("report_columns"):  # It was the default, so nobody need have asked for it.
            stored["report_columns"] = None
    return stored | {"format": _FORMAT}


@dataclass(frozen=True)
class Results:
    folder: Path
    run: Run
    #: The rows as `ceil cluster` got them.
    source: UserTable
    corpus: Corpus
    model: "CEIL"

    @classmethod
    def read(
        cls,
        folder: Path,
        encoder: Path | None = None,
        device: str | None = None,
        trust: bool = False,
    ) -> "Results":
        from ceil.estimator import CEIL

        run = read_ungrouped_run(folder)
        model = CEIL.load(folder / "model", model=encoder, trust_remote_code=trust)
        cache = cache_folder() if run.cache else None
        model.set_params(device=device or run.device, cache_dir=cache)
        source, corpus = read_rows(folder, run, model.codebook_)
        return cls(folder, run, source, corpus, model)

    @property
    def codebook(self) -> "Codebook":
        return cast("Codebook", self.model.codebook_)  # A run with groups has been refused.

    @property
    def texts(self) -> list[str | None]:
        """Each row's."""
        return [self.corpus.texts[i] if i >= 0 else None for i in self.corpus.rows.tolist()]

    @property
    def pairs(self) -> list[Pair]:
        """Those that the run was given."""
        return [Pair((a - 1, b - 1), link == "must", RUN) for a, b, link in self.run.pairs]

    def labels(self, column: str | None) -> list[str | None]:
        """Each row's: the answer that the run was given, or else its cell in `column`."""
        cells = label_cells(self.source, column) if column else []
        answers = {row - 1: label for row, label in self.run.answers}
        return quiet_class_names(with_answers(cells, answers, len(self.corpus.rows)))


def read_ungrouped_run(folder: Path) -> Run:
    run = Run.read(folder)
    if run.group_by is not None:
        raise CeilError(
            f"{folder} was clustered with --group-by, and this command takes one model's "
            "results. Run `ceil cluster` on one group's rows."
        )
    return run


def read_rows(
    folder: Path, run: Run, codebook: "Codebook | GroupedCodebook"
) -> tuple[UserTable, Corpus]:
    """The rows as `ceil cluster` got them, and their texts."""
    path = folder / ROWS
    if not path.is_file():
        raise CeilError(f"{path} is missing. Put it back, or {_AFRESH}.")
    table, n_own = read_table(path).table, len(run.columns)
    if table.column_names[n_own : n_own + 1] != ["cluster"] or (
        table["cluster"].to_pylist() != codebook.fitted_rows()["labels"].tolist()
    ):
        raise CeilError(
            f"{path} has been changed, or is from another run than {folder / 'model'}. "
            f"Put it back, or {_AFRESH}."
        )
    named = [*(max(a, b) for a, b, _ in run.pairs), *(row for row, _ in run.answers)]
    if max(named, default=0) > len(table):
        raise _damaged(folder / RUN)
    table = table.select(range(n_own)).rename_columns(run.columns)
    source = UserTable(table, str(folder), errors_are_texts=run.errors_are_texts)
    corpus = read_corpus(source, run.text)
    if not codebook.encoder.spec:
        corpus = corpus.with_vectors(read_vectors(folder / VECTORS))
    return source, corpus


def _damaged(path: Path) -> CeilError:
    return CeilError(f"{path} is damaged, or not ceil's. Put a copy back, or {_AFRESH}.")
