"""The client, against a mock of each kind of server and against llama.cpp's."""

import gzip
import itertools
import json
import os
import subprocess
import sys
import time
import traceback

import pytest
from servers import completion, llama_server, mock_server, refusal

from ceil.llm.client import Client, ServerError

KEY = "sk-made-up-for-this-test"
SCHEMA = {
    "type": "object",
    "properties": {"fruit": {"enum": ["apple", "pear"]}},
    "required": ["fruit"],
    "additionalProperties": False,
}
JSON = '{"fruit": "pear"}'


def teacher(url, cache=None, model="small"):
    return Client(url, model, "teacher", cache)


def ask(client, text="Which fruit?", schema=None, longest=40, seconds=30):
    messages = [{"role": "user", "content": text}]
    return client.ask(messages, schema, longest=longest, seconds=seconds)


def test_a_plain_server_gets_the_schema_and_the_cap_that_ollama_obeys():
    with mock_server(lambda call: JSON) as (url, calls):
        assert ask(teacher(f"{url}/api?version=2", model=None), "Fruit\ud800?", SCHEMA) == JSON
    (call,) = calls
    assert (call["max_tokens"], call["temperature"], call["key"]) == (40, 0, None)
    assert call["response_format"]["json_schema"]["schema"] == SCHEMA
    assert call["path"] == "/api/chat/completions?version=2"
    assert "model" not in call


@pytest.mark.parametrize("key", [KEY, ""])
def test_no_other_key_or_setting_is_sent(monkeypatch, key):
    for name in "API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID":
        monkeypatch.setenv(f"OPENAI_{name}", "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Own: secret\nAuthorization: secret")
    monkeypatch.setenv("CEIL_NAMER_KEY", "secret")
    monkeypatch.setenv("CEIL_TEACHER_KEY", key)
    with mock_server(lambda call: "Pear") as (url, calls), mock_server(str) as (other, leaked):
        monkeypatch.setenv("OPENAI_BASE_URL", other)
        ask(teacher(url))
    assert calls[0]["key"] == (f"Bearer {key}" if key else None)
    assert "secret" not in str(calls)
    assert not leaked


def test_a_reasoning_models_refusals_are_learnt_once():
    def reply(call):
        for name in {"max_tokens", "temperature"} & set(call):
            return refusal(400, f"Unsupported parameter: '{name}'")
        return JSON if call["max_completion_tokens"] > 1000 else completion("", "length")

    with mock_server(reply) as (url, calls):
        client = teacher(url)
        assert [ask(client, schema=SCHEMA) for _ in range(3)] == [JSON] * 3
    assert len(calls) == 2 + 3
    assert "response_format" in calls[-1]


def test_a_refused_schema_moves_into_the_prompt_once():
    def reply(call):
        return refusal(400) if "response_format" in call else f"```json\n{JSON}\n```"

    with mock_server(reply) as (url, calls):
        client = teacher(url)
        assert [ask(client, schema=SCHEMA) for _ in range(2)] == [JSON] * 2
    assert len(calls) == 1 + 2
    assert calls[-1]["messages"][0]["content"].count(json.dumps(SCHEMA)) == 1


def test_a_refusal_for_another_reason_teaches_nothing():
    with mock_server(lambda call: refusal(400) if len(calls) <= 2 else JSON) as (url, calls):
        client = teacher(url)
        with pytest.raises(ServerError, match="HTTP status 400"):
            ask(client, schema=SCHEMA)
        ask(client, schema=SCHEMA)
    assert "response_format" in calls[-1]


@pytest.mark.parametrize(
    ("cut", "whole"),
    [
        ({"content": None, "reasoning": "Hm"}, {"content": "Pear", "reasoning": "Hm."}),
        (
            {"content": "Pe", "reasoning_content": "."},
            {"content": "Pear", "reasoning_content": "."},
        ),
        ({"content": "<think>Hm"}, {"content": "<think>Hm.</think>\nPear"}),
        ({"content": "Hm"}, {"content": "Hm.\n</think>\n\nPear"}),
        ({"content": ""}, {"content": "Pear"}),
    ],
)
def test_thinking_gets_room_from_then_on_and_is_left_out(cut, whole):
    def reply(call):
        has_room = call["max_tokens"] > 1000
        return completion(**whole) if has_room else completion(**cut, finish_reason="length")

    with mock_server(reply) as (url, calls):
        client = teacher(url)
        assert [ask(client) for _ in range(3)] == ["Pear"] * 3
    assert len(calls) == 1 + 3


def test_thinking_without_end_is_an_error():
    with (
        mock_server(lambda call: completion("<think>Hm", "length")) as (url, _),
        pytest.raises(ServerError, match="used up its tokens on thinking"),
    ):
        ask(teacher(url))


def test_a_model_that_rambles_gets_room_only_once():
    with mock_server(lambda call: completion("Pear\nand", "length")) as (url, calls):
        client = teacher(url)
        assert [ask(client) for _ in range(3)] == ["Pear\nand"] * 3
    assert [call["max_tokens"] > 40 for call in calls] == [False, True, False, False]


def test_a_tag_that_the_answer_quotes_is_data():
    quoting = '{"fruit": "a </think> b"}'
    with mock_server(lambda call: quoting) as (url, _):
        assert ask(teacher(url), schema=SCHEMA) == quoting


def test_a_rate_limit_is_waited_out_beyond_the_requests_own_time():
    replies = iter([refusal(429, headers={"Retry-After": "3"}), "Pear"])
    with mock_server(lambda call: next(replies)) as (url, _):
        started = time.monotonic()
        assert ask(teacher(url), seconds=2.5) == "Pear"
    assert time.monotonic() - started >= 3


@pytest.mark.parametrize("text", ["my parcel is late " * 2000, "我的包裹还没有到" * 4000], ids=len)
def test_a_prompt_that_the_server_cut_is_an_error(text, tmp_path):
    counts = iter([4096, 9000, 0])
    with mock_server(lambda call: completion("Pear", prompt_tokens=next(counts))) as (url, _):
        with pytest.raises(ServerError, match=r"cut a prompt .* to 4,096 tokens.*OLLAMA_CONTEXT"):
            ask(teacher(url, tmp_path), text)
        assert not list(tmp_path.iterdir())
        assert [ask(teacher(url), text) for _ in range(2)] == ["Pear"] * 2


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (refusal(401, KEY), "HTTP status 401; set CEIL_TEACHER_KEY"),
        (refusal(429, KEY), "rate limit"),
        (refusal(429, headers={"Retry-After": "3600"}), "rate limit"),
        (refusal(400, "This model's maximum context length is 8"), "too long for the context"),
        (completion(f"It is {KEY}"), "repeated the key"),
        (completion(["Pear"]), "no chat completion"),
        ((400, {}, [b"[" * 100_000]), "HTTP status 400"),
        ((200, {}, itertools.repeat(b" " * 65536)), "over 1 MB"),
        ((500, {}, itertools.repeat(b" " * 65536)), "over 1 MB|status 500"),
        ((200, {"Content-Encoding": "gzip"}, [gzip.compress(completion("a")[2][0])]), "no chat"),
    ],
)
def test_a_failure_is_told_in_ceils_words_and_is_not_cached(reply, cause, monkeypatch, tmp_path):
    monkeypatch.setenv("CEIL_TEACHER_KEY", KEY)
    with mock_server(lambda call: reply) as (url, _), pytest.raises(ServerError) as raised:
        ask(teacher(f"{url}/v1?token={KEY}", tmp_path))
    assert raised.match(f"Asking the teacher failed: .*({cause})")
    assert KEY not in "".join(traceback.format_exception(raised.value))
    assert not list(tmp_path.iterdir())


def test_nothing_is_sent_again_after_the_time_is_up():
    with mock_server(lambda call: time.sleep(0.8) or refusal(500)) as (url, calls):
        with pytest.raises(ServerError, match=r"no answer in 0\.5 s"):
            ask(teacher(url), seconds=0.5)
        time.sleep(1)
    assert len(calls) <= 1


def test_three_failures_in_a_row_end_the_asking_but_not_the_cache(tmp_path):
    replies = iter([refusal(404)] * 2 + ["Pear"] + [refusal(404)] * 3)
    with mock_server(lambda call: next(replies)) as (url, _):
        client, outcomes = teacher(url, tmp_path), []
        for text in "abcdefgc":
            try:
                outcomes.append(ask(client, text))
            except ServerError as error:
                outcomes.append(error.cause.split()[0])
    assert outcomes == "HTTP HTTP Pear HTTP HTTP HTTP not Pear".split()
    assert client.has_given_up


def test_replies_are_cached_privately_by_url_model_and_request(tmp_path, monkeypatch):
    monkeypatch.setenv("CEIL_TEACHER_KEY", KEY)
    with mock_server(lambda call: f"Reply {len(calls)}") as (url, calls):
        for _ in range(2):
            assert [
                ask(teacher(url, tmp_path)),
                ask(teacher(f"{url}/v1?token={KEY}", tmp_path)),
                ask(teacher(url, tmp_path, "large")),
                ask(teacher(url, tmp_path), "Which tree?"),
                ask(teacher(url, tmp_path), schema=SCHEMA),
            ] == [f"Reply {n}" for n in range(1, 6)]
        for entry in (tmp_path / "replies").iterdir():
            assert KEY not in entry.read_text()
            assert (
                os.name == "nt" or not (entry.stat().st_mode | entry.parent.stat().st_mode) & 0o77
            )
            entry.write_bytes(bytes(8))
        assert ask(teacher(url, tmp_path)) == "Reply 6"
        assert ask(teacher(url, cache=entry)) == "Reply 7"


def test_the_announcement_names_the_host_and_no_more_of_the_url(capsys):
    teacher("http://localhost:8000/secret?token=secret").announce(1200)
    assert capsys.readouterr() == (
        "",
        "Sending at most 1,200 texts to the teacher at localhost, with e-mail addresses and long "
        "numbers masked.\n",
    )


def test_openai_is_not_imported_before_a_request():
    code = "import sys, ceil.codebook.fit; assert 'openai' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_a_real_server_keeps_to_a_schema_and_refuses_too_long_a_prompt():
    long = "my parcel is late " * 130 + "Which fruit? Reply with JSON."
    with llama_server() as url:
        client = teacher(url)
        for _ in range(2):  # The second time, the server has the prompt in its own cache.
            assert json.loads(ask(client, long, SCHEMA, seconds=300))["fruit"] in ("apple", "pear")
        with pytest.raises(ServerError, match="too long for the context"):
            ask(client, long * 3, SCHEMA, seconds=300)
