import os
import subprocess
import sys

import pytest

PROGRAM = """
import pathlib, sys
from ceil.cli.terminal import say, talking
with talking():
    say("a note")
    pathlib.Path(sys.argv[1]).touch()
    print("é 配送\\n" * int(sys.argv[2]))
"""


@pytest.mark.parametrize(("n_lines", "notes_too"), [(1, False), (10_000, False), (1, True)])
def test_a_closed_pipe_is_no_error_and_stops_no_work(tmp_path, n_lines, notes_too):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", PROGRAM, tmp_path / "done", str(n_lines)]
    done = subprocess.run(command, stdout=writer, stderr=writer if notes_too else subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, None if notes_too else b"a note\n")
    assert (tmp_path / "done").exists()


def test_a_console_prints_what_its_code_page_has(tmp_path):
    command = [sys.executable, "-c", PROGRAM, tmp_path / "done", "1"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert printed.decode("cp1252").strip() == "é ??"
