"""Run ceil on a GPU, or pack a folder from which a machine with no network can.

`check` runs the encoding and step benchmarks, the CUDA tests and one CDCC_CEIL run. `fill` runs the
rows that the `paper` preset's committed scores lack. `kit` copies the code, and the encoders and
datasets that either needs. None needs Snakemake.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
PRESET, SCORES = "config/presets/paper.yaml", Path("results/reference/paper/scores.csv")
#: Only names further variants, which run when `--rows` asks for them.
LONGER = "config/presets/longer.yaml"
CODE = ["Makefile", "pyproject.toml", "benchmarks", "config", "src", "tests", SCORES.parent]
TESTS = ["tests/train/test_devices.py", "tests/train/test_depths.py", "tests/test_estimator.py"]
PROBE = """
from ceil.base.settings import ComputeSettings
from ceil.encoding.devices import pick_device
raise SystemExit(pick_device(ComputeSettings()).type != "cuda")
"""
#: In a kit whose weights were rounded.
ROUNDED = "models/ROUNDED"


def paper_inputs():
    """The preset's encoders, its datasets, and those of its rows that use an encoder."""
    from grid_run import plan_of

    plan = plan_of((ROOT / PRESET,))
    datasets = plan.config.datasets
    models = {plan.encoding(name, "KMEANS", "base")[1]["spec"]["model"] for name in datasets}
    rows = [name for name in plan.config.methods if not plan.methods[name].baseline]
    return sorted(models), datasets, rows


def kit(folder, models, datasets, half, paper):
    import numpy as np
    import yaml
    from safetensors.numpy import load_file, save_file

    from ceil.base.settings import EncoderSettings
    from ceil.encoding.folder import model_folder
    from ceil.encoding.spec import EncodingSpec
    from ceil.experiments.datasets import fetch

    if paper:
        models, datasets, _ = paper_inputs()
    (folder / "data").mkdir(parents=True, exist_ok=True)
    for name in CODE:
        if (ROOT / name).is_file():
            shutil.copy(ROOT / name, folder)
        else:
            left_out = shutil.ignore_patterns("__pycache__", "released")
            shutil.copytree(ROOT / name, folder / name, ignore=left_out, dirs_exist_ok=True)
    catalog = yaml.safe_load((ROOT / "config/datasets.yaml").read_bytes())["catalog"]
    for entry in map(catalog.get, datasets):
        fetch(entry["url"], entry["sha256"], folder / "data" / entry["file"])
    for model in models or [EncoderSettings.model]:
        spec = EncodingSpec.of(EncoderSettings(model), prompted=False, english=True)
        source = model_folder(spec)
        # Hugging Face's cache layout, so that the model keeps its name; with files for links.
        home, contents = source.parents[1], shutil.ignore_patterns("blobs", "snapshots")
        own = shutil.copytree(
            home, folder / "models" / home.name, ignore=contents, dirs_exist_ok=True
        )
        target = shutil.copytree(source, own / "snapshots" / source.name, dirs_exist_ok=True)
        if half:
            weights = load_file(path := target / "model.safetensors")
            weights |= {k: v.astype(np.float16) for k, v in weights.items() if v.dtype.kind == "f"}
            save_file(weights, path, {"format": "pt"})
            (folder / ROUNDED).write_text("The encoder's weights were rounded to float16.")
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    target = "paper-rows" if paper else "gpu-check"
    print(f"{folder} has {size / 1e6:.0f} MB. Copy it, and run `make {target}` in it.")


def own_environment():
    """With this folder's code; and in a kit, its models and datasets."""
    paths = os.pathsep.join(filter(None, [str(ROOT / "src"), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": paths, "PYTHONUNBUFFERED": "1"}
    if (ROOT / "models").is_dir():
        environment |= {"HF_HUB_CACHE": str(ROOT / "models"), "HF_HUB_OFFLINE": "1"}
        environment["CEIL_DATA"] = str(ROOT / "data")
    return environment


def fill(more):
    """`more` are further arguments of grid.py."""
    if (ROOT / ROUNDED).exists():
        raise SystemExit("This kit's weights were rounded. Pack one without --half.")
    sys.path.insert(0, str(ROOT / "src"))
    from ceil.experiments.worker import MALLOC

    command = ["benchmarks/grid.py", SCORES, "--configfile", PRESET, LONGER]
    command += ["--rows", *paper_inputs()[2]]
    os.chdir(ROOT)
    command = [sys.executable, *map(str, command), *more]
    os.execve(sys.executable, command, own_environment() | MALLOC)


def check():
    environment = own_environment()
    if subprocess.run([sys.executable, "-c", PROBE], env=environment).returncode:
        raise SystemExit("There is no GPU to check ceil on.")
    if (ROOT / ROUNDED).exists():
        print((ROOT / ROUNDED).read_text(), flush=True)
    failed, first = [], time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        (config := Path(scratch, "cuda.yaml")).write_text("compute: {device: cuda}")
        run = ["--rows", "CDCC_CEIL", "--datasets", "tweet", "--seeds", "0", "--configfile", config]
        commands = {
            "encoding": ["benchmarks/speed_encoding.py", "--device", "cuda"],
            "steps": ["benchmarks/speed_step.py", "--device", "cuda", "--rates", "1e-4"],
            "tests": ["-m", "pytest", "-q", "-k", "cuda", *TESTS],
            "CDCC_CEIL": ["benchmarks/grid.py", Path(scratch, "scores.csv"), *run],
        }
        for name, command in commands.items():
            started = time.perf_counter()
            status = subprocess.run(
                [sys.executable, *command], cwd=ROOT, env=environment
            ).returncode
            failed += [name] * bool(status)
            print(f"== {name}: {time.perf_counter() - started:.0f} s", flush=True)
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}.")
    print(f"All passed in {time.perf_counter() - first:.0f} s.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("check")
    packing = commands.add_parser("kit")
    packing.add_argument("folder", type=Path)
    packing.add_argument("--models", nargs="+", help="by default, the default encoder")
    packing.add_argument("--datasets", nargs="*", default=["tweet", "stackoverflow"])
    packing.add_argument("--half", action="store_true", help="round the weights to float16")
    packing.add_argument("--paper", action="store_true", help="all that the paper preset needs")
    commands.add_parser("fill", help="takes the options of grid.py")
    if sys.argv[1:2] == ["fill"]:
        fill(sys.argv[2:])
    arguments = vars(parser.parse_args())
    {"check": check, "kit": kit}[arguments.pop("command")](**arguments)


if __name__ == "__main__":
    main()
