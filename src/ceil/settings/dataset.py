"""One entry of the catalog of datasets."""

from dataclasses import dataclass
from typing import Any, Literal

from ceil.settings.stages import Count


@dataclass(frozen=True)
class Dataset:
    #: A file of your own, relative to the working folder; or `example`, for the bundled one.
    path: str | None = None
    #: Or a file to download. It needs `sha256`.
    url: str | None = None
    #: The download's checksum.
    sha256: str | None = None
    #: The download's name in a `CEIL_DATA` folder; by default the URL's last part.
    file: str | None = None
    #: Any `table` that `ceil cluster` reads; `label<TAB>text` lines (`rakib`); or `clinc` JSON.
    format: Literal["table", "rakib", "clinc"] = "table"
    #: The part of a `clinc` file to read; by default `train`.
    split: str | None = None
    #: The column of texts, where it is not obvious.
    text: str | None = None
    #: The column of true labels. A `table` without one runs unscored.
    label: str | None = None
    #: K, the number of clusters; empty to have it chosen from the texts.
    k: Count | None = None
    #: Cluster the rows of each value in this column on their own, into `k` each.
    group_by: str | None = None
    #: Fit on `scale.sample` texts in one job, and assign the rest in shards, as groups always are.
    streamed: bool = False
    #: Anything but `en` takes the multilingual encoder.
    language: str = "en"
    #: Keep each distinct text once, and only if all its rows have the same label.
    unambiguous: bool = False
    #: Take only this many rows, by the hash of their text.
    sample: Count | None = None
    #: Count towards Table 3's average.
    averaged: bool = True
    #: The entry that holds its test split, for `discovery.csv`. Without one, a part is held out.
    test: str | None = None

    @property
    def labelled(self) -> bool:
        return self.format != "table" or self.label is not None

    @property
    def divided(self) -> bool:
        """Whether it runs as a job a group and a job a shard, rather than a job a stage."""
        return self.streamed or self.group_by is not None

    @property
    def reader(self) -> str:
        return f"ceil.data.formats.{self.format}"

    @property
    def file_name(self) -> str:
        return self.file or str(self.url).partition("?")[0].rpartition("/")[2]

    def source_settings(self, column: str) -> dict[str, Any]:
        """The keys that decide a column. The labels' column is never taken for the texts."""
        keys = ["format", "text", "unambiguous", "sample"]
        keys += ["label"] if column == "label" or self.unambiguous or self.text is None else []
        keys += ["group_by"] if self.group_by else []
        keys += ["split"] if self.split else []
        return {key: getattr(self, key) for key in keys}
