"""Whether a row's number, in a file of pairs or answers, still means that row of the input."""

import unicodedata

from ceil.base.errors import CeilError
from ceil.io.writers import unescaped
from ceil.text.corpus import Corpus


def holds_mangled(corpus: Corpus, row: int, shown: str) -> bool:
    """Whether `shown` is the row's text as Excel saves it in a code page that lacks its letters.

    Each becomes a plain letter or a question mark, and an emoji may become two.
    """
    if not 0 <= row < len(corpus.rows) or corpus.rows[row] < 0:
        return False
    text, shown = corpus.texts[corpus.rows[row]], str(unescaped(shown))
    doubled = "".join(own * (1 + (own > "\uffff")) for own in text)
    return any(
        len(form) == len(shown) and all(map(_may_become, form, shown)) for form in (text, doubled)
    )


def _may_become(own: str, saved: str) -> bool:
    if own == saved or own.isascii():
        return own == saved
    has_plain_form = "LATIN" in unicodedata.name(own, "") or not own.isalpha()
    return saved == "?" or (has_plain_form and saved.isascii())


def refuse_below_hidden(row: int, above_hidden: int | None, place: str) -> None:
    """A number with no text beside it may count the hidden rows above it, or not."""
    if above_hidden is not None and row >= above_hidden:
        raise CeilError(
            f"{place}: row {row + 1:,} may count the input's hidden rows, or not. Give the text "
            "itself, or take them in with --hidden-rows, or delete them from the workbook."
        )
