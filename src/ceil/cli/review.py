"""`ceil review`."""

import hashlib
import json
import os
import shlex
import sys
import threading
import webbrowser
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from ceil.base.errors import CeilError
from ceil.base.files import whole_file
from ceil.cli.counts import CountBy
from ceil.cli.outputs import REPORT, write_results
from ceil.cli.results import Results
from ceil.cli.terminal import say
from ceil.estimator import CEIL, stored
from ceil.io.folder import REVIEW, results_folder
from ceil.io.writers import WRITERS
from ceil.review.journal import Journal, Verdict, replay
from ceil.review.learner import Learner
from ceil.review.plan import Plan
from ceil.review.rows import COLUMN, Rows
from ceil.review.server import ReviewServer, recall, remember
from ceil.review.session import Session

#: Inside the results folder, for what can be made again: the lock, the address and the plan.
_SCRATCH = ".review"
#: Inside the results folder, for the results of learning.
_LEARNT = "learnt"


def export_review(results: Results, path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise CeilError(f"Cannot tell what to write to {path}. End it in {', '.join(WRITERS)}.")
    if os.path.lexists(path):
        raise CeilError(f"{path} is already there. Move it away, or export under another name.")
    folder, rows = results.folder, _rows(results)
    decisions = _read_journal(folder, rows).decisions
    if not decisions and not rows.known:
        raise CeilError(f"{folder} holds no decisions yet. Make some with `ceil review {folder}`.")
    verdicts = rows.verdicts(decisions)
    for note in rows.write(path, verdicts):
        say(note)
    labels = list(filter(None, rows.labels(verdicts)))
    print(f"Wrote {path}. Rows: {len(rows.texts):,}; labelled: {len(labels):,}.")
    print("To cluster again with these labels, add your other options (--text, --pairs, -k) to:")
    print(f"  ceil cluster {shlex.quote(str(path))} --labels {COLUMN} --out DIR")


def serve_review(results: Results, n_groups: int | None, browser: bool) -> None:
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
        session = open_session(results, n_groups)
        with ReviewServer(session, recall(address)) as server:
            remember(address, server.address)
            with suppress(KeyboardInterrupt):
                print(f"Open {server.address.url}")
                print(f"Each decision is saved in {folder / REVIEW}. Ctrl-C stops.", flush=True)
                if browser:
                    _open(server.address.url)
                server.serve_forever()
        if session.busy:
            say("\nFinishing the round of learning. Ctrl-C again gives it up.")
        session.wait()
    print(f"\nStopped. Export with: ceil review {shlex.quote(str(folder))} --export labelled.csv")
    if session.results:
        print(f"What ceil has learnt is in {session.results}. Open {REPORT} there.")
        if session.n_unlearnt:
            print(f"Decisions that came after it: {session.n_unlearnt:,}. Learn again to add them.")


def open_session(results: Results, n_groups: int | None = None) -> Session:
    folder, model, corpus, rows = results.folder, results.model, results.corpus, _rows(results)
    journal, scratch = _read_journal(folder, rows), folder / _SCRATCH
    index = folder / "model" / "model.json"
    fitted = index.read_bytes()
    run = hashlib.sha256(fitted + json.dumps(corpus.texts).encode()).hexdigest()

    def outdated() -> bool:
        try:
            return index.read_bytes() != fitted
        except OSError:
            return True

    publish, keep = partial(_publish, results, rows), partial(Plan.save, folder=scratch, run=run)
    learner = Learner(model, corpus, rows, results.pairs, results.run.categories, publish, keep)
    kept = Plan.load(scratch, run, len(corpus.texts), model.names_)
    if kept and (kept.n_learnt or 0) > len(journal.decisions):  # The review has started afresh.
        n_groups, kept = n_groups or kept.n_cut, None
    plan = learner.first_plan(kept, n_groups)
    return Session(folder, rows, corpus.texts, plan, journal, learner, outdated)


def _publish(results: Results, rows: Rows, model: CEIL, verdicts: Mapping[str, Verdict]) -> str:
    """Write what `ceil cluster` would make of the export. Returns the folder's name.

    It replaces the last round's results, unless the user has changed them or added to them.
    """
    folder, receipt = results.folder, results.folder / _SCRATCH / "learnt.txt"
    written = receipt.read_bytes() if receipt.exists() else None
    names = (f"{_LEARNT}_{number}" if number > 1 else _LEARNT for number in count(1))
    out = next(
        out
        for out in map(folder.joinpath, names)
        if not os.path.lexists(out) or _contents(out) == written
    )
    table = rows.labelled(verdicts)[0]
    unedited = {"edited": False, "notes": {}}
    run = results.run.model_copy(
        update={"columns": table.column_names, "labels": COLUMN, "answers": []} | unedited
    )
    source = replace(results.source, table=table)
    with results_folder(out, inputs=[], expected=[]) as draft:
        counts = CountBy().or_as_in(run).read(source)
        write_results(draft, stored(model), source, results.corpus, run, counts)
    with whole_file(receipt) as draft:
        draft.write_bytes(_contents(out))
    return out.name


def _contents(folder: Path) -> bytes:
    """A digest of a folder's name and files. A file manager's hidden ones do not count."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("[!.]*")):
        digest.update(os.fsencode(path.relative_to(folder.parent)))
        digest.update(path.read_bytes() if path.is_file() else b"")
    return digest.hexdigest().encode()


def _open(url: str) -> None:
    # With no screen, a text browser would take over the terminal.
    if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _rows(results: Results) -> Rows:
    table, texts = results.source.table, results.texts
    # An earlier review's labels carry on, even where the run was not told of them.
    column = results.run.labels or (COLUMN if COLUMN in table.column_names else None)
    return Rows(table, texts, results.labels(column))


def _read_journal(folder: Path, rows: Rows) -> Journal:
    """The folder's decisions, with a warning where they do not quite fit its rows."""
    journal = Journal(folder / REVIEW)
    decided = replay(journal.decisions)
    if absent := len({text for text, own in decided.items() if own.label} - set(rows.texts)):
        say(
            f"Warning: {absent:,} of the texts labelled in {journal.path} are not in these "
            "results. Their decisions stay in that file, and are neither shown nor exported."
        )
    given = {text: own for text, own in rows.known.items() if own.label}
    if changed := sum(decided.get(text, own).label != own.label for text, own in given.items()):
        say(
            f"Warning: {journal.path} overrules the input's own label for {changed:,} of the texts."
        )
    return journal
