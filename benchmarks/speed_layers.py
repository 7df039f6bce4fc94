"""The `paper` preset's passes through every layer, as a share of the processor's multiply rate.

Each pass is run to count its products, to time it, and to profile it. The rate is that of one
large product in the type that the pass multiplies in.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from timeit import repeat

import numpy as np
import torch
from grid_run import CONFIG, Run, first_task, plan_of
from torch.utils.flop_counter import FlopCounterMode

from ceil.base.runtime import fixed_threads
from ceil.encoding.devices import precision
from ceil.experiments.hardware import hardware
from ceil.train.training import Adam
from ceil.train.tunable import Noise

PRODUCTS = {"aten::mm", "aten::addmm", "aten::bmm"}


def least_seconds(work, rounds):
    return min(repeat(work, timer=time.process_time, number=1, repeat=rounds))


def multiply_rate(encoder):
    with precision(encoder.device, encoder.compute, on_cpu=True):
        square = torch.randn(2048, 2048) @ torch.eye(2048)
    return 2 * 2048**3 / least_seconds(lambda: square @ square, 10), square.dtype


def passes(encoder, settings):
    random, optimizer = np.random.default_rng(0), Adam(encoder.parameters(), 1e-6)

    def step(*sizes):
        vectors = (encoder(np.arange(size), Noise(0, random))[0] for size in sizes)
        sum(each.square().mean() for each in vectors).backward()
        optimizer.step()

    batch = settings.cdcc.batch_size
    return {
        "A CDCC step": lambda: step(2 * batch, batch),
        "A classifier's step": lambda: step(settings.classify.batch_size),
        "512 texts' vectors": lambda: encoder.embed(512),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--dataset", default="tweet")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--work", type=Path, help="grid.py's folder of encodings")
    arguments, files = parser.parse_args(), (CONFIG / "presets/paper.yaml",)
    with tempfile.TemporaryDirectory() as scratch, fixed_threads(1):
        run = Run(arguments.dataset, "CDCC_CEIL", "base", 0)
        state = first_task(files, run, arguments.work or Path(scratch)).encoder
        encoder = replace(state, iteration=1, compute=replace(state.compute, device="cpu")).open()
        rate, kind = multiply_rate(encoder)
        print(f"{hardware()}; one thread multiplies {kind} at {rate / 1e9:.0f} GFLOP/s.")
        for name, work in passes(encoder, plan_of(files).settings(run.dataset, "base")).items():
            with FlopCounterMode(display=False) as counter:
                work()
            seconds = least_seconds(work, arguments.rounds)
            with torch.profiler.profile() as profile:
                work()
            spent = {each.key: each.self_cpu_time_total for each in profile.key_averages()}
            total, others = sum(spent.values()), sorted(spent.keys() - PRODUCTS, key=spent.get)
            parts = [f"products {sum(spent.get(key, 0) for key in PRODUCTS) / total:.0%}"]
            parts += [f"{key} {spent[key] / total:.0%}" for key in others[:-4:-1]]
            share = counter.get_total_flops() / seconds / rate
            print(f"{name}: {seconds:.2f} s, {share:.0%} of that rate; {', '.join(parts)}")


if __name__ == "__main__":
    main()
