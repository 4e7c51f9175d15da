"""Pgen against OLGA's and IGoR's own numbers."""

from statistics import median

import pytest

from driver import rows, table
from simulated import write_table

CHAINS = ["B_heavy", "B_kappa", "B_lambda", "T_alpha", "T_beta"]
MODELS = [f"{species}_{chain}" for species in ("human", "mouse") for chain in CHAINS]

# Where OLGA gives a bare 0, or takes an unknown gene for all genes.
REFUSED = {
    "bad_symbol": "invalid symbol",
    "nt_N": "invalid symbol",
    "mask_unknown_v_falls_back_to_all": "unknown gene",
}


def exactly(value):
    return pytest.approx(float(value), rel=1e-9, abs=0)


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_olga_models(shared, name, given):
    path = shared / "reference" / "pgen" / f"olga_{name}.tsv"
    model = shared / "data" / "models" / "olga" / name
    found = rows("pgen", "--reads", path, "--model", model, "--given-genes", str(given).lower())
    for ours, theirs in zip(found, table(path), strict=True):
        for column in ("pgen_aa", "pgen_nt"):
            assert float(ours[column]) == exactly(theirs[column + "_vj" * given])


@pytest.mark.parametrize("name", ["human_T_beta", "human_B_heavy"])
def test_olga_edge_cases(shared, name):
    cases = table(shared / "reference" / "pgen" / f"olga_edge_{name}.tsv")
    queries = [
        {
            "junction": case["query"] * (case["kind"] == "nt"),
            "junction_aa": case["query"] * (case["kind"] != "nt"),
            "v_call": case["v_mask"],
            "j_call": case["j_mask"],
        }
        for case in cases
    ]
    words = ["pgen", "--reads", write_table("queries.tsv", queries), "--given-genes"]
    words += ["--model", shared / "data" / "models" / "olga" / name]
    unmasked = {case["query"]: case["pgen"] for case in cases if case["case"] == "mask_none"}
    unmasked |= {
        c["query"].upper(): rows("pgen", *words[-2:], "--reads", "-", stdin=c["query"].upper())[0][
            "pgen_nt"
        ]
        for c in cases
        if c["case"] == "lower_nt"
    }
    both = zip(cases, rows(*words), rows(*words, "--mismatches", 1), strict=True)
    for case, plain, near in both:
        found = near if case["kind"] == "hamming1" else plain
        value = found["pgen_nt" if case["kind"] == "nt" else "pgen_aa"]
        if case["case"] in REFUSED:
            assert (value, found["pgen_status"]) == ("", REFUSED[case["case"]])
        elif case["case"].startswith("lower"):
            assert float(value) == exactly(unmasked[case["query"].upper()])
        else:
            assert float(value) == exactly(case["pgen"]), case
            assert float(value) > 0 or not found["pgen_status"].startswith(("ok", "no call"))


def test_whole_reads_are_near_igor(shared):
    """Our aligner finds placements that IGoR's does not, so only the typical read agrees."""
    path = shared / "reference" / "igor_trb" / "reads.tsv"
    pairs = list(
        zip(rows("pgen", "--reads", path, "--model", "igor:human_TRB"), table(path), strict=True)
    )
    for ours, theirs, limit in (
        ("likelihood", "likelihood_exact_nowindow", 1e-4),
        ("pgen_read", "pgen_alld", 2e-3),
    ):
        errors = [
            abs(float(a[ours]) / float(b[theirs]) - 1)
            for a, b in pairs
            if a[ours] and float(b["likelihood_exact"]) > 0
        ]
        assert len(errors) > 280
        assert median(errors) < limit
    # More placements can only add to a likelihood.
    ratios = [
        float(a["likelihood"]) / float(b["likelihood_exact_nowindow"])
        for a, b in pairs
        if a["likelihood"] and float(b["likelihood_exact"]) > 0
    ]
    assert min(ratios) > 0.99
