"""Inference and generation, beside IGoR, righor and vdjtools."""

import os
import shutil
import tempfile
from pathlib import Path

os.environ["RAYON_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import olga  # noqa: E402
import righor  # noqa: E402
from vdjtools.model import generate, io  # noqa: E402
from vdjtools.model.infer import gene_masks, infer_native  # noqa: E402

from driver import has_mpi, rows  # noqa: E402
from measure import ours, peer, process, report, scaled  # noqa: E402

MODEL = "igor:human_IGH"
IGOR = Path("/usr/share/igor/models/human/bcr_heavy")
ITERATIONS = 5


def simulate(count, folder):
    ours(
        "generate", "--model", MODEL, "--count", count, "--errors", "--seed", 11, "--output", folder
    )
    with open(f"{folder}/generate.reads.tsv") as full, open(f"{folder}.txt", "w") as bare:
        next(full)
        bare.writelines(line.split("\t")[1] + "\n" for line in full)
    shutil.rmtree(folder)
    return f"{folder}.txt"


def fit(reads, **options):
    return ours("infer", "--reads", reads, "--model", MODEL, "--iterations", ITERATIONS, **options)


def igor_alignment(sequences):
    Path("igor.txt").write_text("\n".join(sequences) + "\n")
    start = ["igor", "-threads", 1, "-set_wd", Path.cwd(), "-batch", "b"]
    process([*start, "-read_seqs", "igor.txt"])
    genes = [f"--{g} {IGOR}/ref_genome/genomic{g}s.fasta".split() for g in "VDJ"]
    anchors = [f"--{g} {IGOR}/ref_genome/{g}_gene_CDR3_anchors.csv".split() for g in "VJ"]
    own = ["-set_genomic", *sum(genes, []), "-set_CDR3_anchors", *sum(anchors, [])]
    return process([*start, *own, "-align", "--all"]).cpu / len(sequences)


def righor_fit(sequences):
    model = righor.load_model("human", "igh")

    def work():
        aligned = model.align_all_sequences(sequences, righor.AlignmentParameters())
        for _ in range(ITERATIONS):
            model.infer(aligned)

    return peer(work) / len(sequences)


def vdjtools_model():
    folder = Path(olga.__file__).parent / "default_models" / "human_B_heavy"
    return io.from_olga(str(folder), locus="IGH")


def vdjtools_fit(count):
    """It is given junctions and their calls, and the cost of a fit to one junction is taken off."""
    model = vdjtools_model()
    reads = rows("generate", "--model", "olga:human_IGH", "--count", count + 1, "--productive")

    def seconds(some):
        junctions, v, j = ([read[c] for read in some] for c in ("junction", "v_call", "j_call"))
        options = {"masks": gene_masks(model, v, j), "init": "template", "single_d": True}
        return peer(lambda: infer_native(model, junctions, max_iter=1, threads=1, **options))

    return (seconds(reads) - seconds(reads[:1])) * ITERATIONS / count


def inference():
    count = scaled(30_000)
    reads = simulate(count, "medium")
    one = fit(reads, repeats=3)
    each = one.cpu / count
    own = f"{each * 1e6:.0f} µs a read"
    sequences = Path(reads).read_text().split()
    work = "Fit 30,000 IGH reads, 5 iterations"
    for name, seconds, target in [
        ("IGoR, alignment alone (15 reads)", igor_alignment(sequences[:15]), "2,500x"),
        ("righor (2 reads)", righor_fit(sequences[:2]), "20x"),
        ("vdjtools (3 junctions, one D)", vdjtools_fit(3), "20x"),
    ]:
        report(work, own, f"{name}: {seconds * 1e3:,.0f} ms", seconds / each, target)
    small = fit(simulate(1000, "small"), repeats=3).cpu / 1000
    report("Fit 1,000 reads", f"{small * 1e6:.0f} µs a read", "30,000 reads", small / each, "≤ 3x")
    two = fit(reads, threads=2, repeats=3)
    report("Fit on 2 threads", f"{two.wall:.2f} s", "1 thread", one.wall / two.wall, "1.8x")
    large = simulate(scaled(200_000), "large")
    if has_mpi():
        alone, ranks = fit(large), fit(large, ranks=2)
        ratio = alone.wall / ranks.wall
        report("Fit 200,000 reads on 2 ranks", f"{ranks.wall:.1f} s", "1 rank", ratio, "1.7x")
    huge = fit(simulate(scaled(1_000_000), "huge"), threads=2)
    own = f"{huge.wall:.0f} s, {huge.megabytes:,.0f} MB"
    report("Fit 1,000,000 reads on 2 threads", own, target="2 GB")


def generation():
    count = scaled(1_000_000)
    words = ["generate", "--model", MODEL, "--count", count]
    whole = ours(*words, repeats=3).cpu / count
    bare = ours(*words, "--junctions-only", repeats=3).cpu / count
    some = scaled(200_000)
    generator = righor.load_model("human", "igh").generator()
    seconds = peer(lambda: generator.generate_many_without_errors(some, False)) / some
    other = f"righor: {seconds * 1e6:.1f} µs"
    report("Generate a whole IGH read", f"{whole * 1e6:.2f} µs", other, seconds / whole, "10x")
    model = vdjtools_model()

    def draw(size):
        generate.generate(model, size, engine="native", threads=1)

    seconds = peer(lambda: draw(some), lambda: draw(100)) / some
    other = f"vdjtools: {seconds * 1e6:.1f} µs"
    report("Generate an IGH junction", f"{bare * 1e6:.2f} µs", other, seconds / bare, "10x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        inference()
        generation()
