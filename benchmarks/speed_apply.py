"""The whole of `ceil apply` on 3,000 texts, without and with `--by` and `--date`.

python benchmarks/speed_apply.py banking77
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from real import labelled_sets

#: An installed package has its bytecode.
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}


def ceil(*arguments):
    """The command's wall-clock and CPU seconds."""
    command, before = [sys.executable, "-m", "ceil", *map(str, arguments)], os.times()
    subprocess.run(command, check=True, capture_output=True, env=ENVIRONMENT)
    spent = np.subtract(os.times(), before)
    return spent[4], spent[2] + spent[3]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source")
    parser.add_argument("--rounds", type=int, default=5)
    arguments, random = parser.parse_args(), np.random.default_rng(0)
    _, _, data = next(iter(labelled_sets([arguments.source])))
    rows = pd.DataFrame({"text": data.texts}).sample(3000, random_state=0)
    rows["channel"] = random.choice(["email", "chat", "phone", "app"], len(rows))
    rows["created"] = np.datetime64("2024-01-01") + random.integers(0, 180, len(rows))
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "rows.csv"), Path(folder, "out")
        rows.to_csv(file, index=False)
        ceil("cluster", file, "--out", out)
        for flags in ([], ["--by", "channel", "--date", "created"]):
            times = []
            for turn in range(1 + arguments.rounds):
                clusters = pd.read_csv(out / "clusters.csv")
                clusters.loc[0, "name"] = f"Renamed {len(flags)} {turn}"
                clusters.to_csv(out / "clusters.csv", index=False)
                times.append(ceil("apply", out, *flags))
            wall, cpu = np.median(times[1:], axis=0)
            print(f"{' '.join(['ceil apply', *flags]):42}{wall:5.2f} s, {cpu:5.2f} s of CPU")


if __name__ == "__main__":
    main()
