"""A later file, read as the run's own was: its questions may have moved, and its dates turned."""

from dataclasses import replace

from ceil.base.errors import CeilError
from ceil.cli.counts import CountBy
from ceil.cli.inputs import Request, read_aloud, take_input
from ceil.cli.run import Run
from ceil.cli.terminal import say
from ceil.io.columns import column_cells, find_column
from ceil.io.dates import later_format
from ceil.io.stacking import same_columns
from ceil.io.tables import UserTable
from ceil.text.corpus import Corpus


def read_later(request: Request, run: Run) -> tuple[Request, UserTable, dict[str, str]]:
    """The request with the run's columns of text, the file, and its name for each run's column."""
    source = read_aloud(request.file, replace(request.layout, wanted=request.text or run.text))
    partners = same_columns(run.columns, run.questions, source)
    for name in run.text:
        _check_question(name, partners.get(name), request, run, source)
    if not request.text and set(run.text) <= set(partners):
        request = replace(request, text=[partners[name] for name in run.text])
    for name in dict.fromkeys([*run.text, *run.by, run.date or "", run.group_by or "", *run.show]):
        if name in run.questions and partners.get(name, name) != name:
            say(
                f"{run.questions[name]!r} was {name!r}, and is {partners[name]!r} in {source.name}."
            )
    return request, source, partners


def read_to_predict(
    request: Request, asked: CountBy, run: Run
) -> tuple[Request, UserTable, Corpus, CountBy, Run]:
    """As `read_input`, with what to count by and the run, both in this file's names."""
    request, source, partners = read_later(request, run)
    if request.group_by and request.group_by == run.group_by:
        request = replace(request, group_by=partners.get(request.group_by, request.group_by))
    request, corpus = take_input(request, source, [*asked.columns, *partners.values()])
    for name in [*(() if asked.by else run.by), *([run.date] if asked.date is None else ())]:
        if name and name not in partners:
            say(f"Warning: {source.name} has no column {run.called(name)} to count by.")
    by, show = ([partners[n] for n in names if n in partners] for names in (run.by, run.show))
    date = partners.get(run.date or "")
    changes = {"by": by, "show": show, "date": date, "date_format": date and run.date_format}
    changes["weight"] = partners.get(run.weight or "")
    if run.weight and asked.weight is None and not changes["weight"]:
        say(f"Warning: {source.name} has no column {run.called(run.weight)}, so no weights.")
    run = run.model_copy(update=changes).on_input(request, source)
    count_by = asked.or_as_in(run)
    if count_by.date and not asked.date_format and find_column(source, count_by.date) == date:
        found = later_format(column_cells(source, count_by.date), count_by.date, run.date_format)
        count_by = replace(count_by, date_format=found)
    return request, source, corpus, count_by, run


def _check_question(
    name: str, partner: str | None, request: Request, run: Run, source: UserTable
) -> None:
    """Another question's answers would pass for a new subject."""
    before, now = run.questions.get(name), source.questions.get(name)
    if not before:
        if now and not request.text:
            say(f"Taking the texts from {name!r}, which asks {now!r}. --text chooses another.")
        return
    has_changed = f"In {source.name}, {name!r} has changed: it asks {now!r}, and asked {before!r}."
    if partner is None and source.questions and not request.text:
        fault = has_changed if now else f"No column of {source.name} asks {before!r}."
        raise CeilError(f"{fault} Name the column whose answers belong here with --text.")
    if now and partner not in (None, name) and name in request.text and partner not in request.text:
        raise CeilError(
            f"{has_changed} That question is now {partner!r}. Leave out --text to follow it, or "
            "give --text the wording that you mean."
        )
