"""Names from an OpenAI-compatible server on loopback. The example texts are model-written."""

import json
import os
import re
import shutil
import socket
import subprocess
import threading
import time
import urllib.request
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from command import ceil

from ceil import CEIL, CeilError, CeilWarning
from ceil.naming import server as namer

SUBJECTS = "parcel password invoice refund battery printer".split()
FORMS = "Where is my {}?", "The {} is wrong", "I need a new {}", "Problem with the {}"
TEXTS = [form.format(subject) for subject in SUBJECTS for form in FORMS]
VECTORS = np.repeat(np.eye(6), 4, axis=0) + np.random.default_rng(0).normal(0, 0.02, (24, 6))
KEY = "sk-made-up-for-this-test"


def fit(**parameters):
    return CEIL(6, method="KMEANS", **parameters).fit(TEXTS, vectors=VECTORS)


def completion(content):
    return json.dumps({"choices": [{"message": {"content": content}}]}).encode()


def subjects(call):
    return sorted(set(re.findall("|".join(SUBJECTS), call["messages"][-1]["content"])))


@pytest.fixture
def serve():
    """Starts a stub. `reply` turns a request into a name, or into a status, headers and chunks."""
    started = []

    def start(reply=lambda call: f"On {' '.join(subjects(call))}"):
        calls = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}"
                call = json.loads(body) | {"path": self.path, "key": self.headers["Authorization"]}
                calls.append(call)
                said = reply(call)
                status, headers, chunks = (
                    said if isinstance(said, tuple) else (200, {}, [completion(said)])
                )
                with suppress(OSError):
                    self.send_response(status)
                    for header in headers.items():
                        self.send_header(*header)
                    self.end_headers()
                    for chunk in chunks:
                        self.wfile.write(chunk)

            do_GET = do_POST

            def log_message(self, *arguments):
                pass

        started.append(stub := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=stub.serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{stub.server_port}", calls

    yield start
    for stub in started:
        stub.shutdown()
        stub.server_close()


@pytest.fixture(scope="module")
def offline():
    return fit().names_


@pytest.mark.parametrize("path", ["", "/v1/", "/v1/chat/completions"])
def test_the_server_names_each_cluster_and_theme_from_its_own_texts(serve, path):
    url, calls = serve()
    model = fit(namer=url + path, namer_model="small")
    found = model.assignments_.assign(subject=np.repeat(SUBJECTS, 4))
    assert found["cluster_name"].tolist() == [f"On {subject}" for subject in found["subject"]]
    assert found["subcluster_name"].tolist() == found["cluster_name"].tolist()
    for name, rows in found.groupby("theme_name"):
        assert name == f"On {' '.join(sorted(set(rows['subject'])))}"
    assert {(call["path"], call["model"]) for call in calls} == {("/v1/chat/completions", "small")}


def test_a_class_of_the_users_keeps_its_name_and_is_not_asked_about(serve):
    url, calls = serve()
    model = CEIL(6, namer=url).fit(TEXTS, vectors=VECTORS, known_labels=["Post"] * 4 + [None] * 20)
    assert model.names_[model.labels_[0]] == "Post"
    assert calls
    assert ["parcel"] not in map(subjects, calls)


def test_a_stored_model_holds_neither_key_nor_url_and_calls_no_server(serve, tmp_path, monkeypatch):
    url, calls = serve()
    monkeypatch.setenv(namer.KEY, KEY + "\n")
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"text": TEXTS}).to_csv("in.csv", index=False)
    np.save("in.npy", VECTORS)
    options = "-k 6 --vectors in.npy --out out --namer-model small --namer".split()
    said = ceil("cluster", "in.csv", *options, url).output
    assert "On parcel" in set(pd.read_csv("out/clusters.csv")["name"])
    assert {call["key"] for call in calls} == {f"Bearer {KEY}"}
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY.encode() not in stored + said.encode()
    assert url.encode() not in stored

    calls.clear()
    assert "On parcel" in CEIL.load("out/model").names_
    about = json.loads((path := tmp_path / "out/model/model.json").read_text("utf-8"))
    about["parameters"]["namer"] = url
    path.write_text(json.dumps(about))
    CEIL.load("out/model").fit(TEXTS, vectors=VECTORS)
    assert not calls


@pytest.mark.parametrize(
    ("reply", "cause"),
    [("Torn socks", "echoed the prompt's example"), ("Wrong, problem, new", "no name of up to")],
)
def test_what_small_models_copy_from_the_prompt_is_no_name(serve, offline, reply, cause):
    url, _ = serve(lambda call: reply)
    with pytest.warns(CeilWarning, match=cause):
        assert fit(namer=url).names_ == offline


def test_a_redirect_is_not_followed(serve, offline, monkeypatch):
    elsewhere, leaked = serve()
    url, _ = serve(lambda call: (302, {"Location": elsewhere}, []))
    monkeypatch.setenv(namer.KEY, KEY)
    with pytest.warns(CeilWarning, match="offline names") as warned:
        assert fit(namer=url).names_ == offline
    assert "redirects are not followed" in str(warned[0].message)
    assert not leaked


def test_a_server_on_this_machine_is_not_reached_through_a_proxy(serve, monkeypatch):
    (proxy, leaked), (url, calls) = serve(), serve()
    monkeypatch.setenv("http_proxy", proxy)
    monkeypatch.setenv("no_proxy", "")
    fit(namer=url)
    assert calls
    assert not leaked


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, {}, [KEY.encode()]), "HTTP status 401; set CEIL_NAMER_KEY"),
        ((500, {}, []), "HTTP status 500"),
        ((200, {}, [b"<html>"]), "no chat completion"),
        ((200, {}, [b'{"choices": []}']), "no chat completion"),
        ((200, {}, [b"[" * 100_000]), "no chat completion"),
    ],
)
def test_a_failing_server_is_given_up_aloud(serve, offline, monkeypatch, reply, cause):
    url, calls = serve(lambda call: reply)
    monkeypatch.setenv(namer.KEY, KEY)
    with pytest.warns(CeilWarning, match="offline names") as warned:
        assert fit(namer=url).names_ == offline
    assert cause in str(warned[0].message)
    assert not any(KEY in str(each.message) for each in warned)
    assert len(calls) == 3


def test_too_many_clusters_are_refused_and_the_calls_end_at_the_limit(serve, monkeypatch):
    url, calls = serve()
    monkeypatch.setattr(namer, "_MOST_CALLS", 5)
    with pytest.raises(CeilError, match="6 clusters are past the namer's limit of 5"):
        fit(namer=url)
    assert not calls
    asked, groups = namer.Namer(url, None), {n: ([text], []) for n, text in enumerate(TEXTS[:3])}
    assert [list(asked.write("clusters", groups)) for _ in range(2)] == [[0, 1, 2], [0, 1]]
    assert len(calls) == 5


def test_a_trickling_reply_is_waited_for_twice_in_all_groups(serve, monkeypatch):
    url, calls = serve(lambda call: (200, {}, (time.sleep(0.05) or b" " for _ in range(100))))
    monkeypatch.setattr(namer, "_SECONDS", 0.3)
    with pytest.warns(CeilWarning, match="offline names") as warned:
        CEIL(3, namer=url).fit(TEXTS, vectors=VECTORS, groups=["a"] * 12 + ["b"] * 12)
    assert "2 × no answer in 0.3 s" in str(warned[0].message)
    assert len(calls) <= 2


def test_a_port_with_no_server_gives_the_offline_names(offline):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.warns(CeilWarning, match="offline names") as warned:
            assert fit(namer=f"http://127.0.0.1:{closed.getsockname()[1]}").names_ == offline
    assert "3 × no connection" in str(warned[0].message)


@pytest.mark.parametrize(
    ("reply", "name"),
    [
        ('Here is a name:\n\n**"Late parcels."**\nIt fits because…', "Late parcels"),
        ("<think>Hm.\nParcels?</think>\nName: late\x1b[31m parcels\x07\ud800", "Late parcels"),
        ("word " * 9, None),
        ("x" * 500, None),
        ("<think>Hm", None),
        (f"Key {KEY}", None),
        (None, None),
    ],
)
@pytest.mark.filterwarnings("ignore::ceil.CeilWarning")
def test_a_reply_is_one_short_line_or_is_dropped(serve, offline, monkeypatch, reply, name):
    url, _ = serve(lambda call: reply if subjects(call) == ["parcel"] else None)
    monkeypatch.setenv(namer.KEY, KEY)
    model = fit(namer=url)
    assert model.names_[model.labels_[0]] == (name or offline[model.labels_[0]])


def test_replies_that_are_alike_name_one_cluster_only(serve, offline):
    replies = iter(["Top-ups", "top up", "TOP UP", "Topup"] * 3)
    url, _ = serve(lambda call: next(replies))
    with pytest.warns(CeilWarning, match="another group has that name"):
        names = fit(namer=url).names_
    assert len(set(names) - set(offline)) == 1


@pytest.mark.parametrize(
    "parameters",
    [
        {"namer": "localhost:11434"},
        {"namer": "ftp://localhost"},
        {"namer": "http://localhost:port"},
        {"namer": "http://me:secret@localhost:port"},
        {"namer_model": "small"},
    ],
)
def test_a_bad_url_is_refused_before_the_fit(parameters):
    with pytest.raises(CeilError, match="must be a server's URL") as raised:
        fit(**parameters)
    assert "secret" not in str(raised.value)


def test_a_login_in_the_url_or_a_broken_key_is_refused_unquoted(serve, monkeypatch):
    url, calls = serve()
    with pytest.raises(CeilError, match="holds a login") as login:
        fit(namer=url.replace("//", "//me:secret@"))
    monkeypatch.setenv(namer.KEY, "secret\nsecret")
    with pytest.raises(CeilError, match="holds a line break") as key:
        fit(namer=url)
    assert "secret" not in f"{login.value} {key.value}"
    assert not calls


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::ceil.CeilWarning")
def test_a_real_server_writes_names(offline, monkeypatch):
    monkeypatch.setattr(namer, "_SECONDS", 300.0)  # The machine may be busy.
    program, weights = shutil.which("llama-server"), os.environ.get("CEIL_TEST_GGUF")
    if not (program and weights):
        pytest.skip("needs llama-server, and SmolLM2-135M-Instruct's GGUF file in CEIL_TEST_GGUF")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    options = f"--host 127.0.0.1 --port {port} --threads 1 --ctx-size 1024 --parallel 1".split()
    with subprocess.Popen([program, "-m", weights, *options], stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(3000):
                with suppress(OSError), urllib.request.urlopen(f"{url}/health", timeout=1):
                    break
                time.sleep(0.1)
            model = fit(namer=url, namer_model="SmolLM2-135M-Instruct")
        finally:
            process.terminate()
    print(model.names_, model.theme_names_)
    assert len(set(model.names_) - set(offline)) >= 3
    assert all(0 < len(name.split()) <= 8 for name in model.names_ + model.theme_names_)
