"""`ceil review`."""

import os
import shlex
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ceil.cli.results import Results
from ceil.cli.terminal import say
from ceil.errors import CeilError
from ceil.io.folder import REVIEW
from ceil.io.writers import WRITERS
from ceil.review.journal import labels_by_text
from ceil.review.results import open_session, read_review
from ceil.review.rows import COLUMN, Rows
from ceil.review.server import ReviewServer, recall, remember

#: Inside the results folder, for what can be made again: the lock, the address and the pieces.
_SCRATCH = ".review"


def export_review(results: Results, path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise CeilError(f"Cannot tell what to write to {path}. End it in {', '.join(WRITERS)}.")
    if os.path.lexists(path):
        raise CeilError(f"{path} is already there. Move it away, or export under another name.")
    folder, rows = results.folder, _rows(results)
    journal = read_review(folder, rows)
    if not journal.decisions:
        raise CeilError(f"{folder} holds no decisions yet. Make some with `ceil review {folder}`.")
    decided = labels_by_text(journal.decisions)
    for note in rows.write(path, decided):
        say(note)
    labels = list(filter(None, rows.labels(decided)))
    print(f"Wrote {path}. Rows: {len(rows.texts):,}; labelled: {len(labels):,}.")
    print("To cluster again with these labels, add your other options (--text, --pairs, -k) to:")
    print(f"  ceil cluster {shlex.quote(str(path))} --labels {COLUMN} --out DIR")


def serve_review(results: Results, n_pieces: int | None, browser: bool) -> None:
    folder = results.folder
    scratch = folder / _SCRATCH
    address = scratch / "address.json"
    try:
        scratch.mkdir(exist_ok=True)
        # The system lets go of it however the process ends.
        lock = FileLock(scratch / "lock").acquire(blocking=False)
    except Timeout:
        where = f": {known.url}" if (known := recall(address)) else "."
        raise CeilError(
            f"Another `ceil review` has {folder} open. Stop it, or use its page{where}"
        ) from None
    except OSError as error:
        raise CeilError(
            f"Decisions cannot be saved in {folder}: {error.strerror}. Review a copy of it."
        ) from error
    with lock:
        rows, kept = _rows(results), scratch / "pieces.json"
        session = open_session(folder, rows, results.corpus, results.model, n_pieces, kept)
        with ReviewServer(session, recall(address)) as server:
            remember(address, server.address)
            with suppress(KeyboardInterrupt):
                print(f"Open {server.address.url}")
                print(f"Each decision is saved in {folder / REVIEW}. Ctrl-C stops.", flush=True)
                if browser:
                    _open(server.address.url)
                server.serve_forever()
    print(f"\nStopped. Export with: ceil review {shlex.quote(str(folder))} --export labelled.csv")


def _open(url: str) -> None:
    # With no screen, a text browser would take over the terminal.
    if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _rows(results: Results) -> Rows:
    table, texts = results.source.table, results.texts
    # An earlier review's labels carry on, even where the run was not told of them.
    column = results.run.labels or (COLUMN if COLUMN in table.column_names else None)
    return Rows(table, texts, results.labels(column))
