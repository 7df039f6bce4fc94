"""What the review asks about, and in which order.

The plan is kept between starts: making it needs every text encoded, and it should stay put.
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from ceil.base.files import whole_file
from ceil.codebook.model import Model
from ceil.review.micro_clusters import MicroCluster
from ceil.text.corpus import Corpus

_FILE = "plan.json"
_FORMAT = 2


class Plan(BaseModel, frozen=True):
    groups: list[MicroCluster]
    #: The clusters' names, and the numbers of those that are the user's own classes.
    clusters: Sequence[str]
    classes: list[int] = []
    #: How many micro-clusters were cut. Learning changes their number a little.
    n_cut: int = 0
    #: How many lines of the review file it has learnt from, if it has.
    n_learnt: int | None = None
    #: Digests of the fit that it was cut for, and of the clusters as it shows them.
    fit: str = ""
    state: str = ""

    def save(self, folder: Path) -> None:
        with whole_file(folder / _FILE) as draft:
            draft.write_text(json.dumps({"format": _FORMAT} | self.model_dump()))

    @classmethod
    def load(cls, folder: Path, model: Model, corpus: Corpus) -> "Plan | None":
        """The one that was saved for this fit, whatever steps came since, if it is still whole."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            plan = cls.model_validate(kept := json.loads((folder / _FILE).read_bytes()))
            texts = sorted(text for group in plan.groups for text in group.texts)
            is_whole = texts == list(range(len(corpus.texts)))
            if is_whole and (kept["format"], plan.fit) == (_FORMAT, fit_digest(model, corpus)):
                return plan
        return None


def fit_digest(model: Model, corpus: Corpus) -> str:
    first = model.steps[0].before if model.steps else model.codebook
    return hashlib.sha256(corpus.hashes.tobytes() + first.seen.draft.tobytes()).hexdigest()


def state_digest(model: Model) -> str:
    about = json.dumps([model.codebook.names, len(model.codebook.said)]).encode()
    return hashlib.sha256(about + model.placement.labels.tobytes()).hexdigest()
