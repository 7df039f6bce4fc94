"""Cells as text and as Arrow columns, and the names of columns."""

import datetime
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

import pyarrow as pa

_HALF_PAIR = re.compile("[\ud800-\udfff]")
_TEXT_NAME = re.compile(
    r"(text|message|msg|body|content|comment|description|sentence|utterance|review|feedback"
    r"|tweet|title|headline|subject|summary|question|answer|response|document|snippet|note"
    r"|complaint|prompt|verbatim|texte|texto|testo|tekst|nachricht|kommentar|beschreibung"
    r"|mensaje|mensagem|messaggio|comentario|commentaire|bericht)s?|query|queries"
    r"|descripción|текст|сообщение|文本|内容|テキスト|本文|텍스트"
)
_OTHER_NAME = re.compile(
    r"id|ticket|label|category|class|cluster|date|time|timestamp|name|status|rating|score"
    r"|user|username|author|email"
)


def as_text(value: object) -> str:
    """A cell as a person would type it; a missing one is empty."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    if isinstance(value, datetime.datetime) and value.timetz() == datetime.time():
        return value.date().isoformat()
    return str(value)


def whole_characters(text: str) -> str:
    """Replace halves of surrogate pairs, which JSON can hold and Arrow cannot."""
    return _HALF_PAIR.sub("\ufffd", text)


def to_column(values: Sequence[object]) -> pa.Array:
    """The values in their own type where they share one that Parquet can store, else as text."""
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) == 1 or kinds == {int, float}:
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            column = pa.array(values)
            if "struct<>" not in str(column.type):
                return column
    texts = [None if value is None else whole_characters(as_text(value)) for value in values]
    return pa.array(texts, pa.string())


def fold(name: str) -> str:
    """`name` without what people do not notice: case, spaces, underscores and hyphens."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold())


def is_text_name(name: str) -> bool:
    """Whether columns of text usually go by this name."""
    return bool(_TEXT_NAME.fullmatch(fold(name)))


def ends_in_text_name(name: str) -> bool:
    """Whether the last word is such a name, as in `review_text` or `Customer comment`."""
    return is_text_name(re.split(r"[\s_.\-]+", name.strip())[-1])


def is_usual_name(name: str) -> bool:
    return is_text_name(name) or bool(_OTHER_NAME.fullmatch(fold(name)))


def free_name(name: str, taken: set[str]) -> str:
    """`name`, or the first of `name_2`, `name_3`... that is not taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def distinct_names(header: Iterable[str]) -> list[str]:
    """A name for every column: blank ones get their position, repeated ones a number."""
    given = list(header)
    taken = set(given)
    names: dict[str, None] = {}
    for position, name in enumerate(given, 1):
        if not name.strip() or name in names:
            name = free_name(name if name.strip() else f"column_{position}", taken)
            taken.add(name)
        names[name] = None
    return list(names)
