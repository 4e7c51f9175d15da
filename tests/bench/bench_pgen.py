"""Pgen beside OLGA's FastPgen, vdjtools and righor; latency, memory and many models."""

import importlib.util
import os
import shutil
import tempfile
from pathlib import Path

from driver import SHARED, rows, vdjflow, write
from measure import ours, peer, report, scaled
from simulated import IGH, write_table

for pool in ("RAYON_NUM_THREADS", "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "OMP_NUM_THREADS"):
    os.environ[pool] = "1"

# OLGA's folder, our rows, the target, and the rows that each peer takes from the start of ours.
LOCI = {
    "IGH": ("human_B_heavy", 20000, "30x", {"OLGA FastPgen": 150, "vdjtools": 10, "righor": 1}),
    "TRB": ("human_T_beta", 50000, "10x", {"OLGA FastPgen": 500, "vdjtools": 500, "righor": 3}),
    "TRA": ("human_T_alpha", 100000, "10x", {"OLGA FastPgen": 500, "vdjtools": 500, "righor": 3}),
}
FILES = ["model_params.txt", "model_marginals.txt"]
FILES += ["V_gene_CDR3_anchors.csv", "J_gene_CDR3_anchors.csv"]


def load_olga(folder, locus):
    from olga import generation_probability, load_model
    from olga.performance.fast_pgen import FastPgen

    kind = "VJ" if locus == "TRA" else "VDJ"
    params, marginals, *anchors = (str(folder / name) for name in FILES)
    genes = getattr(load_model, f"GenomicData{kind}")()
    genes.load_igor_genomic_data(params, *anchors)
    events = getattr(load_model, f"GenerativeModel{kind}")()
    events.load_and_process_igor_model(marginals)
    model = FastPgen(getattr(generation_probability, f"GenerationProbability{kind}")(events, genes))

    def compute(level, junctions, v, j):
        one = model.compute_aa_CDR3_pgen if level == "aa" else model.compute_nt_CDR3_pgen
        return [
            one(*row)
            for row in (zip(junctions, v, j, strict=True) if v else zip(junctions, strict=True))
        ]

    return compute


def load_vdjtools(folder, locus):
    from vdjtools.model import io, native

    model = io.from_olga(folder, locus=locus)

    def compute(level, junctions, v, j):
        batch = native.pgen_aa_batch if level == "aa" else native.pgen_nt_batch
        return batch(model, junctions, v=v, j=j, threads=1)

    return compute


def load_righor(folder, locus):
    import righor

    names = ["path_params", "path_marginals", "path_anchor_vgene", "path_anchor_jgene"]
    # righor refuses the space that starts the D names of OLGA's TRB model.
    paths = {
        name: str(write(f"righor/{file}", (folder / file).read_text().replace("% ", "%")))
        for name, file in zip(names, FILES, strict=True)
    }
    model = righor.load_model_from_files(**paths)

    def compute(level, junctions, v, j):
        wrap = righor.AminoAcid if level == "aa" else str
        return [
            model.pgen((wrap(text), model.genes(a), model.genes(b)))
            for text, a, b in zip(junctions, v, j, strict=True)
        ]

    return compute


PEERS = {
    "OLGA FastPgen": ("olga", load_olga),
    "vdjtools": ("vdjtools", load_vdjtools),
    "righor": ("righor", load_righor),
}


def generated(model, count):
    return rows("generate", "--model", model, "--count", count, "--productive", "--seed", 4)


def peer_seconds(compute, level, records):
    """For each row. A peer that takes a single row is too slow for a warm-up to matter."""
    columns = [[record[name] for record in records] for name in records[0]]
    junctions, v, j = (*columns, None, None)[:3]

    def first(count):
        return lambda: compute(level, junctions[:count], v and v[:count], j and j[:count])

    return peer(first(len(records)), first(2) if len(records) > 1 else None) / len(records)


def bench_locus(locus):
    name, count, target, peer_rows = LOCI[locus]
    folder = SHARED / "data" / "models" / "olga" / name
    made = generated(folder, scaled(count))
    peers = {
        label: load(folder, locus)
        for label, (package, load) in PEERS.items()
        if importlib.util.find_spec(package)
    }
    for level, column in (("aa", "junction_aa"), ("nt", "junction")):
        for genes in ([], ["v_call", "j_call"]):
            records = [{key: row[key] for key in [column, *genes]} for row in made]
            words = ["--reads", write_table("junctions.tsv", records), "--model", folder]
            words += ["--of", level, *(["--given-genes"] if genes else [])]
            own = ours("pgen", *words).cpu / len(records)
            times = {
                label: peer_seconds(compute, level, records[: scaled(peer_rows[label])])
                for label, compute in peers.items()
                # Over all genes righor is slower still, and stops with an error on TRB.
                if label != "righor" or genes
            }
            others = ", ".join(f"{label} {1e6 * time:,.0f} us" for label, time in times.items())
            work = f"Pgen, {locus}, {level}, {'given' if genes else 'all'} genes, a row"
            report(
                work, f"{1e6 * own:.1f} us", others, min(times.values(), default=0) / own, target
            )


def bench_latency():
    one = write("one.txt", "CARDRGYSSGWYYFDYW\n")
    cost = ours("pgen", "--model", "olga:human_IGH", "--reads", one, repeats=5)
    report("Pgen, one IGH junction, whole process", f"{1e3 * cost.wall:.0f} ms", target="50 ms")


def bench_memory():
    model, distinct = "olga:human_TRA", scaled(100000)
    text = "".join(row["junction_aa"] + "\n" for row in generated(model, distinct))
    cost = ours("pgen", "--model", model, "--reads", write("many.txt", text * 100), threads=2)
    each = cost.megabytes * 2**20 / (100 * distinct)
    report(f"Pgen, memory over {100 * distinct:,} rows", f"{each:.0f} bytes a row", target="300")


def bench_many_models():
    """Each model is a copy of one fit, in which J and D depend on V as in any donor's."""
    count = scaled(99)
    vdjflow("generate", "--model", IGH, "--count", 5000, "--errors", "--output", "donor")
    reads = ["--reads", "donor/generate.reads.tsv", "--model", IGH]
    vdjflow("infer", *reads, "--iterations", 3, "--output", "fit")
    [parms] = Path("fit").rglob("model_parms.txt")
    for index in range(count):
        shutil.copytree(parms.parent, f"m{index}", ignore=shutil.ignore_patterns("vdjflow.*"))
    write_table("known.tsv", [{"junction_aa": r["junction_aa"]} for r in generated(IGH, 3500)])
    sources = ", ".join(f'"m{index}"' for index in range(count))
    config = f"""steps = {{
      models = {{ plugin = "model"; from = [{sources}]; save = false; }};
      pgen = {{ plugin = "pgen"; reads = "known.tsv"; model = "@models"; of = "aa"; }};
      spread = {{ plugin = "pgen_spread"; pgen = "@pgen"; }};
    }};"""
    cost = ours("run", write("many.cfg", config), "--output", "many", threads=2)
    work = f"Pgen and spread, 3,500 IGH junctions under {count} models, two cores"
    report(work, f"{cost.wall:.1f} s", target="60 s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for locus in LOCI:
            bench_locus(locus)
        bench_latency()
        bench_memory()
        bench_many_models()
