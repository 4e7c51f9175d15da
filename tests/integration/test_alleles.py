"""restrict_alleles."""

import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from driver import rows, table, vdjflow, write
from simulated import IGH, write_table


def restrict(*settings, model=IGH):
    vdjflow("restrict_alleles", "--model", model, *settings, "--output", "out")
    return {row["allele"]: row for row in table("out/restrict_alleles.alleles.tsv")}


def only_model():
    [parms] = Path("out/restrict_alleles.models").rglob("model_parms.txt")
    return parms.parent


def alleles_in(folder):
    return set(re.findall(r"^%(IGHV[^;]+);", (folder / "model_parms.txt").read_text(), re.M))


@pytest.fixture
def germlines():
    """Forty random V genes of five alleles, which are one to three bases apart."""
    rng = random.Random(1)

    def bases(count):
        return "".join(rng.choices("ACGT", k=count))

    genes = {}
    for number in range(1, 41):
        frame = "".join(rng.choice("ACG") + bases(2) for _ in range(88))
        for allele in range(1, 6):
            own = list(frame)
            for at in rng.sample(range(2, len(frame), 3), rng.randint(1, 2) * (allele > 1)):
                own[at] = rng.choice([base for base in "ACGT" if base != own[at]])
            genes[f"IGHV1-{number}*0{allele}"] = "".join(own) + "GACACGGCCGTGTATTACTGTGCGAGAGA"
    write("genes/V.fasta", "".join(f">{name}\n{gene}\n" for name, gene in genes.items()))
    write("genes/D.fasta", f">IGHD1-1*01\n{bases(20)}\n")
    write("genes/J.fasta", f">IGHJ1*01\n{bases(18)}TGGGGCCAGGGAACCCTGGTCACCGTCTCCTCAG\n")
    return genes


def test_recovers_a_diploid_genotype(germlines):
    rng = random.Random(2)
    by_gene = defaultdict(list)
    for name in germlines:
        by_gene[name.split("*")[0]].append(name)
    carried = {name for names in by_gene.values() for name in rng.choices(names, k=2)}
    words = ["--count", 10000, "--error-rate", 0.005, "--v", ",".join(sorted(carried))]
    made = rows("generate", "--model", "genes", *words)
    path = write_table("reads.tsv", [{"sequence": row["sequence"]} for row in made])
    found = restrict("--reads", path, model="genes")
    kept = {germlines[n] for n, row in found.items() if row["kept"] == "T" and n in germlines}
    common = [
        germlines[n] for n, count in Counter(r["v_call"] for r in made).items() if count >= 20
    ]
    assert len(common) > 60
    assert sum(gene in kept for gene in common) >= 0.98 * len(common)
    assert len(kept - {germlines[name] for name in carried}) < 0.02 * len(kept)


def test_reports_a_novel_allele(germlines):
    gene = germlines["IGHV1-1*01"]
    changed = gene[:99] + "T" + gene[100:]
    made = rows("generate", "--model", "genes", "--count", 40, "--v", "IGHV1-1*01")
    reads = [{"sequence": changed[:150] + row["sequence"][150:]} for row in made]
    found = restrict("--reads", write_table("reads.tsv", reads), model="genes")
    assert found["IGHV1-1*01"]["possible_novel"] == f"{gene[99]}100T"


@pytest.fixture
def calls(germlines):
    counts = {
        "IGHV1-1*01": 60,
        "IGHV1-1*02": 30,
        "IGHV1-1*01,IGHV1-1*02": 30,
        "IGHV1-1*03": 4,
        "IGHV1-2*01": 30,
        "IGHV1-2*02": 20,
        "IGHV1-2*03": 10,
        "IGHV1-3*01": 10,
        "IGHV1-3*02": 2,
        "IGHV1-4*09": 5,
    }
    records = [{"v_call": call, "j_call": "IGHJ1*01"} for call in Counter(counts).elements()]
    return write_table("calls.tsv", records)


def test_from_calls(calls):
    found = restrict("--reads", calls, model="genes")
    expected = {
        "IGHV1-1*01": (80, "T", "among the most frequent", "heterozygous"),
        "IGHV1-1*02": (40, "T", "among the most frequent", "heterozygous"),
        "IGHV1-1*03": (4, "F", "under min_fraction", "heterozygous"),
        "IGHV1-2*03": (10, "F", "beyond max_alleles", "more than two"),
        "IGHV1-3*02": (2, "F", "under min_count", "homozygous"),
        "IGHV1-4*09": (5, "F", "not in the germline", ""),
    }
    for name, wanted in expected.items():
        row = found[name]
        assert (float(row["count"]), row["kept"], row["rule"], row["zygosity"]) == wanted
    kept = {name for name, row in found.items() if row["kept"] == "T" and row["segment"] == "V"}
    assert alleles_in(only_model()) == kept


def test_limits_override(calls):
    limits = write("limits.tsv", "gene\tmax_alleles\nIGHV1-2\t3\nIGHV1-1\t1\n")
    found = restrict("--reads", calls, "--limits", limits, model="genes")
    assert (found["IGHV1-2*03"]["kept"], found["IGHV1-1*02"]["kept"]) == ("T", "F")


def test_known_genotype_serves_generate_and_infer(germlines):
    genotype = write("genotype.tsv", "gene\talleles\nIGHV1-1\t02,04\n")
    found = restrict("--genotype", genotype, model="genes")
    assert found["IGHV1-2*01"]["rule"] == "gene not typed"
    made = rows("generate", "--model", only_model(), "--count", 100, "--v", "IGHV1-1")
    assert {row["v_call"] for row in made} == {"IGHV1-1*02", "IGHV1-1*04"}
    reads = write_table("reads.tsv", made)
    vdjflow(
        "infer", "--reads", reads, "--model", only_model(), "--iterations", 1, "--output", "fit"
    )
    assert table("fit/infer.fit.tsv")[0]["reads_used"] == "100"


def test_genotype_with_an_unknown_allele():
    genotype = write("genotype.tsv", "allele\nIGHV1-2*77\n")
    done = vdjflow("restrict_alleles", "--model", IGH, "--genotype", genotype, status=1)
    assert "genotype.tsv:2: IGHV1-2*77" in done.stderr
