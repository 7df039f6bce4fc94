"""From a command's flags to what the estimator takes."""

import os
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_cache_path

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.files import user_path
from ceil.cli.chat import Chat
from ceil.cli.terminal import say
from ceil.cluster.guidance import Pair
from ceil.codebook.options import Options
from ceil.codebook.teaching import Answers, Teaching
from ceil.io.arguments import as_matrix, class_names
from ceil.io.categories import NAME_COLUMNS, given_categories, read_answers, read_categories
from ceil.io.cells import LIMITS, past_limit
from ceil.io.columns import column_cells, column_texts, find_column, text_column
from ceil.io.grid import Layout
from ceil.io.moves import make_whole
from ceil.io.pairs import read_pairs
from ceil.io.tables import UserTable, read_table
from ceil.io.vectors import column_vectors, read_vectors
from ceil.io.writers import unescaped
from ceil.text.corpus import Corpus

_MOST_THREADS = 8


@dataclass(frozen=True)
class Request:
    """The flags that say what to read. `text`, `group_by` and `labels` name columns."""

    file: str
    text: Sequence[str]
    layout: Layout
    #: A column, or a .npy file.
    vectors: str | None
    group_by: str | None = None
    labels: str | None = None
    pairs: Sequence[str] = ()
    answers: Sequence[str] = ()
    categories: str | None = None
    #: None where the command does not say.
    report_columns: bool | None = None
    #: The columns that the report shows beside each text. An empty name means none.
    show: Sequence[str] = ()
    #: The column that identifies a row. None leaves it to be found, and "" means that none does.
    id: str | None = None

    @property
    def vector_file(self) -> str | None:
        return self.vectors if self.vectors and self.vectors.lower().endswith(".npy") else None

    @property
    def files(self) -> list[str | Path]:
        return [
            self.file,
            *self.pairs,
            *self.answers,
            *filter(None, [self.categories, self.vector_file]),
        ]


def read_input(request: Request, besides: Sequence[str] = ()) -> tuple[Request, UserTable, Corpus]:
    """The request with its columns as the file spells them, the user's table, and its texts.

    Where no column of texts is named, the obvious one serves, `besides` those with other uses.
    """
    source = read_aloud(request.file, replace(request.layout, wanted=request.text))
    request, corpus = take_input(request, source, besides)
    return request, source, corpus


def take_input(
    request: Request, source: UserTable, besides: Sequence[str] = ()
) -> tuple[Request, Corpus]:
    """As `read_input`, from a table that has been read."""
    named = {"labels": request.labels, "group_by": request.group_by}
    named["vectors"] = None if request.vector_file else request.vectors
    found = {role: find_column(source, name) for role, name in named.items() if name is not None}
    wanted: Sequence[str | None] = request.text or (None,)
    show = [name and find_column(source, name) for name in request.show]
    id_column = request.id and find_column(source, request.id)
    taken = {*found.values(), *show, id_column or "", *(find_column(source, n) for n in besides)}
    text = [text_column(source, name, besides=taken) for name in wanted]
    text = list(dict.fromkeys(text))
    if role := next((role for role, name in found.items() if name in text), None):
        raise CeilError(
            f"The column {found[role]!r} cannot hold both the texts and the "
            f"{role.replace('group_by', 'groups')}. Check --text and --{role.replace('_', '-')}."
        )
    if not request.text:
        say(f"Taking the texts from the column {text[0]!r}. --text chooses another.")
    corpus = read_corpus(source, text)
    if name := request.vectors:
        vectors = read_vectors(name) if request.vector_file else column_vectors(source, name)
        corpus = corpus.with_vectors(as_matrix(vectors, "The vectors"))
    labels, group_by = found.get("labels"), found.get("group_by")
    request = replace(request, text=text, labels=labels, group_by=group_by, show=show, id=id_column)
    return request, corpus


def read_corpus(source: UserTable, columns: Sequence[str]) -> Corpus:
    """Each row's cells in these columns, a line each, as a subject stands above its body."""
    cells = zip(*(column_texts(source, column) for column in columns), strict=True)
    texts = ["\n".join(dict.fromkeys(filter(None, row))) for row in cells]
    if len(longest := max(texts, key=len, default="")) > LIMITS["characters in a cell"]:
        place = f"The joined text of {source.name}, row {texts.index(longest) + 1}"
        raise past_limit("characters in a cell", place)
    return Corpus.of(texts, first_number=1)


def read_aloud(file: str | Path, layout: Layout = Layout()) -> UserTable:
    make_whole(user_path(file).parent)
    source = read_table(file, layout)
    for note in source.notes:
        say(note)
    return source


def read_known_labels(source: UserTable, column: str) -> Answers:
    labels = class_names(label_cells(source, column))
    if known := list(filter(None, labels)):
        say(
            f"Labelled in the column {column!r}: {len(known):,} of {len(labels):,} rows. "
            f"Known classes: {len(set(known)):,}."
        )
    else:
        say(f"Warning: the column {column!r} holds no labels.")
    return Answers.of("column", labels)


def read_teaching(
    corpus: Corpus,
    answers: Sequence[str],
    pairs: Sequence[str],
    categories: str | None,
    above_hidden: int | None = None,
    encoding: str | None = None,
) -> Teaching:
    """From the files of `--answers`, `--pairs` and `--categories`."""
    whole = Layout(encoding, hidden=True)
    linked = [
        pair
        for file in pairs
        for pair in _read_pairs(read_aloud(file, whole), corpus, above_hidden)
    ]
    said = [_read_answers(read_aloud(file, whole), corpus, above_hidden) for file in answers]
    layout = replace(whole, heads=(*NAME_COLUMNS, "description", "words"))
    listed = read_categories(read_aloud(categories, layout)) if categories else None
    return Teaching(said, linked, given_categories(listed))


def _read_answers(table: UserTable, corpus: Corpus, above_hidden: int | None) -> Answers:
    if cells := read_answers(table, corpus, above_hidden):
        n_classes = len(set(cells.values()))
        classes = f"{n_classes:,} class{'es' * (n_classes != 1)}"
        say(f"Answers in {table.name}: {len(cells):,}, in {classes}.")
    else:
        say(f"Warning: {table.name} holds no answers. Write them in its column `label`.")
    labels = zip(cells, class_names(cells.values()), strict=True)
    return Answers("answers", {row: label for row, label in labels if label})


def _read_pairs(table: UserTable, corpus: Corpus, above_hidden: int | None) -> list[Pair]:
    answered, unanswered = read_pairs(table, corpus, above_hidden)
    must = sum(pair.must for pair in answered)
    say(
        f"Pairs in {table.name}: {must:,} must, {len(answered) - must:,} cannot"
        + (f"; skipped {unanswered:,} with no answer." if unanswered else ".")
    )
    return answered


def label_cells(source: UserTable, column: str) -> list[object]:
    return list(map(unescaped, column_cells(source, column)))


def quiet_class_names(cells: list[object]) -> list[str | None]:
    """Without the warnings, which the fit gives."""
    with warnings.catch_warnings(action="ignore", category=CeilWarning):
        return class_names(cells)


def with_teacher(
    options: Options, question: str | None, teacher: str | None, model: str | None, out: Path
) -> Options:
    own = Chat(out / "teacher", "a model in a chat window") if teacher == "chat" else teacher
    return replace(options, question=question, teacher=own, teacher_model=model)


def thread_count(asked: int | None) -> int:
    from joblib import cpu_count

    return asked or min(cpu_count(), _MOST_THREADS)


def cache_folder() -> Path | None:
    folder = user_path(os.environ.get("CEIL_CACHE") or user_cache_path("ceil"))
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    say(f"Warning: cannot write to {folder}, so nothing is cached. CEIL_CACHE names another.")
    return None
