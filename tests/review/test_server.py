"""The server's guards and answers, asked only of the server that the test starts."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from reviewing import ask

from ceil.review.journal import Journal
from ceil.review.server import ReviewServer, recall, remember

LATE = {"id": "a", "do": "label", "label": "Late", "texts": ["My parcel is late"]}


def test_it_listens_on_loopback_only(served):
    assert served.server.socket.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize(
    "headers",
    [
        {"Authorization": ""},
        {"Authorization": "Bearer wröng"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other.example:{port}"},
        {"Host": "other.example:{port}", "Origin": "http://other.example:{port}"},
        {"Host": "127.0.0.1.other.example:{port}"},
    ],
)
def test_strangers_can_neither_read_nor_decide(served, headers):
    for path, body in [("/data", None), ("/export.csv", None), ("/sync", {"add": [LATE]})]:
        status, text, _ = ask(served, path, body, **headers)
        assert status == 403
        assert "parcel" not in text
    assert not served.path.exists()


@pytest.mark.parametrize("host", ["127.0.0.1:{port}", "localhost:{port}"])
def test_its_own_page_can(served, host):
    assert ask(served, "/sync", {"add": [LATE]}, Host=host, Origin=f"http://{host}")[0] == 200
    assert Journal(served.path).decisions[0].label == "Late"


def test_what_needs_no_token_holds_no_secret_and_cannot_be_framed(served):
    for path in "/", "/app.js", "/style.css":
        status, text, headers = ask(served, path, Authorization="")
        assert status == 200
        assert served.address.token not in text
        assert "parcel" not in text
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["/review.jsonl", "/../review.jsonl", "/export.exe", "/sync"])
def test_it_serves_no_files(served, path):
    ask(served, "/sync", {"add": [LATE]})
    assert ask(served, path)[0] == 404


@pytest.mark.parametrize("fault", [{"label": ""}, {"do": "x"}, {"texts": [1]}, {"label": "\ud800"}])
def test_a_request_with_a_bad_decision_saves_nothing(served, fault):
    assert ask(served, "/sync", {"add": [LATE, LATE | {"id": "b"} | fault]})[0] == 400
    assert not served.path.exists()


def test_an_oversized_request_is_refused_unread(served):
    status, text, _ = ask(served, "/sync", "", **{"Content-Length": str(1 << 40)})
    assert (status, "256 MiB" in text) == (400, True)


def test_a_page_gets_what_it_lacks_or_all_of_a_changed_file(served):
    first = json.loads(ask(served, "/sync", {"add": [LATE]})[1])
    known = {"edition": first["edition"], "have": 1}
    second = json.loads(ask(served, "/sync", known | {"add": [LATE | {"id": "b"}]})[1])
    assert (second["start"], [d["id"] for d in second["decisions"]]) == (1, ["b"])
    served.path.write_text(served.path.read_text().replace("Late", "Slower"))
    third = json.loads(ask(served, "/sync", known)[1])
    assert (third["start"], [d["label"] for d in third["decisions"]]) == (0, ["Slower"] * 2)


def test_decisions_made_at_once_are_all_saved(served):
    def decide(id):
        return ask(served, "/sync", {"add": [LATE | {"id": id}]})[0]

    with ThreadPoolExecutor(4) as tabs:
        assert set(tabs.map(decide, map(str, range(30)))) == {200}
    assert served.path.read_text().count("\n") == 31
    assert sorted(int(d.id) for d in Journal(served.path).decisions) == list(range(30))


def test_a_taken_port_gives_another_address_and_token(served):
    with ReviewServer(served.server.session, served.address) as second:
        assert second.address.port != served.address.port
        assert second.address.token != served.address.token


def test_an_address_is_private_and_does_not_pass_to_a_copy(served, tmp_path):
    path = tmp_path / "address.json"
    remember(path, served.address)
    assert recall(path) == served.address
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    assert recall(path.rename(tmp_path / "copy.json")) is None
    remember(path, replace(served.address, port=1 << 16))
    assert recall(path) is None
