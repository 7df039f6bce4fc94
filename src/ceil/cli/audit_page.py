"""`ceil review --audit`."""

import shlex
from collections.abc import Callable

from ceil.cli.audit import print_shares
from ceil.cli.counts import CountBy
from ceil.cli.results import Results
from ceil.cli.revising import has_edits, revising, say_of_edits, with_edits
from ceil.cli.serving import locked, serve
from ceil.codebook.audit import warn_of_other_labels
from ceil.counting import Counts
from ceil.io.folder import AUDIT
from ceil.review.audit_session import AuditSession, Subject


def serve_audit(read: Callable[[], Results], browser: bool) -> None:
    """`read` opens the results as they now are."""
    folder = (results := read()).folder
    with locked(folder):
        if has_edits(results, with_edits(results)):  # The page must offer the edited codes.
            _rewrite(results)
        session = AuditSession(folder, lambda: _subject(read()), lambda: _rewrite(read()))
        advice = f"Each label is saved in {folder / AUDIT}. Finish on the page, or with Ctrl-C."
        serve(session, folder, advice, browser)
        print(flush=True)
        session.finish()
    if session.counts and session.counts.audited:
        print_shares(folder, session.counts)
    else:
        print("No row is labelled yet, so there are no corrected shares.")
    print(f"To label more rows, run: {shlex.join(['ceil', 'review', str(folder), '--audit'])}")


def _subject(results: Results) -> Subject:
    weights = CountBy(weight=results.run.weight).read(results.source).weights
    return Subject(results.model.codebook, results.corpus, weights)


def _rewrite(results: Results) -> Counts:
    with revising(results) as revision:
        say_of_edits(results, revision.model)
        warn_of_other_labels(revision.model.codebook)
    return revision.counts
