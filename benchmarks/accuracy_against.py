"""ACC at the true K of checkouts of ceil, each with its defaults, on sets as real.py takes them.

    git worktree add ../released 8fd6601
    python benchmarks/accuracy_against.py . ../released --sets DIR banking77_test

The other checkouts' packages must be installed.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import ROOT
from real import labelled_sets

FIT = """
import json, sys
from ceil import CEIL
texts, k, options = json.load(sys.stdin)
print(json.dumps([CEIL(k, **own).fit(texts).labels_.tolist() for own in options]))
"""


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--sets", nargs="+", required=True)
    parser.add_argument("--methods", nargs="*", default=[], help="beside each one's default")
    parser.add_argument("--cache", type=Path, default=ROOT / "results/against")
    arguments, scores = parser.parse_args(), {}
    methods = {"default": {}} | {name: {"method": name} for name in arguments.methods}
    for _, name, data in labelled_sets(arguments.sets):
        for checkout in map(Path.resolve, arguments.checkouts):
            cache = {"cache_dir": str(arguments.cache / checkout.name)}
            path = os.pathsep.join([str(checkout / "src"), os.environ.get("PYTHONPATH", "")])
            found = subprocess.check_output(
                [sys.executable, "-W", "ignore", "-c", FIT],
                input=json.dumps([data.texts, data.k, [own | cache for own in methods.values()]]),
                env=os.environ | {"PYTHONPATH": path},
                text=True,
            )
            for method, labels in zip(methods, json.loads(found), strict=True):
                own = scores.setdefault(name, {})
                own[checkout.name, method] = round(data.accuracy(np.array(labels)), 1)
        print(name, scores[name], file=sys.stderr)
    table = pd.DataFrame(scores).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(1).to_string())


if __name__ == "__main__":
    main()
