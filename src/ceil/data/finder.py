"""Finds the row of a text that a pair names."""

from functools import cached_property

from ceil.data.texts import UserTexts
from ceil.data.tidy import tidy

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


class TextFinder:
    """From a text, as a person would copy it, to a row that holds it."""

    def __init__(self, given: UserTexts) -> None:
        self.n_rows = len(given.present)
        self._given, self._texts, self._indices = given, given.corpus.texts, given.indices

    def find(self, text: str) -> int | None:
        """The text itself, or else the only one that differs in case, spaces or quote marks."""
        text = tidy(text)
        for form in (text, text.removeprefix("'")):
            if form in self._exact:
                return self._exact[form]
        return self._loose.get(_loosely(text))

    def holds(self, row: int, text: str) -> bool:
        index = self._indices[row] if 0 <= row < self.n_rows else -1
        return index >= 0 and _loosely(self._texts[index]) == _loosely(tidy(text))

    @cached_property
    def _exact(self) -> dict[str, int]:
        return dict(zip(self._texts, self._given.first_rows.tolist(), strict=True))

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        rows: dict[str, int | None] = {}
        for text, row in self._exact.items():
            key = _loosely(text)
            rows[key] = None if key in rows or not key else row
        return rows


def _loosely(text: str) -> str:
    return " ".join(text.translate(_STRAIGHT).lstrip("'").casefold().split())
