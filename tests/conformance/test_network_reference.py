"""Networks against rapidfuzz's, igraph's and poweRlaw's answers, and the recipes on real data."""

import gzip
from collections import Counter
from pathlib import Path

import pytest

from driver import RECIPES, table, vdjflow, write

MODELS = {"powerlaw": "power_law", "exponential": "exponential", "poisson": "poisson"}


def numbers(found, column):
    return [float(row[column].replace("NA", "nan") or "nan") for row in found]


@pytest.fixture(scope="module")
def reference(shared):
    return lambda name: table(shared / "reference" / "network" / f"{name}.tsv")


@pytest.fixture(scope="module")
def computed(reference, tmp_path_factory):
    folder = tmp_path_factory.mktemp("network")
    write(folder / "reads.txt", "".join(row["cdr3_aa"] + "\n" for row in reference("sequences")))
    recipe = """steps = {
      network = { plugin = "network"; reads = "reads.txt"; };
      centrality = { plugin = "centrality"; nodes = "@network"; edges = "@network"; };
      layers = { plugin = "layers"; reads = "reads.txt"; };
      two = { plugin = "layers"; reads = "reads.txt"; max_distance = 2; };
      fit = { plugin = "degree_fit"; degrees = "@two"; };
    };
    """
    vdjflow("run", write(folder / "run.cfg", recipe), "--output", folder / "out")
    return lambda name: table(folder / "out" / f"{name}.tsv")


def test_edges_and_layers(reference, computed):
    for column in ("source", "target"):
        assert numbers(computed("network.edges"), column) == numbers(reference("edges_ld1"), column)
    found, wanted = computed("layers.degrees"), reference("degrees_exact")
    for row in reference("layer_edges"):
        degrees = numbers(found, f"ld{row['ld']}")
        assert degrees == numbers(wanted, f"ld{row['ld']}")
        assert sum(degrees) == 2 * int(row["edges_exact"])


def test_node_measures(reference, computed):
    found, wanted = computed("centrality.nodes"), reference("nodes_ld1")
    same = "degree component_size coreness eigenvector authority pagerank betweenness".split()
    renamed = {"transitivity": "local_transitivity", "closeness": "closeness_norm"}
    for ours in [*same, *renamed]:
        values = numbers(wanted, renamed.get(ours, ours))
        assert numbers(found, ours) == pytest.approx(values, rel=1e-8, abs=1e-12, nan_ok=True), ours


def test_network_measures(reference, computed):
    (found,) = computed("centrality.summary")
    wanted = {row["measure"]: float(row["value"]) for row in reference("global_ld1")}
    same = """nodes edges isolated components largest_component mean_degree max_degree density
        diameter mean_path_length max_core max_core_nodes clique_number largest_cliques
        leading_eigenvalue""".split()
    renamed = {
        "assortativity": "assortativity_degree",
        "transitivity": "transitivity_global",
        "mean_transitivity": "transitivity_avglocal_skip",
        "maximal_cliques": "maximal_cliques_incl_isolated",
        "centralization": "degree_centralization_noloops",
    }
    for ours in [*same, *renamed]:
        assert float(found[ours]) == pytest.approx(wanted[renamed.get(ours, ours)], rel=1e-8), ours
    assert found["largest_clique"] in [row["ids"] for row in reference("largest_cliques_ld1")]


def test_fits(reference, computed):
    found = {(row["layer"], row["model"]): row for row in computed("fit.fits")}
    assert len(found) == len(reference("fits_exact_mle"))
    for row in reference("fits_exact_mle"):
        fit = found[row["layer"], MODELS[row["model"]]]
        assert fit["xmin"] == row["xmin"]
        assert float(fit["parameter"]) == pytest.approx(float(row["par"]), rel=1e-6)
        assert float(fit["ks"]) == pytest.approx(float(row["ks"]), abs=1e-6)
    assert float(found["ld1", "power_law"]["bootstrap_p"]) < 0.1


def test_vuong(reference, computed):
    """poweRlaw's exponential rate is up to 0.2% off, which moves its statistics a little."""
    wanted = [row for row in reference("vuong") if row["xmin_from"] == "powerlaw"]
    found = computed("fit.comparisons")
    assert numbers(found, "vuong") == pytest.approx(numbers(wanted, "vuong"), rel=0.01)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("mouse_100k", [79_445]),
        ("mouse_100k", [79_445, 1_351_463]),
        ("mouse_100k", [79_445, 1_351_463, 10_874_790]),
        ("mouse_400k", [672_550, 13_341_793]),
        ("human_100k", [2_188, 41_202]),
        ("human_100k", [2_188, 41_202, 402_821]),
    ],
)
def test_edge_counts(shared, name, counts):
    path = shared / "data" / "synthetic" / f"cdr3_{name}.txt.gz"
    text = vdjflow("network", "--reads", path, "--max-distance", len(counts)).stdout
    assert text[: text.index("\n")].endswith("\tdistance")
    assert [text.count(f"\t{distance}\n") for distance in range(1, len(counts) + 1)] == counts
    assert text.count("\n") == sum(counts) + 1


@pytest.fixture
def repertoires(shared):
    """Writes a sheet of the real TRB samples."""
    paths = sorted((shared / "data" / "cdr3_repertoires").glob("trb_*.gz"))
    samples = {path.name.split(".")[0]: path for path in paths}
    lines = [f"{name}\t{path}\t{name[4:6]}\n" for name, path in samples.items()]
    write("sheet.tsv", "sample_id\tfilename\tcohort\n" + "".join(lines))
    return samples


def filtered(path):
    """The paper's filter on a VDJtools table."""
    counts = Counter()
    for line in gzip.decompress(path.read_bytes()).decode().splitlines()[1:]:
        fields = line.split("\t")
        counts[fields[3]] += int(fields[0])
    return {aa for aa, count in counts.items() if count > 1 and len(aa) >= 4 and aa.isalpha()}


def run_recipe(name, *settings):
    settings = ["reads.samples=sheet.tsv", "start.from=olga:human_TRB", *settings]
    words = [word for setting in settings for word in ("--set", setting)]
    vdjflow("run", RECIPES / f"{name}.cfg", *words, "--output", "out")


def test_the_network_recipe(repertoires):
    run_recipe("network")
    sample = "trb_A4-i125"
    nodes = [row for row in table("out/centrality.nodes.tsv") if row["sample_id"] == sample]
    assert {row["junction_aa"] for row in nodes} == filtered(repertoires[sample])
    degrees = [row for row in table("out/layers.degrees.tsv") if row["sample_id"] == sample]
    assert numbers(degrees, "ld1") == numbers(nodes, "degree")
    assert [row["sample_id"] for row in table("out/centrality.summary.tsv")] == list(repertoires)
    assert len({row["nodes"] for row in table("out/equal_measures.summary.tsv")}) == 1
    tests = table("out/wilcoxon.tests.tsv")
    assert [(row["a_subjects"], row["b_subjects"]) for row in tests] == [("3", "2")] * 4
    assert len(list(Path("out").glob("graphs.*.graphml"))) == len(repertoires)


def test_the_robustness_recipe(repertoires):
    run_recipe("robustness", "robustness.repeats=2", "robustness.simulations=10")
    found = table("out/robustness.removals.tsv")
    assert Counter(row["sample_id"] for row in found) == dict.fromkeys(repertoires, 12)
    own, *others = (filtered(path) for name, path in repertoires.items() if "A4" in name)
    assert found[1]["removal"] == "public"
    assert int(found[1]["removed"]) == len(own & set.union(*others))
