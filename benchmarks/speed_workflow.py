"""Where a finished workflow's CPU time went, by rule and by method, from its jobs' logs."""

import argparse
import re
from pathlib import Path

import pandas as pd

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("results", type=Path, nargs="?", default=Path("results"))
logs = parser.parse_args().results / "logs"

jobs = []
for log in logs.rglob("*.log"):
    text, parts = log.read_text("utf-8"), log.relative_to(logs).parts
    if done := re.search(r"and ([\d.]+) s of CPU", text):
        rule = text.partition(":")[0]
        method = parts[2] if rule in {"baseline", "cluster"} else ""
        jobs.append((rule, method, 1, float(done[1])))

table = pd.DataFrame(jobs, columns=["rule", "method", "jobs", "seconds"])
table = table.groupby(["rule", "method"]).sum().sort_values("seconds", ascending=False)
table["percent"] = 100 * table["seconds"] / table["seconds"].sum()
table.loc[("all", ""), :] = table.sum()
print(table.round().astype(int).to_string())
