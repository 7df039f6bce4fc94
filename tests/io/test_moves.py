"""Real kills, between any two steps that change the disk."""

import hashlib
import json
import os
import shutil
import signal
from itertools import count

import pytest
from exports import files

from ceil.base.errors import CeilError, CeilWarning
from ceil.io.folder import results_folder
from ceil.io.moves import make_whole

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="The kills need a fork."),
    pytest.mark.filterwarnings("ignore::ceil.base.errors.CeilWarning", "ignore:.*use of fork"),
]
FIRST = {"clusters.csv": b"1", "model/a": b"1", "same": b"0", "stale/b": b"1"}
EDITED = FIRST | {"clusters.csv": b"my names"}
SECOND = {"clusters.csv": b"my names, applied", "model/c": b"2", "same": b"0"}


def put(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write(out, contents=SECOND):
    with results_folder(out, inputs=[], expected=[], taken=["clusters.csv"]) as draft:
        put(draft, contents)


def killed(work, out, step, refused=None):
    """Whether `work` came to its nth rename or removal. The `refused` one is an error."""
    if child := os.fork():
        status = os.waitpid(child, 0)[1]
        assert status in (0, signal.SIGKILL)
        return bool(status)
    steps = count()

    def counting(change):
        def call(*arguments, **options):
            if (now := next(steps)) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            if now == refused:
                raise PermissionError
            return change(*arguments, **options)

        return call

    try:
        os.replace, os.unlink, os.rmdir = map(counting, (os.replace, os.unlink, os.rmdir))
        work(out)
    except CeilError:
        os._exit(refused is None)
    except BaseException:
        os._exit(1)
    os._exit(0)


def copies_killed(work, out, refused=None):
    for step in count():
        copy = shutil.copytree(out, out.with_name(f"{out.name}-{step}"))
        if not killed(work, copy, step, refused):
            return
        yield copy


@pytest.fixture
def out(tmp_path):
    write(tmp_path / "out", FIRST)
    put(tmp_path / "out", EDITED)
    return tmp_path / "out"


@pytest.mark.parametrize("refused", [None, 9])
def test_a_kill_at_any_step_leaves_one_whole_set_also_while_a_fault_is_undone(out, refused):
    outcomes = set()
    for copy in copies_killed(write, out, refused):
        make_whole(copy)
        assert files(copy) in (EDITED, SECOND)
        outcomes.add(files(copy) == SECOND)
        write(copy, FIRST)
        assert files(copy) == FIRST
        assert not [path for path in copy.glob(".*") if path.is_dir()]
    assert outcomes == {False, True}


@pytest.mark.parametrize(("step", "saved"), [(2, {}), (6, {}), (8, {"model/c": b"mine"})])
def test_a_kill_at_any_step_of_the_recovery_is_recovered_from(out, step, saved):
    assert killed(write, out, step)
    put(out, saved)
    copies = list(copies_killed(make_whole, out))
    assert len(copies) > 5
    for copy in copies:
        make_whole(copy)
        assert files(copy) == (EDITED | saved if saved else SECOND)


def test_a_file_that_is_saved_after_the_kill_stays(out):
    for copy in copies_killed(write, out):
        put(copy, mine := {"clusters.csv": b"still better names"})
        make_whole(copy)
        assert files(copy) in (FIRST | mine, SECOND | mine)


@pytest.mark.parametrize("n_moved", range(7))
def test_a_move_that_0_2_0_left_half_done_is_finished(tmp_path, n_moved):
    work = tmp_path / f".ceil-draft-{'0' * 16}"
    put(tmp_path, EDITED)
    put(work / "new", SECOND)
    listed = {
        name: [hashlib.sha256(own[name]).hexdigest() for own in (EDITED, SECOND) if name in own]
        for name in EDITED | SECOND
    }
    (tmp_path / ".ceil-results.json").write_text(json.dumps({"format": 1, "files": listed}))
    moves = [(tmp_path / name, work / "old" / name) for name in EDITED]
    moves += [(work / "new" / name, tmp_path / name) for name in SECOND]
    (work / "old").mkdir()
    for source, target in moves[:n_moved]:
        target.parent.mkdir(exist_ok=True)
        source.replace(target)
    with pytest.warns(CeilWarning, match="now in place"):
        make_whole(tmp_path)
    assert SECOND.items() <= files(tmp_path).items()
    write(tmp_path, FIRST)
    assert files(tmp_path) == FIRST


def test_a_plan_cannot_reach_outside_its_folder(out):
    work = out / f".ceil-draft-{'0' * 16}"
    put(out.parent, {"outside": b"1"})
    old = {"../outside": hashlib.sha256(b"1").hexdigest()}
    put(work, {"moves.json": json.dumps({"format": 1, "old": old, "new": {}}).encode()})
    with pytest.raises(CeilError, match="outside"):
        make_whole(out)
    assert (out.parent / "outside").exists()
