"""One value, however it was typed: what segments and groups are told apart by."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ceil.base.errors import warn_of
from ceil.io.cells import as_text, whole_characters
from ceil.text.corpus import is_missing, tidy
from ceil.text.failed_cells import is_error

_WHOLE = re.compile(r"-?[0-9]+\.0")
#: They have no shape, but change that of their neighbours, as in Persian and in emoji.
_SHAPERS = re.compile("[\u200c\u200d\u034f\ufe00-\ufe0f]")
_LISTED = 5


def spelling(cell: Any) -> str:
    """A cell as it looks, on one line; "" where it shows nothing, or a spreadsheet's error."""
    text = "" if is_missing(cell) else tidy(whole_characters(as_text(cell)))
    if not text.isprintable():
        text = "".join(own for own in text if _has_effect(own))
    text = " ".join(text.split())
    if _WHOLE.fullmatch(text):  # Gaps turn integers into floats.
        return text.removesuffix(".0")
    return text if value_key(text) and not is_error(text) else ""


def value_key(spelled: str) -> str:
    """What the spellings of one value share."""
    return unicodedata.normalize("NFKC", _SHAPERS.sub("", spelled)).casefold().strip()


def usual_spellings(spelled: Iterable[str], column: str) -> dict[str, str]:
    """For each spelling, the commonest one of its value."""
    counts, usual = Counter(spelled), dict[str, str]()
    names = {
        text: usual.setdefault(value_key(text), text)
        for text in sorted(counts, key=lambda text: (-counts[text], text))
    }
    warn_of(
        f"Values of {column!r} that differ only in case are counted as one",
        [f"{text!r} as {name!r}" for text, name in names.items() if text != name],
        _LISTED,
    )
    return names


def _has_effect(character: str) -> bool:
    """Not so direction marks, soft hyphens, spaces of no width and control characters."""
    shapeless = unicodedata.category(character) in ("Cf", "Cc") and not character.isspace()
    return not shapeless or bool(_SHAPERS.match(character))
