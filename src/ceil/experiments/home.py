"""Where the workflow's own files are."""

from pathlib import Path


def workflow_root() -> Path:
    """The folder with `Snakefile`, `workflow/` and `config/`: a wheel's copy, or the checkout."""
    here = Path(__file__).resolve()
    packaged = here.parents[2] / "ceil_workflow"
    return packaged if (packaged / "Snakefile").is_file() else here.parents[3]
