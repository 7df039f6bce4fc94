"""Serves a folder's review or its audit: one at a time, and at the same address."""

import os
import sys
import threading
import webbrowser
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ceil.base.errors import CeilError
from ceil.review.audit_session import AuditSession
from ceil.review.server import ReviewServer, recall, remember
from ceil.review.session import Session

#: Inside the results folder, for what can be made again: the lock, the address and the plan.
SCRATCH = ".review"
_ADDRESS = "address.json"


def locked(folder: Path) -> AbstractContextManager[object]:
    scratch = folder / SCRATCH
    try:
        scratch.mkdir(exist_ok=True)
        # The system lets go of it however the process ends.
        return FileLock(scratch / "lock").acquire(blocking=False)
    except Timeout:
        where = f": {known.url}" if (known := recall(scratch / _ADDRESS)) else "."
        raise CeilError(
            f"Another `ceil review` has {folder} open. Stop it, or use its page{where}"
        ) from None
    except OSError as error:
        raise CeilError(
            f"Decisions cannot be saved in {folder}: {error.strerror}. Review a copy of it."
        ) from error


def serve(session: Session | AuditSession, folder: Path, advice: str, browser: bool) -> None:
    """Until Ctrl-C, or until the page says that it is finished."""
    address = folder / SCRATCH / _ADDRESS
    with ReviewServer(session, recall(address)) as server:
        remember(address, server.address)
        with suppress(KeyboardInterrupt):
            print(f"Open {server.address.url}")
            print(advice, flush=True)
            if browser:
                _open(server.address.url)
            server.serve_forever()


def _open(url: str) -> None:
    # With no screen, a text browser would take over the terminal.
    if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
