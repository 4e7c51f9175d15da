"""The model plugin, on a made-up locus."""

from pathlib import Path

import pytest

from driver import parse, results, rows, table, vdjflow, write
from toy import ALLELES, J_ANCHOR, V_ANCHOR, fasta, model_folder, numbers

V1, V2, D1, J1, J2 = ALLELES
PARMS, MARGINALS = "model_parms.txt", "model_marginals.txt"
V2_DELETIONS = "#[v_choice,1]\n%0.2,0.2,0.2,0.2,0.2"


def edited(name, old, new):
    """The model's folder with one change, and the line of that change."""
    path = model_folder() / name
    text = path.read_text()
    path.write_text(text.replace(old, new, 1))
    return path.parent, text[: text.index(old)].count("\n") + 1


@pytest.mark.parametrize("with_d", [True, False])
@pytest.mark.parametrize("rules", ["igor", "olga"])
def test_a_saved_model_reloads_the_same(with_d, rules):
    load = ["model", "--from", model_folder(with_d=with_d), "--rules", rules]
    vdjflow(*load, "--output", "out")
    (model,) = rows("model", "--from", "out/model.models")
    assert [model] == rows(*load) and model["rules"] == rules


def test_a_fitted_model_keeps_its_rules_and_facts():
    vdjflow("model", "--from", model_folder(), "--rules", "olga", "--output", "start")
    write("a.tsv", vdjflow("generate", "--model", "toy", "--count", 50, "--productive").stdout)
    fit = ["infer", "--reads", "a.tsv", "--model", "start/model.models", "--weight", "row"]
    vdjflow(*fit, "--output", "out")
    (model,) = rows("model", "--from", "out/infer.models")
    assert [model] == rows(*fit)
    assert [model[n] for n in ("rules", "frame_class", "read_count")] == [
        "olga",
        "productive",
        "50",
    ]


def test_a_newer_saved_format_is_refused():
    vdjflow("model", "--from", model_folder(), "--output", "out")
    meta = Path("out/model.models/vdjflow.tsv.meta")
    meta.write_text(meta.read_text().replace("format=1", "format=99"))
    log = vdjflow("model", "--from", "out/model.models", status=1).stderr
    assert "vdjflow.tsv.meta: a newer vdjflow wrote this" in log


def test_rows_are_placed_by_their_index_not_their_order():
    folder, _ = edited(PARMS, "%-1;0\n%0;1\n", "%0;0\n%-1;1\n")
    path = folder / MARGINALS
    path.write_text(path.read_text().replace("%0.2,0.2,", "%0.3,0.1,", 1))
    (model,) = rows("model", "--from", folder)
    assert numbers(model["p_v_deletion"])[:2] == pytest.approx([0.1, 0.3])


def test_windows_line_endings():
    plain = rows("model", "--from", model_folder())
    for path in Path("toy").iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert rows("model", "--from", "toy") == plain


def test_a_row_that_does_not_sum_to_one_is_named_and_rescaled():
    folder, _ = edited(MARGINALS, V2_DELETIONS, V2_DELETIONS.replace("0.2", "0.1"))
    done = vdjflow("model", "--from", folder)
    assert f"v_3_del has 1 row that did not sum to 1, now rescaled: {V2}\n" in done.stderr
    assert numbers(parse(done.stdout)[0]["p_v_deletion"]) == pytest.approx([0.2] * 10)


def test_a_row_of_zeros_is_named_only_if_its_allele_is_used():
    folder, _ = edited(MARGINALS, V2_DELETIONS, V2_DELETIONS.replace("0.2", "0"))
    log = vdjflow("model", "--from", folder).stderr
    assert f"v_3_del has 1 row of zeros in use, where every read scores 0: {V2}\n" in log
    path = folder / MARGINALS
    path.write_text(path.read_text().replace("%0.5,0.5", "%1,0", 1))
    assert "zeros" not in vdjflow("model", "--from", folder).stderr


def test_anchors_are_derived_when_absent_and_flagged_when_wrong():
    listed = rows("model", "--from", model_folder())
    for path in Path("toy").glob("*anchors.csv"):
        path.unlink()
    assert rows("model", "--from", "toy") == listed
    folder, _ = edited("V_gene_CDR3_anchors.csv", f"{V2},{V_ANCHOR}", f"{V2},{V_ANCHOR - 1}")
    assert f"(no Cys codon at its anchor): {V2}" in vdjflow("model", "--from", folder).stderr


@pytest.mark.parametrize(("rules", "fate"), [("igor", "found by"), ("olga", "unusable")])
@pytest.mark.parametrize("row", ["", f"{V2},999,F"])
def test_an_anchor_that_the_file_lacks_is_named(row, rules, fate):
    folder, _ = edited("V_gene_CDR3_anchors.csv", f"{V2},{V_ANCHOR},F", row)
    log = vdjflow("model", "--from", folder, "--rules", rules).stderr
    assert f"lacks the anchors of 1 ({fate}" in log and f"): {V2}\n" in log


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        (PARMS, "@Event_list", "<html>", "does not belong"),
        (PARMS, "#Deletion;V_gene", "#Inversion;V_gene", "not an event"),
        (PARMS, "%0;1", "%zero;1", "must be %VALUE;INDEX"),
        (PARMS, "%0;1", "%0;0", "index 0 is used twice"),
        (PARMS, "0.001", "1.5", "error rate"),
        (MARGINALS, "%0.5,0.5", "%0.5,nan", "not a probability"),
        (MARGINALS, "%0.5,0.5", "%-0.5,0.5", "not a probability"),
        (MARGINALS, "%0.5,0.5", "%0.5", "the row has 1 numbers"),
        (MARGINALS, "#[v_choice,1]", "#[v_choice,2]", "no index '2'"),
        (MARGINALS, "@vd_ins", "@vx_ins", "no event 'vx_ins'"),
    ],
)
def test_a_broken_line_is_named(name, old, new, cause):
    folder, line = edited(name, old, new)
    log = vdjflow("model", "--from", folder, "--output", "out", status=1).stderr
    assert f"{name}:{line}: " in log and cause in log
    assert results("out") == {}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("%0;1", "%1;1", "v_3_del lists the value 1 twice"),
        ("%3;4", "%57;4", "from -6 to 56"),
        ("%-1;0", "%-7;0", "from -6 to 56"),
        ("%7;7", "%121;7", "from 0 to 120"),
        (ALLELES[D1], "A" * 49, f"{D1} has 49 bases"),
        (ALLELES[V1], "A" * 481, f"{V1} has 481 bases"),
        (ALLELES[D1], "GGT?CA", f"base 4 of {D1}"),
    ],
)
def test_a_model_past_the_limits_is_refused(old, new, cause):
    log = vdjflow("model", "--from", edited(PARMS, old, new)[0], status=1).stderr
    assert f"{PARMS}:" in log and cause in log


@pytest.mark.parametrize("name", [PARMS, MARGINALS])
@pytest.mark.parametrize("part", [0, 0.3, 0.6, 0.9])
def test_a_truncated_file_is_refused(name, part):
    path = model_folder() / name
    text = path.read_text()
    path.write_text(text[: int(len(text) * part)])
    assert f"{name}:" in vdjflow("model", "--from", "toy", status=1).stderr


def test_a_flat_model_gives_a_reason_for_each_allele_left_out():
    v = ALLELES[V1]
    extra = {
        "X|IGHV1-3*01|Homo sapiens|P|V-REGION|": (v, "pseudogene"),
        "X|IGHV1-4*01|Homo sapiens|F|V-REGION|partial in 3'|": (v, "partial at the end"),
        "IGHV1/OR15-1*01": (v, "orphon"),
        "IGHV1-5*01": (v[:V_ANCHOR], "no conserved Cys"),
        "IGHD2-2*01": ("ACG" * 17, "longer than the limit"),
        "IGKJ1*01": (ALLELES[J1], "another locus"),
        f"{V1} again": (v, "repeated"),
    }
    write("a.fasta", fasta(ALLELES | {name: bases.lower() for name, (bases, _) in extra.items()}))
    vdjflow("model", "--from", "a.fasta", "--output", "out")
    report = table("out/model.germline.tsv")
    left_out = [row["reason"] for row in report if row["kept"] == "F"]
    for (_, reason), found in zip(extra.values(), left_out, strict=True):
        assert reason in found
    anchors = [(row["allele"], row["anchor"]) for row in report if row["kept"] == "T"]
    wanted = [str(V_ANCHOR)] * 2 + [""] + [str(J_ANCHOR)] * 2
    assert anchors == list(zip(ALLELES, wanted, strict=True))
    (model,) = rows("model", "--from", "a.fasta", "--pseudogenes")
    assert model["v_alleles"] == f"{V1},{V2},IGHV1-3*01"
    assert numbers(model["p_v"]) == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ({name: ALLELES[name] for name in (V1, J1)}, "has D genes, and none were given"),
        (ALLELES | {V2: "QVQLVQSGAE"}, f"a.fasta:3: {V2} is not a nucleotide sequence"),
        (ALLELES | {"IGKV1-5*01": ALLELES[V1]}, "several loci"),
    ],
)
def test_unusable_germlines(records, cause):
    assert cause in vdjflow("model", "--from", write("a.fasta", fasta(records)), status=1).stderr


def test_an_unknown_name_lists_the_known_ones():
    assert "olga:mouse_IGH" in vdjflow("model", "--from", "olga:rat_IGH", status=2).stderr
