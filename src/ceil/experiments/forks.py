"""A server that imports the heavy libraries once, and forks itself for each local job.

Importing torch and scikit-learn takes longer than most of the grid's thousands of jobs. Each job
is still a process of its own, and imports ceil itself, so an edit to ceil is never missed.
"""

import gc
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

_PRELOADED = (
    "pyarrow.parquet",
    "regex",
    "safetensors.numpy",
    "scipy.optimize",
    "sklearn.cluster",
    "sklearn.mixture",
    "snakemake.script",
    "tokenizers",
    "torch.optim.adam",
)
_servers: list[subprocess.Popen[bytes]] = []


def start() -> None:
    """Serve the scripts that this process starts from now on, until it ends. Linux only."""
    if sys.platform != "linux":  # Elsewhere, system libraries do not survive a fork.
        return
    address = Path(tempfile.mkdtemp(prefix="ceil-forks-")) / "socket"  # For this user alone.
    pools = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    command = [sys.executable, "-m", __name__, str(address)]
    _servers.append(subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | pools))
    paths = [str(Path(__file__).with_name("hook")), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    os.environ.update(CEIL_FORKS=str(address), CEIL_FORKS_PYTHON=sys.prefix)


def _serve(address: Path) -> None:
    """Until standard input closes, which it does however the starting process ends."""
    gc.disable()
    for module in _PRELOADED:
        if select.select([sys.stdin], [], [], 0)[0]:
            return
        import_module(module)
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
        listener.listen(1024)
        while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
            with listener.accept()[0] as client:
                if not os.fork():
                    listener.close()
                    _run_job(client)


def _run_job(client: socket.socket) -> NoReturn:
    status = 1
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for stream, received in enumerate(socket.recv_fds(client, 1, 3)[1]):
            os.dup2(received, stream)
            os.close(received)
        script, folder, environment = json.loads(client.makefile("rb").readline())
        threading.Thread(target=_end_with, args=[client], daemon=True).start()
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        tempfile.tempdir, sys.argv = None, [script]
        runpy.run_path(script, run_name="__main__")
        status = 0
    except SystemExit as request:
        status = int(bool(request.code))
        if isinstance(request.code, str):
            print(request.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
            client.sendall(bytes([status]))
        os._exit(status)


def _end_with(client: socket.socket) -> None:
    """Snakemake knows only the client: where that is stopped, the job must stop too."""
    with suppress(OSError):
        client.recv(1)
    os._exit(1)


if __name__ == "__main__":
    socket_path = Path(sys.argv[1])
    # With no server, as where the path is too long for a socket, jobs start as usual.
    with suppress(KeyboardInterrupt, OSError):
        try:
            _serve(socket_path)
        finally:
            socket_path.unlink(missing_ok=True)
            socket_path.parent.rmdir()
