"""One open review: what the page may ask for, whichever way it asks."""

import hashlib
import json
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ceil.review.journal import Decision, Journal, labels_by_text
from ceil.review.pieces import Piece
from ceil.review.rows import COLUMN, Rows


class Sync(BaseModel):
    """A page's new decisions, and how many of which edition of the file it has."""

    add: list[Decision] = []
    edition: str | None = None
    have: int = 0


class Session:
    """`pieces` index the distinct `texts`. `outdated` tells whether a new run has replaced them."""

    def __init__(
        self,
        title: str,
        rows: Rows,
        texts: Sequence[str],
        pieces: Sequence[Piece],
        cluster_names: Sequence[str],
        journal: Journal,
        outdated: Callable[[], bool],
    ) -> None:
        self._rows, self._journal, self._outdated = rows, journal, outdated
        self._lock = threading.Lock()
        counts = Counter(rows.texts)
        data = {
            "title": title,
            "column": COLUMN,
            "texts": texts,
            "counts": [counts[text] for text in texts],
            "known": [rows.known.get(text) for text in texts],
            "clusters": cluster_names,
            "pieces": [asdict(piece) for piece in pieces],
        }
        self._run = hashlib.sha256(json.dumps(data).encode()).hexdigest()
        self.data = data | {"run": self._run}

    def sync(self, asked: Sync) -> dict[str, Any]:
        """Save the page's decisions, then answer with the saved ones that it lacks."""
        with self._lock:
            journal = self._journal
            journal.refresh()
            if asked.add:
                journal.add(asked.add)
            start = asked.have if asked.edition == journal.edition else 0
            return {
                "run": self._run,
                "outdated": self._outdated(),
                "edition": journal.edition,
                "start": start,
                "decisions": [decision.model_dump() for decision in journal.decisions[start:]],
            }

    def export(self, suffix: str) -> bytes:
        with self._lock:
            self._journal.refresh()
            decided = labels_by_text(self._journal.decisions)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"labelled{suffix}"
            self._rows.write(path, decided)
            return path.read_bytes()
