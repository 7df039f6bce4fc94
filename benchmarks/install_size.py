"""The disk that the light package takes in a fresh environment, as `du -sm` counts it.

Further arguments go to `pip install`, such as --no-compile or "pyarrow<26".
"""

import argparse
import subprocess
import tempfile
import venv
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path

LIGHT = Path(__file__).parents[1] / "light"


def megabytes(paths: Iterable[Path]) -> float:
    return sum(path.lstat().st_blocks for path in paths if path.exists()) * 512 / 2**20


_, for_pip = argparse.ArgumentParser(description=__doc__).parse_known_args()

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    venv.create(folder, symlinks=True, with_pip=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", LIGHT, *for_pip], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    sizes = {
        f"{package.name} {package.version}": megabytes(Path(f.locate()) for f in package.files)
        for package in distributions(path=[str(packages)])
    }
    for package in sorted(sizes, key=sizes.get, reverse=True)[:15]:
        print(f"{sizes[package]:5.0f} MB  {package}")
    print(f"{megabytes(folder.rglob('*.pyc')):5.0f} MB  of all packages' size is bytecode")
    total = subprocess.check_output(["du", "-sm", folder], text=True).split()[0]
    print(f"{total:>5} MB  in all")
