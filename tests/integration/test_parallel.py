"""Results are the same bytes on any number of threads and ranks."""

import pytest

from driver import RECIPES, has_mpi, results, vdjflow, write

needs_mpi = pytest.mark.skipif(not has_mpi(), reason="built without MPI")

# One sample, so that ranks must divide the work inside each call.
ONE_SAMPLE = """steps = {
  reads  = { plugin = "generate"; model = "igor:human_TRB"; count = 5000; productive = true; };
  fit    = { plugin = "infer"; reads = "@reads"; model = "igor:human_TRB"; iterations = 2; };
  pgen   = { plugin = "pgen"; reads = "@reads"; model = "@fit"; of = "nt"; given_genes = true; };
  near   = { plugin = "network"; reads = "@reads"; max_distance = 2; };
  far    = { plugin = "network"; reads = "@reads"; max_distance = 3; };
  layers = { plugin = "layers"; reads = "@reads"; };
  paths  = { plugin = "centrality"; nodes = "@near"; edges = "@near"; };
  tail   = { plugin = "degree_fit"; nodes = "@near"; simulations = 10; };
};"""

# What makes each recipe small.
SMALL = {
    "compare_samples": ["blocks.sizes=20", "fits.iterations=1"],
    "cohort": ["depths.sizes=100", "fits.iterations=1", "mixture.sizes=200",
               "common.iterations=1", "synthetic.replicates=3", "noise_fits.iterations=1"],
    "sensitivity": ["example.count=100", "base.iterations=1", "synthetic.sizes=100",
                    "synthetic.replicates=2", "noise_fits.iterations=1", "changed.factor=5",
                    "samples.replicates=1", "refits.iterations=1", "top.top=2",
                    "top_fits.iterations=1"],
    "robustness": ["example.count=20", "robustness.repeats=2", "robustness.simulations=3"],
    "network": ["example.count=20", "degree_fit.simulations=5"],
    "demo": ["fitted.iterations=1", "blocks.sizes=20", "fits.iterations=1", "probes.sizes=30"],
    "antigen_pgen": ["fits.iterations=1", "own_sample.sizes=30", "antibodies.files=known.tsv"],
}  # fmt: skip


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("donors")
    for seed in (1, 2, 3):
        words = ["--count", 300 * seed + 100, "--seed", seed, "--productive", "--copies", 2]
        reads = vdjflow("generate", "--model", "igor:human_IGH", *words).stdout
        write(folder / f"d{seed}.tsv", reads)
    lines = "".join(f"d{seed}\td{seed}.tsv\n" for seed in (1, 2, 3))
    return write(folder / "sheet.tsv", "sample_id\tfilename\n" + lines)


def compare(words, layouts):
    vdjflow(*words, "--threads", 1, "--output", "one")
    expected = results("one")
    assert expected
    for threads, ranks in layouts:
        folder = f"threads{threads}ranks{ranks}"
        vdjflow(*words, "--threads", threads, "--output", folder, ranks=ranks)
        found = results(folder)
        assert [name for name in expected | found if expected.get(name) != found.get(name)] == []


LAYOUTS = [
    pytest.param([(2, 1)], id="threads", marks=pytest.mark.threads),
    pytest.param([(1, 2), (2, 3)], id="ranks", marks=needs_mpi),
]


@pytest.mark.parametrize("layouts", LAYOUTS)
def test_one_large_sample(layouts):
    compare(["run", write("a.cfg", ONE_SAMPLE)], layouts)


@pytest.mark.parametrize("layouts", LAYOUTS)
@pytest.mark.parametrize("recipe", sorted(path.stem for path in RECIPES.glob("*.cfg")))
def test_recipe(recipe, layouts, sheet):
    write("known.tsv", "junction_aa\tantigen\nCARDYW\tx\nCARGGYFDYW\ty\n")
    changes = [f"reads.samples={sheet}", *SMALL.get(recipe, [])]
    words = [word for change in changes for word in ("--set", change)]
    compare(["run", RECIPES / f"{recipe}.cfg", *words], layouts)


@needs_mpi
def test_error_on_one_rank_is_one_message():
    write("good.txt", "CARDYW\n")
    write("bad.tsv", "junction_aa\tv_call\nCARDYW\tIGHV1-2\textra\n")
    done = vdjflow("network", "--reads", "good.txt", "bad.tsv", ranks=2, status=1)
    assert done.stderr.count("bad.tsv:2") == 1


@needs_mpi
def test_ranks_share_standard_input_and_the_cache(sheet):
    done = vdjflow("network", "--reads", "-", stdin="CARDYW\nCARDFW\n", ranks=2)
    assert len(done.stdout.splitlines()) == 2
    words = ["network", "--reads", *sheet.parent.glob("d?.tsv"), "--output", "o"]
    vdjflow(*words[:-3], *words[-2:])
    assert "2 of 3 groups reused" in vdjflow(*words, ranks=2).stderr
    assert vdjflow(*words, ranks=2).stderr.count("network: reused") == 1
