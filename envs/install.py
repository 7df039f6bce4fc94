"""Installs requirements.txt, with torch's CPU build on a Linux that has no NVIDIA driver.

There, PyPI's torch brings 3 GB of CUDA libraries. CEIL_TORCH=cpu or cuda overrides the choice, and
CEIL_TORCH_INDEX names a mirror of PyTorch's CPU index.
"""

import os
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def pip_install(*arguments: str, silent: bool = False) -> bool:
    command = [sys.executable, "-m", "pip", "install", "--quiet", *arguments]
    return subprocess.run(command, capture_output=silent).returncode == 0


def wants_cpu_build() -> bool:
    build = os.environ.get("CEIL_TORCH") or ("cuda" if shutil.which("nvidia-smi") else "cpu")
    if build not in {"cpu", "cuda"}:
        sys.exit(f"CEIL_TORCH is {build!r}. Set it to cpu or cuda, or leave it unset.")
    # Elsewhere, PyPI's build has no CUDA.
    return build == "cpu" and sys.platform == "linux"


def install_cpu_build(pin: str) -> None:
    """Only torch comes from the second index, so that it cannot replace any other package."""
    # A torch that is here stays: it may be the CUDA build, chosen for a cluster's other nodes.
    if any(f"torch=={each.version}".split("+")[0] == pin for each in distributions(name="torch")):
        return
    print(
        "Installing torch's CPU build. If jobs will run on the GPUs of other machines, install "
        "into a new environment with CEIL_TORCH=cuda.",
        flush=True,
    )
    index = os.environ.get("CEIL_TORCH_INDEX") or CPU_INDEX
    wanted = "--no-deps", f"{pin}+cpu"
    # The indexes that pip is set up with come first, as a closed network reaches no other.
    if pip_install(*wanted, silent=True):
        return
    if not pip_install(*wanted, "--index-url", index, "--retries", "1"):
        sys.exit(
            "Cannot get torch's CPU build. Set CEIL_TORCH_INDEX to an index that has it, or "
            "CEIL_TORCH=cuda for PyPI's build, which is 3 GB larger and runs on a CPU too."
        )


def main() -> None:
    if wants_cpu_build():
        (pin,) = (
            line
            for line in REQUIREMENTS.read_text("utf-8").splitlines()
            if line.startswith("torch==")
        )
        install_cpu_build(pin)
    if not pip_install("--requirement", str(REQUIREMENTS)):
        sys.exit(1)


if __name__ == "__main__":
    main()
