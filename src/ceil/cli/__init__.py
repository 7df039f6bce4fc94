"""The `ceil` command. Each command imports its work late, so that `--help` is quick."""

import gc
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ceil import __version__
from ceil.base.files import user_path
from ceil.cli.terminal import talking
from ceil.cluster.methods import DEFAULT_METHOD, MODEL_METHODS

app = typer.Typer(
    help="Group short texts into named clusters.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"


_folder = partial(Argument, parser=user_path, metavar="DIR")
_path_option = partial(Option, parser=user_path)

File = Annotated[
    str,
    Argument(
        metavar="FILE",
        help="CSV, TSV, text, JSON, JSON Lines, xlsx or Parquet, gzipped or not; - for "
        "standard input.",
    ),
]
Out = Annotated[Path, _path_option(metavar="DIR", help="The folder for the results.")]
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
Form = Annotated[Format, Option("--format", help="The form of the assignments' spreadsheet.")]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda or mps.")]
RunDevice = Annotated[
    str | None, Option(metavar="NAME", help="auto, cpu, cuda or mps; by default the run's.")
]
Folder = Annotated[Path, _folder(help="The results of `ceil cluster`.")]
Moved = Annotated[
    Path | None, _path_option(metavar="DIR", help="The pretrained encoder's folder, if it moved.")
]
Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="CPU threads; by default every core, up to 8.")
]


@app.callback(invoke_without_command=True)
def _options(
    show: Annotated[bool, Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if show:
        print(f"ceil {__version__}")
        raise typer.Exit


@app.command()
def cluster(
    file: File,
    out: Out,
    text: Text = None,
    id_column: Id = None,
    k: Annotated[
        int | None,
        Option("-k", min=1, metavar="N", help="How many clusters; by default ceil chooses."),
    ] = None,
    labels: Annotated[
        str | None,
        Option("--labels", metavar="COL", help="A partly filled column of known classes."),
    ] = None,
    pairs: Annotated[
        list[str] | None,
        Option(
            metavar="FILE",
            help="A table of a,b,link: two row numbers from 1 or two texts, and must or cannot. "
            "May be repeated.",
        ),
    ] = None,
    answers: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="The filled-in file of `suggest --texts`. May be repeated."),
    ] = None,
    categories: Annotated[
        str | None,
        Option(metavar="FILE", help="Names to sort the texts into: name, description, example."),
    ] = None,
    group_by: Annotated[
        str | None,
        Option(metavar="COL", help="Cluster each value's rows on their own, into -k each."),
    ] = None,
    by: By = None,
    date: Date = None,
    date_format: DateFormat = None,
    method: Annotated[str, Option(metavar="NAME", help=", ".join(MODEL_METHODS))] = DEFAULT_METHOD,
    model: Annotated[
        str | None,
        Option(metavar="NAME", help="An encoder's Hugging Face name or folder; else by language."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same clusters.")] = 0,
    form: Form = Format.CSV,
    show: Show = None,
    report_columns: ReportColumns = None,
    device: Device = "auto",
    threads: Threads = None,
    cache: Annotated[
        bool, Option(help="Keep encodings for the next run, in CEIL_CACHE or your cache folder.")
    ] = True,
    int8: Annotated[
        bool, Option("--int8", help="Encode with 8-bit integers on the CPU: faster, less exact.")
    ] = False,
    sample: Annotated[
        int | None,
        Option(
            min=2,
            metavar="N",
            help="Fit on N distinct texts and all labelled ones; assign the rest.",
        ),
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    header: Header = None,
    hidden_rows: HiddenRows = False,
    vectors: Vectors = None,
    raw: Annotated[
        bool, Option("--raw", help="Take texts as they are, with markup, signatures and all.")
    ] = False,
    namer: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="Send a few texts of each cluster to this OpenAI-compatible server, to be named. "
            "Its key comes from CEIL_NAMER_KEY.",
        ),
    ] = None,
    namer_model: Annotated[
        str | None, Option(metavar="NAME", help="The model to ask that server for.")
    ] = None,
    trust: Trust = False,
) -> None:
    """Group a file's texts, name the groups, and write a report."""
    with talking():
        from ceil.cli.cluster import cluster_file
        from ceil.cli.counts import CountBy
        from ceil.cli.inputs import Request, cache_folder, thread_count
        from ceil.cli.replacing import check_replaceable
        from ceil.estimator import CEIL
        from ceil.io.grid import Layout

        check_replaceable(out, answers=bool(answers), pairs=bool(pairs))
        switches = {"int8": int8, "trust_remote_code": trust}
        settings: dict[str, dict[str, Any]] = {
            "encoder": {key: True for key, on in switches.items() if on},
            "scale": {"sample": sample} if sample else {},
        }
        estimator = CEIL(
            k,
            method=method.upper(),
            model=model,
            raw=raw,
            namer=namer,
            namer_model=namer_model,
            device=device,
            threads=thread_count(threads),
            settings={stage: own for stage, own in settings.items() if own} or None,
            cache_dir=cache_folder() if cache else None,
            random_state=seed,
        )
        request = Request(
            file,
            text or [],
            Layout(encoding, sheet, header, hidden=hidden_rows),
            vectors,
            group_by,
            labels,
            pairs or [],
            answers or [],
            categories,
            report_columns,
            show or [],
            id_column,
        )
        cluster_file(estimator, request, CountBy(by or [], date, date_format), out, form.value)


@app.command()
def predict(
    saved: Annotated[Path, _folder(metavar="MODEL", help="The model folder of `ceil cluster`.")],
    file: File,
    out: Out,
    text: Text = None,
    group_by: Annotated[
        str | None, Option(metavar="COL", help="The column of groups, if it has another name here.")
    ] = None,
    by: By = None,
    date: Date = None,
    date_format: DateFormat = None,
    model: Moved = None,
    form: Form = Format.CSV,
    show: Show = None,
    report_columns: ReportColumns = None,
    device: Device = "auto",
    threads: Threads = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    header: Header = None,
    hidden_rows: HiddenRows = False,
    vectors: Vectors = None,
    trust: Trust = False,
) -> None:
    """Assign new texts to the clusters of an earlier run."""
    with talking():
        from ceil.cli.cluster import predict_file
        from ceil.cli.counts import CountBy
        from ceil.cli.inputs import Request, thread_count
        from ceil.estimator import CEIL
        from ceil.io.grid import Layout
        from ceil.io.moves import make_whole

        for folder in (saved.resolve().parent, out):
            make_whole(folder)
        estimator = CEIL.load(saved, model=model, trust_remote_code=trust)
        estimator.set_params(device=device, threads=thread_count(threads))
        request = Request(
            file,
            text or [],
            Layout(encoding, sheet, header, hidden=hidden_rows),
            vectors,
            group_by,
            report_columns=report_columns,
            show=show or [],
        )
        count_by = CountBy(by or [], date, date_format)
        predict_file(estimator, saved, request, count_by, out, form.value)


@app.command()
def apply(
    folder: Folder,
    by: By = None,
    date: Date = None,
    date_format: DateFormat = None,
    show: Show = None,
    report_columns: ReportColumns = None,
    encoding: Encoding = None,
) -> None:
    """Rename, merge and move clusters as you have edited them in DIR/clusters.csv."""
    with talking():
        from ceil.cli.apply import apply_edits
        from ceil.cli.counts import CountBy

        apply_edits(
            folder, CountBy(by or [], date, date_format), encoding, show or [], report_columns
        )


@app.command()
def update(
    folder: Folder,
    file: File,
    out: Out,
    text: Text = None,
    id_column: Id = None,
    by: By = None,
    date: Date = None,
    date_format: DateFormat = None,
    model: Moved = None,
    form: Annotated[
        Format | None, Option("--format", help="The spreadsheet's form; else the run's.")
    ] = None,
    show: Show = None,
    report_columns: ReportColumns = None,
    device: RunDevice = None,
    threads: Threads = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    header: Header = None,
    hidden_rows: HiddenRows = False,
    vectors: Vectors = None,
    trust: Trust = False,
) -> None:
    """Add a new file's rows to an earlier run. Its clusters stay, and new subjects get new ones."""
    with talking():
        from ceil.cli.counts import CountBy
        from ceil.cli.inputs import Request, thread_count
        from ceil.cli.results import Results
        from ceil.cli.update import update_file
        from ceil.io.grid import Layout

        results = Results.read(folder, model, device, trust)
        results.model.set_params(threads=thread_count(threads))
        request = Request(
            file,
            text or [],
            Layout(encoding, sheet, header, hidden=hidden_rows),
            vectors,
            report_columns=report_columns,
            show=show or [],
            id=id_column,
        )
        spreadsheet = form.value if form else results.run.spreadsheet
        update_file(results, request, CountBy(by or [], date, date_format), out, spreadsheet)


@app.command()
def review(
    folder: Folder,
    groups: Annotated[
        int | None,
        Option(
            "--micro-clusters",
            "--pieces",
            min=1,
            metavar="N",
            help="How many small groups to review; by default 400, or fewer for few texts.",
        ),
    ] = None,
    export: Annotated[
        Path | None,
        _path_option(
            metavar="FILE", help="Only write the labelled rows, as .csv, .xlsx or .parquet."
        ),
    ] = None,
    model: Moved = None,
    device: RunDevice = None,
    browser: Annotated[bool, Option(help="Open the page, besides printing its address.")] = True,
    trust: Trust = False,
) -> None:
    """Name, merge and clean the clusters in a browser, and let ceil learn from that."""
    with talking():
        from ceil.cli.results import Results
        from ceil.cli.review import export_review, serve_review

        if export:
            export_review(Results.read(folder), export)
        else:
            serve_review(Results.read(folder, model, device, trust), groups, browser)


@app.command()
def suggest(
    folder: Folder,
    count: Annotated[int, Option("-n", min=1, metavar="N", help="How many questions.")] = 100,
    texts: Annotated[
        bool, Option("--texts", help="Ask for texts' labels, rather than about pairs.")
    ] = False,
    out: Annotated[
        Path | None,
        _path_option(metavar="FILE", help="A .csv or .xlsx file; by default in DIR."),
    ] = None,
    seed: Annotated[
        int, Option(min=0, metavar="N", help="The same seed gives the same pairs.")
    ] = 0,
    model: Moved = None,
    device: RunDevice = None,
    trust: Trust = False,
) -> None:
    """Write the questions that would help most, for `ceil cluster --answers` or `--pairs`."""
    with talking():
        from ceil.cli.results import Results
        from ceil.cli.suggest import suggest_pairs_file, suggest_texts_file

        results = Results.read(folder, model, device, trust)
        if texts:
            suggest_texts_file(results, count, out)
        else:
            suggest_pairs_file(results, count, out, seed)


@app.command()
def evaluate(
    file: Annotated[
        Path, _folder(metavar="RESULTS", help="A results folder, or any table with both columns.")
    ],
    labels: Annotated[str, Option("--labels", metavar="COL", help="The column of true labels.")],
    clusters: Annotated[str, Option(metavar="COL", help="The column of clusters.")] = "cluster",
    encoding: Encoding = None,
    sheet: Sheet = None,
    header: Header = None,
    hidden_rows: HiddenRows = False,
) -> None:
    """Score clusters against a column of true labels."""
    with talking():
        from ceil.cli.evaluate import evaluate_file
        from ceil.io.grid import Layout

        evaluate_file(file, labels, clusters, Layout(encoding, sheet, header, hidden=hidden_rows))


@app.command()
def init(folder: Annotated[Path, _folder(help="Where to start.")]) -> None:
    """Write a workflow config of your own, for `ceil run`."""
    with talking():
        from ceil.cli.workflow import write_config

        write_config(folder)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the workflow on this folder's config.yaml. Arguments go to Snakemake."""
    with talking():
        from ceil.cli.workflow import run_workflow

        status = run_workflow(context.args)
    raise typer.Exit(status)


def main() -> None:
    # The libraries make a million objects that last as long as the process. Searching them for
    # garbage, as they load and again at exit, would take a tenth of a small file's time.
    gc.set_threshold(200_000)
    try:
        app(prog_name="ceil")
    finally:
        gc.freeze()
