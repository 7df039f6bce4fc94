"""`--teacher`, with a server and with a chat window."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
import tiny
from command import ceil
from servers import llama_server, mock_server, refusal
from workshop import write_rows

TRUTH = dict(zip(tiny.TEXTS, tiny.LABELS, strict=True))


@pytest.fixture
def cluster(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CEIL_CACHE", str(tmp_path / "cache"))
    write_rows("in.csv", [(text, 1) for text in tiny.TEXTS], ["text", "n"])
    given = "cluster", "in.csv", "--out", "out", "--raw", "--model", tiny_model
    return lambda *more, **how: ceil(*given, "--question", "About?", *more, **how)


def reply(prompt):
    if numbered := re.findall(r'^(\d+)\. (".*")$', prompt, re.MULTILINE):
        return json.dumps({n: f"={TRUTH[json.loads(text)]}" for n, text in numbered})
    return json.dumps({"categories": [{"name": f"={n}", "definition": n} for n in tiny.SUBJECTS]})


def names():
    return pd.read_parquet("out/assignments.parquet")["cluster_name"].tolist()


def test_a_server_is_announced_asked_once_and_named_and_its_key_is_kept_nowhere(
    cluster, monkeypatch
):
    monkeypatch.setenv("CEIL_TEACHER_KEY", "secret-key-1")
    with mock_server(lambda call: reply(call["messages"][0]["content"])) as (url, calls):
        done = cluster("--teacher", url, "--teacher-model", "big-1")
        n_calls = len(calls)
        cluster("--teacher", url, "--teacher-model", "big-1")
    assert len(calls) == n_calls == 4
    assert "Sending at most 140 texts to the teacher at 127.0.0.1" in done.stderr
    assert names() == [f"={label}" for label in tiny.LABELS]
    assert "'=billing" in Path("out/clusters.csv").read_text()
    assert "model-written, by big-1" in Path("out/report.html").read_text()
    stored = b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())
    assert b"secret-key-1" not in stored
    assert url.encode() not in stored


def test_a_server_that_fails_leaves_no_results(cluster):
    with mock_server(lambda call: refusal(401)) as (url, _):
        assert "CEIL_TEACHER_KEY" in cluster("--teacher", url, status=1).stderr
    assert not Path("out").exists()


def test_a_chat_takes_three_requests_and_a_bad_reply_is_named(cluster):
    for number in 1, 2, 3:
        assert f"request-{number}.txt" in cluster("--teacher", "chat").stdout
        path = Path(f"out/teacher/reply-{number}.txt")
        path.write_text("I would rather not.")
        assert path.name in cluster("--teacher", "chat", status=1).stderr
        said = reply(path.with_name(f"request-{number}.txt").read_text())
        path.write_text(f"Gladly:\r\n```json\r\n{said}\r\n```", "utf-16")
    assert "model-labelled" in cluster("--teacher", "chat").stdout
    assert names() == [f"={label}" for label in tiny.LABELS]
    assert "request-4.txt" in cluster("--teacher", "chat", "--question", "Else?").stdout


@pytest.mark.slow
def test_a_real_server_that_is_too_small_does_no_harm(cluster):
    with llama_server(context=4096) as url:
        assert "not heeded" in cluster("--teacher", url, "-k", 3).stderr
    assert len(set(zip(names(), tiny.LABELS, strict=True))) == 3
