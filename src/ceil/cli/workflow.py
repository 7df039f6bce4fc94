"""`ceil init` and `ceil run`: the workflow, outside any checkout."""

import subprocess
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from ceil.base.errors import CeilError, require
from ceil.base.files import whole_file
from ceil.experiments.home import workflow_root

_CONFIG = "config.yaml"
_CONFIG_FLAGS = ("--configfile", "--configfiles")


def write_config(folder: Path) -> None:
    path = folder / _CONFIG
    if path.exists():
        raise CeilError(f"{path} is already there. Edit it, or name another folder.")
    with whole_file(path) as draft:
        draft.write_bytes(files("ceil.cli").joinpath("starter.yaml").read_bytes())
    print(f"Wrote {path}. Edit it, then start `ceil run` in {folder}.")


def run_workflow(arguments: list[str]) -> int:
    """Snakemake's exit status."""
    require("snakemake", "`ceil run`")
    flags = {argument.partition("=")[0] for argument in arguments}
    added = ["--snakefile", str(workflow_root() / "Snakefile")]
    if flags.isdisjoint(_CONFIG_FLAGS):
        if Path(_CONFIG).is_file():
            added += ["--configfile", _CONFIG]
        elif flags.isdisjoint({"--config", "-C"}):
            raise CeilError(
                f"There is no {_CONFIG} in {Path.cwd()}. Make one with `ceil init .`, "
                "or name one with --configfile."
            )
    # Before the user's arguments, so that theirs win; and last, as it takes exactly one value.
    added += ["--cores", "all"]
    snakemake = subprocess.Popen([sys.executable, "-m", "snakemake", *added, *arguments])
    while True:
        # Ctrl-C reaches Snakemake too, and it must be left to stop its jobs and unlock.
        with suppress(KeyboardInterrupt):
            return snakemake.wait()
