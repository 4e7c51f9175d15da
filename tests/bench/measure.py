"""Timing and reporting for the benchmarks. Each bench_*.py prints rows of a Markdown table."""

import os
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass

from driver import ENVIRONMENT, command

# BENCH_SCALE=0.1 tries the scripts quickly; its figures mean little.
SCALE = float(os.environ.get("BENCH_SCALE", "1"))


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: float


def scaled(count):
    return max(1, round(count * SCALE))


def process(words):
    """The cost of a whole process, whose standard output is discarded."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            ["time", "-o", usage.name, "-f", "%M", *map(str, words)],
            env=ENVIRONMENT,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        assert done.returncode == 0, done.stderr
        cpu = sum(after[:2]) - sum(before[:2])
        return Cost(cpu, wall, int(usage.read()) / 1024)


def ours(*words, threads=1, ranks=1, repeats=1):
    """The fastest of some whole runs. An --output folder must be new, or its cache answers."""
    runs = [process(command(*words, "--threads", threads, ranks=ranks)) for _ in range(repeats)]
    return min(runs, key=lambda cost: cost.wall)


def peer(work, warm_up=None):
    """CPU seconds of a peer's computation in this process, after its warm-up."""
    if warm_up:
        warm_up()
    start = time.process_time()
    work()
    return time.process_time() - start


def report(work, own, other="", ratio=None, target=""):
    shown = f"{ratio:,.{1 if ratio < 100 else 0}f}x" if ratio else ""
    print(f"| {work} | {own} | {other} | {shown} | {target} |", flush=True)
