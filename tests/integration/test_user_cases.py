"""What users of other tools ran into. Each test is named after the report that it answers."""

import gzip
import itertools
import math
import re
import subprocess
from collections import Counter
from pathlib import Path

import igraph
import pytest

from driver import ENVIRONMENT, command, parse, results, rows, table, vdjflow, write
from toy import (
    ALLELES,
    J_ANCHOR,
    V_ANCHOR,
    fasta,
    model_folder,
    numbers,
    reverse_complement,
    translate,
    write_rows,
)

V1, V2, D1, J1, J2 = ALLELES


@pytest.fixture
def toy():
    return model_folder()


def drawn(model, count, *options):
    return rows("generate", "--model", model, "--count", count, *options)


def germline_junction(v, j):
    return ALLELES[v][V_ANCHOR:] + ALLELES[D1] + ALLELES[j][: J_ANCHOR + 3]


def outcomes(path):
    return {row["outcome"]: int(row["rows"]) for row in table(path)}


def imgt(shared, species):
    paths = {s: next(shared.glob(f"data/germline/imgt_{species}_IGH{s.upper()}.*")) for s in "vdj"}
    return paths, [word for s in "vdj" for word in (f"--{s}", paths[s])]


def assert_rows_sum_to_one(model):
    widths = {
        "v": len(model["v_alleles"].split(",")),
        "j": len(model["j_alleles"].split(",")),
        "d": len(model["d_alleles"].split(",")),
        "vd_chain": 4,
        "dj_chain": 4,
    }
    for name in model:
        if name.startswith("min_"):
            widths[name[4:]] = int(model[f"max_{name[4:]}"]) - int(model[name]) + 1
    assert len(widths) == 11
    for event, width in widths.items():
        values = numbers(model[f"p_{event}"])
        for start in range(0, len(values), width):
            assert sum(values[start : start + width]) == pytest.approx(1), event


def test_igor_21_a_genotype_removes_the_other_alleles():
    more = {"IGHV1-2*04": "C" + ALLELES[V1][1:], "IGHV1-2*06": "G" + ALLELES[V1][1:]}
    start = model_folder(alleles=ALLELES | more)
    write("genotype.tsv", "allele\nIGHV1-2*02\nIGHV1-2*04\n")
    vdjflow("restrict_alleles", "--model", start, "--genotype", "genotype.tsv", "--output", "out")
    own = "out/restrict_alleles.models"
    calls = {row["v_call"] for row in drawn(own, 500) if row["v_call"].startswith("IGHV1-2*")}
    assert calls == {"IGHV1-2*02", "IGHV1-2*04"}
    (model,) = rows("model", "--from", own)
    assert "IGHV1-2*06" not in model["v_alleles"]
    assert_rows_sum_to_one(model)


def test_igor_35_own_germlines_give_one_model_on_any_threads(toy):
    write("germline/all.fasta", fasta(ALLELES))
    write_rows("reads.tsv", drawn(toy, 10_000, "--errors"), ["sequence"])
    fit = ["infer", "--reads", "reads.tsv", "--model", "germline", "--iterations", 2]
    for run in range(10):
        vdjflow(*fit, "--threads", (1, 8)[run % 2], "--output", f"run{run}")
        assert results(f"run{run}") == results("run0")
    assert int(table("run0/infer.fit.tsv")[-1]["reads_used"]) > 9000


def score_with_peak(model, reads):
    """pgen's rows, and the process's peak memory in kilobytes."""
    words = command("pgen", "--reads", write_rows("a.tsv", reads, ["sequence"]), "--model", model)
    timed = ["time", "-o", "peak", "-f", "%M", *words, "--threads", "1"]
    done = subprocess.run(timed, env=ENVIRONMENT, capture_output=True, text=True, check=True)
    return parse(done.stdout), int(Path("peak").read_text())


def test_igor_40_reads_score_alike_whole_and_in_quarters_in_little_memory(toy):
    reads = drawn(toy, 8000)
    whole, peak = score_with_peak(toy, reads)
    quarters = [score_with_peak(toy, reads[i : i + 2000]) for i in range(0, 8000, 2000)]
    for name in "likelihood", "pgen_nt", "pgen_aa":
        assert [row[name] for row in whole] == [row[name] for part, _ in quarters for row in part]
    assert all(float(row["likelihood"]) > 0 for row in whole)
    assert peak < 2 * quarters[0][1]


def test_igor_40_pgen_read_does_not_depend_on_the_rows_before(toy):
    reads = drawn(toy, 400)
    assert score_with_peak(toy, reads)[0][300:] == score_with_peak(toy, reads[300:])[0]


def test_igor_28_a_read_without_j_gets_a_reason(toy):
    write("reads.txt", f"{drawn(toy, 1)[0]['sequence']}\n{ALLELES[V1]}{'CA' * 30}\n")
    done = vdjflow("pgen", "--reads", "reads.txt", "--model", toy)
    good, bad = parse(done.stdout)
    assert float(good["pgen_read"]) > 0
    assert "no J match" in bad.values() and bad["pgen_read"] == ""
    assert "1 no J match" in done.stderr


def test_igor_7_junctions_with_calls_are_fitted_with_those_genes(toy):
    # The junctions are drawn from one V and called as the other, so only the calls can decide.
    reads = [row | {"v_call": V2} for row in drawn(toy, 300, "--v", V1)]
    write_rows("reads.tsv", reads, ["junction", "v_call", "j_call"])
    vdjflow("infer", "--reads", "reads.tsv", "--model", toy, "--output", "out")
    assert table("out/infer.rejected.tsv") == []
    assert numbers(rows("model", "--from", "out/infer.models")[0]["p_v"])[1] > 0.99


def test_igor_29_imgt_files_give_anchors_and_reasons(shared):
    paths, settings = imgt(shared, "human")
    vdjflow("model", *settings, "--output", "out")
    bases = {}
    for path in paths.values():
        for header, *lines in (record.split("\n") for record in path.read_text().split(">")[1:]):
            bases[header.split("|")[1]] = "".join(lines).replace(".", "").upper()
    report = table("out/model.germline.tsv")
    assert {row["allele"] for row in report} == set(bases)
    assert all(row["reason"] for row in report if row["kept"] == "F")
    residues = Counter(
        (row["segment"], translate(bases[row["allele"]][int(row["anchor"]) :][:3]))
        for row in report
        if row["kept"] == "T" and row["segment"] != "D"
    )
    assert set(residues) == {("V", "C"), ("J", "W")} and residues["V", "C"] > 250


def test_igor_25_one_command_fits_a_mouse_heavy_chain(shared):
    Path("mouse").mkdir()
    for path in imgt(shared, "mouse")[0].values():
        Path("mouse", path.name).symlink_to(path)
    reads = shared / "data/igh_reads/mouse_BL6_10x_airr.tsv.gz"
    vdjflow("infer", "--reads", reads, "--model", "mouse", "--iterations", 3, "--output", "out")
    counts = outcomes("out/infer.counts.tsv")
    assert counts["another locus"] == 251 - 70 and counts["used"] >= 60
    made = drawn("out/infer.models", 20, "--productive")
    assert len(made) == 20 and all(re.fullmatch("C[A-Z]+W", row["junction_aa"]) for row in made)


@pytest.mark.parametrize("index", ["", "x", "1.5"])
def test_igor_20_a_bad_anchor_names_file_line_and_gene(toy, index):
    write(toy / "V_gene_CDR3_anchors.csv", f"gene;anchor_index\n{V1};{V_ANCHOR}\n{V2};{index}\n")
    message = vdjflow("model", "--from", toy, status=1).stderr
    assert "V_gene_CDR3_anchors.csv:3" in message and V2 in message


def test_igor_43_filter_selects_noncoding_reads():
    clean = "TGT" + "GCA" * 13 + "TGG"
    junctions = [clean, clean[:21] + "TAA" + clean[24:], clean[:21] + clean[22:]]
    write("reads.tsv", "junction\n" + "\n".join(junctions))
    done = vdjflow("filter", "--reads", "reads.tsv", "--frame", "nonproductive")
    assert [row["junction"] for row in parse(done.stdout)] == junctions[1:]
    assert "2 kept, 1 frame" in done.stderr


def test_igor_65_a_scenario_is_a_clonotype_row(toy):
    (truth,) = drawn(toy, 1, "--productive")
    write("reads.fasta", fasta({"r1": truth["sequence"]}))
    (row,) = rows("annotate", "--reads", "reads.fasta", "--model", toy)
    assert row["sequence_id"] == "r1"
    for name in "v_call", "d_call", "j_call", "junction", "junction_aa":
        assert row[name] == truth[name]
    trimmed = sum(int(row[f"{end}_deletion"]) for end in ("v", "d5", "d3", "j"))
    inserted = len(row["vd_insertion"] + row["dj_insertion"])
    untrimmed = len(germline_junction(row["v_call"], row["j_call"]))
    assert untrimmed - trimmed + inserted == len(row["junction"])


def test_igor_75_productive_gives_exactly_the_count(toy):
    done = vdjflow("generate", "--model", toy, "--count", 1000, "--productive")
    junctions = [row["junction"] for row in parse(done.stdout)]
    assert len(junctions) == 1000
    assert all(len(bases) % 3 == 0 and "*" not in translate(bases) for bases in junctions)
    assert re.search(r"acceptance rate: [\d.]+%", done.stderr)


def test_olga_7_a_zero_has_a_reason(shared):
    write("list.txt", "CAVEGYNTDKLIL\nCAVEGYNTDKLIF\n")
    done = vdjflow("pgen", "--reads", "list.txt", "--model", "olga:human_TRA")
    zero, good = parse(done.stdout)
    assert float(zero["pgen_aa"]) == 0 < float(good["pgen_aa"])
    assert "J" in zero["pgen_status"] and f"1 {zero['pgen_status']}" in done.stderr


def test_olga_10_an_unknown_gene_is_not_ignored(shared):
    write("reads.tsv", "junction_aa\tv_call\nCASSTGQANYGYTF\tTRBV21\nCASSTGQANYGYTF\tTRBV9\n")
    unknown, known = rows(
        "pgen", "--reads", "reads.tsv", "--model", "olga:human_TRB", "--given-genes"
    )
    assert (unknown["pgen_aa"], unknown["pgen_status"]) == ("", "unknown gene")
    assert float(known["pgen_aa"]) > 0


@pytest.mark.parametrize("name", [V2, J2])
@pytest.mark.parametrize("source", ["model", "fasta"])
def test_olga_21_a_reversed_allele_is_named(source, name):
    alleles = ALLELES | {name: reverse_complement(ALLELES[name])}
    path = model_folder(alleles=alleles) if source == "model" else write("a.fa", fasta(alleles))
    log = vdjflow("model", "--from", path).stderr
    codon = "Cys" if name == V2 else "Phe or Trp"
    assert f"(reverse-complemented: no {codon} codon at its anchor): {name}\n" in log


def test_olga_20_thin_support_is_flagged_and_leaves_no_zeros():
    unseen = "IGHJ6*02"
    alleles = ALLELES | {unseen: "ACGGTATGGACGTCTGGGGGCAAGGGACCACGGTCACCGTCTCCTCAG"}
    start = model_folder(alleles=alleles)
    reads = drawn(start, 200, "--j", J1) + drawn(start, 1, "--j", J2)
    write_rows("reads.tsv", reads, ["sequence"])
    log = vdjflow("infer", "--reads", "reads.tsv", "--model", start, "--output", "out").stderr
    assert "thin support (under 10 reads): 2 J" in log
    thin = {r["allele"]: r["reads"] for r in table("out/infer.support.tsv") if r["thin"] == "T"}
    assert {name: round(float(count)) for name, count in thin.items()} == {J2: 1, unseen: 0}
    assert_rows_sum_to_one(rows("model", "--from", "out/infer.models")[0])
    stem = ALLELES[V1][V_ANCHOR:] + ALLELES[D1]
    plain = [{"junction": stem + alleles[j][: J_ANCHOR + 3], "j_call": j} for j in (J2, unseen)]
    write_rows("plain.tsv", plain)
    scores = rows("pgen", "--reads", "plain.tsv", "--model", "out/infer.models", "--given-genes")
    assert [float(row["pgen_nt"]) > 0 for row in scores] == [True, True]


def test_olga_12_generate_takes_a_gene(shared):
    made = drawn("olga:human_TRB", 5, "--v", "TRBV6-6")
    assert [row["v_call"].split("*")[0] for row in made] == ["TRBV6-6"] * 5


def test_sonnia_13_an_unseen_pair_stays_possible(toy):
    reads = [row for row in drawn(toy, 1500) if (row["v_call"], row["j_call"]) != (V2, J2)]
    write_rows("reads.tsv", reads[:1000], ["sequence"])
    (model,) = rows("infer", "--reads", "reads.tsv", "--model", toy)
    assert 0 < numbers(model["p_j"])[3] < 0.01


def test_sonnia_38_amino_acid_pgen_sums_the_codings():
    start = model_folder(with_d=False)
    residues = "CARDWFDPW"
    codons = ["".join(codon) for codon in itertools.product("ACGT", repeat=3)]
    choices = [[codon for codon in codons if translate(codon) == one] for one in residues]
    write("codings.tsv", "junction\n" + "\n".join(map("".join, itertools.product(*choices))))
    scores = rows("pgen", "--reads", "codings.tsv", "--model", start)
    (amino,) = {float(row["pgen_aa"]) for row in scores}
    assert amino > 0
    assert math.fsum(float(row["pgen_nt"]) for row in scores) == pytest.approx(amino, 1e-9, 0)


def test_immcantation_110_alleles_absent_from_the_germline_are_listed(toy):
    novel = "IGHV3-64D*06_G258T"
    write_rows("calls.tsv", [{"v_call": v, "j_call": J1} for v in (V1, novel, novel)])
    log = vdjflow("restrict_alleles", "--reads", "calls.tsv", "--model", toy).stderr
    assert f"{novel} (2)" in log and "add them to the germline FASTA" in log
    reads = drawn(toy, 20)
    reads[0]["v_call"] = reads[1]["v_call"] = novel
    write_rows("reads.tsv", reads, ["junction", "v_call", "j_call"])
    log = vdjflow("infer", "--reads", "reads.tsv", "--model", toy).stderr
    assert f"{novel} (2)" in log and "start from germline FASTA" in log


def test_compairr_44_empty_and_stop_rows_are_counted():
    write("reads.tsv", "sequence_id\tjunction_aa\na\tCARDYW\nb\t\nc\tCAR*YW\n")
    vdjflow("network", "--reads", "reads.tsv", "--output", "out")
    assert outcomes("out/network.counts.tsv") == {"nodes": 1, "empty": 1, "with a stop": 1}


def test_scirpy_644_same_v_keeps_genes_apart():
    write("reads.tsv", "junction_aa\tv_call\nCARDYW\tIGHV1-2\nCARDYW\tIGHV3-23\n")
    vdjflow("network", "--reads", "reads.tsv", "--same", "v", "--output", "out")
    assert [row["v_call"] for row in table("out/network.nodes.tsv")] == ["IGHV1-2", "IGHV3-23"]
    assert table("out/network.edges.tsv") == []


def test_immunarch_367_mixcr_counts_load_and_are_named(shared):
    firsts = {}
    for path in shared.glob("data/formats/mixcr*"):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as lines:
            column = next(lines).split("\t")[1]
        done = vdjflow("read", "--files", path)
        assert f"MiXCR, counts from '{column}'" in done.stderr
        firsts[path.name] = parse(done.stdout)[0]["duplicate_count"]
    assert len(firsts) == 5 and firsts["mixcr4_uniqueUMICount_mouse_IGH.tsv.gz"] == "41019"


def test_alice_18_igraph_opens_the_network():
    clones = [("CARDYW", V1, J1, 5), ("CARDFW", V1, J2, 2), ("CAKGGSSW", V2, J1, 1)]
    names = ["junction_aa", "v_call", "j_call", "duplicate_count"]
    write_rows("reads.tsv", [dict(zip(names, clone, strict=True)) for clone in clones])
    vdjflow("network", "--reads", "reads.tsv", "--same", "v", "--output", "net")
    tables = ["--nodes", "net/network.nodes.tsv", "--edges", "net/network.edges.tsv"]
    vdjflow("export_graph", *tables, "--output", "out")
    graph = igraph.Graph.Read_GraphML("out/export_graph.reads.graphml")
    found = {tuple(node[name] for name in names): node.degree() for node in graph.vs}
    assert found == dict(zip(clones, [1, 1, 0], strict=True))
