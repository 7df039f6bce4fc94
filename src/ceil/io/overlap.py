"""Which rows of a later export the earlier ones have already.

Both lie in one table, the old rows first. A key is an array with a number for each row, equal where
the rows are alike in some way, and 0 for blank. A pairing has an entry for each new row: the old
row that it is, or -1.
"""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ceil.base.errors import CeilError
from ceil.io.cells import as_text
from ceil.text.words import fold

#: What "nearly all" means here. An export has the odd doubled, blank or deleted row.
_NEARLY_ALL = 0.9
#: What happens less often than this by chance is no chance.
_RARE = 1e-3
_FEW = 10
#: A text of this many letters is not within another by chance, as "no" is.
_LONG = 12
_RECORDS = (
    "ticket|case|issue|incident|request|response|respondent|record|review|comment|message"
    "|submission|feedback|complaint|post|tweet|entry|conversation|answer|text"
)
#: Names for the id of a row, as against that of a customer or a product, who may come again.
_ROW_ID = re.compile(
    rf"({_RECORDS})?(id|uuid|guid|key|ref|reference)|({_RECORDS})(no|nr|number|#)|ticket|case"
)
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]*)?([eE][+-]?[0-9]{1,3})?")
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d:\d\d")
_ADD_ALL = "--id '' to add every row"


@dataclass(frozen=True)
class Overlap:
    pairing: np.ndarray
    #: The column that told the rows, if one did.
    id: str | None = None
    #: Columns whose values come again in the new file, with other texts.
    false_ids: Sequence[str] = ()


@dataclass(frozen=True)
class Exports:
    table: pa.Table
    n_old: int
    #: The later file's name.
    name: str
    texts: np.ndarray
    #: The text that each number in `texts` stands for.
    wordings: Sequence[str]
    text_columns: Sequence[str]
    #: The other columns that both have.
    shared: Sequence[str]
    #: The column of `--date`, as a key by which 03/04/2024 may equal 2024-04-03.
    days: dict[str, np.ndarray] = field(default_factory=dict)
    _keys: dict[str, np.ndarray] = field(default_factory=dict)

    def by_id(self, column: str, *, trusted: bool) -> Overlap:
        """An id that is not `trusted` was named for an earlier file, and must still fit."""
        if column in self.text_columns:
            return Overlap(self._paired(self.texts), column)
        if not self._is_unique(column):
            raise CeilError(
                f"The column {column!r} is no id, as many rows share a value there or have none. "
                f"Name another with --id, or give {_ADD_ALL}."
            )
        if not trusted and self._common(column).any() and not self._keeps_rows(column):
            raise self._doubtful_id(column)
        return Overlap(self._paired_by_id(column), column)

    def overlap(self, *, seek_id: bool = True) -> Overlap:
        """By a column that clearly is an id, or else by the rows' cells."""
        named = list(filter(_is_named_id, self.shared))
        false_ids, doubtful, fresh = [], [], []
        for column in dict.fromkeys([*named, *self.shared]):
            if self._is_date(column) or not self._tells_apart(column, slice(self.n_old, None)):
                continue
            common = self._common(column)
            is_id = seek_id and self._is_unique(column)
            if not common.any():
                fresh += [column] * (is_id and column in named)
            elif self._keeps_rows(column):
                # In a file that has every old row, a customer who came again would be there twice.
                if is_id and (column in named or common.mean() >= _NEARLY_ALL):
                    return Overlap(self._paired_by_id(column), column)
            elif self._restarts(column):
                false_ids.append(column)
            elif is_id and column in named:
                doubtful.append(column)
        if fresh:
            return Overlap(self.none, fresh[0])
        if doubtful:
            raise self._doubtful_id(doubtful[0])
        columns = [name for name in self.shared if name not in false_ids]
        return Overlap(self._with_edited(self._paired_by_cells(columns), columns), None, false_ids)

    @property
    def none(self) -> np.ndarray:
        return np.full(len(self.texts) - self.n_old, -1)

    def n_changed(self, pairing: np.ndarray) -> int:
        """How many old rows differ from their new ones."""
        new = self.n_old + np.flatnonzero(pairing >= 0)
        if not len(new):
            return 0
        rows = _together(self.texts, *map(self._key, self.shared))
        return int((rows[new] != rows[pairing[pairing >= 0]]).sum())

    def n_repeating(self, pairing: np.ndarray) -> int:
        """How many of the rows that are to be added have an old row's text."""
        added = self.texts[self.n_old :][pairing < 0]
        return int(np.isin(added[added > 0], self.texts[: self.n_old]).sum())

    def skipped(self, pairing: np.ndarray) -> np.ndarray:
        """The old rows that the new file lacks, in a stretch that it otherwise repeats."""
        known = pairing[pairing >= 0]
        if not len(known):
            return known
        ends = (0, self.n_old - 1) if self._is_cumulative(pairing) else (known.min(), known.max())
        lacking = np.setdiff1d(np.arange(ends[0], ends[1] + 1), known)
        return lacking if len(lacking) < len(known) else lacking[:0]

    def _is_cumulative(self, pairing: np.ndarray) -> bool:
        return bool((pairing >= 0).sum() >= _NEARLY_ALL * self.n_old)

    def _key(self, column: str) -> np.ndarray:
        if column in self.days:
            return self.days[column]
        if column not in self._keys:
            cells = [as_text(cell) for cell in self.table[column].to_pylist()]
            numbers: dict[object, int] = {"": 0}
            of = {c: numbers.setdefault(_value(c), len(numbers)) for c in dict.fromkeys(cells)}
            self._keys[column] = np.array([of[cell] for cell in cells])
        return self._keys[column]

    def _is_date(self, column: str) -> bool:
        cells = self.table[column].drop_null()[:20].to_pylist()
        filled = [text for cell in cells if (text := as_text(cell).strip())]
        return column in self.days or (bool(filled) and all(map(_DATE.search, filled)))

    def _is_unique(self, column: str) -> bool:
        """In either file. Earlier files may lack the column."""
        old = np.flatnonzero(self._key(column)[: self.n_old])
        return self._tells_apart(column, slice(self.n_old, None)) and self._tells_apart(column, old)

    def _tells_apart(self, column: str, rows: slice | np.ndarray) -> bool:
        """Whether each value has one text. A row may be there twice, as where pages overlap."""
        ids = self._key(column)[rows]
        n_ids = len(np.unique(ids[ids > 0]))
        if not n_ids or 2 * n_ids < len(ids):
            return False
        return bool(n_ids >= _NEARLY_ALL * _together(ids, self.texts[rows]).max())

    def _common(self, column: str) -> np.ndarray:
        """For each old row, whether the new file has its value."""
        old, new = np.split(self._key(column), [self.n_old])
        return np.isin(old, new) & (old > 0)

    def _keeps_rows(self, column: str) -> bool:
        """Whether most values that come again do so with their text, or with their time."""
        ids, (old, new) = self._key(column), np.split(self.texts, [self.n_old])
        before, now = np.split(_together(ids, self.texts), [self.n_old])
        again, kept = self._common(column) & (old > 0), np.isin(before, now)
        pairing = self._paired_once(ids, self.none)
        kept[pairing[self._are_extended(pairing)]] = True
        if (pairing >= 0).sum() >= _FEW and any(
            self._is_time(self._key(name)) and self._agree(self._key(name), pairing)
            for name in filter(self._is_date, self.shared)
        ):
            return True
        # Each text has one vote, as two people's "n/a" agree by chance.
        votes = again / np.bincount(old, again).clip(1)[old]
        # Below a deleted row, a counter gives each text its neighbour's number.
        changed = again & ~kept & (np.bincount(old)[old] == 1)
        shifted = np.isin(old[changed], new).sum() > changed.sum() / 2
        return bool(votes[kept].sum() > votes.sum() / 2 and not shifted)

    def _are_extended(self, pairing: np.ndarray) -> np.ndarray:
        """For each new row, whether its text or its old row's holds the other, as a thread does."""
        extended = np.zeros(len(pairing), bool)
        for row in np.flatnonzero(pairing >= 0).tolist():
            both = (self.wordings[self.texts[own]] for own in (pairing[row], self.n_old + row))
            shorter, longer = sorted(both, key=len)
            extended[row] = len(shorter) >= _LONG and shorter in longer
        return extended

    def _is_time(self, dates: np.ndarray) -> bool:
        """Whether these are fine enough for nearly every old row to have its own."""
        return len(np.unique(dates[: self.n_old])) >= _NEARLY_ALL * self.n_old

    def _agree(self, key: np.ndarray, pairing: np.ndarray) -> bool:
        new = np.flatnonzero(pairing >= 0)
        return bool((key[self.n_old + new] == key[pairing[new]]).mean() >= _NEARLY_ALL)

    def _restarts(self, column: str) -> bool:
        """Whether the files have the same values, as far as the shorter goes."""
        old, new = (part.tolist() for part in np.split(self._key(column), [self.n_old]))
        before, now = set(old), set(new)
        if len(before) < min(_FEW, len(old)):  # A status, say.
            return False
        # A few old ids are more likely rows that have changed, unless the count begins anew.
        if len(now) < _FEW and not now & {old[0], old[-1]}:
            return False
        return len(before & now) >= _NEARLY_ALL * min(len(before), len(now))

    def _doubtful_id(self, column: str) -> CeilError:
        return CeilError(
            f"{self.name} has the {column!r} of {self._common(column).sum():,} earlier rows, but "
            f"mostly with other texts. Give --id {column!r} if these are the same rows, whose "
            f"texts have changed, or {_ADD_ALL}."
        )

    def _paired_by_id(self, column: str) -> np.ndarray:
        ids = self._key(column)
        pairing = self._paired(_together(ids, self.texts) * (ids > 0), skip_blank=True)
        pairing = self._paired_once(ids, pairing)
        if (pairing < 0).all() or ids.all():
            return pairing
        # The files overlap, so a row with no id is an old one if all its other cells are.
        rows = _together(self.texts, *(self._key(name) for name in self.shared if name != column))
        blank_or_new = (ids == 0) | (np.arange(len(ids)) >= self.n_old)
        return self._paired(rows * blank_or_new, pairing, skip_blank=True)

    def _paired_by_cells(self, columns: Sequence[str]) -> np.ndarray:
        """Equal rows are one row exported twice, or two people's same words. Tell which, or ask."""
        keys = {name: self._key(name) for name in columns}
        dates = [name for name in keys if self._is_date(name)]
        unique = [name for name in keys if name not in dates and self._is_unique(name)]
        rows = _together(self.texts, *keys.values())
        stamped = _together(self.texts, *(keys[name] for name in dates + unique))
        equal, many = self._paired(rows), self._beyond_chance(rows, self.none)

        alike = self._paired(self.texts, self._paired(stamped, equal))
        if many and self._is_cumulative(alike):
            return alike
        # Where every status has changed, no rows are equal. A message keeps its date and ticket.
        for name in [] if many else [*dates, *filter(_is_named_id, keys)]:
            lasting = _together(self.texts, *(keys[own] for own in (name, *unique)))
            varies = len(np.unique(keys[name][: self.n_old])) > 1
            if varies and self._beyond_chance(lasting, self.none):
                return self._paired(lasting, equal)
        repeats = any(len(set(part)) < len(part) for part in np.split(rows, [self.n_old]))
        pairing = equal if (dates or unique) and (many or not repeats) else self._seam(rows)
        if (pairing >= 0).any() and (dates or unique):
            return self._paired(stamped, pairing)

        # Other dates are left out, as they may be the export's own, or spelled in another way.
        loose = _together(self.texts, *self.days.values(), *(keys[name] for name in unique))
        possible = (self._paired(loose, pairing) >= 0).sum()
        n_unsure = possible - (pairing >= 0).sum()
        if n_unsure and (possible == self.n_old or self._beyond_chance(loose, pairing)):
            raise CeilError(
                f"{n_unsure:,} rows of {self.name} have the text of an earlier row, and no column "
                "tells whether they are the same rows. If the exports overlap, name the column "
                f"that identifies a row with --id, or give --id {self.text_columns[0]!r} to go by "
                f"the text. If these are new rows that say the same, give {_ADD_ALL}."
            )
        return pairing

    def _with_edited(self, pairing: np.ndarray, columns: Sequence[str]) -> np.ndarray:
        """Where the files overlap, also pair the rows whose text has changed."""
        if (pairing < 0).all():
            return pairing
        lasting = [name for name in columns if self._agree(self._key(name), pairing)]
        dates = [name for name in lasting if self._is_date(name)]
        unique = [name for name in lasting if self._is_unique(name)]
        stamps = _together(np.zeros_like(self.texts), *map(self._key, dates + unique))
        if dates and self._is_time(stamps):
            pairing = self._paired_once(stamps, pairing)
        pairing = self._paired_by_place(stamps, pairing)
        if not dates and not self._is_cumulative(pairing):
            return pairing
        openings = np.unique_inverse([text[:_LONG] for text in self.wordings])[1][self.texts]
        possible = self._paired_once(_together(stamps, openings), pairing)
        return np.where(self._are_extended(possible), possible, pairing)

    def _paired_by_place(self, stamps: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Between two old rows, the new file has as many others as they had, of the same days."""
        pairing, free = after.copy(), ~np.isin(np.arange(self.n_old), after)
        known = np.flatnonzero(after >= 0)
        # In a sorted list, new rows come in among the old, and may fill a deleted row's gap.
        if ((abs(np.diff(after[known])) == 1) & (np.diff(known) > 1)).any():
            return after
        for first, last in pairwise(known.tolist()):
            if abs(after[last] - after[first]) == last - first > 1:
                old = np.linspace(after[first], after[last], last - first + 1, dtype=int)[1:-1]
                new = np.arange(first + 1, last)
                if free[old].all() and np.array_equal(stamps[old], stamps[self.n_old + new]):
                    pairing[new], free[old] = old, False
        return pairing

    def _paired_once(self, key: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Only by the values that each file has once."""
        old, new = (
            np.bincount(own, minlength=key.max() + 1) for own in np.split(key, [self.n_old])
        )
        return self._paired(key * ((old == 1) & (new == 1))[key], after, skip_blank=True)

    def _paired(
        self, key: np.ndarray, after: np.ndarray | None = None, *, skip_blank: bool = False
    ) -> np.ndarray:
        """The first new row with a key is the first old one, and so on, among the unpaired."""
        pairing = self.none if after is None else after.copy()
        waiting: defaultdict[int, deque[int]] = defaultdict(deque)
        free = np.setdiff1d(np.arange(self.n_old), pairing)
        for row, value in zip(free.tolist(), key[free].tolist(), strict=True):
            if value or not skip_blank:
                waiting[value].append(row)
        for row in np.flatnonzero(pairing < 0).tolist():
            if same := waiting.get(int(key[self.n_old + row])):
                pairing[row] = same.popleft()
        return pairing

    def _seam(self, rows: np.ndarray) -> np.ndarray:
        """Exports whose periods overlap: one ends with the very rows that the other begins with."""
        (old, new), pairing = np.split(rows, [self.n_old]), self.none
        if length := _run_between(old, new):
            pairing[:length] = np.arange(self.n_old - length, self.n_old)
        elif length := _run_between(new, old):  # The newest come first.
            pairing[-length:] = np.arange(length)
        return pairing

    def _beyond_chance(self, key: np.ndarray, pairing: np.ndarray) -> bool:
        """Whether too many of the unpaired rows that come just twice do so once in each file.

        Without an overlap, two people who say the same are as likely to be in any two rows.
        """
        from scipy.special import bdtrc

        old, new = (
            np.delete(key[: self.n_old], pairing[pairing >= 0]),
            key[self.n_old :][pairing < 0],
        )
        before, now = (np.bincount(part, minlength=key.max() + 1) for part in (old, new))
        twice, n_rows = before + now == 2, len(old) + len(new)
        if not (across := (twice & (before == 1)).sum()):
            return False
        chance = 2 * len(old) * len(new) / (n_rows * (n_rows - 1))
        return bool(bdtrc(across - 1, twice.sum(), chance) < _RARE)


def _is_named_id(column: str) -> bool:
    return bool(_ROW_ID.fullmatch(fold(column).rstrip(".")))


def _value(cell: str) -> object:
    """The same for 7, 007 and 7.0, and for TRUE and True, whatever kind of file held them."""
    cell = cell.strip().removeprefix("'")
    if _NUMBER.fullmatch(cell):
        return Decimal(cell)
    return cell.lower() if cell.lower() in ("true", "false") else cell


def _together(*keys: np.ndarray) -> np.ndarray:
    """A key that is equal where all of these are, and never blank."""
    joint = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        joint = np.unique_inverse(joint * (key.max() + 1) + key)[1]
    return joint + 1


def _run_between(first: np.ndarray, second: np.ndarray) -> int:
    """The most rows that end `first` and begin `second`, if they are too varied for chance."""
    for start in np.flatnonzero(first == second[0]).tolist():
        run = first[start:]
        if np.array_equal(run, second[: len(run)]):
            return len(run) if len(set(run)) >= 3 else 0
    return 0
