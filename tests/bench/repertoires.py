"""Lists of distinct junctions for the network benchmarks, as files of one to a line."""

import gzip
import os
import subprocess
from pathlib import Path

from driver import ENVIRONMENT, SHARED, command
from measure import scaled

# BENCH_LONG=1 adds the rows that take minutes.
LONG = os.environ.get("BENCH_LONG") == "1"


def save(folder, name, junctions, count):
    kept = list(junctions)[: scaled(count)]
    path = Path(folder, f"{name}_{count}.txt")
    path.write_text("\n".join(kept) + "\n")
    return path


def synthetic(folder, species, count):
    path = SHARED / "data" / "synthetic" / f"cdr3_{species}_{count // 1000}k.txt.gz"
    return save(folder, species, gzip.decompress(path.read_bytes()).decode().split(), count)


def real_trb(folder):
    """The VDJtools repertoires together, less stops and frameshifts."""
    junctions = {}
    for path in sorted((SHARED / "data" / "cdr3_repertoires").glob("trb_A4-*.txt.gz")):
        lines = gzip.decompress(path.read_bytes()).decode().splitlines()[1:]
        junctions |= {aa: None for line in lines if (aa := line.split("\t")[3]).isupper()}
    junctions = [junction for junction in junctions if junction.isalpha()]
    return save(folder, "trb", junctions, len(junctions))


def generated_human(count):
    """At least this many distinct productive IGH junctions, after scaling."""
    junctions, seed = {}, 0
    while len(junctions) < scaled(count):
        seed += 1
        words = ["generate", "--model", "olga:human_IGH", "--productive", "true", "--seed", seed]
        words += ["--count", scaled(260_000), "--junctions-only"]
        done = subprocess.run(command(*words), env=ENVIRONMENT, capture_output=True, check=True)
        header, *lines = done.stdout.decode().splitlines()
        at = header.split("\t").index("junction_aa")
        junctions |= dict.fromkeys(line.split("\t", at + 1)[at] for line in lines)
    return list(junctions)
