"""The corrected shares beside the audit's page, worked out aside so that no label waits."""

import threading
from collections.abc import Callable
from typing import Any

from ceil.counting import Audit

#: Shares that moved with each label would tell whether ceil had guessed it.
FIRST_ROWS, EVERY_ROWS = 10, 5


class RunningShares:
    def __init__(self) -> None:
        #: What `shown` gave last, once there are enough labels.
        self.latest: dict[str, Any] | None = None
        self._due = FIRST_ROWS
        self._thread: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def refresh_if_due(self, n_labelled: int, audit: Callable[[], Audit]) -> None:
        def work() -> None:
            self.latest = shown(audit())

        if n_labelled >= self._due and not self.busy:
            self._due = n_labelled + EVERY_ROWS
            self._thread = threading.Thread(target=work, daemon=True)
            self._thread.start()


def shown(audit: Audit) -> dict[str, Any]:
    """Nothing in it says what ceil had counted, or how often it was right."""
    overall = audit.shares[audit.shares["column"] == ""]
    codes = overall[["name", "share", "low", "high"]].to_dict("records")
    return {"rows": audit.n_rows, "codes": codes, "remarks": audit.remarks}
