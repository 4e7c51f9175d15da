"""Network measures, fits, removals, tests and files, against igraph, NetworkX, NumPy and R."""

import random
from collections import Counter
from pathlib import Path

import igraph
import networkx
import numpy as np
import pytest

from driver import has_mpi, results, rows, table, vdjflow, write


def tsv(path, header, lines):
    return write(path, "".join("\t".join(map(str, line)) + "\n" for line in [header, *lines]))


def ports(graph):
    nodes = [(node, degree) for node, degree in enumerate(graph.degree())]
    tsv("nodes.tsv", ["node", "degree"], nodes)
    tsv("edges.tsv", ["source", "target"], graph.get_edgelist())
    return ["--nodes", "nodes.tsv", "--edges", "edges.tsv"]


def numbers(found, column):
    return [float(row[column] or "nan") for row in found]


def close(values):
    return pytest.approx(values, rel=1e-8, abs=1e-9, nan_ok=True)


def measure(graph, *words, output="out", **options):
    vdjflow("centrality", *ports(graph), *words, "--output", output, **options)
    return table(f"{output}/centrality.nodes.tsv"), table(f"{output}/centrality.summary.tsv")[0]


def graphs():
    random.seed(1)  # igraph draws from it.
    make = igraph.Graph
    return {
        "sparse": make.Erdos_Renyi(1300, m=1100),
        "dense": make.Erdos_Renyi(130, m=2000),
        "hubs": make.Barabasi(600, 2),
        "tree": make.Barabasi(300, 1),
        "geometric": make.GRG(700, 0.055),
        "lattice": make.Lattice([30, 20], circular=False),
        "ring": make.Ring(601),
        "ties": make.Full(4) + make.Full(4) + make.Star(10) + make.Ring(5, circular=False) + 2,
        "pair": make(3, [(0, 2)]),
    }


GRAPHS = graphs()


def check_paths(graph, nodes, summary):
    assert numbers(nodes, "betweenness") == close(graph.betweenness())
    assert numbers(nodes, "closeness") == close(graph.closeness())
    assert numbers(nodes, "harmonic") == close(graph.harmonic_centrality())
    assert int(summary["diameter"]) == graph.diameter()
    assert float(summary["mean_path_length"]) == close(graph.average_path_length())


@pytest.mark.parametrize("name", GRAPHS)
def test_measures_equal_igraphs(name):
    graph = GRAPHS[name]
    nodes, summary = measure(graph)
    check_paths(graph, nodes, summary)
    parts, cores, size = graph.connected_components(), graph.coreness(), graph.vcount()
    for column, values in {
        "degree": graph.degree(),
        "component": parts.membership,
        "component_size": [parts.size(part) for part in parts.membership],
        "coreness": cores,
        "transitivity": graph.transitivity_local_undirected(),
        "neighborhood_size": graph.neighborhood_size(),
        "pagerank": graph.pagerank(),
    }.items():
        assert numbers(nodes, column) == close(values), column
    shortfall = sum(graph.maxdegree() - degree for degree in graph.degree())
    for column, value in {
        "nodes": size,
        "edges": graph.ecount(),
        "mean_degree": np.mean(graph.degree()),
        "density": graph.density(),
        "components": len(parts),
        "largest_component": max(parts.sizes()),
        "assortativity": graph.assortativity_degree(),
        "transitivity": graph.transitivity_undirected(),
        "mean_transitivity": graph.transitivity_avglocal_undirected(),
        "centralization": shortfall / ((size - 1) * (size - 2)),
        "max_core": max(cores),
        "maximal_cliques": len(graph.maximal_cliques()),
        "clique_number": graph.clique_number(),
        "largest_cliques": len(graph.largest_cliques()),
    }.items():
        assert numbers([summary], column) == close([value]), column
    clique = [int(node) for node in summary["largest_clique"].split(",")]
    assert clique == min(map(sorted, graph.largest_cliques()))
    assert {
        int(row["component_size"]): int(row["components"])
        for row in table("out/centrality.components.tsv")
    } == Counter(parts.sizes())
    assert {
        int(row["coreness"]): int(row["nodes"]) for row in table("out/centrality.cores.tsv")
    } == Counter(cores)


@pytest.mark.parametrize("name", ["sparse", "lattice"])
def test_paths_at_the_baseline_simd_level(name):
    check_paths(GRAPHS[name], *measure(GRAPHS[name], env={"VDJFLOW_SIMD": "baseline"}))


@pytest.mark.parametrize("name", ["dense", "tree", "ties", "pair"])
def test_spectral_scores_project_the_ones_vector(name):
    nodes, _ = measure(GRAPHS[name], "--measures", "eigenvector", "--measures", "authority")
    values, vectors = np.linalg.eigh(np.array(GRAPHS[name].get_adjacency().data))
    for column, strengths in {"eigenvector": values, "authority": abs(values)}.items():
        leading = vectors[:, strengths > strengths.max() - 1e-9]
        scores = leading @ leading.sum(axis=0)
        assert numbers(nodes, column) == close(list(scores / scores.max()))
    assert "betweenness" not in nodes[0]


def test_sampled_measures_are_labelled_and_near():
    graph = GRAPHS["hubs"]
    nodes, _ = measure(graph, "--sample", 200)
    assert not {"closeness", "harmonic", "betweenness"} & set(nodes[0])
    assert numbers(nodes, "closeness_estimate") == pytest.approx(graph.closeness(), rel=0.1)
    estimates = numbers(nodes, "betweenness_estimate")
    assert sum(estimates) == pytest.approx(sum(graph.betweenness()), rel=0.05)
    assert np.corrcoef(estimates, graph.betweenness())[0, 1] > 0.95


def test_threads_and_ranks_change_nothing():
    measure(GRAPHS["geometric"], "--threads", 1, output="one")
    measure(GRAPHS["geometric"], "--threads", 3, output="many", ranks=2 if has_mpi() else 1)
    assert results("one") == results("many") != {}


@pytest.mark.parametrize("size", [0, 1, 5])
def test_networks_without_edges(size):
    nodes, summary = measure(igraph.Graph(size))
    for column in ("degree", "coreness", "eigenvector", "authority", "harmonic", "betweenness"):
        assert numbers(nodes, column) == [0] * size
    assert [row["closeness"] for row in nodes] == [""] * size
    assert numbers(nodes, "pagerank") == close([1 / size for _ in nodes])
    assert (summary["nodes"], summary["components"]) == (str(size), str(size))
    assert (summary["diameter"], summary["assortativity"]) == ("0", "")
    assert summary["clique_number"] == str(min(size, 1))
    fits = rows("degree_fit", "--nodes", "nodes.tsv")
    assert [(row["parameter"], row["favoured"]) for row in fits] == [("", "undetermined")] * 3
    words = ports(igraph.Graph(size))
    removals = rows("robustness", *words, "--fractions", 1, "--repeats", 1)
    assert numbers(removals, "nodes") == [size, 0]
    for layout in ("fruchterman_reingold", "kamada_kawai"):
        vdjflow("export_graph", *words, "--layout", layout, "--output", layout)
        assert len(networkx.read_graphml(next(Path(layout).glob("*.graphml")))) == size
    degrees = tsv("degrees.tsv", ["ld1", "ld2"], [(0, 0)] * size)
    assert [row["q2"] for row in rows("redundancy", "--degrees", degrees)] == [""] * 4


@pytest.mark.parametrize(
    ("nodes", "edges", "message"),
    [
        ([0, 1], [(0, 2)], "lacks"),
        ([0, 1], [(0, 1), (1, 0)], "twice"),
        ([0, 1], [(1, 1)], "itself"),
        ([0, 1, 1], [(0, 1)], "nodes.tsv:4"),
        ([7, 3, 7], [(3, 7)], "nodes.tsv:4"),
    ],
)
def test_wrong_graphs_are_refused(nodes, edges, message):
    words = ["--nodes", tsv("nodes.tsv", ["node"], zip(nodes))]
    words += ["--edges", tsv("edges.tsv", ["source", "target"], edges)]
    assert message in vdjflow("centrality", *words, status=1).stderr


def test_q2_equals_a_leave_one_out_loop():
    rng = np.random.default_rng(1)
    first = rng.poisson(3, 40)
    layers = {"ld1": first, "ld2": 5 * first + rng.poisson(9, 40), "ld3": np.eye(40, dtype=int)[7]}
    found = rows("redundancy", "--degrees", tsv("d.tsv", layers, np.transpose([*layers.values()])))
    assert len(found) == 9
    for row in found:
        x, y, press = layers[row["predictor"]], layers[row["response"]], 0
        for out in range(len(x)):
            xs, ys = np.delete(x, out), np.delete(y, out)
            line = np.polyfit(xs, ys, 1) if xs.var() > 0 else [ys.mean()]
            press += (y[out] - np.polyval(line, x[out])) ** 2
        assert float(row["q2"]) == close(100 * (1 - press / (len(y) * y.var())))


# From wilcox.test(a, b) in R 4.2.2.
@pytest.mark.parametrize(
    ("a", "b", "w", "p"),
    [
        ([1.1, 2.2, 3.3, 4.4], [0.5, 2.5, 5.5, 6.5, 7.5], 6, 0.412698412698413),
        (range(1, 6), range(6, 11), 0, 0.00793650793650794),
        ([1, 2, 2, 3, 5], [2, 3, 4, 6, 6, 7], 5.5, 0.0957047511748814),
        ([1], [2], 0, 1),
        ([1, 4], [2, 3], 2, 1),
        (range(49), np.arange(49) + 7.5, 861, 0.0155460314792924),
        (range(50), np.arange(20) + 7.5, 650, 0.0519460007731846),
        ([9, 8, 7.5, 3], [1, 2, 4], 11, 0.114285714285714),
        ([1, 1], [1, 1], 2, np.nan),
    ],
)
def test_wilcoxon_equals_r(a, b, w, p):
    path = tsv("t.tsv", ["cohort", "x"], [("a", x) for x in a] + [("b", x) for x in b])
    (row,) = rows("wilcoxon", "--table", path, "--value", "x")
    assert [numbers([row], name)[0] for name in ("w", "p_value", "a_median", "b_median")] == close(
        [w, p, np.median(a), np.median(b)]
    )


def test_wilcoxon_takes_a_value_per_subject_within_strata():
    lines = [
        (size, "young" if subject < 5 else "old", subject, subject + noise)
        for size in (10, 20)
        for subject in range(10)
        for noise in (-30, 30)
    ]
    path = tsv("t.tsv", ["size", "age", "subject_id", "x"], [*lines, (10, "old", 11, "")])
    found = rows("wilcoxon", "--table", path, "--value", "x", "--group", "age", "--by", "size")
    assert [(row["size"], row["a_group"], row["b_subjects"]) for row in found] == [
        ("10", "young", "5"),
        ("20", "young", "5"),
    ]
    assert numbers(found, "p_value") == close([2 / 252] * 2)
    assert numbers(found, "p_adjusted") == close([4 / 252] * 2)
    assert "no test" in vdjflow("wilcoxon", "--table", path, "--value", "x").stderr
    vdjflow("wilcoxon", "--table", path, "--value", "x", "--group", "cohort", status=1)


def test_robustness():
    rng = random.Random(2)
    sheet = [("a1", "a", "x"), ("a2", "a", "x"), ("b", "b", "x"), ("c", "c", "y")]
    clones = {
        sample: {"C" + "".join(rng.choices("ADEGS", k=4)) + "F" for _ in range(150)}
        for sample, _, _ in sheet
    }
    files = [tsv(f"{name}.tsv", ["junction_aa"], zip(sorted(own))) for name, own in clones.items()]
    header = ["sample_id", "subject_id", "cohort", "filename"]
    tsv("sheet.tsv", header, [(*line, file) for line, file in zip(sheet, files, strict=True)])
    write(
        "run.cfg",
        """steps = {
          reads = { plugin = "read"; samples = "sheet.tsv"; };
          network = { plugin = "network"; reads = "@reads"; };
          cut = { plugin = "robustness"; nodes = "@network"; edges = "@network";
                  fractions = [0.5]; simulations = 3; };
        };
        """,
    )
    vdjflow("run", "run.cfg", "--output", "out", "--threads", 1)
    vdjflow("run", "run.cfg", "--output", "again", "--threads", 3)
    assert results("out") == results("again")
    others = {"a1": clones["b"], "a2": clones["b"], "b": clones["a1"] | clones["a2"], "c": set()}
    for sample, own in clones.items():
        nodes, edges, removals = (
            [row for row in table(f"out/{name}.tsv") if row["sample_id"] == sample]
            for name in ("network.nodes", "network.edges", "cut.removals")
        )
        graph = igraph.Graph(len(own), [(int(e["source"]), int(e["target"])) for e in edges])
        public = len(own & others[sample])
        controls = {"public": 1, "random": 20, "degree_matched": 20} if public else {}
        assert Counter(row["removal"] for row in removals) == {"none": 1, "fraction": 20} | controls
        private = [int(row["node"]) for row in nodes if row["junction_aa"] not in others[sample]]
        for row in removals:
            removed = {"none": 0, "fraction": (len(own) + 1) // 2}.get(row["removal"], public)
            assert (int(row["removed"]), int(row["nodes"])) == (removed, len(own) - removed)
            if rest := {"none": graph, "public": graph.subgraph(private)}.get(row["removal"]):
                assert int(row["edges"]) == rest.ecount()
                assert int(row["largest_component"]) == max(rest.connected_components().sizes())
        assert len({row["edges"] for row in removals if row["removal"] == "fraction"}) > 3


def test_a_matched_removal_takes_nodes_of_the_public_degrees():
    """Five stars of ten nodes, of which two have public hubs."""
    stars = {
        letter: [letter * 9] + [letter * at + "W" + letter * (8 - at) for at in range(9)]
        for letter in "DEFHI"
    }
    first = tsv("a.tsv", ["junction_aa"], zip(sum(stars.values(), [])))
    second = tsv("b.tsv", ["junction_aa"], [stars["D"][:1], stars["E"][:1]])
    vdjflow("network", "--reads", first, "--reads", second, "--output", "out")
    words = ["--nodes", "out/network.nodes.tsv", "--edges", "out/network.edges.tsv"]
    found = [row for row in rows("robustness", *words) if row["sample_id"] == "a"]
    assert {row["edges"] for row in found if row["removal"] in ("public", "degree_matched")} == {
        "27"
    }
    assert np.mean([int(row["edges"]) for row in found if row["removal"] == "random"]) > 36


@pytest.mark.filterwarnings("ignore:One or more unknown entities")
@pytest.mark.parametrize("form", ["graphml", "gml"])
def test_exported_files_read_back(form):
    names = ["<b>&amp;</b>", 'it\'s "x" ]]> [ # \\', "naïve β"]
    quoted = ['"' + name.replace('"', '""') + '"' for name in names]
    header = ["junction_aa", "v_call", "duplicate_count"]
    lines = zip(["CASSF", "CATSF", "CWWWWF"], ["IGHV1-2*01"] * 3, [3, 2, 1], strict=True)
    vdjflow("network", "--reads", tsv("a&b.tsv", header, lines), "--output", "net")
    nodes = table("net/network.nodes.tsv")
    lines = [[*node.values(), name] for node, name in zip(nodes, quoted, strict=True)]
    tsv("net/network.nodes.tsv", [*nodes[0], "name_<i>"], lines)
    words = ["--nodes", "net/network.nodes.tsv", "--edges", "net/network.edges.tsv"]
    vdjflow("export_graph", *words, "--format", form, "--layout", "kamada_kawai", "--output", "out")
    (file,) = Path("out").glob(f"*.{form}")
    graph = getattr(networkx, f"read_{form}")(file)
    assert list(graph.edges(data="distance")) == [("n0", "n1", 1)]
    key = next(key for key in graph.nodes["n0"] if "name" in key)
    assert [name for _, name in graph.nodes(data=key)] == names
    assert [count for _, count in graph.nodes(data="duplicate_count")] == [3, 2, 1]
    assert len({(data["x"], data["y"]) for _, data in graph.nodes(data=True)}) == 3
    graph = igraph.Graph.Read(str(file))
    assert graph.get_edgelist() == [(0, 1)] and not graph.is_directed()
    assert graph.vs["degree"] == [1, 1, 0] and graph.vs["sample_id"] == ["a&b"] * 3
    # igraph leaves GML's numeric character references as they are.
    read = names if form == "graphml" else [*names[:2], "na&#239;ve &#946;"]
    assert graph.vs[next(key for key in graph.vs.attributes() if "name" in key)] == read


def test_export_of_the_largest_component():
    graph = GRAPHS["sparse"]
    vdjflow("export_graph", *ports(graph), "--largest", 50, "--output", "out")
    part = networkx.read_graphml(next(Path("out").glob("*.graphml")))
    nodes = [int(name[1:]) for name in part]
    assert len(nodes) == 50 and networkx.is_connected(part)
    assert set(nodes) <= set(max(graph.connected_components(), key=len))
    assert part.number_of_edges() == graph.subgraph(nodes).ecount()


def power_laws(family, replicates):
    """The power-law fits of seeded graphs of 10,000 nodes."""
    write(
        "run.cfg",
        f"""steps = {{
          graphs = {{ plugin = "random_graph"; family = "{family}"; size = 10000;
                      replicates = {replicates}; save = false; }};
          fit = {{ plugin = "degree_fit"; nodes = "@graphs"; simulations = 0; }};
        }};
        """,
    )
    vdjflow("run", "run.cfg", "--output", family, "--seed", 1)
    fits = [row for row in table(f"{family}/fit.fits.tsv") if row["model"] == "power_law"]
    assert len(fits) == replicates
    return fits


def test_families_of_graphs_are_told_apart():
    called = {
        family: Counter(row["favoured"] for row in power_laws(family, 100))["power_law"]
        for family in ("erdos_renyi", "barabasi_albert")
    }
    assert called["erdos_renyi"] <= 5 and called["barabasi_albert"] >= 80


@pytest.mark.parametrize(
    ("family", "edges", "share_of_degree_two"),
    [
        ("erdos_renyi", 10000, 8 * np.exp(-4)),
        ("exponential", 9997, 1 / 3),
        ("barabasi_albert", 9997, 1 / 2),
    ],
)
def test_random_graphs(family, edges, share_of_degree_two):
    vdjflow("random_graph", "--family", family, "--size", 5000, "--output", "out")
    found = table("out/random_graph.edges.tsv")
    graph = igraph.Graph(5000, [(int(row["source"]), int(row["target"])) for row in found])
    assert graph.is_simple() and graph.ecount() == edges
    assert numbers(table("out/random_graph.nodes.tsv"), "degree") == graph.degree()
    assert graph.degree().count(2) / 5000 == pytest.approx(share_of_degree_two, abs=0.02)
    assert len(rows("random_graph", "--family", family, "--size", 1)) == 1


def test_the_bootstrap_accepts_power_laws_and_rejects_others():
    rng = np.random.default_rng(3)
    layers = {f"ld{i}": rng.zipf(2.5, 1000) for i in range(1, 11)}
    path = tsv("zipf.tsv", layers, np.transpose([*layers.values()]))
    fits = [row for row in rows("degree_fit", "--degrees", path) if row["model"] == "power_law"]
    assert numbers(fits, "parameter") == pytest.approx([2.5] * 10, abs=0.3)
    assert 0.25 < np.mean(numbers(fits, "bootstrap_p")) < 0.75
    path = tsv("geometric.tsv", ["ld1"], zip(rng.geometric(0.2, 1000)))
    fit = rows("degree_fit", "--degrees", path, "--xmin", 1)[0]
    assert (fit["bootstrap_p"], fit["favoured"]) == ("0", "exponential")
