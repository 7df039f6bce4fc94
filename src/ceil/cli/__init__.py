"""The `ceil` command. Each command imports its work late, so that `--help` is quick."""

import ctypes
import gc
import platform
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from ceil import __version__
from ceil.cli.flags import (
    Answers,
    By,
    Categories,
    Date,
    DateFormat,
    Device,
    Encoding,
    File,
    Folder,
    Form,
    Format,
    Header,
    HiddenRows,
    Id,
    Moved,
    Out,
    Pairs,
    Question,
    ReportColumns,
    RunDevice,
    Sheet,
    Show,
    Teacher,
    TeacherModel,
    Text,
    Threads,
    Trust,
    Vectors,
    Weight,
    folder_argument,
    path_option,
)
from ceil.cli.terminal import talking
from ceil.cluster.methods import DEFAULT_METHOD, MODEL_METHODS

app = typer.Typer(
    help="Group short texts into named clusters.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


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
    pairs: Pairs = None,
    answers: Answers = None,
    categories: Categories = None,
    question: Question = None,
    teacher: Teacher = None,
    teacher_model: TeacherModel = None,
    group_by: Annotated[
        str | None,
        Option(metavar="COL", help="Cluster each value's rows on their own, into -k each."),
    ] = None,
    by: By = None,
    date: Date = None,
    date_format: DateFormat = None,
    weight: Weight = None,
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
        bool | None,
        Option(help="Encode with 8-bit integers: faster, less exact. By default, large files are."),
    ] = None,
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
        from ceil.cli.inputs import Request, cache_folder, thread_count, with_teacher
        from ceil.cli.replacing import check_replaceable
        from ceil.codebook.options import Options
        from ceil.io.grid import Layout

        check_replaceable(out, {"answers": answers or [], "pairs": pairs or []})
        switches = {"int8": int8, "trust_remote_code": trust or None}
        settings: dict[str, dict[str, Any]] = {
            "encoder": {key: on for key, on in switches.items() if on is not None},
            "scale": {"sample": sample} if sample else {},
        }
        options = Options(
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
        options = with_teacher(options, question, teacher, teacher_model, out)
        cluster_file(
            options, request, CountBy(by or [], date, date_format, weight), out, form.value
        )


@app.command()
def predict(
    saved: Annotated[
        Path, folder_argument(metavar="MODEL", help="The model folder of `ceil cluster`.")
    ],
    file: File,
    out: Out,
    text: Text = None,
    group_by: Annotated[
        str | None, Option(metavar="COL", help="The column of groups, if it has another name here.")
    ] = None,
    by: By = None,
    date: Date = None,
    date_format: DateFormat = None,
    weight: Weight = None,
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
        from ceil.codebook.options import Options
        from ceil.codebook.store import load_model
        from ceil.io.grid import Layout
        from ceil.io.moves import make_whole

        for folder in (saved.resolve().parent, out):
            make_whole(folder)
        stored = load_model(saved, model and str(model.resolve()))
        options = Options.restored(stored.parameters, None, trust=trust)
        options = replace(options, device=device, threads=thread_count(threads))
        request = Request(
            file,
            text or [],
            Layout(encoding, sheet, header, hidden=hidden_rows),
            vectors,
            group_by,
            report_columns=report_columns,
            show=show or [],
        )
        count_by = CountBy(by or [], date, date_format, weight)
        predict_file(stored, options, saved, request, count_by, out, form.value)


@app.command()
def apply(
    folder: Folder,
    by: By = None,
    date: Date = None,
    date_format: DateFormat = None,
    weight: Weight = None,
    show: Show = None,
    report_columns: ReportColumns = None,
    encoding: Encoding = None,
) -> None:
    """Take in your edits to DIR/clusters.csv, and the rows that you recoded in the assignments."""
    with talking():
        from ceil.cli.apply import apply_edits
        from ceil.cli.counts import CountBy

        apply_edits(
            folder,
            CountBy(by or [], date, date_format, weight),
            encoding,
            show or [],
            report_columns,
        )


@app.command()
def learn(
    folder: Folder,
    answers: Answers = None,
    pairs: Pairs = None,
    categories: Categories = None,
    question: Question = None,
    teacher: Teacher = None,
    teacher_model: TeacherModel = None,
    encoding: Encoding = None,
    model: Moved = None,
    device: RunDevice = None,
    threads: Threads = None,
    trust: Trust = False,
) -> None:
    """Refine DIR in place from these files and all that you have said before."""
    with talking():
        from ceil.cli.inputs import with_teacher
        from ceil.cli.learn import learn_folder
        from ceil.cli.results import Results

        results = Results.read(folder, model, device, trust, threads)
        options = with_teacher(results.options, question, teacher, teacher_model, folder)
        learn_folder(
            replace(results, options=options), answers or [], pairs or [], categories, encoding
        )


@app.command()
def undo(folder: Folder) -> None:
    """Take back the last `learn`, `apply` or round of the review. May be repeated."""
    with talking():
        from ceil.cli.apply import undo_step

        undo_step(folder)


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
    weight: Weight = None,
    question: Question = None,
    teacher: Teacher = None,
    teacher_model: TeacherModel = None,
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
        from ceil.cli.inputs import Request, with_teacher
        from ceil.cli.results import Results
        from ceil.cli.update import update_file
        from ceil.io.grid import Layout

        results = Results.read(folder, model, device, trust, threads)
        options = with_teacher(results.options, question, teacher, teacher_model, out)
        results = replace(results, options=options)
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
        update_file(
            results, request, CountBy(by or [], date, date_format, weight), out, spreadsheet
        )


@app.command()
def review(
    folder: Folder,
    groups: Annotated[
        int | None,
        Option(
            "--micro-clusters",
            min=1,
            metavar="N",
            help="How many small groups to review; by default 400, or fewer for few texts.",
        ),
    ] = None,
    export: Annotated[
        Path | None,
        path_option(
            metavar="FILE", help="Only write the labelled rows, as .csv, .xlsx or .parquet."
        ),
    ] = None,
    audit: Annotated[
        bool, Option("--audit", help="Label random rows blind instead, to correct the shares.")
    ] = False,
    model: Moved = None,
    device: RunDevice = None,
    browser: Annotated[bool, Option(help="Open the page, besides printing its address.")] = True,
    trust: Trust = False,
) -> None:
    """Name, merge and clean the clusters in a browser, and let ceil learn from that."""
    with talking():
        from ceil.base.errors import CeilError
        from ceil.cli.audit_page import serve_audit
        from ceil.cli.results import Results
        from ceil.cli.review import export_review, serve_review

        read = partial(Results.read, folder, model, device, trust)
        if audit and (export or groups):
            raise CeilError("--audit takes neither --export nor --micro-clusters. Leave them out.")
        if audit:
            serve_audit(read, browser)
        elif export:
            export_review(Results.read(folder), export)
        else:
            serve_review(read, groups, browser)


@app.command()
def suggest(
    folder: Folder,
    count: Annotated[int, Option("-n", min=1, metavar="N", help="How many questions.")] = 100,
    texts: Annotated[
        bool, Option("--texts", help="Ask for texts' labels, rather than about pairs.")
    ] = False,
    out: Annotated[
        Path | None,
        path_option(metavar="FILE", help="A .csv or .xlsx file; by default in DIR."),
    ] = None,
    seed: Annotated[
        int, Option(min=0, metavar="N", help="The same seed gives the same pairs.")
    ] = 0,
    model: Moved = None,
    device: RunDevice = None,
    threads: Threads = None,
    trust: Trust = False,
) -> None:
    """Write the questions that would help most, for `ceil learn --answers` or `--pairs`."""
    with talking():
        from ceil.cli.results import Results
        from ceil.cli.suggest import suggest_pairs_file, suggest_texts_file

        results = Results.read(folder, model, device, trust, threads)
        if texts:
            suggest_texts_file(results, count, out)
        else:
            suggest_pairs_file(results, count, out, seed)


@app.command()
def audit(
    folder: Folder,
    count: Annotated[
        int | None, Option("-n", min=1, metavar="N", help="How many rows to draw; by default 200.")
    ] = None,
    out: Annotated[
        Path | None,
        path_option(metavar="FILE", help="A .csv or .xlsx file for them; by default in DIR."),
    ] = None,
    answers: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Read such a file back, with its labels. May be repeated."),
    ] = None,
    by: By = None,
    weight: Weight = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The same seed draws the same rows.")] = 0,
    encoding: Encoding = None,
    afresh: Annotated[
        bool, Option("--afresh", help="Drop the audit's earlier labels first.")
    ] = False,
) -> None:
    """Draw random rows to label blind; or read them back, for corrected shares with intervals."""
    with talking():
        from ceil.base.errors import CeilError
        from ceil.cli.audit import draw_file, read_back
        from ceil.cli.counts import CountBy
        from ceil.cli.results import Results

        asked = CountBy(by or [], weight=weight)
        if answers and (count or out):
            raise CeilError("-n and --out draw rows, and --answers reads them. Do one at a time.")
        if answers:
            read_back(Results.read(folder), answers, encoding, asked, afresh)
        else:
            draw_file(Results.read(folder), count or 200, out, seed, asked, afresh)


@app.command()
def evaluate(
    file: Annotated[
        Path,
        folder_argument(
            metavar="RESULTS", help="A results folder, or any table with both columns."
        ),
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
def init(folder: Annotated[Path, folder_argument(help="Where to start.")]) -> None:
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
    if platform.libc_ver()[0] == "glibc":
        # Clearing fresh pages would take another tenth, so freed arrays are kept for the next.
        for threshold in (-1, -3):  # M_TRIM_THRESHOLD and M_MMAP_THRESHOLD
            ctypes.CDLL(None).mallopt(threshold, 2**27)
    try:
        app(prog_name="ceil")
    finally:
        gc.freeze()
