"""A sample of public files, drawn by one rule for all datasets."""

import io
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pandas as pd

from ceil.base.errors import CeilError
from ceil.base.files import whole_file
from ceil.experiments.config import Upstream
from ceil.text.corpus import text_hashes, tidy

MOST_TEXTS, SMALLEST_CLASS = 3000, 5


def draw_sample(upstream: Upstream, target: Path) -> None:
    """Write the `label` and `text` of at most 3,000 distinct texts, the first by their hashes.

    A text that repeats has its first label. Classes of fewer than five texts are left out.
    """
    rows = pd.concat([_read(url, upstream) for url in upstream.urls], ignore_index=True)
    rows = rows.map(lambda cell: " ".join(tidy(str(cell)).split()))
    rows["text"] = rows["text"].str[: upstream.characters].str.rstrip()
    rows = rows[rows.ne("").all(axis=1)].drop_duplicates("text")
    sizes = rows.groupby("label").size().sort_values(ascending=False, kind="stable")
    rows = rows[rows["label"].isin(sizes[sizes >= SMALLEST_CLASS].index[: upstream.classes])]
    if rows.empty:
        raise CeilError(
            f"{upstream.urls[0]} has no class of {SMALLEST_CLASS} distinct texts. "
            "Check the `text` and `label` of the dataset's `upstream`."
        )
    order = np.argsort(text_hashes(rows["text"].tolist()), kind="stable")
    with whole_file(target) as draft:
        rows.iloc[order[:MOST_TEXTS]].to_csv(draft, sep="\t", index=False, lineterminator="\n")


def _read(url: str, upstream: Upstream) -> pd.DataFrame:
    try:
        with urlopen(url, timeout=60) as response:
            file = io.BytesIO(response.read())
    except (OSError, ValueError) as error:
        raise CeilError(
            f"Cannot download {url} ({error}). Name a folder with the prepared sample in "
            "CEIL_DATA, or a copy of the file as a file:// address in the dataset's `upstream`."
        ) from error
    columns = {upstream.label: "label", upstream.text: "text"}
    try:
        if upstream.format == "jsonl":
            table = pd.read_json(file, lines=True, dtype=object, **upstream.options).fillna("")
        else:
            # With `usecols`, a row that a stray quote splits is cut short, and is no error.
            plain = {"usecols": list(columns), "index_col": False, "na_filter": False}
            table = pd.read_csv(file, dtype=str, **plain | upstream.options)
        return table[list(columns)].rename(columns=columns)
    except (KeyError, TypeError, ValueError) as error:
        raise CeilError(
            f"Cannot read {url} as the dataset's `upstream` describes it ({error}). Correct that."
        ) from error
