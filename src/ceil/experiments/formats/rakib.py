"""`label<TAB>text` lines with no header and no quoting, as Rakib et al. distribute them."""

from pathlib import Path

from ceil.errors import CeilError
from ceil.experiments.config import Dataset


def read_rows(path: Path, dataset: Dataset) -> list[tuple[str, str]]:
    rows = []
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, start=1):
            label, tab, text = line.partition("\t")
            if line.strip() and not tab:
                raise CeilError(f"{path}, line {number}: expected a label, a tab and a text.")
            rows.append((text.strip(), label.strip()))
    return rows
