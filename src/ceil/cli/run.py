"""A results folder's `run.json`: its input, and the options that later commands keep."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa
from pydantic import BaseModel, Field, PositiveInt

from ceil import __version__
from ceil.base.errors import CeilError, check_format
from ceil.base.files import user_path
from ceil.cli.inputs import Request
from ceil.codebook.options import Options
from ceil.io.moves import make_whole
from ceil.io.tables import UserTable

RUN, ROWS = "run.json", "assignments.parquet"
#: A copy of the user's own vectors, which later commands need again.
VECTORS = "vectors.npy"
_FORMAT = 3
_Link = Literal["must", "cannot"]
#: The damaged folder may still hold edits, so the way out never writes over it.
AFRESH = "run `ceil cluster` again with another --out"


class Run(BaseModel):
    """What `ceil cluster` noted of its input. These fields are the format of `run.json`."""

    format: int
    ceil: str
    #: The input file's name, for the report.
    title: str = ""
    #: The names of the files that `ceil update` has added, in order.
    added: list[str] = []
    #: Of the first file's table and each added one's, to know a file that is given again.
    digests: list[str] = []
    #: Whether a step has changed this folder, which its input would not bring back.
    edited: bool = False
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
    #: Under "answers" and "pairs", the files that the fit was given.
    taught_by: dict[str, list[str]] = {}
    by: list[str] = []
    date: str | None = None
    date_format: str | None = None
    weight: str | None = None
    show: list[str] = []
    #: True puts all visible columns in the report, False none, and None those that were named.
    report_columns: bool | None = None
    device: str
    cache: bool

    #: Up to format 2, the model had no log, and these were here. They are read and never written.
    is_unlogged: bool = Field(False, exclude=True)
    pairs: list[tuple[PositiveInt, PositiveInt, _Link]] = Field([], exclude=True)
    answers: list[tuple[PositiveInt, str]] = Field([], exclude=True)
    categories: list[dict[str, str | None]] | None = Field(None, exclude=True)

    @property
    def sheet(self) -> str:
        return f"assignments.{self.spreadsheet}"

    @classmethod
    def of(cls, **facts: Any) -> "Run":
        return cls(format=_FORMAT, ceil=__version__, **facts)

    @classmethod
    def of_input(cls, request: Request, source: UserTable, options: Options, **facts: Any) -> "Run":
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
            device=options.device,
            cache=options.cache_dir is not None,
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
        current = self.model_copy(update={"ceil": __version__})
        (folder / RUN).write_text(current.model_dump_json() + "\n", "utf-8")

    @classmethod
    def beside(cls, model: Path) -> "Run":
        """The run that wrote the folder `model`; an empty one if that has been moved out."""
        model = model.resolve()
        make_whole(model.parent)
        if model.name == "model" and (model.parent / RUN).is_file():
            return cls.read(model.parent)
        nothing = {"labels": None, "group_by": None, "device": "auto", "cache": False}
        return cls.of(columns=[], text=[], **nothing)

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
            raise damaged(path) from error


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
    return stored | {"format": _FORMAT, "is_unlogged": "pairs" in stored}


def damaged(path: Path) -> CeilError:
    return CeilError(f"{path} is damaged, or not ceil's. Put a copy back, or {AFRESH}.")
