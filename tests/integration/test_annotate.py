"""annotate and filter."""

import re

import airr
import pytest

from driver import parse, rows, table, vdjflow, write
from simulated import IGH, write_table

MODELS = [IGH, "igor:human_TRB", "igor:human_IGK"]


def reverse_complement(sequence):
    return sequence[::-1].translate(str.maketrans("ACGT", "TGCA"))


def annotate(sequences, model):
    path = write_table("reads.tsv", [{"sequence": sequence} for sequence in sequences])
    return vdjflow("annotate", "--reads", path, "--model", model).stdout


@pytest.mark.parametrize("model", MODELS)
def test_finds_the_generated_genes_and_junction(model):
    made = rows("generate", "--model", model, "--count", 300, "--productive")
    found = parse(annotate([row["sequence"] for row in made], model))
    pairs = list(zip(made, found, strict=True))
    for column in ("v_call", "j_call", "junction", "junction_aa"):
        assert sum(a[column] in b[column].split(",") for a, b in pairs) >= 294, column
    assert all(row["productive"] == "T" and row["v_mismatches"] == "0" for row in found)


@pytest.mark.parametrize("scenario", ["true", "false"])
def test_a_deletion_past_the_cys_is_not_hypermutation(scenario):
    made = rows("generate", "--model", IGH, "--count", 20000)
    deep = [{"sequence": row["sequence"]} for row in made if int(row["v_deletion"]) >= 16]
    words = ["--reads", write_table("deep.tsv", deep), "--model", IGH, "--scenario", scenario]
    found = [int(row["v_mismatches"]) for row in rows("annotate", *words) if row["status"] == "ok"]
    assert len(found) > 20 and max(found) <= 3 and found.count(0) > 0.8 * len(found)


@pytest.mark.parametrize("model", MODELS)
def test_airr_columns_are_valid_and_agree(model):
    made = rows("generate", "--model", model, "--count", 100, "--errors")
    text = annotate([row["sequence"] for row in made] + ["ACGT" * 30], model)
    assert airr.validate_rearrangement(str(write("annotated.tsv", text)))
    *found, junk = parse(text)
    assert junk["status"] != "ok" and junk["v_call"] == ""
    for row in found:
        segments = [s for s in "vdj" if row[f"{s}_cigar"]]
        parts = []
        for segment, gap in zip(segments, [row["np1"], row["np2"], ""], strict=False):
            start, end = (int(row[f"{segment}_sequence_{side}"]) for side in ("start", "end"))
            parts += [row["sequence"][start - 1 : end], gap]
            cigar = re.findall(r"(\d+)[SM]", row[f"{segment}_cigar"])
            assert sum(map(int, cigar)) == len(row["sequence"])
        assert "".join(parts) == row["sequence_alignment"]
        aligned = zip(row["sequence_alignment"], row["germline_alignment"], strict=True)
        assert sum(b not in (a, "N") for a, b in aligned) < 15


def test_either_strand():
    sequences = [row["sequence"] for row in rows("generate", "--model", IGH, "--count", 30)]
    found = parse(annotate(sequences + [reverse_complement(s) for s in sequences], IGH))
    for forward, backward in zip(found[:30], found[30:], strict=True):
        assert (forward["rev_comp"], backward["rev_comp"]) == ("F", "T")
        for column in ("v_call", "d_call", "j_call", "junction", "np1", "v_cigar"):
            assert forward[column] == backward[column]


COLUMNS = "sequence_id junction v_call j_call duplicate_count v_mismatches v_coverage c_call"
READS = [
    "open TGTGCGAGATGG IGHV1-2*02 IGHJ4*02 1 0 280 IGHM",
    "copy TGTGCGAGATGG IGHV1-2*02 IGHJ4*02 1 0 280 IGHD",
    "long TGTGCGAGAGGGGGGTGG IGHV3-7*01 IGHJ4*02 5 4 280 IGHG1",
    "stop TGTGCGTAATGG IGHV1-2*02 IGHJ6*02 1 3 40 IGHM",
    "shifted TGTGCGAGTGG IGHV1-2*02 IGHJ4*02 1 0 280 IGHM",
    "kappa TGTCAGCAGTTC IGKV1-5*01 IGKJ1*01 1 0 280 IGKC",
]


@pytest.fixture
def reads():
    return write("reads.tsv", "\n".join([COLUMNS, *READS, ""]).replace(" ", "\t"))


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ("--frame productive", "open copy long kappa"),
        ("--frame nonproductive", "stop shifted"),
        ("--frame out_of_frame", "shifted"),
        ("--frame stop", "stop"),
        ("--min-length 5", "long"),
        ("--max-length 3", "shifted"),
        ("--min-count 2", "open copy long"),
        ("--min-count 3 --count-by c_call", "open long stop shifted"),
        ("--locus IGK", "kappa"),
        ("--max-v-mismatches 3", "open copy stop shifted kappa"),
        ("--min-v-coverage 100", "open copy long shifted kappa"),
        ("--where c_call=IGHD|IGHG1", "copy long"),
        ("--where v_call~IGHV1- --where c_call!=IGHM", "copy"),
        ("--where duplicate_count>1", "long"),
    ],
)
def test_filter(reads, settings, kept):
    vdjflow("filter", "--reads", reads, *settings.split(), "--output", "out")
    assert [row["sequence_id"] for row in table("out/filter.reads.tsv")] == kept.split()
    assert sum(int(row["rows"]) for row in table("out/filter.counts.tsv")) == len(READS)


def test_filter_names_what_is_wrong(reads):
    assert "umi" in vdjflow("filter", "--reads", reads, "--where", "umi>1", status=1).stderr
    assert "number" in vdjflow("filter", "--reads", reads, "--where", "umi>x", status=2).stderr
