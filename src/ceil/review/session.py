"""One open review: what the page may ask for, whichever way it asks."""

import hashlib
import json
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ceil.base.errors import CeilError, explained
from ceil.review.journal import UNDECIDED, Decision, Journal
from ceil.review.learner import Learner
from ceil.review.plan import Plan
from ceil.review.rows import COLUMN, Rows


class Sync(BaseModel):
    """A page's new decisions, and how many of which edition of the file it has."""

    add: list[Decision] = []
    edition: str | None = None
    have: int = 0
    #: To learn once those are saved: a text of the group that the person is looking at.
    learn_at: str | None = None


class Session:
    """`plan` indexes the distinct `texts`. `outdated` tells whether a command has changed them."""

    def __init__(
        self,
        folder: Path,
        rows: Rows,
        texts: Sequence[str],
        plan: Plan,
        journal: Journal,
        learner: Learner,
        outdated: Callable[[], bool],
    ) -> None:
        self._folder, self._journal = folder, journal
        self._learner, self._outdated = learner, outdated
        self._lock = threading.Lock()
        #: The latest round of learning, what it is doing, and why it failed.
        self._round: threading.Thread | None = None
        self._stages: set[str] = set()
        self._fault: str | None = None
        self._texts = texts
        self._show(plan, rows)

    def sync(self, asked: Sync) -> dict[str, Any]:
        """Save the page's decisions, then answer with the saved ones that it lacks."""
        with self._lock:
            journal = self._journal
            journal.refresh()
            if asked.add:
                journal.add(asked.add)
            if asked.learn_at is not None and "fitting" not in self._stages:
                self._begin_round(asked.learn_at)
            edition = journal.edition + self.data["run"]  # A round may rename what was decided.
            start = asked.have if asked.edition == edition else 0
            decisions = self._rows.today(journal.decisions[start:])
            return {
                "run": self.data["run"],
                "outdated": not self.busy and self._outdated(),
                "edition": edition,
                "start": start,
                "decisions": [decision.model_dump() for decision in decisions],
                "learning": {
                    "fitting": "fitting" in self._stages,
                    "writing": "writing" in self._stages,
                    "fault": self._fault,
                    "results": self.results and str(self.results),
                },
            }

    def export(self, suffix: str) -> bytes:
        with self._lock:
            self._journal.refresh()
            verdicts = self._rows.verdicts(self._journal.decisions)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"labelled{suffix}"
            self._rows.write(path, verdicts)
            return path.read_bytes()

    @property
    def results(self) -> Path | None:
        """The folder with the results, once a round has learnt from the review."""
        return None if self.plan.n_learnt is None else self._folder

    @property
    def n_unlearnt(self) -> int:
        return max(len(self._journal.decisions) - (self.plan.n_learnt or 0), 0)

    @property
    def busy(self) -> bool:
        return bool(self._stages)

    def wait(self) -> None:
        """Until every round of learning has ended."""
        if self._round:
            self._round.join()

    def _show(self, plan: Plan, rows: Rows) -> None:
        texts, counts = self._texts, Counter(rows.texts)
        known = [rows.known.get(text, UNDECIDED) for text in texts]
        votes = (rows.votes.get(text, ()) for text in texts)
        data = plan.model_dump(exclude={"n_cut", "fit", "state"}) | {
            "title": self._folder.resolve().name,
            "column": COLUMN,
            "texts": texts,
            "counts": [counts[text] for text in texts],
            "known": [verdict.label for verdict in known],
            "marks": [verdict.mark for verdict in known],
            "conflicts": {index: sorted(own) for index, own in enumerate(votes) if len(own) > 1},
        }
        self.data: dict[str, Any] = data | {
            "run": hashlib.sha256(json.dumps(data).encode()).hexdigest()
        }
        self.plan, self._rows = plan, rows

    def _begin_round(self, at: str) -> None:
        arguments = self._round, list(self._journal.decisions), at
        self._stages.add("fitting")
        self._fault = None
        self._round = threading.Thread(target=self._learn, args=arguments, daemon=True)
        self._round.start()

    def _learn(self, earlier: threading.Thread | None, decisions: list[Decision], at: str) -> None:
        """The page gets the new groups first, so the person carries on while files are written."""
        if earlier:
            earlier.join()
        stage, fault = "fitting", None
        try:
            with self._learner.round(self.plan, decisions, at) as learnt, self._lock:
                self._show(*learnt)
                self._stages, self._fault, stage = {"writing"}, None, "writing"
        except Exception as error:
            failed = "Nothing was learnt" if stage == "fitting" else "The results were not written"
            expected = isinstance(error, CeilError | OSError)
            fault = f"{failed}. {explained(error) if expected else repr(error)}"
            if not expected:
                raise
        finally:
            with self._lock:
                self._stages.discard(stage)
                self._fault = fault
