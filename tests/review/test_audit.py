"""`ceil review --audit`: its server, and how its labels reach the results."""

import json
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from reviewing import INPUT, ask, ceil

from ceil.codebook.audit import audited_classes
from ceil.codebook.store import load_model
from ceil.review.audit_file import AuditFile
from ceil.review.server import recall


def sync(served, *add):
    """The whole state, once no shares are being worked out."""
    status, text, _ = ask(served, "/audit/sync", {"add": add})
    assert status == 200, text
    if (state := json.loads(text))["counting"]:
        time.sleep(0.01)
        return sync(served) | {"refused": state["refused"]}
    return state


def answer(row, label):
    return row | {"id": secrets.token_hex(4), "do": "label", "label": label}


def give(served, *labels):
    """Labels the next rows, and gives them from 0. A number is a place in the list of codes."""
    rows, state = [], sync(served)
    for label in labels:
        row = next(own for own in state["rows"] if own["label"] is None)
        name = state["about"]["codes"][label]["name"] if isinstance(label, int) else label
        state = sync(served, answer(row, name))
        rows.append(row["row"] - 1)
    return rows


def answered(served):
    return [own["label"] for own in sync(served)["rows"] if own["label"] is not None]


def codebook(folder):
    return load_model(Path(folder) / "model").codebook


def audited(folder):
    return {own.row: own.label for own in codebook(folder).audit}


def edit_clusters(folder, **columns):
    table = pd.read_csv(folder / "clusters.csv", keep_default_na=False)
    table.assign(**columns).to_csv(folder / "clusters.csv", index=False)


@pytest.mark.parametrize(
    "headers",
    [{"Authorization": ""}, {"Origin": "http://other.example"}, {"Host": "other.example:{port}"}],
)
def test_strangers_can_neither_read_nor_finish(out, auditing, headers):
    with auditing(out) as served:
        for path in "/audit/sync", "/audit/finish":
            assert ask(served, path, {"add": []}, **headers)[0] == 403
        assert "script-src 'self'" in ask(served, "/")[2]["Content-Security-Policy"]
    assert not served.path.exists()


def test_the_server_sends_no_guess(out, auditing):
    with auditing(out) as served:
        for path, body in [("/data", None), ("/export.csv", None), ("/sync", {"add": []})]:
            assert ask(served, path, body)[0] == 404
        give(served, *[0] * 10)
        state = sync(served)
    assert {key for row in state["rows"] for key in row} == {"row", "text", "label"}
    assert {key for code in state["about"]["codes"] for key in code} == {"name", "about"}
    names = [code["name"] for code in state["about"]["codes"]]
    assert names == sorted(names, key=str.casefold)
    assert {row["label"] for row in state["rows"]} == {names[0], None}
    assert set(state["shares"]["codes"][0]) == {"name", "share", "low", "high"}
    assert "audit's label" not in str(state)


def test_shares_are_held_back_and_do_not_follow_single_labels(out, auditing):
    with auditing(out) as served:
        give(served, *[0] * 9, "")
        assert sync(served)["shares"] is None
        give(served, 1)
        first = sync(served)
        assert first["shares"]["rows"] == 10
        give(served, 1, 1, 1, 1)
        assert sync(served, answer(first["rows"][0], "Other"))["shares"] == first["shares"]
        give(served, 1)
        assert sync(served)["shares"]["rows"] == 15


def test_only_a_drawn_row_with_its_own_text_takes_a_label_and_only_once(out, auditing):
    with auditing(out) as served:
        drawn = sync(served)["rows"]
        other = min(set(range(1, 60)) - {own["row"] for own in drawn})
        picked = answer({"row": other, "text": INPUT["text"][other - 1]}, "A")
        good, changed = answer(drawn[0], "A"), answer(drawn[1] | {"text": "Another"}, "A")
        assert sync(served, picked, changed, good)["refused"] == 2
        sync(served, good)
        assert ask(served, "/audit/sync", {"add": [good | {"row": 0}]})[0] == 400
    assert [own.id for own in AuditFile(served.path).answers] == [good["id"]]


def test_after_a_crash_the_same_row_comes_and_only_answered_rows_are_held_out(out, auditing):
    with auditing(out) as served:
        rows, before = give(served, "A", "", "No answer", ""), sync(served)["rows"]
    with auditing(out) as served:
        assert sync(served)["rows"] == before
    assert "labels from the audit's page" in ceil("apply", out)
    assert audited(out) == dict(zip(rows, ["A", "", "No answer", ""], strict=True))
    assert codebook(out).held_out.sum() == 4
    assert "Nothing is changed" in ceil("apply", out)
    with auditing(out) as served:
        assert sync(served)["rows"] == before


def test_every_row_comes_once_also_those_that_a_file_drew(out, auditing):
    ceil("audit", out, "-n", 25)
    with auditing(out) as served:
        assert sorted(give(served, *["A"] * 61)) == [*range(60), 61]
        assert len(sync(served)["rows"]) == 61


def test_a_label_that_a_file_changed_does_not_come_back(out, auditing):
    with auditing(out) as served:
        first, second = give(served, "A", "B")
        pd.DataFrame({"row": [first + 1], "label": ["C"]}).to_csv("mended.csv", index=False)
        ceil("audit", out, "--answers", "mended.csv")
        assert answered(served) == ["C", "B"]
    ceil("apply", out)
    assert audited(out) == {first: "C", second: "B"}


def test_labels_that_were_dropped_do_not_come_back(out, auditing, cluster):
    edit_clusters(out, definition="Defined")
    with auditing(out) as served:
        assert {code["about"] for code in sync(served)["about"]["codes"]} == {"Defined"}
        give(served, "A", "B")
    ceil("audit", out, "--afresh", "-n", 1)
    ceil("undo", out)
    ceil("apply", out)
    assert list(audited(out).values()) == [None]
    with auditing(out) as served:
        assert answered(served) == []


def test_a_row_with_another_text_is_not_labelled(out, auditing):
    with auditing(out) as served:
        first, second = give(served, "A", "B")
    served.path.write_text(served.path.read_text().replace(INPUT["text"][first].strip(), "Other"))
    ceil("apply", out)
    assert audited(out) == {second: "B"}


def test_waiting_labels_follow_a_swap_of_names_and_a_merge(out, auditing):
    names = codebook(out).names
    with auditing(out) as served:
        give(served, *names)
        edit_clusters(out, name=[names[1], names[0], names[0]])
        ceil("apply", out)
        assert answered(served) == [names[1], names[0], names[0]]
    assert audited_classes(codebook(out))[1].tolist() == [0, 1, 1]


def test_undo_takes_back_the_step_and_keeps_the_waiting_labels(out, auditing):
    names = codebook(out).names
    edit_clusters(out, name=["X", "Y", "Z"])
    with auditing(out) as served:
        give(served, "Z", "X")
    ceil("undo", out)
    assert codebook(out).names == names
    assert audited_classes(codebook(out))[1].tolist() == [2, 0]
    assert "nothing to undo" in ceil("undo", out, status=1)


def test_labels_never_teach_and_outlast_learning(out, auditing):
    with auditing(out) as served:
        rows = give(served, "A", "A")
    said = ceil("learn", out)
    assert "nothing new to learn" in said
    assert "Your edits" not in said
    pd.DataFrame({"row": [1, 21], "label": ["P", "Q"]}).to_csv("taught.csv", index=False)
    ceil("learn", out, "--answers", "taught.csv")
    assert audited(out) == dict.fromkeys(rows, "A")
    assert "A" not in codebook(out).names
    assert len(codebook(out).audit_taken) == 2


def test_an_update_takes_waiting_labels_along(out, auditing):
    with auditing(out) as served:
        rows = give(served, "A", "B")
    INPUT[:9].assign(text=INPUT["text"] + " again").to_csv("more.csv", index=False)
    assert "Your edits" not in ceil("update", out, "more.csv", "--out", "next")
    assert audited("next") == dict(zip(rows, "AB", strict=True))
    with auditing("next") as served:
        assert min(give(served, "A", "A", "A")) >= len(INPUT)


def test_a_new_run_does_not_replace_waiting_labels(out, auditing, first_run):
    with auditing(out) as served:
        give(served, "A")
    said = ceil("cluster", first_run.parent / "in.csv", "--out", out, status=1)
    assert "audit.jsonl holds an audit's labels" in said


def test_a_finish_that_fails_leaves_the_audit_open(out, auditing):
    with auditing(out) as served:
        give(served, "A")
        (out / "shares.csv").write_text("Mine")
        status, text, _ = ask(served, "/audit/finish", {"add": []})
        assert (status, "shares.csv" in text) == (500, True)
        give(served, "B")


def test_stopping_with_no_label_writes_nothing(out, start):
    before = (out / "run.json").stat().st_mtime_ns
    start(out, "--audit")
    assert (out / "run.json").stat().st_mtime_ns == before
    assert "neither" in ceil("review", out, "--audit", "--export", "x.csv", status=1)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["button", "Ctrl-C"])
def test_the_command_ends_with_the_shares(out, ending):
    command = sys.executable, "-m", "ceil", "review", out, "--audit", "--no-browser"
    heed = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=heed) as server:
        try:
            url = server.stdout.readline().split()[1]
            assert url in ceil("review", out, status=1)
            served = SimpleNamespace(address=recall(out / ".review/address.json"))
            give(served, 0, 1, 2)
            if ending == "button":
                assert ask(served, "/audit/finish", {"add": []})[0] == 200
            else:
                server.send_signal(signal.SIGINT)
            assert "Shares after an audit of 3 rows" in server.communicate(timeout=60)[0]
            assert server.returncode == 0
        finally:
            server.kill()
    assert set(pd.read_csv(out / "shares.csv")["audited"]) == {3}
