"""Names from an OpenAI-compatible server on loopback. The example texts are model-written."""

import json
import re
import socket
import time
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from command import ceil
from servers import completion, llama_server, mock_server, refusal

from ceil import CEIL, CeilError, CeilWarning
from ceil.naming import server as namer

SUBJECTS = "parcel password invoice refund battery printer".split()
FORMS = "Where is my {}?", "The {} is wrong", "I need a new {}", "Problem with the {}"
TEXTS = [form.format(subject) for subject in SUBJECTS for form in FORMS]
VECTORS = np.repeat(np.eye(6), 4, axis=0) + np.random.default_rng(0).normal(0, 0.02, (24, 6))
KEY = "sk-made-up-for-this-test"


def fit(**parameters):
    return CEIL(6, method="KMEANS", **parameters).fit(TEXTS, vectors=VECTORS)


def subjects(call):
    return sorted(set(re.findall("|".join(SUBJECTS), call["messages"][-1]["content"])))


@pytest.fixture
def serve():
    def name(call):
        return f"On {' '.join(subjects(call))}"

    with ExitStack() as stack:
        yield lambda reply=name: stack.enter_context(mock_server(reply))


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
    monkeypatch.setenv("CEIL_NAMER_KEY", KEY + "\n")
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


def test_a_reasoning_model_behind_a_rate_limit_names_the_clusters(serve):
    def reply(call):
        if len(calls) == 4:
            return refusal(429)
        for name in {"max_tokens", "temperature"} & set(call):
            return refusal(400, f"Unsupported parameter: '{name}'")
        return completion(f"On {' '.join(subjects(call))}", reasoning="Hm.")

    url, calls = serve(reply)
    assert set(fit(namer=url).names_) == {f"On {subject}" for subject in SUBJECTS}


def test_a_rerun_takes_its_names_from_the_cache(serve, tmp_path):
    url, calls = serve()
    names = fit(namer=url, cache_dir=tmp_path).names_
    calls.clear()
    assert fit(namer=url, cache_dir=tmp_path).names_ == names
    assert not calls


def test_texts_and_keywords_are_announced_and_masked(serve, capsys):
    said = []
    url, calls = serve(lambda call: said.append(capsys.readouterr().err) or "Parcels")
    texts = ["parcel " * 42 + "zelda@example.com", "Call 555 010 0199"]
    keywords = ["parcel", "zelda", "call 555", "link.quark", "card 4111111111111111"]
    namer.Namer(url, None).write("clusters", {0: (texts, keywords)})
    assert "at most 2 texts to the namer at 127.0.0.1" in said[0]
    prompt = calls[0]["messages"][-1]["content"]
    assert prompt.startswith("Keywords: parcel, card [number]\n")
    assert not re.search(r"zelda|\d", prompt)


def test_a_redirect_is_not_followed(serve, offline, monkeypatch):
    elsewhere, leaked = serve()
    url, _ = serve(lambda call: (302, {"Location": elsewhere}, []))
    monkeypatch.setenv("CEIL_NAMER_KEY", KEY)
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
        ((500, {"x-should-retry": "false"}, []), "HTTP status 500"),
        ((200, {}, [b"<html>"]), "no chat completion"),
        ((200, {}, [b'{"choices": []}']), "no chat completion"),
        ((200, {}, [b"[" * 100_000]), "no chat completion"),
    ],
)
def test_a_failing_server_is_given_up_aloud(serve, offline, monkeypatch, reply, cause):
    url, calls = serve(lambda call: reply)
    monkeypatch.setenv("CEIL_NAMER_KEY", KEY)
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


def test_a_port_with_no_server_gives_the_offline_names(offline, monkeypatch):
    monkeypatch.setattr("ceil.llm.request._RETRIES", 0)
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
    monkeypatch.setenv("CEIL_NAMER_KEY", KEY)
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
    monkeypatch.setenv("CEIL_NAMER_KEY", "secret\nsecret")
    with pytest.raises(CeilError, match="holds a line break") as key:
        fit(namer=url)
    assert "secret" not in f"{login.value} {key.value}"
    assert not calls


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::ceil.CeilWarning")
def test_a_real_server_writes_names(offline, monkeypatch):
    monkeypatch.setattr(namer, "_SECONDS", 300.0)  # The machine may be busy.
    with llama_server() as url:
        model = fit(namer=url, namer_model="SmolLM2-135M-Instruct")
    print(model.names_, model.theme_names_)
    assert len(set(model.names_) - set(offline)) >= 3
    assert all(0 < len(name.split()) <= 8 for name in model.names_ + model.theme_names_)
