"""envs/install.py with the real pip, against folders that stand in for PyPI and PyTorch's index."""

import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pip
import pytest

SCRIPT = Path(__file__).parents[1] / "envs/install.py"
CPU = {"torch-2.0+cpu", "plain-1.0"}
CUDA = {"torch-2.0", "cuda-1.0", "plain-1.0"}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, PyPI's torch has no CUDA"),
]


class Machine:
    """An empty environment with no driver, whose pip knows no index but the folder `pypi`."""

    def __init__(self, folder):
        self.folder = folder
        venv.create(folder / "env", symlinks=True)
        (self.packages,) = folder.glob("env/lib/*/site-packages")
        (self.packages / "pip").symlink_to(Path(pip.__file__).parent)
        shutil.copy(SCRIPT, folder)
        (folder / "requirements.txt").write_text("# Pins.\nplain==1.0\ntorch==2.0\n")
        self.publish("pypi", "torch", "2.0", "cuda", "plain")
        self.publish("pypi", "cuda", "1.0")
        self.publish("pypi", "plain", "1.0")
        self.publish("pytorch", "torch", "2.0+cpu", "plain")
        self.publish("pytorch", "plain", "1.0+other")

    def publish(self, index, name, version, *needs):
        project, about = self.folder / index / name, f"{name}-{version}.dist-info"
        project.mkdir(parents=True, exist_ok=True)
        metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        metadata += [f"Requires-Dist: {need}" for need in needs]
        with zipfile.ZipFile(project / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{about}/METADATA", "\n".join(metadata))
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{about}/RECORD", "")
        links = (f'<a href="{file.name}">{file.name}</a>' for file in project.glob("*.whl"))
        (project / "index.html").write_text(f"<!DOCTYPE html>{''.join(links)}")

    def add_driver(self):
        (self.folder / "env/bin/nvidia-smi").touch(0o755)

    def install(self, status=0, **variables):
        """What was printed."""
        variables |= {
            "PATH": str(self.folder / "env/bin"),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_NO_CACHE_DIR": "1",
            "PIP_INDEX_URL": (self.folder / "pypi").as_uri(),
            "CEIL_TORCH_INDEX": (self.folder / "pytorch").as_uri(),
        }
        command = self.folder / "env/bin/python", self.folder / "install.py"
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    @property
    def installed(self):
        return {path.stem for path in self.packages.glob("*.dist-info")}


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_without_a_driver_torch_alone_comes_from_the_cpu_index(machine):
    assert "CEIL_TORCH=cuda" in machine.install()
    assert machine.installed == CPU


@pytest.mark.parametrize(("build", "expected"), [("", CUDA), ("cpu", CPU)])
def test_a_driver_gets_cuda_unless_that_is_declined(machine, build, expected):
    machine.add_driver()
    machine.install(CEIL_TORCH=build)
    assert machine.installed == expected


def test_cuda_that_was_asked_for_on_a_login_node_outlasts_the_next_install(machine):
    machine.install(CEIL_TORCH="cuda")
    machine.install()
    assert machine.installed == CUDA


def test_a_mirror_that_has_the_cpu_build_needs_no_second_index(machine):
    shutil.rmtree(machine.folder / "pytorch")
    machine.publish("pypi", "torch", "2.0+cpu", "plain")
    assert "pytorch" not in machine.install()
    assert machine.installed == CPU


def test_with_no_cpu_build_in_reach_it_stops_rather_than_bring_cuda(machine):
    shutil.rmtree(machine.folder / "pytorch")
    assert "Set CEIL_TORCH_INDEX" in machine.install(status=1)
    assert not machine.installed


def test_an_unknown_build_is_refused(machine):
    assert "Set it to cpu or cuda" in machine.install(status=1, CEIL_TORCH="gpu")
