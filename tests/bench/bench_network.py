"""network against symscan and layers against rapidfuzz: whole processes against warm peers."""

import sys
import tempfile

import rapidfuzz

import measure
from driver import has_mpi, rows
from repertoires import LONG, generated_human, real_trb, save, synthetic

PEER_QUERIES = 1500

# A process of its own, so that its memory can be measured.
SYMSCAN = """
import os, sys, time
os.environ["RAYON_NUM_THREADS"] = "1"
import symscan
strings, distance = open(sys.argv[1]).read().split(), int(sys.argv[2])
symscan.get_neighbors_within(strings[:1000], distance)
start = time.process_time()
pairs = symscan.get_neighbors_within(strings, distance)
open(sys.argv[3], "w").write(f"{time.process_time() - start} {len(pairs[0])}")
"""


def lines(path):
    return path.read_text().split()


def shown(seconds, cost):
    return f"{seconds:.2f} s, {cost.megabytes:,.0f} MB"


def pairs_within(name, path, distance, target):
    words = ["network", "--reads", path, "--max-distance", distance]
    own = measure.ours(*words, repeats=3 if distance == 1 else 1)
    answer = path.with_suffix(".symscan")
    other = measure.process([sys.executable, "-c", SYMSCAN, path, distance, answer])
    seconds, edges = map(float, lines(answer))
    if distance == 1:
        assert len(rows(*words)) == edges
    measure.report(
        f"Pairs within {distance}, {len(lines(path)):,} {name} ({edges:,.0f} edges)",
        shown(own.cpu, own),
        f"symscan {shown(seconds, other)}",
        seconds / own.cpu,
        target,
    )


def all_layers(name, path):
    """Both rates count each unordered pair once."""
    strings = lines(path)
    queries = strings[:PEER_QUERIES]
    own = measure.ours("layers", "--reads", path)

    def distances(some):
        scorer = rapidfuzz.distance.Levenshtein.distance
        rapidfuzz.process.cdist(some, strings, scorer=scorer, score_cutoff=12, dtype="uint8")

    seconds = measure.peer(lambda: distances(queries), lambda: distances(queries[:32]))
    own_rate = len(strings) * (len(strings) - 1) / 2 / own.cpu
    peer_rate = len(queries) * len(strings) / seconds
    measure.report(
        f"All distances to 12, {len(strings):,} {name}",
        f"{own_rate / 1e6:,.0f}M pairs/s; {shown(own.cpu, own)}",
        f"rapidfuzz {peer_rate / 1e6:,.0f}M pairs/s, on {len(queries):,} rows against all",
        own_rate / peer_rate,
        "12x",
    )


def scaling(path):
    """Results go to a folder, as they would on a cluster: mpirun is slow to pass on a table."""

    def layers(**options):
        with tempfile.TemporaryDirectory() as output:
            return measure.ours("layers", "--reads", path, "--output", output, **options)

    one = layers()
    ways = {"threads": {"threads": 2}} | ({"ranks": {"ranks": 2}} if has_mpi() else {})
    for name, options in ways.items():
        two = layers(**options)
        measure.report(
            f"layers on two {name}, {len(lines(path)):,} mouse",
            f"{two.wall:.2f} s",
            f"one thread {one.wall:.2f} s",
            one.wall / two.wall,
            "1.8x" if name == "threads" else "1.7x",
        )


def on_two_cores(work, path, *words, target=""):
    """Every table is written."""
    with tempfile.TemporaryDirectory() as output:
        own = measure.ours(*words, "--reads", path, "--output", output, threads=2)
    measure.report(work.format(len(lines(path))), shown(own.wall, own), target=target)


def main(folder):
    junctions = generated_human(6_000_000)
    human, largest = (save(folder, "human", junctions, count) for count in (1_000_000, 6_000_000))
    del junctions
    mouse, large_mouse = (synthetic(folder, "mouse", count) for count in (100_000, 400_000))
    trb = real_trb(folder)
    pairs_within("human", human, 1, "3x, half the memory")
    pairs_within("human", human, 2, "3x, a quarter of the memory")
    pairs_within("mouse", mouse, 3, "5x")
    pairs_within("human", synthetic(folder, "human", 100_000), 3, "5x")
    for distance in (1, 2):
        pairs_within("mouse", large_mouse if distance == 1 else mouse, distance, "3x")
        pairs_within("real TRB", trb, distance, "3x")
    all_layers("mouse", mouse)
    scaling(save(folder, "part", lines(large_mouse), 200_000))
    all_layers("human", synthetic(folder, "human", 100_000))
    all_layers("real TRB", save(folder, "trb", lines(trb), 50_000))
    on_two_cores("Pairs within 1, {:,} human, two cores", largest, "network", target="10 s, 2 GB")
    if LONG:
        pairs_within("real TRB", trb, 3, "5x")
        work = "Pairs within 2, {:,} human, two cores"
        on_two_cores(work, largest, "network", "--max-distance", 2)
        work = "All distances to 12, {:,} mouse, two cores"
        on_two_cores(work, large_mouse, "layers", target="about 60 s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
