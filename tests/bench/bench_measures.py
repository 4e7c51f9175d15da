"""Measures and fits of the distance-1 mouse network, against igraph, NetworKit and plfit."""

import random
import tempfile
from pathlib import Path

import igraph
import networkit

import measure
from driver import table, vdjflow, write
from repertoires import LONG, synthetic

PEER_SOURCES = 2000


def build(folder, count):
    """The network's ports, and the same graph in igraph."""
    output = Path(folder, str(count))
    vdjflow("network", "--reads", synthetic(folder, "mouse", count), "--output", output)
    nodes, edges = output / "network.nodes.tsv", output / "network.edges.tsv"
    pairs = [(int(row["source"]), int(row["target"])) for row in table(edges)]
    return ["--nodes", nodes, "--edges", edges], igraph.Graph(len(table(nodes)), pairs)


def compare(work, own, name, seconds, target, note=""):
    shown = f"{own.cpu:.3f} s, {own.megabytes:,.0f} MB"
    measure.report(work, shown, f"{name} {seconds:.3f} s{note}", seconds / own.cpu, target)


def paths(ports, graph, kit):
    """igraph searches from some of the nodes, and its time is scaled to all of them."""
    size = graph.vcount()
    sources = random.Random(1).sample(range(size), min(size, PEER_SOURCES))
    scale, note = size / len(sources), f", scaled from {len(sources):,} random sources"
    own = measure.ours("centrality", *ports, "--measures", "betweenness")
    seconds = measure.peer(lambda: graph.betweenness(sources=sources))
    compare(f"Betweenness, {size:,} mouse", own, "igraph", seconds * scale, "20x", note)

    # NetworKit's Closeness takes no sources, and a loop over its BFS is much slower.
    own = measure.ours("centrality", *ports, "--measures", "closeness", repeats=3)
    variant = networkit.centrality.ClosenessVariant.GENERALIZED
    seconds = measure.peer(networkit.centrality.Closeness(kit, True, variant).run)
    compare(f"Closeness, {size:,} mouse", own, "NetworKit", seconds, "40x")


def extremes(ports, kit):
    exact = networkit.distance.DiameterAlgo.EXACT
    peers = {
        "diameter": lambda: networkit.distance.Diameter(kit, exact).run(),
        "clique_number": lambda: networkit.clique.MaximalCliques(kit, maximumOnly=True).run(),
    }
    bare = measure.ours("centrality", *ports, "--measures", "degree", repeats=5)
    for name, work in peers.items():
        own = measure.ours("centrality", *ports, "--measures", name, repeats=5)
        title = name.replace("_", " ").capitalize()
        title += f" (with {bare.wall:.3f} s to start, read and write)"
        compare(title, own, "NetworKit", measure.peer(work, work), "1x")


def power_law(folder, ports, graph):
    """plfit makes 0.25 / precision^2 simulations."""
    degrees = write(Path(folder, "degrees.txt"), "".join(f"{d}\n" for d in graph.degree() if d))
    other = measure.process(["plfit", "-p", "exact", "-e", 0.05, "-s", 1, degrees])
    own = measure.ours("degree_fit", *ports[:2], "--simulations", 100, repeats=3)
    compare("Power-law fit with 100 simulations", own, "plfit", other.cpu, "1x")


def main(folder):
    networkit.setNumberOfThreads(1)
    ports, graph = build(folder, 100_000)
    kit = networkit.Graph(graph.vcount())
    for pair in graph.get_edgelist():
        kit.addEdge(*pair)
    paths(ports, graph, kit)
    extremes(ports, kit)
    power_law(folder, ports, graph)
    if LONG:
        ports, graph = build(folder, 400_000)
        own = measure.ours("centrality", *ports, "--output", Path(folder, "all"), threads=2)
        work = f"All measures, {graph.vcount():,} mouse, two cores"
        measure.report(work, f"{own.wall:.0f} s, {own.megabytes:,.0f} MB", target="600 s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
