"""The report: its numbers against the tables, its page in a browser, and its size."""

import html
import json
import re
import shutil
import statistics
import subprocess
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from driver import RECIPES, rows, table, vdjflow, write

SVG = "{http://www.w3.org/2000/svg}"
MARKUP = ["<script>a()</script>", "</text><img src=x> & ü", "'\"><!-- ]]> ../%s"]
PROFILES = {"v_deletion", "d5_deletion", "d3_deletion", "j_deletion", "vd_insertion"}


class Page(HTMLParser):
    """A page's tags and attributes, its findings, and the rows of its tables."""

    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes = Counter(), set()
        self.feed(text)
        self.findings = [plain(item) for item in re.findall(r"<li>(.*?)</li>", text)]
        self.rows = [
            [plain(cell) for cell in re.findall(r"<td[^>]*>(.*?)</td>", row)]
            for row in re.findall(r"<tr>(.*?)</tr>", text)
        ]

    def handle_starttag(self, tag, attrs):
        self.tags[tag] += 1
        self.attributes |= {name for name, _ in attrs}

    def finding(self, words):
        (found,) = [sentence for sentence in self.findings if words in sentence]
        return found


def plain(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def page_of(folder):
    return Page((Path(folder) / "report.html").read_text())


def figures(folder):
    """Each figure's tree, by name. Parsing fails unless it is well-formed XML."""
    files = (Path(folder) / "report.figures").iterdir()
    return {path.stem: ElementTree.parse(path).getroot() for path in files}


def labels(figure):
    return [text.text for text in figure.iter(SVG + "text")]


def run(folder, steps):
    recipe = write(folder / "recipe.cfg", f'output = "out"; seed = 1; steps = {{ {steps} }};')
    vdjflow("run", recipe)
    return folder / "out"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo, with markup for the donors' names."""
    folder = tmp_path_factory.mktemp("demo")
    text = (RECIPES / "demo.cfg").read_text()
    for plain, name in zip(['"ann"', '"bea"', '"cy"'], MARKUP, strict=True):
        text = text.replace(plain, json.dumps(name, ensure_ascii=False))
    recipe = write(folder / "demo.cfg", text)
    vdjflow("run", recipe)
    return folder / "results"


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """99 samples, through every analysis that has a figure for many."""
    names = json.dumps([f"donor_{number:02}" for number in range(99)])
    return run(
        tmp_path_factory.mktemp("cohort"),
        f"""
        start   = {{ plugin = "model"; from = "igor:human_TRB"; }};
        reads   = {{ plugin = "generate"; model = "@start"; count = 150; productive = true;
                    v = ["TRBV20-1", "TRBV7-9"]; j = ["TRBJ2-7"]; samples = {names}; }};
        alleles = {{ plugin = "restrict_alleles"; reads = "@reads"; model = "@start";
                    source = "calls"; }};
        parts   = {{ plugin = "replicates"; reads = "@reads"; design = "subsample";
                    sizes = [10, 20]; count = 2; }};
        fits    = {{ plugin = "infer"; reads = "@parts"; model = "@alleles.pooled";
                    iterations = 2; save = false; }};
        jsd     = {{ plugin = "jsd"; models = "@fits"; }};
        test    = {{ plugin = "ttest"; distances = "@jsd"; method = "welch"; }};
        cohort  = {{ plugin = "cohort"; distances = "@jsd"; alleles = "@alleles";
                    permutations = 9; }};
        network = {{ plugin = "network"; reads = "@reads"; max_distance = 3; }};
        robust  = {{ plugin = "robustness"; nodes = "@network"; edges = "@network";
                    fractions = [0.2, 0.5]; repeats = 1; simulations = 0; }};
        layers  = {{ plugin = "layers"; reads = "@reads"; }};
        tails   = {{ plugin = "degree_fit"; degrees = "@layers"; simulations = 0; }};
        q2      = {{ plugin = "redundancy"; degrees = "@layers"; }};
        hill    = {{ plugin = "diversity"; reads = "@reads"; }};
        report  = {{ plugin = "report"; tables = ["@test", "@jsd", "@cohort", "@fits", "@alleles",
                    "@network", "@robust", "@tails", "@q2", "@hill"]; }};
        """,
    )


def test_a_plausible_power_law_is_not_called_favoured_unless_it_is(demo):
    laws = [row for row in table(demo / "tails.fits.tsv") if row["model"] == "power_law"]
    favoured = sum(row["favoured"] == "power_law" for row in laws)
    assert page_of(demo).finding(f"favoured over the exponential and Poisson fits in {favoured}.")


def test_the_demo_draws_its_figures(demo):
    drawn = figures(demo)
    assert set(drawn) >= PROFILES | {
        *("gene_use", "convergence", "allele_shares", "distances", "p_values", "cohort"),
        *("pgen_bands", "pgen_ratios", "degrees", "degree_fits", "cores", "network", "pipeline"),
    }
    assert page_of(demo).tags["svg"] == len(drawn)
    assert {"V gene", "Share of recombinations (%)", *MARKUP} <= set(labels(drawn["gene_use"]))
    assert {"start", "reads", "test", "ttest"} <= set(labels(drawn["pipeline"]))
    for name, figure in drawn.items():
        assert not re.search(rb"\b(nan|inf)\b", ElementTree.tostring(figure)), name


def test_names_stay_text_in_a_browser(demo, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("no Chromium")
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    address = (demo / "report.html").as_uri()
    loaded = subprocess.run(
        [browser, *options, f"--user-data-dir={tmp_path}", "--dump-dom", address],
        capture_output=True,
        encoding="utf-8",
        check=True,
        timeout=300,
    )
    page = Page(loaded.stdout)
    assert page.tags["svg"] == page.tags["figcaption"] == len(figures(demo))
    assert not {"script", "img", "link"} & set(page.tags)
    assert not {"src", "href"} & page.attributes
    assert page.findings == page_of(demo).findings
    for name in MARKUP:
        assert sum(name in sentence for sentence in page.findings) == 2


def test_findings_state_the_tables_numbers(demo):
    page = page_of(demo)
    tests = table(demo / "test.tests.tsv")
    assert [test["different"] for test in tests] == ["F", "T", "T"]
    for test in tests[1:]:
        sentence = page.finding(f"{test['a_sample_id']} and {test['b_sample_id']} differ")
        assert f"at {test['size']} clones" in sentence
        assert f"is {float(test['ratio']):.2f} times" in sentence
        assert f"p = {float(test['p_adjusted']):.3g})" in sentence
    pgen = [float(row["pgen_aa"]) for row in table(demo / "pgen.pgen.tsv")]
    assert f"is {statistics.median(p for p in pgen if p > 0):.3g}." in page.finding("median Pgen")
    edges = statistics.median(int(row["edges"]) for row in table(demo / "measures.summary.tsv"))
    assert f" {edges:,} edges" in page.finding("median network")


def test_profiles_match_reads_drawn_from_the_model(tmp_path):
    out = run(
        tmp_path,
        """start = { plugin = "model"; from = "igor:human_IGH"; };
           report = { plugin = "report"; tables = ["@start"]; };""",
    )
    reads = rows("generate", "--model", "igor:human_IGH", "--count", 10000)
    # The two commonest genes differ by a third of a percent.
    many = rows("generate", "--model", "igor:human_IGH", "--count", 200000, "--junctions-only")
    genes = Counter(read["v_call"].split("*")[0] for read in many)
    gene, share = re.search(r"is (\S+), in ([\d.]+)%", page_of(out).finding("V gene")).groups()
    assert gene == genes.most_common(1)[0][0]
    assert float(share) == pytest.approx(genes[gene] / 2000, abs=0.3)
    for name in PROFILES:
        figure = figures(out)[name]
        ticks = [
            (float(text.get("x")), float(text.text))
            for text in figure.iter(SVG + "text")
            if text.get("text-anchor") == "middle" and re.fullmatch(r"-?\d+", text.text)
        ]
        slope, intercept = statistics.linear_regression(*zip(*ticks, strict=True))
        line = figure.find(SVG + "polyline").get("points").split()
        xs, ys = zip(*(map(float, point.split(",")) for point in line), strict=True)
        heights = [max(ys) - y for y in ys]
        mean = statistics.fmean([slope * x + intercept for x in xs], heights)
        drawn = [len(read[name]) if "insertion" in name else int(read[name]) for read in reads]
        assert mean == pytest.approx(statistics.fmean(drawn), abs=0.3), name


def test_counts_say_what_was_rejected(tmp_path):
    write(tmp_path / "a.tsv", "junction_aa\nCARDW\nCARDW\nCAREW\nCA*DW\nCARRRRRRRRW\n")
    out = run(
        tmp_path,
        """short = { plugin = "filter"; reads = "a.tsv"; max_length = 6; };
           network = { plugin = "network"; reads = "@short"; };
           report = { plugin = "report"; tables = ["@short", "@network"]; };""",
    )
    page = page_of(out)
    assert ["short", "5", "4", "80%", "junction too short or long: 1"] in page.rows
    assert ["network", "4", "2", "50%", "repeats of a node: 1; with a stop: 1"] in page.rows
    assert page.finding("2 of 2 nodes have a neighbour, and the highest degree is 1.")


def test_a_saved_models_folder_gives_its_figures(demo):
    vdjflow("report", "--tables", demo / "fitted.models", "--output", "again")
    name = "report.figures/v_deletion.svg"
    assert Path("again", name).read_text() == (demo / name).read_text()


def test_saved_tables_give_the_same_findings(demo):
    printed = Page(vdjflow("report", "--tables", demo / "test.tests.tsv").stdout)
    expected = [s.split(" [")[0] for s in page_of(demo).findings if s.endswith("[test]")]
    assert [sentence.split(" [")[0] for sentence in printed.findings] == expected


def test_99_samples_are_summarised(cohort):
    assert (cohort / "report.html").stat().st_size < 5_000_000
    drawn = figures(cohort)
    assert {"robustness", "random_removal", "redundancy", "diversity"} <= set(drawn)
    assert "p-value against sample size" in labels(drawn["p_values"])
    assert "Distance against sample size" in labels(drawn["distances"])
    assert len(drawn["v_deletion"].findall(SVG + "polyline")) == 1
    tests = [row for row in table(cohort / "test.tests.tsv") if row["size"] == "20"]
    different = sum(row["different"] == "T" for row in tests)
    assert page_of(cohort).finding(f"{different:,} of 4,851 pairs of samples differ at 20 clones")


def test_the_heat_map_follows_the_tree(cohort):
    (tree,) = [row for row in table(cohort / "cohort.tree.tsv") if row["size"] == "20"]
    leaves = re.findall(r"donor_\d+", tree["newick"])
    names = [label for label in labels(figures(cohort)["cohort"]) if label.startswith("donor_")]
    assert names == leaves + leaves


def test_a_large_network_makes_a_small_page(tmp_path):
    out = run(
        tmp_path,
        """graph = { plugin = "random_graph"; family = "barabasi_albert"; size = 100000; };
           report = { plugin = "report"; tables = ["@graph"]; };""",
    )
    assert page_of(out).finding("of 100,000 nodes")
    assert (out / "report.html").stat().st_size < 50_000
