"""Hands a Snakemake script to the server of `forks.py`, before Python imports anything.

Python runs this file at start-up, because its folder is on the jobs' PYTHONPATH. Any other program,
and any script that finds no server, starts as usual.
"""

import json
import os
import socket
import sys


def hand_over() -> None:
    arguments = sys.orig_argv[1:]
    if len(arguments) != 1 or ".snakemake/scripts/" not in arguments[0]:
        return
    # Numerical libraries size their thread pools on import, and the server's have one thread.
    if os.environ.get("OMP_NUM_THREADS") != "1" or os.environ["CEIL_FORKS_PYTHON"] != sys.prefix:
        return
    with socket.socket(socket.AF_UNIX) as server:
        try:
            server.connect(os.environ["CEIL_FORKS"])
            socket.send_fds(server, [b"."], [0, 1, 2])
        except OSError:
            return
        request = [arguments[0], os.path.realpath("."), dict(os.environ)]
        server.sendall(json.dumps(request).encode() + b"\n")
        status = server.recv(1)
    if not status:
        print("The job was killed, perhaps for lack of memory.", file=sys.stderr, flush=True)
    os._exit(status[0] if status else 1)


if "CEIL_FORKS" in os.environ:
    hand_over()
