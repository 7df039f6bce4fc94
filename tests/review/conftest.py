"""A small review with a running server. The example texts are model-written."""

import shutil
import threading
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from socketserver import BaseServer

import pyarrow as pa
import pytest
from reviewing import INPUT, ceil, show

from ceil.review.audit_session import AuditSession
from ceil.review.journal import Journal
from ceil.review.micro_clusters import MicroCluster
from ceil.review.plan import Plan
from ceil.review.rows import Rows
from ceil.review.server import ReviewServer
from ceil.review.session import Session

GROUPS = {
    "Late parcel": ["Nice weather", "My parcel is late", "Where is my parcel?"],
    "Lost parcel": ["The courier lost it", "Parcel never came"],
    "Refund": ["=1+1", "The café owes me a refund"],
    "<b>Markup</b>": ['<img src=x onerror="window.ran=1">', "</script><script>window.ran=1"],
}
NEAR = [[1, 2, 3], [0, 2, 3], [3], [2]]


class HeldLearner:
    """Stands in for the codebook: reverses the groups, once the test lets it, and predicts."""

    def __init__(self):
        self.may_fit, self.may_write = threading.Event(), threading.Event()
        self.fault, self.rounds, self.rows = None, [], None
        #: Whether the groups' cluster becomes the last label's class, or stays its own.
        self.joins = True

    @contextmanager
    def round(self, plan, decisions, at):
        self.may_fit.wait()
        if self.fault:
            raise self.fault
        verdicts = self.rows.verdicts(decisions)
        self.rounds.append(labels := {text: own.label for text, own in verdicts.items()})
        groups = [
            replace(group, near=[], cluster=int(not (self.joins or place == 0)))
            for place, group in enumerate(plan.groups)
        ]
        clusters = [max(filter(None, labels.values())), "Its own"]
        plan = Plan(groups=groups[::-1], clusters=clusters, classes=[0], n_learnt=len(decisions))
        yield plan, self.rows
        self.may_write.wait()


class Served:
    """The review of `GROUPS`, whose rows are their texts, a repeated text and a blank."""

    def __init__(self, path):
        self.path, self.server, self.address, self.outdated = path, None, None, False
        self.learner = HeldLearner()

    def start(self, groups=GROUPS, near=NEAR, known=None):
        """`known` has the input's labels by text, or is a list of them by row."""
        texts = [text for group in groups.values() for text in group]
        found = [
            MicroCluster(0, name, [name.lower()], list(map(texts.index, group)), others)
            for (name, group), others in zip(groups.items(), near, strict=True)
        ]
        cells = [*texts, texts[1], None]
        table = pa.table({"id": [f"{row:03}" for row in range(len(cells))], "text": cells})
        given = known if isinstance(known, list) else list(map((known or {}).get, cells))
        self.rows, plan = Rows(table, cells, given), Plan(groups=found, clusters=["All"])
        self.learner.rows = self.rows
        journal, folder = Journal(self.path), Path("<i>out<i>")
        self.serve(Session(folder, self.rows, texts, plan, journal, self.learner, self.is_outdated))

    def serve(self, session):
        self.server = ReviewServer(session, self.address)
        self.address = self.server.address
        # The fixture `start` replaces the server's own method.
        arguments = self.server, 0.01
        threading.Thread(target=BaseServer.serve_forever, args=arguments, daemon=True).start()

    def is_outdated(self):
        return self.outdated

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


@pytest.fixture
def served(tmp_path):
    served = Served(tmp_path / "review.jsonl")
    served.start()
    yield served
    served.stop()


@pytest.fixture(scope="module")
def first_tab(browser):
    """Shared by the tests, as a new tab takes longer than most of them."""
    return browser.new_context().new_page()


@pytest.fixture
def page(first_tab, served):
    """The open review. A script's error, or a request to anywhere else, fails the test."""
    errors, urls = [], []
    first_tab.context.on("weberror", lambda error: errors.append(error.error))
    first_tab.context.on("request", lambda request: urls.append(request.url))
    first_tab.set_viewport_size({"width": 1280, "height": 720})
    yield show(first_tab, served)
    assert errors == []
    assert all("//127.0.0.1:" in url for url in urls)
    for other in first_tab.context.pages[1:]:
        other.close()


@pytest.fixture(scope="package")
def cluster(tiny_model):
    options = "-k", 3, "--model", tiny_model, "--threads", 1, "--method", "GRAPH"
    return lambda file, out, *more: ceil("cluster", file, "--out", out, *options, *more)


@pytest.fixture(scope="package")
def first_run(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    INPUT.to_csv(folder / "in.csv", index=False)
    cluster(folder / "in.csv", folder / "out")
    return folder / "out"


@pytest.fixture
def out(first_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(first_run, Path("out"))


@pytest.fixture
def start(monkeypatch):
    """Runs `ceil review` until it would serve, and gives its session."""
    sessions = []
    monkeypatch.setattr(ReviewServer, "serve_forever", lambda own: sessions.append(own.session))

    def start(*arguments):
        ceil("review", "--no-browser", *arguments)
        return sessions.pop()

    return start


@pytest.fixture
def auditing(start):
    """Serves a folder's audit while a block lasts, and then stops as a crash would."""

    @contextmanager
    def auditing(folder, address=None):
        served = Served(Path(folder) / "audit.jsonl")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(AuditSession, "finish", lambda own: None)
            session = start(folder, "--audit")
        served.address = address
        served.serve(session)
        try:
            yield served
        finally:
            served.stop()

    return auditing
