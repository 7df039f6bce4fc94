"""What the review asks about, and in which order.

The plan is kept between starts: making it needs every text encoded, and it should stay put.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from ceil.base.files import whole_file
from ceil.review.micro_clusters import MicroCluster

_FILE, _FIRST_RELEASE_FILE = "plan.json", "pieces.json"
_FORMAT = 1


class Plan(BaseModel, frozen=True):
    groups: list[MicroCluster]
    #: The clusters' names, and the numbers of those that are the user's own classes.
    clusters: Sequence[str]
    classes: list[int] = []
    #: How many micro-clusters were cut. Learning changes their number a little.
    n_cut: int = 0
    #: How many lines of the review file it has learnt from, if it has.
    n_learnt: int | None = None
    #: The name of the folder that holds what was learnt, once that is written.
    results: str | None = None

    def save(self, folder: Path, run: str) -> None:
        with whole_file(folder / _FILE) as draft:
            draft.write_text(json.dumps({"format": _FORMAT, "run": run} | self.model_dump()))

    @classmethod
    def load(cls, folder: Path, run: str, n_texts: int, names: Sequence[str]) -> "Plan | None":
        """The one that was saved for the `run` with this digest, if it is still whole."""
        for name in _FILE, _FIRST_RELEASE_FILE:
            with suppress(OSError, ValueError, KeyError, TypeError):
                kept = json.loads((folder / name).read_bytes())
                if name == _FIRST_RELEASE_FILE:
                    groups = kept["pieces"]
                    kept |= {"format": 1, "groups": groups, "clusters": names, "n_cut": len(groups)}
                plan = cls.model_validate(kept)
                texts = sorted(text for group in plan.groups for text in group.texts)
                if (kept["format"], kept["run"], texts) == (_FORMAT, run, list(range(n_texts))):
                    return plan
        return None
