"""The data of the page: the codebook, the rows that it holds, and the counts of all the others."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ceil.codebook.model import Model
from ceil.counting import Counts, uncounted
from ceil.io.arguments import one_a_row
from ceil.io.cells import as_text, to_column
from ceil.report.audit import audit_data
from ceil.report.layout import place_dots
from ceil.text.corpus import Corpus, is_missing
from ceil.text.removals import Removal

MOST_ROWS = 100_000
#: Of texts and other columns together. A browser takes about a second to open so many.
MOST_CHARACTERS = 40_000_000
_MOST_REMOVED = 10
_OFFSET_STEPS = 500  # data.js divides by this.


@dataclass(frozen=True)
class Contents:
    """All that a report shows."""

    title: str
    model: Model
    corpus: Corpus
    #: What `CEIL.assign` gives for the corpus's rows.
    found: pd.DataFrame
    counts: Counts = field(default_factory=Counts)
    #: The rows' other columns.
    columns: pa.Table | None = None
    #: Whether these are the rows that the codebook was fitted on.
    fitted: bool = True
    #: Whether the page lies in a folder that `ceil apply` takes.
    editable: bool = False
    seed: Any = None
    #: What cleaning took off the texts. A page lists it only if it holds them all, and whole.
    removed: Sequence[Removal] = ()

    def data(self, most_rows: int = MOST_ROWS) -> dict[str, Any]:
        """As data.js reads it."""
        labels = self.found["cluster"].to_numpy()
        islands = self.found["subcluster"].to_numpy()
        held = self._held(np.flatnonzero(labels >= 0), most_rows)
        parents = np.zeros(islands.max(initial=0) + 1, np.int64)
        parents[islands[labels >= 0]] = labels[labels >= 0]
        worded = [each._asdict() for each in self.removed if each.passage]
        audited = self.counts.audited
        return {
            "title": self.title,
            "editable": self.editable and self.fitted and self.model.column is None,
            "fit": self._fit(islands),
            "auditable": self.fitted and self.model.column is None,
            "audit": audit_data(audited, self.counts.segments) if audited else None,
            "teacherNote": self.model.teacher_note,
            "weightColumn": self.counts.weights.column if self.counts.weights else None,
            "groupColumn": self.model.column,
            "themes": self.model.theme_names,
            "clusters": self._clusters(held),
            "islands": {"clusters": parents, "names": self.model.subcluster_names},
            "entries": self._entries(np.where(labels >= 0, islands, -1), held),
            "rows": self._rows(held, islands),
            "segments": self._segments(),
            "periods": self._periods(),
            "history": self.model.history if self.fitted else [],
            "uncounted": uncounted(self.model, self.found, None if self.fitted else self.corpus),
            "facts": self._facts(),
            "removed": worded[:_MOST_REMOVED] if len(held) == (labels >= 0).sum() else [],
        }

    def _fit(self, islands: np.ndarray) -> str:
        """Tells this fit from every other, by what no renaming, merging or moving changes."""
        parts = (
            self.corpus.by_row(self.corpus.hashes, 0),
            islands.astype(np.int64),
            self.found["confidence"].to_numpy(np.float32),
            np.int64(len(self.model.clusters)),
        )
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()

    def _held(self, rows: np.ndarray, most_rows: int) -> np.ndarray:
        """The rows whose texts the page holds: all, or a random sample and the typical ones."""
        lengths = np.fromiter(map(len, self.corpus.texts), int)[self.corpus.rows[rows]]
        others = sum(column.nbytes for column in self._columns.values()) / max(len(self.found), 1)
        order = np.random.default_rng(0).permutation(len(rows))[:most_rows]
        kept = order[np.cumsum(lengths[order] + others) <= MOST_CHARACTERS]
        typical = [row for each in self.model.clusters for row in each.typical if self.fitted]
        return np.union1d(rows[kept], np.intersect1d(rows, typical)).astype(np.int64)

    def _clusters(self, held: np.ndarray) -> list[dict[str, Any]]:
        model, place = self.model, {row: index for index, row in enumerate(held.tolist())}
        new = model.new if self.fitted else []
        return [
            {
                "number": number,
                "name": (cluster := model.clusters[number]).name,
                "definition": cluster.definition,
                "words": "; ".join(cluster.words),
                "keywords": cluster.keywords,
                "typical": [place[row] for row in cluster.typical if self.fitted and row in place],
                "theme": cluster.theme,
                "group": model.owners[number],
                "isNew": number in new,
            }
            for number in model.live.tolist()
        ]

    def _entries(self, islands: np.ndarray, held: np.ndarray) -> dict[str, Any]:
        """All that rows are counted by: the held rows one by one, then each kind of other row."""
        periods, nothing = self.counts.periods, np.zeros(len(islands), np.int64)
        keys = {
            "island": islands,
            "outlier": self.found["outlier"].to_numpy(np.int64),
            "period": periods.codes if periods else nothing,
            "stretch": np.searchsorted(self._cuts, periods.days, "right") if periods else nothing,
        }
        if periods and len(self._months):
            keys["month"] = np.searchsorted(self._months, periods.days.astype("datetime64[M]"))
        table = pd.DataFrame(keys | {str(i): s.codes for i, s in enumerate(self.counts.segments)})
        rest = table[islands >= 0].drop(held)
        kinds, kind_of, sizes = _kinds(rest)
        entries, weights = np.vstack([table.to_numpy()[held], kinds]).T, None
        if self.counts.weights:
            values = self.counts.weights.values
            sums = np.bincount(kind_of, values[rest.index], len(kinds))
            weights = [float(f"{own:.6g}") for own in np.append(values[held], sums)]
        return dict(zip(keys, entries, strict=False)) | {
            "segments": entries[len(keys) :],
            "sizes": sizes,
            "weights": weights,
        }

    def _rows(self, held: np.ndarray, islands: np.ndarray) -> dict[str, Any]:
        found, (distinct, index) = self.found, np.unique_inverse(self.corpus.rows[held])
        offsets = np.rint(_OFFSET_STEPS * self._offsets(held, islands)).astype(int)
        confidence = np.nan_to_num(found["confidence"].to_numpy(float)[held]).clip(0, 1)
        return {
            "numbers": self.corpus.numbers[held],
            "texts": self.corpus.texts_at(distinct),
            "text": index,
            "confidence": np.rint(1000 * confidence).astype(int),
            "second": found["second_cluster"].to_numpy()[held],
            "x": offsets[:, 0],
            "y": offsets[:, 1],
            "columns": [_coded(name, column.take(held)) for name, column in self._columns.items()],
        }

    def _offsets(self, held: np.ndarray, islands: np.ndarray) -> np.ndarray:
        sample = self.model.sample
        if not (self.fitted and len(sample.rows)):
            return place_dots(islands[held], np.empty((0, 0)), np.full(len(held), -1))
        # Two groups may share a text, and each has its own vector for it.
        keys = self.corpus.rows * (islands.max() + 1) + islands
        sample = sample.take(np.flatnonzero(islands[sample.rows] >= 0))
        vector_of = pd.Index(keys[sample.rows]).get_indexer(keys[held])
        return place_dots(islands[held], sample.vectors, vector_of)

    def _segments(self) -> list[dict[str, Any]]:
        table, found = self.counts.breakdown, []
        for segments in self.counts.segments:
            assert table is not None
            own = table[(table["column"] == segments.column) & (table["verdict"] != "usual")]
            cells = map(segments.values.index, own["value"]), own["cluster"], own["verdict"]
            verdicts = list(zip(*cells, own.get("audit", [""] * len(own)), strict=True))
            about = {name: getattr(segments, name) for name in ("column", "values", "combinations")}
            found.append(about | {"verdicts": verdicts})
        return found

    def _periods(self) -> dict[str, Any] | None:
        periods, trends = self.counts.periods, self.counts.trends
        if periods is None or trends is None:
            return None
        cuts, moving = self._cuts.astype(str).tolist(), trends[trends["trend"] != "steady"]
        return {
            **{name: getattr(periods, name) for name in ("column", "labels", "unit", "partial")},
            "months": self._months.astype(str),
            "trends": [
                {
                    "cluster": own.cluster,
                    "trend": own.trend,
                    "since": own.since,
                    "stretch": cuts.index(own.since) + 1,
                    "isNew": own.trend == "rising" and own.count_before == 0,
                }
                for own in moving.itertuples()
            ],
        }

    @property
    def _months(self) -> np.ndarray:
        """For the filter, where the periods are weeks, which do not add up to months."""
        periods = self.counts.periods
        if periods is None or periods.unit != "week":
            return np.empty(0, "datetime64[M]")
        months = periods.days.astype("datetime64[M]")
        return np.arange(np.nanmin(months), np.nanmax(months) + 1)

    @property
    def _cuts(self) -> np.ndarray:
        """The days on which trends set in. They cut the rows into stretches, to count before and
        after under any filter."""
        trends = self.counts.trends
        days = [] if trends is None else trends["since"][trends["trend"] != "steady"].tolist()
        return np.unique(np.array(days, "datetime64[D]"))

    @property
    def _columns(self) -> dict[str, pa.ChunkedArray]:
        """Without vectors, which nobody reads."""
        table = pa.table({}) if self.columns is None else self.columns
        return {
            name: column
            for name, column in zip(table.column_names, table.columns, strict=True)
            if not pa.types.is_floating(getattr(column.type, "value_type", pa.null()))
        }

    def _facts(self) -> list[tuple[str, str]]:
        model, cleaner = self.model, self.model.cleaner
        facts = {
            "Method": model.method,
            "Encoder": model.encoder.name,
            "Seed": str(self.seed) if isinstance(self.seed, int) else "",
            # An update adds texts but keeps the cleaner, which counts those it learned from.
            "Cleaning in the first fit": cleaner.summary if cleaner and self.fitted else "",
        }
        return [(label, value) for label, value in facts.items() if value]


def given_columns(columns: Any, n_rows: int) -> pa.Table | None:
    """From one column, or a table or dict of several."""
    if columns is None:
        return None
    if not isinstance(columns, pd.DataFrame | Mapping):
        columns = {getattr(columns, "name", None) or "column": columns}
    cells = {str(name): one_a_row(own, "columns", n_rows) for name, own in columns.items()}
    return pa.table(
        {
            name: to_column([None if is_missing(cell) else cell for cell in own])
            for name, own in cells.items()
        }
    )


def _kinds(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct rows, each row's index among them, and how often each occurs."""
    groups = table.groupby(list(table))
    sizes = groups.size()
    return sizes.index.to_frame().to_numpy(np.int64), groups.ngroup().to_numpy(), sizes.to_numpy()


def _coded(name: str, column: pa.ChunkedArray) -> dict[str, Any]:
    if pa.types.is_float32(column.type):  # Widened, 0.9 would show as 0.8999999761581421.
        column = column.cast(pa.string())
    values: dict[str, int] = {}
    codes = [values.setdefault(as_text(cell), len(values)) for cell in column.to_pylist()]
    return {"name": name, "values": list(values), "codes": codes}
