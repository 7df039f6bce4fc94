"""What `ceil cluster` found in a file, as its tables and its report need it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ceil.encoding.spec import EncodingSpec
from ceil.estimator import CEIL, fit_estimator
from ceil.fitting import Sample
from ceil.guidance import Hints
from ceil.naming import Description
from ceil.report import write_report
from ceil.text.corpus import UserTexts

_TYPICAL = 3


@dataclass(frozen=True)
class Found:
    #: For each input row.
    labels: np.ndarray
    confidence: np.ndarray
    #: For each cluster, with input rows as its typical texts.
    descriptions: list[Description]
    shown: Sample
    facts: dict[str, str]
    history: list[dict[str, Any]] = field(default_factory=list)
    #: Each cluster's group, under --group-by.
    groups: list[str] | None = None

    @classmethod
    def fitting(
        cls, model: CEIL, given: UserTexts, hints: Hints, group_spec: EncodingSpec | None = None
    ) -> "Found":
        fitted, sample = fit_estimator(model, given, hints, group_spec)
        facts = {
            "Method": fitted.method,
            "Encoder": Path(fitted.spec.model).name,
            "Seed": str(model.random_state),
        }
        return cls(
            model.labels_,
            model.confidence_,
            list(map(Description, model.names_, model.keywords_, model.typical_)),
            sample,
            facts,
            model.history_,
        )

    @property
    def names(self) -> list[str]:
        return [description.name for description in self.descriptions]

    @property
    def titles(self) -> list[str]:
        """Names that tell clusters of different groups apart."""
        return titled(self.groups, self.names) if self.groups else self.names

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels[self.labels >= 0])

    def clusters_table(self, texts: Sequence[str | None]) -> pa.Table:
        typical = [[texts[row] for row in each.typical] for each in self.descriptions]
        return pa.table(
            {
                "cluster": range(len(self.descriptions)),
                "name": self.names,
                "size": self.sizes,
                "keywords": [", ".join(each.keywords) for each in self.descriptions],
                **{
                    f"typical_{rank + 1}": [
                        own[rank] if rank < len(own) else None for own in typical
                    ]
                    for rank in range(_TYPICAL)
                },
                **({"group": self.groups} if self.groups else {}),
            }
        )

    def write_page(self, path: Path, title: str) -> None:
        shown, sizes, facts = self.shown, self.sizes, dict(self.facts)
        if blank := int((self.labels < 0).sum()):
            facts["Rows with no text"] = f"{blank:,}"
        if shown.counts.sum() < sizes.sum():
            facts["Map and search"] = f"A sample of {shown.counts.sum():,} texts"
        index = {row: number for number, row in enumerate(shown.rows.tolist())}
        write_report(
            path,
            title=title,
            texts=shown.texts,
            counts=shown.counts,
            vectors=shown.vectors,
            labels=self.labels[shown.rows],
            confidence=self.confidence[shown.rows],
            descriptions=[
                replace(each, name=name, typical=[index[row] for row in each.typical])
                for each, name in zip(self.descriptions, self.titles, strict=True)
            ],
            history=self.history,
            facts=facts,
            sizes=sizes,
        )


def titled(groups: Sequence[str], names: Sequence[str]) -> list[str]:
    return [f"{group or '(no group)'}: {name}" for group, name in zip(groups, names, strict=True)]
