"""`ceil cluster` with its defaults, beside other checkouts of ceil: a new process each, in turn.

    git worktree add ../released 8fd6601
    python benchmarks/speed_against.py ../released --texts 300

The encoder is downloaded and nothing is cached. The other checkouts' packages must be installed.
"""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from corpora import ROOT, Labelled, announce, new_process, parser_for


def main():
    parser = parser_for(__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--dataset", default="banking77_test")
    parser.add_argument("--texts", type=int, default=300)
    parser.add_argument("--rounds", type=int, default=3, help="each keeps its median time")
    announce(arguments := parser.parse_args())
    data, runs = (
        Labelled.named(arguments.dataset),
        {own: [] for own in [ROOT, *arguments.checkouts]},
    )
    with tempfile.TemporaryDirectory() as folder:
        part = Labelled(data.texts[: arguments.texts], data.classes[: arguments.texts])
        part.write(source := Path(folder, "texts.csv"))
        for _ in range(arguments.rounds):
            for number, checkout in enumerate(runs):
                os.environ["PYTHONPATH"] = str(checkout.resolve() / "src")
                command = [sys.executable, "-m", "ceil", "cluster", source, "--text", "text"]
                command += ["--out", Path(folder, str(number)), "--no-cache"]
                command += ["--threads", arguments.threads, "--device", arguments.device]
                runs[checkout].append(new_process(command, arguments.threads))
    for checkout, own in runs.items():
        seconds, memory = map(median, zip(*own, strict=True))
        print(f"{checkout.name:20} {seconds:6.2f} s {memory:5.2f} GB")


if __name__ == "__main__":
    main()
