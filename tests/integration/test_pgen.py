"""pgen, pgen_spread and their recipe."""

import math
import random
from itertools import combinations

import numpy
import pytest

from driver import rows, table, vdjflow
from simulated import IGH, draw, run_recipe, write_sheet, write_table

TRB = "igor:human_TRB"
JUNCTION = "CASSLGQGYEQYF"


def pgen(records, *settings, model=TRB):
    return rows("pgen", "--model", model, "--reads", write_table("in.tsv", records), *settings)


def values(junctions, *settings):
    found = pgen([{"junction_aa": junction} for junction in junctions], *settings)
    return [float(row["pgen_aa"]) for row in found]


def close(value):
    return pytest.approx(value, rel=1e-10, abs=0)


def test_plain_list():
    [row] = rows("pgen", "--model", TRB, "--reads", "-", stdin=JUNCTION + "\n")
    assert (row["junction_aa"], row["pgen_status"]) == (JUNCTION, "ok")
    assert float(row["log10_pgen_aa"]) == pytest.approx(math.log10(float(row["pgen_aa"])))


@pytest.mark.parametrize(
    ("symbol", "members"),
    [
        ("B", "DN"),
        ("J", "IL"),
        ("Z", "EQ"),
        ("X", "ACDEFGHIKLMNPQRSTVWY"),
        ("[AGS]", "AGS"),
        ("G{0,2}", ["", "G", "GG"]),
    ],
)
def test_pattern_sums_its_members(symbol, members):
    whole, *parts = values([f"CASSL{middle}QGYEQYF" for middle in [symbol, *members]])
    assert whole == close(sum(parts)) and whole > 0


def test_neighbourhood_sums_its_members():
    near = {
        JUNCTION[:at] + residue + JUNCTION[at + 1 :]
        for at in range(len(JUNCTION))
        for residue in "ACDEFGHIKLMNPQRSTVWY"
    }
    assert values([JUNCTION], "--mismatches", 1) == [close(sum(values(near)))]


def test_genes_families_and_lists():
    calls = ["TRBV5-1", "TRBV7-2", "TRBV5-1,TRBV7-2", "TRBV5", "TRBV99"]
    records = [{"junction_aa": JUNCTION, "v_call": call, "j_call": "TRBJ2-7"} for call in calls]
    *known, unknown = pgen(records, "--given-genes")
    first, second, both, family = (float(row["pgen_aa"]) for row in known)
    assert both == close(first + second)
    assert 0 < first < family < values([JUNCTION])[0]
    assert (unknown["pgen_aa"], unknown["pgen_status"]) == ("", "unknown gene")


def test_no_bare_zero():
    expected = [
        ("", "PASSLGQGYEQYF", "0", "no conserved Cys"),
        ("", "CASSLGQGYEQYP", "0", "no J ends so"),
        ("TGTGCCAGCAGCTTTT", "", "0", "out of frame"),
        ("", "CASS1GQGYEQYF", "", "invalid symbol"),
        ("", "CASS" + "W" * 90 + "YEQYF", "0", "no scenario within the model's limits"),
    ]
    found = pgen([{"junction": case[0], "junction_aa": case[1]} for case in expected])
    assert [(row["pgen_aa"], row["pgen_status"]) for row in found] == [c[2:] for c in expected]
    log = vdjflow("pgen", "--model", TRB, "--reads", "in.tsv").stderr
    assert all(f"1 {case[3]}" in log for case in expected)


def test_out_of_frame_needs_any_frame():
    made = rows("generate", "--model", TRB, "--count", 30)
    shifted = [{"junction": row["junction"]} for row in made if len(row["junction"]) % 3]
    assert {row["pgen_nt"] for row in pgen(shifted)} == {"0"}
    assert all(float(row["pgen_nt"]) > 0 for row in pgen(shifted, "--any-frame", "--of", "nt"))


def test_long_junction_does_not_underflow():
    [row] = pgen([{"junction_aa": "CAR" + "WM" * 18 + "YFDYW"}], model=IGH)
    assert 0 < float(row["pgen_aa"]) < 1e-60


def test_spread_against_numpy():
    rng = random.Random(1)
    models = [(sample, replicate) for sample in "abc" for replicate in (1, 2)]
    levels = {"CAW": (1e-20, "low"), "CCW": (1e-12, "medium"), "CDW": (1e-6, "high")}
    given = {name: [size * rng.uniform(1, 9) for _ in models] for name, (size, _) in levels.items()}
    given["CAW"][0] = 0
    records = [
        {"junction_aa": name, "antigen": "x", "model_sample_id": sample}
        | {"model_replicate": replicate, "pgen_aa": value, "pgen_nt": "", "pgen_status": "ok"}
        for name, own in given.items()
        for (sample, replicate), value in zip(models, own, strict=True)
    ]
    path = write_table("pgen.tsv", records)
    vdjflow("pgen_spread", "--pgen", path, "--by", "antigen", "--output", "out")
    ratios = {(r["class"], r["relation"]): r for r in table("out/pgen_spread.ratios.tsv")}
    for row, (name, own) in zip(
        table("out/pgen_spread.percentiles.tsv"), given.items(), strict=True
    ):
        assert (row["class"], int(row["zeros"])) == (levels[name][1], own.count(0))
        for q in (5, 25, 50, 75, 95):
            assert float(row[f"pgen_p{q}"]) == close(numpy.percentile([v for v in own if v], q))
        for relation, same in (("data replicate", True), ("unrelated", False)):
            pairs = [
                sorted((own[a], own[b]))
                for a, b in combinations(range(len(models)), 2)
                if (models[a][0] == models[b][0]) == same
            ]
            found = ratios[row["class"], relation]
            finite = [high / low for low, high in pairs if low]
            assert int(found["pairs_with_zero"]) == len(pairs) - len(finite)
            middle = numpy.percentile(finite, 50, method="inverted_cdf")
            assert float(found["ratio_p50"]) == pytest.approx(middle, rel=0.005)


def test_recipe_fits_donors_at_equal_depth():
    sheet = write_sheet(".", {"a": draw(TRB, 400, seed=1), "b": draw(TRB, 900, seed=2)})
    known = [{"junction_aa": JUNCTION, "antigen": antigen} for antigen in ("flu", "flu", "EBV")]
    settings = {"reads.samples": sheet, "start.from": TRB}
    results = run_recipe(
        "antigen_pgen", settings | {"antibodies.files": write_table("k.tsv", known)}
    )
    assert len({row["reads_used"] for row in results("fits.fit")}) == 1
    spread = results("spread.percentiles")
    assert [(row["antigen"], row["models"]) for row in spread] == [("flu", "4"), ("EBV", "4")]
    assert 0.1 < float(spread[0]["pgen_p50"]) / values([JUNCTION])[0] < 10
    for step in ("spread", "own_spread"):
        assert {r["relation"] for r in results(f"{step}.ratios")} == {"data replicate", "unrelated"}


def test_a_value_too_small_for_a_double_keeps_its_logarithm():
    model = "igor:human_TRA"
    [read] = rows("generate", "--model", model, "--count", 1, "--productive", "--junctions-only")
    assert list(read) == ["junction", "junction_aa", "productive", "v_call", "d_call", "j_call"]
    change = ["--event", "v", "--entries", read["v_call"], "--factor", 1e-302]
    vdjflow("perturb", "--model", model, *change, "--output", "rare")
    [entry] = table("rare/perturb.changes.tsv")
    words = ["--reads", write_table("a.tsv", [read]), "--given-genes", "--of", "nt"]
    [usual], [rare] = (rows("pgen", *words, "--model", m) for m in (model, "rare/perturb.models"))
    assert rare["pgen_status"] == "below 1e-308: see the log10 column"
    shift = math.log10(float(entry["after"]) / float(entry["before"]))
    assert float(rare["log10_pgen_nt"]) == pytest.approx(float(usual["log10_pgen_nt"]) + shift)
