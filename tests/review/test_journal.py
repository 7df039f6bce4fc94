"""Decisions, and the file that keeps them. The example texts are model-written."""

import errno
import os
import random
import warnings

import pytest

from ceil.base.errors import CeilError, CeilWarning
from ceil.review.journal import Journal, Label, Undo, Unlabel, replay

# Never change this file: every release must read it.
VERSION_1 = """\
{"format": "ceil-review", "version": 1}
{"id":"a","at":"2026-01-05T09:30:00.000Z","do":"label","label":"Café","texts":["x","y","z\\nz"]}
{"id":"b","do":"stray","texts":["y"]}
{"id":"c","do":"label","label":"Other","texts":["x","w"]}
{"id":"d","do":"undo","target":"c"}
{"id":"e","do":"clear","texts":["z\\nz"]}
{"id":"f","do":"undo","target":"e"}
{"id":"g","do":"undo","target":"f"}
""".encode()


def labels_by_text(decisions):
    return {text: verdict.label for text, verdict in replay(decisions).items()}


def label(id, name="Late", texts=("x",)):
    return Label(id=id, do="label", label=name, texts=list(texts))


def ids(path):
    return "".join(decision.id for decision in Journal(path).decisions)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "review.jsonl").write_bytes(VERSION_1)
    return tmp_path / "review.jsonl"


def test_version_1_means_what_it_always_has(path):
    assert labels_by_text(Journal(path).decisions) == {"x": "Café", "y": None, "z\nz": None}


@pytest.mark.parametrize("seed", range(20))
def test_undo_gives_what_a_stack_of_snapshots_gives(seed):
    rng = random.Random(seed)
    decisions, stack = [], [(None, {})]
    for id in map(str, range(40)):
        texts, name = rng.sample("abcdef", 2), rng.choice(["A", "B", None])
        if len(stack) > 1 and rng.random() < 0.4:
            decisions.append(Undo(id=id, do="undo", target=stack.pop()[0]))
        else:
            stray = Unlabel(id=id, do="stray", texts=texts)
            decisions.append(label(id, name, texts) if name else stray)
            stack.append((id, stack[-1][1] | dict.fromkeys(texts, name)))
        assert labels_by_text(decisions) == stack[-1][1]


def test_any_text_comes_back_as_it_was_saved(tmp_path):
    odd = label("a", '"é"\\', ["one\ntwo\r\n", "\u2028\x85\x00", "🙂 {}"])
    Journal(tmp_path / "new").add([odd])
    assert Journal(tmp_path / "new").decisions == [odd]


def test_a_decision_sent_twice_is_saved_once(path):
    Journal(path).add([label("a"), label("h"), label("h")])
    assert (
        path.read_bytes() == VERSION_1 + b'{"id":"h","do":"label","label":"Late","texts":["x"]}\n'
    )


@pytest.mark.parametrize("padding", [b"", b"\0" * 9])
def test_a_write_cut_at_any_byte_loses_no_whole_line(path, monkeypatch, padding):
    monkeypatch.setattr(os, "fsync", lambda file: None)
    for size in range(len(VERSION_1)):
        left = VERSION_1[:size] + padding
        path.write_bytes(left)
        whole = "abcdefg"[: max(0, VERSION_1[: size + (not padding)].count(b"\n") - 1)]
        with warnings.catch_warnings(action="ignore"):
            journal = Journal(path)
        assert path.read_bytes() == left
        journal.add([label("h")])
        with warnings.catch_warnings(action="error"):
            assert ids(path) == whole + "h"


def test_a_cut_line_is_said_and_set_aside(path):
    path.write_bytes(VERSION_1 + b'{"id":"h","do')
    with pytest.warns(CeilWarning, match="cut off"):
        Journal(path).add([label("i")])
    assert path.with_name("review.jsonl.cut").read_bytes() == b'{"id":"h","do\n'


def test_the_decision_is_in_the_file_when_it_is_synced(path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(ids(path)))
    Journal(path).add([label("h")])
    assert synced == ["abcdefgh"]


def test_a_full_disk_is_an_error_and_leaves_the_file_whole(path, monkeypatch):
    def full(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    journal = Journal(path)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(CeilError, match="No space left"):
            journal.add([label("h")])
    assert path.read_bytes() == VERSION_1
    journal.add([label("h")])
    assert ids(path) == "abcdefgh"


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + VERSION_1,
        VERSION_1.replace(b"\n", b"\r\n"),
        VERSION_1.replace(b"\n", b"\n\n") + b"  ",
        VERSION_1.replace(b'"do"', b'"note":1,"do"'),
        VERSION_1.rstrip(),
    ],
)
def test_a_file_that_an_editor_saved_is_read_and_added_to(path, saved):
    journal = Journal(path)
    path.write_bytes(saved)
    journal.add([label("h")])
    assert ids(path) == "abcdefgh"


def test_a_file_that_was_moved_away_starts_anew(path):
    journal = Journal(path)
    moved = path.rename(path.with_name("old"))
    journal.add([label("h")])
    assert (ids(moved), ids(path)) == ("abcdefg", "h")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VERSION_1.replace(b'"version": 1', b'"version": 2'), "format 2.*Upgrade"),
        (VERSION_1.replace(b'"stray",', b'"stray"'), "line 3.*not JSON"),
        (VERSION_1.replace(b'"stray"', b'"split"'), "line 3.*split"),
        (VERSION_1.replace(b'"Other"', b'" "'), "line 4.*label"),
        (VERSION_1.replace("é".encode(), b"\xe9"), "line 2"),
        (VERSION_1 + b"{\n", "line 9"),
        (VERSION_1.decode().encode("utf-16"), "UTF-8"),
        (b'{"text": "a file of my own"}\n', "start with"),
        (b"my notes", "start with"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_and_left_alone(path, content, message):
    journal = Journal(path)
    path.write_bytes(content)
    os.utime(path, (0, 0))
    with pytest.raises(CeilError, match=message):
        journal.add([label("h")])
    assert path.read_bytes() == content


def test_a_late_decision_leaves_out_the_texts_that_a_later_one_has_decided(tmp_path):
    def label(id, at, texts):
        return Label(id=id, at=at, do="label", label=id, texts=list(texts))

    journal = Journal(tmp_path / "review.jsonl")
    journal.add([label("before", "2026-01-05T10:00:00+02:00", "a"), label("no time", "soon", "b")])
    journal.add([label(id, "2026-01-05T10:00:00Z", id[0]) for id in ("counts", "dropped")])
    journal.add([Undo(id="u", do="undo", target="dropped")])
    journal.add([label("late", "2026-01-05T09:00:00Z", "abcd")])
    expected = {"a": "late", "b": "late", "c": "counts", "d": "late"}
    assert labels_by_text(Journal(journal.path).decisions) == expected
