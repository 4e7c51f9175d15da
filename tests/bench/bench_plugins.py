"""Every plugin on a small and a large input, as a command, from a config file and under MPI.

Arguments name the plugins to time; by default, all.
"""

import json
import os
import random
import shutil
import sys
import tempfile
from dataclasses import dataclass

from driver import has_mpi, vdjflow, write
from measure import ours, scaled

MODEL = "olga:mouse_TRB"


@dataclass
class Size:
    rows: int
    nodes: int  # for work that grows with their square
    donors: int


SIZES = {
    "small": Size(1000, 1000, 2),
    "large": Size(scaled(10**6), scaled(10**5), max(2, scaled(50))),
}


def config(path, steps):
    def spell(settings):
        return " ".join(f"{name} = {json.dumps(value)};" for name, value in settings.items())

    body = "".join(f"  {name} = {{ {spell(settings)} }};\n" for name, settings in steps.items())
    return write(path, f"seed = 27;\nsteps = {{\n{body}}};\n")


def step(plugin, **settings):
    return {"plugin": plugin, **settings}


def prepare(folder, size):
    """Saves the tables that the timed steps read."""
    donors = [f"d{number}" for number in range(size.donors)]
    junctions = {"model": "@start", "productive": True, "junctions_only": True, "save": True}
    steps = {
        "start": step("model", **{"from": MODEL}),
        "drawn": step("generate", model="@start", count=size.rows, error_rate=0.003, save=True),
        "all": step("generate", count=size.rows, **junctions),
        "some": step("generate", count=size.nodes, **junctions),
        "four": step("generate", count=size.nodes, samples=list("abcd"), **junctions),
        "probes": step("generate", count=size.rows // (12 * size.donors), **junctions),
        "net": step("network", reads="@all"),
        "subnet": step("network", reads="@some"),
        "nets": step("network", reads="@four"),
        "layers": step("layers", reads="@some"),
        "donors": step("generate", model="@start", count=700, samples=donors),
        "blocks": step("replicates", reads="@donors", count=12),
        "fits": step("infer", reads="@blocks", model="@start", iterations=2),
        "jsd": step("jsd", models="@fits"),
        "pgen": step("pgen", reads="@probes", model="@fits", of="nt"),
    }
    vdjflow("run", config(f"{folder}.cfg", steps), "--output", folder)
    with open(f"{folder}/drawn.reads.tsv") as full, open(f"{folder}/reads.fasta", "w") as fasta:
        next(full)
        fasta.writelines(">{}\n{}\n".format(*line.split("\t", 2)) for line in full)
    rng = random.Random(1)
    lines = (f"{'ab'[row % 2]}\t{rng.gauss(0, 1)}\n" for row in range(size.rows))
    write(f"{folder}/values.tsv", "cohort\tvalue\n" + "".join(lines))


def cases(folder, size):
    """For each plugin, what its input is and its settings."""

    def saved(name):
        return f"{folder}/{name}"

    def graph(name):
        return {port: saved(f"{name}.{port}.tsv") for port in ("nodes", "edges")}

    reads, junctions = {"reads": saved("reads.fasta"), "model": MODEL}, saved("all.reads.tsv")
    rows, nodes, fits = (
        f"{size.rows:,} rows",
        f"{size.nodes:,} junctions",
        f"{12 * size.donors} models",
    )
    distances = {"distances": saved("jsd.distances.tsv")}
    drawn = [saved(name) for name in ("jsd.distances.tsv", "pgen.pgen.tsv", "net.nodes.tsv")]
    return {
        "read": (rows, {"files": saved("reads.fasta")}),
        "model": (fits, {"from": saved("fits.models")}),
        "filter": (rows, {"reads": junctions, "frame": "productive", "min_count": 2}),
        "annotate": (rows, reads),
        "restrict_alleles": (rows, reads),
        "infer": (f"{rows}, 3 iterations", reads | {"iterations": 3}),
        "generate": (rows, {"model": MODEL, "count": size.rows}),
        "perturb": (fits, {"model": saved("fits.models"), "event": "v", "top": 3, "factor": 2}),
        "pgen": (rows, {"reads": junctions, "model": MODEL, "of": "aa"}),
        "pgen_spread": (rows, {"pgen": saved("pgen.pgen.tsv"), "value": "pgen_nt"}),
        "replicates": (rows, {"reads": junctions}),
        "jsd": (fits, {"models": saved("fits.models")}),
        "ttest": (fits, distances),
        "cohort": (fits, distances),
        "diversity": (rows, {"reads": junctions}),
        "network": (rows, {"reads": junctions}),
        "layers": (nodes, {"reads": saved("some.reads.tsv")}),
        "centrality": (nodes, graph("subnet")),
        "degree_fit": (rows, {"nodes": saved("net.nodes.tsv")}),
        "robustness": (f"4 x {nodes}", graph("nets")),
        "redundancy": (nodes, {"degrees": saved("layers.degrees.tsv")}),
        "random_graph": (rows, {"family": "barabasi_albert", "size": size.rows}),
        "wilcoxon": (rows, {"table": saved("values.tsv"), "value": "value"}),
        "export_graph": (rows, graph("net")),
        "report": (f"{rows}, {fits}", {"tables": drawn}),
    }


def as_command(plugin, settings, **options):
    words = []
    for name, values in settings.items():
        for value in values if isinstance(values, list) else [values]:
            words += [f"--{name.replace('_', '-')}", value]
    return ours(plugin, *words, **options)


def from_config(plugin, settings, **options):
    path = config("timed.cfg", {"timed": step(plugin, **settings)})
    cost = ours("run", path, "--output", "out", **options)
    shutil.rmtree("out")
    return cost


def main(wanted):
    for folder, size in SIZES.items():
        prepare(folder, size)
    small, large = (cases(folder, size) for folder, size in SIZES.items())
    assert set(small) == {line.split()[0] for line in vdjflow("plugins").stdout.splitlines()}
    ways = "Command | Config, 2 threads | Config, 2 ranks"
    print(f"\n| Plugin | Small: command | Config | Large input | {ways} | MB |")
    print("|---" * 8 + "|")
    for plugin in wanted or small:
        quick = [way(plugin, small[plugin][1]) for way in (as_command, from_config)]
        what, settings = large[plugin]
        slow = [as_command(plugin, settings), from_config(plugin, settings, threads=2)]
        ranks = f"{from_config(plugin, settings, ranks=2).wall:.2f}" if has_mpi() else ""
        cells = [plugin, *(f"{cost.wall:.3f}" for cost in quick), what]
        cells += [*(f"{cost.wall:.2f}" for cost in slow), ranks, f"{slow[1].megabytes:,.0f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(sys.argv[1:])
