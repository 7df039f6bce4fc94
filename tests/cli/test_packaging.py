"""The two installed packages, outside the checkout."""

import os
import re
import site
import subprocess
import sys
import tomllib
import venv
from importlib.metadata import distribution, distributions
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import tiny
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version
from servers import mock_server
from workshop import ROOT, write_rows

from ceil import __version__
from ceil.base import errors
from ceil.cli.workflow import run_workflow
from ceil.experiments.baselines.word_vectors import train_word_vectors
from ceil.experiments.baselines.words import Words

WHOLE, LIGHT = (
    tomllib.loads((ROOT / folder / "pyproject.toml").read_text("utf-8"))["project"]
    for folder in (".", "light")
)
PIP = sys.executable, "-m", "pip"
EXAMPLE = ROOT / "src/ceil/example.csv"
oldest_python = pytest.mark.skipif(
    sys.version_info >= (3, 12), reason="some of the lowest versions have no later wheels"
)


def installed_with(requirements):
    """The distributions that pip would install for these requirements, by name."""
    found = {}
    pending = [n for n in map(Requirement, requirements) if not n.marker or n.marker.evaluate()]
    while pending:
        asked = pending.pop()
        package = distribution(asked.name)
        if package.name not in found or asked.extras:
            found[package.name] = package
            extras = [{"extra": extra} for extra in ("", *asked.extras)]
            needs = map(Requirement, package.requires or [])
            pending += [n for n in needs if not n.marker or any(map(n.marker.evaluate, extras))]
    return found


class Environment:
    """A new one, with links to a project's dependencies alone: installing them takes minutes."""

    def __init__(self, folder, project=None):
        self.folder, self.python = folder, folder / "env/bin/python"
        venv.create(folder / "env", symlinks=True)
        (self.packages,) = folder.glob("env/lib/*/site-packages")
        if project:
            self.borrow(project["dependencies"])
        write_rows(folder / "in.csv", zip(tiny.TEXTS, tiny.LABELS, strict=True))

    def versions(self):
        found = distributions(path=[str(self.packages)])
        return {canonicalize_name(each.name): Version(each.version) for each in found}

    def borrow(self, requirements):
        """Link to the test's own copies of the packages that are missing here."""
        present, needed = self.versions(), installed_with(requirements).values()
        lent = [each for each in needed if canonicalize_name(each.name) not in present]
        for name in {file.parts[0] for each in lent for file in each.files} - {"..", "__pycache__"}:
            (self.packages / name).symlink_to(Path(site.getsitepackages()[0], name))

    def install_lowest(self, project, *options):
        """The lowest versions that the project's bounds allow together. Returns `ceil`."""
        install = sys.executable, "-m", "uv", "pip", "install", "--python", self.python
        # Only declared packages go down: the others are as new as a user would get them.
        lowest = "--resolution", "lowest-direct", "--requirements", project / "pyproject.toml"
        self.run(*install, *lowest, *options)
        self.run(*install, "--no-deps", project)
        return self.folder / "env/bin/ceil"

    def run(self, *command, status=0, within="."):
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(
            command, cwd=self.folder / within, env=variables, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def install_and_cluster(self, source, subdirectory, model):
        """Returns the installed command."""
        target = f"git+{ROOT.as_uri()}#subdirectory={subdirectory}"
        if source == "wheel":  # It is built from the sdist, which checks that too.
            self.run(sys.executable, "-m", "build", "--outdir", ".", ROOT / subdirectory)
            (target,) = self.folder.glob(f"*-{__version__}-*.whl")
        self.run(*PIP, "--python", self.python, "install", "--no-deps", target)
        ceil = self.folder / "env/bin/ceil"
        self.run(ceil, "cluster", "in.csv", "-k", "3", "--out", "groups", "--model", model)
        assert "<canvas" in (self.folder / "groups/report.html").read_text("utf-8")
        return ceil


def test_the_light_package_has_some_of_the_wholes_dependencies_with_the_same_bounds():
    assert set(LIGHT["dependencies"]) < set(WHOLE["dependencies"])
    heavy = {"torch", "transformers", "snakemake", "gensim", "matplotlib"}
    assert not heavy & set(installed_with(LIGHT["dependencies"]))
    for key in ("requires-python", "scripts", "license"):
        assert LIGHT[key] == WHOLE[key]


@pytest.mark.parametrize(
    ("system", "python", "left_out"),
    [
        ("linux", "3.11", set()),
        ("linux", "3.13", set()),
        ("linux", "3.14", {"gensim", "immutables", "snakemake"}),
        ("darwin", "3.11", set()),
        ("win32", "3.11", set()),
    ],
)
def test_a_platform_is_spared_what_cannot_work_there(system, python, left_out):
    pins = re.findall(r"(?m)^\w.*", (ROOT / "envs/requirements.txt").read_text("utf-8"))
    there = {"sys_platform": system, "python_version": python}
    for lines, expected in ((pins, left_out), (WHOLE["dependencies"], left_out - {"immutables"})):
        needs = map(Requirement, lines)
        assert {n.name for n in needs if n.marker and not n.marker.evaluate(there)} == expected


def test_what_python_3_14_lacks_says_so_when_it_is_asked_for(monkeypatch):
    monkeypatch.setattr(errors, "sys", SimpleNamespace(version_info=(3, 14, 0)))
    monkeypatch.setattr(errors, "find_spec", {"torch": True}.get)
    with pytest.raises(errors.CeilError, match=r"3\.11 to 3\.13, or run `pip install snakemake`"):
        run_workflow([])
    with pytest.raises(errors.CeilError, match=r"3\.11 to 3\.13, or .* baselines\.word_vectors"):
        train_word_vectors(Words.of(tiny.TEXTS, False), 0)


def test_the_light_dependencies_serve_a_users_commands_and_the_rest_say_what_to_install(
    tiny_model, tmp_path
):
    light = Environment(tmp_path, LIGHT)
    (light.packages / "source.pth").write_text(str(ROOT / "src"))

    def ceil(*arguments, status=0):
        return light.run(light.python, "-m", "ceil", *arguments, status=status)

    cluster = "cluster", "in.csv", "--text", "text", "-k", "3", "--model", tiny_model, "--out"
    for method in ("GRAPH", "KMEANS", "GMM"):
        ceil(*cluster, method, "--method", method)
    assert "ACC    100.0" in ceil("evaluate", "GRAPH", "--labels", "label")
    ceil("predict", "GRAPH/model", "in.csv", "--out", "again")
    ceil("suggest", "GRAPH", "-n", "2")
    assert "no decisions yet" in ceil("review", "GRAPH", "--export", "reviewed.csv", status=1)
    assert "ceil-light" in ceil(*cluster, "tuned", "--method", "GRAPH_CEIL", status=1)
    with mock_server(lambda call: '{"name": "A name"}') as (url, _):
        assert "A name" in ceil(*cluster, "named", "--namer", url)
    assert "ceil-light" in ceil("run", "--config", "seeds=[0]", status=1)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_light_package_clusters(source, tiny_model, tmp_path):
    Environment(tmp_path, LIGHT).install_and_cluster(source, "light", tiny_model)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_whole_package_clusters_and_runs_the_workflow(source, tiny_model, tmp_path):
    whole = Environment(tmp_path, WHOLE)
    ceil = whole.install_and_cluster(source, ".", tiny_model)
    whole.run(ceil, "init", "study")
    own = "datasets=[own]", "catalog={own: {path: ../in.csv, label: label, k: 3}}"
    config = *own, "methods=[KMEANS]", f"encoder={{model: {tiny_model}}}"
    whole.run(ceil, "run", "--config", *config, within="study")
    assert pd.read_csv(tmp_path / "study/results/table3.csv")["own_acc"].item() > 90


@pytest.mark.slow
@oldest_python
def test_the_light_package_clusters_with_exactly_its_lower_bounds(tmp_path):
    light = Environment(tmp_path)
    ceil = light.install_lowest(ROOT / "light")
    bounds = {
        need.name: Version(bound.version)
        for need in map(Requirement, LIGHT["dependencies"])
        for bound in need.specifier
        if bound.operator == ">="
    }
    installed = light.versions()
    assert {name: installed[name] for name in bounds} == bounds
    assert "Missing argument" in light.run(ceil, "cluster", status=2)
    with mock_server(lambda call: '{"name": "Served name"}') as (url, _):
        assert "Served name" in light.run(ceil, "cluster", EXAMPLE, "--out", "out", "--namer", url)
    scores = light.run(ceil, "evaluate", "out", "--labels", "label")
    assert float(re.search(r"ACC +([\d.]+)", scores)[1]) > 60


@pytest.mark.slow
@oldest_python
def test_the_whole_package_runs_the_demo_with_the_lowest_versions(tmp_path):
    whole = Environment(tmp_path)
    # torch stays the test's own, as PyPI has the lowest only with 3 GB of CUDA.
    (tmp_path / "excluded.txt").write_text("torch")
    ceil = whole.install_lowest(ROOT, "--excludes", "excluded.txt")
    whole.borrow(["torch"])
    whole.run(ceil, "run", "--cores", "2", "--configfile", ROOT / "config/presets/demo.yaml")
    assert pd.read_csv(tmp_path / "results/demo/table3.csv")["average_acc"].min() > 50
