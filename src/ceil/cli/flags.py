"""The arguments and options that several commands share."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ceil.base.files import user_path


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"


folder_argument = partial(Argument, parser=user_path, metavar="DIR")
path_option = partial(Option, parser=user_path)

File = Annotated[
    str,
    Argument(
        metavar="FILE",
        help="CSV, TSV, text, JSON, JSON Lines, xlsx or Parquet, gzipped or not; - for "
        "standard input.",
    ),
]
Out = Annotated[Path, path_option(metavar="DIR", help="The folder for the results.")]
Text = Annotated[
    list[str] | None,
    Option(metavar="COL", help="The column of texts, unless obvious. Repeat it to join columns."),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="The file's character encoding, such as cp1252; else detected."),
]
Sheet = Annotated[
    str | None, Option(metavar="NAME", help="A workbook's sheet, or its number; else chosen.")
]
Header = Annotated[
    int | None, Option(min=0, metavar="ROW", help="The header's row, or 0 for none; else found.")
]
HiddenRows = Annotated[
    bool, Option("--hidden-rows", help="Take in the rows that a workbook hides or filters out.")
]
Vectors = Annotated[
    str | None,
    Option(metavar="FILE", help="Your own vectors: a .npy with a row each, or a column of lists."),
]
Trust = Annotated[
    bool, Option("--trust-remote-code", help="Let the encoder run code of its own, if it has any.")
]
By = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Count the clusters by this column's values. May be repeated."),
]
Date = Annotated[
    str | None, Option(metavar="COL", help="Count the clusters over this column's dates.")
]
DateFormat = Annotated[
    str | None,
    Option(metavar="FORMAT", help="dmy, mdy, ymd or a pattern such as %d.%m.%Y, if in doubt."),
]
Weight = Annotated[
    str | None, Option(metavar="COL", help="Weight every share and test by this column's numbers.")
]
Show = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Show this column beside each text in the report. May be repeated."),
]
ReportColumns = Annotated[
    bool | None, Option(help="Show all the visible columns in the report, or none but the text.")
]
Id = Annotated[
    str | None,
    Option(
        "--id",
        metavar="COL",
        help="The column that tells a row in a later export, unless obvious; '' for none.",
    ),
]
Pairs = Annotated[
    list[str] | None,
    Option(
        metavar="FILE",
        help="A table of a,b,link: two row numbers from 1 or two texts, and must or cannot. "
        "May be repeated.",
    ),
]
Answers = Annotated[
    list[str] | None,
    Option(metavar="FILE", help="The filled-in file of `suggest --texts`. May be repeated."),
]
Categories = Annotated[
    str | None,
    Option(metavar="FILE", help="Names to sort the texts into: name, description, example, words."),
]
Question = Annotated[
    str | None, Option(metavar="TEXT", help="What to group the texts by. It needs --teacher.")
]
Teacher = Annotated[
    str | None,
    Option(
        metavar="URL",
        help="An OpenAI-compatible server, which gets up to 400 texts; its key comes from "
        "CEIL_TEACHER_KEY. Or chat, to paste the requests into a chat window yourself.",
    ),
]
TeacherModel = Annotated[
    str | None, Option(metavar="NAME", help="The model to ask for, or that you chat with.")
]
Form = Annotated[Format, Option("--format", help="The form of the assignments' spreadsheet.")]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda or mps.")]
RunDevice = Annotated[
    str | None, Option(metavar="NAME", help="auto, cpu, cuda or mps; by default the run's.")
]
Folder = Annotated[Path, folder_argument(help="The results of `ceil cluster`.")]
Moved = Annotated[
    Path | None, path_option(metavar="DIR", help="The pretrained encoder's folder, if it moved.")
]
Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="CPU threads; by default every core, up to 8.")
]
