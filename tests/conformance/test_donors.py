"""The recipes on real donors."""

import random
import re
import shutil
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from driver import rows, table, vdjflow
from simulated import run_recipe, write_table


@pytest.fixture
def germlines(shared):
    Path("germlines").mkdir()
    for path in (shared / "data" / "germline").glob("imgt_human_IGH*"):
        shutil.copy(path, "germlines")
    return "germlines"


@pytest.fixture
def real_donors(shared, germlines):
    paths = sorted((shared / "data" / "igh_reads").glob("*_IgMD.tsv.gz"))
    sheet = [{"sample_id": p.name, "filename": p, "batch": p.name.split("_")[0]} for p in paths]
    return {"reads.samples": write_table("sheet.tsv", sheet), "start.from": germlines}


def test_real_donors_differ(real_donors):
    tests = run_recipe("compare_samples", real_donors)("test.tests")
    assert [test["different_batch"] for test in tests] == ["T", "T", "F"]
    assert all(float(test["p_adjusted"]) < 0.01 for test in tests)


def test_alleles_from_published_calls(shared, germlines):
    calls = shared / "data" / "igh_calls" / "rabhit_gidoni2019_calls.tsv.gz"
    vdjflow("read", "--files", calls, "--sample-column", "subject", "--output", "calls")
    reads = "calls/read.reads.tsv"
    vdjflow("restrict_alleles", "--reads", reads, "--model", germlines, "--output", "out")
    alleles = table("out/restrict_alleles.alleles.tsv")
    called = table(reads)
    for subject in {row["sample_id"] for row in called}:
        own = [row["j_call"] for row in called if row["sample_id"] == subject]
        j6 = [call for call in own if call.startswith("IGHJ6") and "," not in call]
        common = {call for call in set(j6) if j6.count(call) > 0.1 * len(j6)}
        kept = [row for row in alleles if row["sample_id"] == subject and row["kept"] == "T"]
        names = {name for row in kept for name in [row["allele"], *row["identical"].split(",")]}
        assert common and common <= names
        assert 30 < sum(row["segment"] == "V" for row in kept) < 90


def test_antibodies_under_real_donors(shared, real_donors):
    results = run_recipe(
        "antigen_pgen",
        real_donors
        | {
            "antibodies.files": shared / "data" / "antigen" / "covabdab_derived_sars2.csv.gz",
            "antibodies.columns": "junction_aa=ref_heavyCDR3",
            "chosen.where": "species=human",
            "own_sample.sizes": 30,
        },
    )
    junctions = results("spread.percentiles")
    assert len({row["junction_aa"] for row in junctions}) == 8282
    assert sum(row["models"] == "6" for row in junctions) > 0.95 * len(junctions)
    ratios = {(r["class"], r["relation"]): float(r["ratio_p50"]) for r in results("spread.ratios")}
    assert 1 < ratios["medium", "data replicate"] < ratios["medium", "unrelated"]


def test_diploid_genotype_among_imgt_alleles(germlines):
    """Alleles that are equal up to the Cys cannot be told apart, and count as one."""
    rng = random.Random(1)
    vdjflow("model", "--from", germlines, "--output", "all")
    [parms] = Path("all").rglob("model_parms.txt")
    by_gene = defaultdict(list)
    for name in re.findall(r"^%(IGHV[^;]+);", parms.read_text(), re.M):
        by_gene[name.split("*")[0]].append(name)
    carried = {name for names in by_gene.values() for name in rng.choices(names, k=2)}
    words = ["--count", 10000, "--error-rate", 0.003, "--v", ",".join(sorted(carried))]
    made = rows("generate", "--model", germlines, *words)
    reads = write_table("reads.tsv", [{"sequence": row["sequence"]} for row in made])
    vdjflow("restrict_alleles", "--reads", reads, "--model", germlines, "--output", "out")
    kept = [
        {row["allele"], *row["identical"].split(",")}
        for row in table("out/restrict_alleles.alleles.tsv")
        if row["kept"] == "T" and row["segment"] == "V"
    ]
    common = {name for name, count in Counter(r["v_call"] for r in made).items() if count >= 20}
    missed, false = common.difference(*kept), [names for names in kept if not names & carried]
    assert len(common) > 80
    assert len(missed) <= 0.02 * len(common)
    assert len(false) < 0.02 * len(kept)
