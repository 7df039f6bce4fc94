"""A process that imports the heavy libraries once, and forks itself for each of the loop's jobs.

Importing torch and scikit-learn takes longer than most of these jobs. The Snakefile calls
`start`, and a script that gains from it begins with `hand_over`.
"""

import atexit
import gc
import json
import os
import runpy
import select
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

_ADDRESS, _PYTHON = "CEIL_WORKER", "CEIL_WORKER_PYTHON"
#: Fresh pages are dear in a fork, so glibc is to keep freed arrays for the next ones.
MALLOC = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**31)}
_PRELOADED = (
    "ceil.experiments.job",
    "ceil.cluster.step",
    "ceil.experiments.steps",
    "pandas",
    "sklearn.cluster",
    "ceil.cluster.gmm",
    "ceil.train.sccl",
    "snakemake.iocontainers",
    "ceil.train.classify",
    "ceil.train.tunable",
    "torch.optim.adam",
)


def start() -> None:
    """Serve the scripts that this process starts from now on, until it ends."""
    if sys.platform != "linux":  # Elsewhere, system libraries do not survive a fork.
        return
    address = Path(tempfile.mkdtemp(prefix="ceil-worker-")) / "socket"  # For this user alone.
    pools = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    command = [sys.executable, "-P", "-m", __name__, str(address)]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | pools | MALLOC)
    atexit.register(worker.communicate)
    os.environ.update({_ADDRESS: str(address), _PYTHON: sys.prefix})


def hand_over() -> None:
    """Have the worker run this script, and exit with its status. With no worker, just return."""
    # Numerical libraries size their thread pools on import, and the worker's have one thread.
    if os.environ.get(_PYTHON) != sys.prefix or os.environ.get("OMP_NUM_THREADS") != "1":
        return
    with socket.socket(socket.AF_UNIX) as worker:
        try:
            worker.connect(os.environ[_ADDRESS])
            worker.recv(1)  # It answers once it has imported everything.
            socket.send_fds(worker, [b"."], [0, 1, 2])
        except OSError:
            return
        request = [sys.argv[0], str(Path.cwd()), os.environ | {_PYTHON: ""}]
        worker.sendall(json.dumps(request).encode() + b"\n")
        status = worker.recv(1)
    sys.exit(status[0] if status else "The job was killed, perhaps for lack of memory.")


def _serve(listener: socket.socket) -> None:
    """Until standard input closes, which it does however the starting process ends."""
    from ceil.experiments.software import software

    gc.disable()
    for module in _PRELOADED:
        if select.select([sys.stdin], [], [], 0)[0]:
            return
        import_module(module)
    software()  # Each job records it.
    gc.freeze()
    gc.enable()
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        with listener.accept()[0] as client:
            if not os.fork():
                listener.close()
                _run_job(client)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _run_job(client: socket.socket) -> NoReturn:
    """Run the client's script with the client's streams, folder and environment."""
    status = 1
    try:
        client.sendall(b".")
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
    # With no worker, as where the path is too long for a socket, jobs run by themselves.
    with suppress(KeyboardInterrupt, OSError), socket.socket(socket.AF_UNIX) as own:
        try:
            own.bind(str(socket_path))
            own.listen(1024)
            _serve(own)
        finally:
            socket_path.unlink(missing_ok=True)
            socket_path.parent.rmdir()
