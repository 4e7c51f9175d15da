"""From files to verdict. BENCH_COHORT=1 adds a cohort of 99 donors, which takes long."""

import os
import tempfile
from pathlib import Path

from driver import table
from measure import ours, report, scaled
from simulated import IGH, draw, recipe_words, write_sheet

READS = max(1200, scaled(30000))
ERRORS = ["--error-rate", 0.003]


def run(recipe, settings, work, target=""):
    output = tempfile.mkdtemp(dir=".")
    cost = ours(*recipe_words(recipe, output, settings), threads=2)
    report(f"{work}, two cores", f"{cost.wall:.1f} s, {cost.megabytes:,.0f} MB", target=target)
    return Path(output)


def donors(count, reads):
    return {f"d{seed}": draw(IGH, reads, *ERRORS, seed=seed) for seed in range(1, count + 1)}


def bench_pair():
    settings = {"reads.samples": write_sheet("pair", donors(2, READS))}
    output = run("compare_samples", settings, f"Verdict on 2 x {READS:,} IGH reads", "30 s")
    assert len(table(output / "test.tests.tsv")) == 1


def bench_cohort():
    """A tenth more reads are drawn, so that every donor has the largest size after filtering."""
    count = max(3, scaled(99))
    sizes = [READS * size // 30 for size in (1, 3, 10, 30)]
    settings = {"reads.samples": write_sheet("cohort", donors(count, READS * 11 // 10))}
    work = f"{count} donors of {READS:,} IGH clones"
    depths = {"depths.sizes": ",".join(map(str, sizes))}
    output = run("cohort", settings | depths, f"Distances at four sizes, {work}", "1,200 s, 8 GB")
    assert len(table(output / "jsd.distances.tsv")) == 4 * count * (count - 1) // 2
    run("compare_samples", settings, f"Block test, {work}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        bench_pair()
        if os.environ.get("BENCH_COHORT") == "1":
            bench_cohort()
