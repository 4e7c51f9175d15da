"""How often compare_samples.cfg finds a difference between two samples of one source.

Prints a Markdown table, and fails if the block design is over a limit.
"""

import argparse
import csv
import gzip
import random
import shutil
import sys
import tempfile

from driver import SHARED
from simulated import IGH, draw, verdict

LIMITS = {0.05: 0.08, 0.01: 0.03}
DONOR = SHARED / "data" / "igh_reads" / "jaffe2022_1279065_IgMD.tsv.gz"


def simulated(model, first, second, *settings):
    def pair(seed, clones):
        a = draw(model, first * clones, *settings, seed=2 * seed)
        return a, draw(model, second * clones, *settings, seed=2 * seed + 1), model

    return pair


def real_halves(germlines):
    with gzip.open(DONOR, "rt") as file:
        sequences = [row["sequence"] for row in csv.DictReader(file, delimiter="\t")]
    for path in (SHARED / "data" / "germline").glob("imgt_human_IGH*"):
        shutil.copy(path, germlines)

    def pair(seed, clones):
        chosen = random.Random(seed).sample(sequences, min(2 * clones, len(sequences)))
        return chosen[::2], chosen[1::2], germlines

    return pair


def cases(model, germlines):
    errors = ["--error-rate", 0.003]
    found = {
        "equal": simulated(model, 1, 1, *errors),
        "expanded": simulated(model, 1, 1, *errors, "--copies", 3),
        "unequal": simulated(model, 1, 4, *errors),
        "IGK": simulated("igor:human_IGK", 1, 4, *errors),
    }
    return found | ({"real": real_halves(germlines)} if DONOR.exists() else {})


def rates(pair, design, seeds, clones):
    tests = [verdict(*pair(seed, clones), {"blocks.design": design}, seed) for seed in seeds]
    return {alpha: sum(float(t["p_value"]) < alpha for t in tests) / len(seeds) for alpha in LIMITS}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1, help="each pair takes the next")
    parser.add_argument("--clones", type=int, default=350, help="in the smaller sample")
    parser.add_argument("--model", default=IGH, help="for equal, expanded and unequal")
    parser.add_argument("--designs", nargs="+", default=["blocks", "published"])
    parser.add_argument("--cases", nargs="+", help="equal, expanded, unequal, IGK or real")
    options = parser.parse_args()
    print("| Case | Design | Pairs | p < 0.05 | p < 0.01 |\n|---|---|---|---|---|")
    within_limits = True
    seeds = range(options.first_seed, options.first_seed + options.pairs)
    with tempfile.TemporaryDirectory() as germlines:
        known = cases(options.model, germlines)
        for design in options.designs:
            for name in options.cases or known:
                found = rates(known[name], design, seeds, options.clones)
                shares = " | ".join(f"{share:.1%}" for share in found.values())
                print(f"| {name} | {design} | {options.pairs} | {shares} |", flush=True)
                within_limits &= design != "blocks" or all(found[a] <= LIMITS[a] for a in LIMITS)
    return 0 if within_limits else 1


if __name__ == "__main__":
    sys.exit(main())
