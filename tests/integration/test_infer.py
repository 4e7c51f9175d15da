"""Inference through the command: recovery of a known model, and reads as they really come."""

import math
import random
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from driver import rows, table, vdjflow, write

IGH = "igor:human_IGH"


def generate(count, *words):
    return rows("generate", "--model", IGH, "--count", count, *words)


def fasta(sequences):
    return write("reads.fasta", "".join(f">r{i}\n{s}\n" for i, s in enumerate(sequences)))


def outcome():
    return {row["outcome"]: int(row["rows"]) for row in table("o/infer.counts.tsv")}


def test_generated_reads_hold_their_junctions():
    reads = generate(500, "--productive", "--v", "IGHV1-2", "--j", "IGHJ4")
    assert len(reads) == 500
    for read in reads:
        assert read["junction"] in read["sequence"] and "*" not in read["junction_aa"]
        assert read["v_call"].startswith("IGHV1-2*") and read["j_call"].startswith("IGHJ4*")


def test_likelihood_never_falls_without_a_prior():
    fasta(read["sequence"] for read in generate(1000, "--error-rate", 0.005))
    words = ["--prior", 0, "--iterations", 12, "--output", "o"]
    vdjflow("infer", "--reads", "reads.fasta", "--model", IGH, *words)
    likelihoods = [float(row["log_likelihood"]) for row in table("o/infer.fit.tsv")]
    assert likelihoods[-1] > likelihoods[0]
    assert all(after > before - 1e-4 for before, after in pairwise(likelihoods))


def reverse(sequence):
    return sequence[::-1].translate(str.maketrans("ACGT", "TGCA"))


def noise(rng, size):
    return "".join(rng.choices("ACGT", k=size))


CHANGES = {
    "other strand": lambda rng, s: reverse(s),
    "flanks": lambda rng, s: noise(rng, 57) + s + noise(rng, 90),
    "partial": lambda rng, s: s[180:-12],
    "Ns": lambda rng, s: s[:100] + "NNN" + s[103:200] + "N" + s[201:],
    "deletion in V": lambda rng, s: s[:150] + s[152:],
    "insertion in V": lambda rng, s: s[:150] + noise(rng, 3) + s[150:],
}


@pytest.mark.parametrize("change", CHANGES)
def test_changed_reads_keep_their_junctions(change):
    reads, rng = generate(200, "--productive"), random.Random(1)
    fasta(CHANGES[change](rng, read["sequence"]) for read in reads)
    found = rows("annotate", "--reads", "reads.fasta", "--model", IGH)
    same = sum(a["junction"] == b["junction"] for a, b in zip(reads, found, strict=True))
    assert same >= 198
    vdjflow("infer", "--reads", "reads.fasta", "--model", IGH, "--iterations", 1, "--output", "o")
    assert not table("o/infer.rejected.tsv")


def test_unusable_reads_are_listed_with_the_reason():
    good = [read["sequence"] for read in generate(20)]
    fasta([*good, noise(random.Random(1), 300), good[0][:250]])
    vdjflow("infer", "--reads", "reads.fasta", "--model", IGH, "--iterations", 1, "--output", "o")
    rejected = {row["sequence_id"]: row["reason"] for row in table("o/infer.rejected.tsv")}
    assert rejected == {"r20": "no V match", "r21": "no J match"}
    assert sum(outcome().values()) == 22


def germline_fasta(parameters, anchors):
    """The genes of a saved model, as the FASTA files of a flat start."""
    for block in parameters.split("#GeneChoice;")[1:]:
        genes = [line[1:].split(";") for line in block.split("#")[0].splitlines() if ";" in line]
        records = "".join(f">{name}\n{sequence}\n" for name, sequence, _ in genes[1:])
        write(f"{anchors}/{block[0]}.fasta", records)


def frequencies(reads, column):
    inserted = column.endswith("_insertion")
    return Counter(len(read[column]) if inserted else read[column].split("*")[0] for read in reads)


def showing_d(reads):
    """Those that keep eight bases of D. No read tells which gene a shorter piece came from."""
    records = Path("germline/D.fasta").read_text().split()
    lengths = {
        name[1:]: len(bases) for name, bases in zip(records[::2], records[1::2], strict=True)
    }
    return [
        read
        for read in reads
        if lengths[read["d_call"]] - int(read["d5_deletion"]) - int(read["d3_deletion"]) >= 8
    ]


def showing_j(reads):
    """IGHJ4 less 14 bases is IGHJ5 less 17."""
    return [read for read in reads if int(read["j_deletion"]) < 14]


def test_flat_start_recovers_the_generating_model(tmp_path):
    count, rate = 30_000, 0.002
    vdjflow("model", "--from", IGH, "--output", "true")
    germline_fasta(next(tmp_path.glob("true/**/*par*ms.txt")).read_text(), "germline")
    vdjflow("model", "--from", "germline", "--pseudogenes", "--output", "flat")
    # Six of the model's alleles have no conserved Cys, and so no place in a flat one.
    germline = table("flat/model.germline.tsv")
    usable = [row["allele"] for row in germline if row["segment"] + row["kept"] == "VT"]
    reads = generate(count, "--error-rate", rate, "--v", *usable)
    fasta(read["sequence"] for read in reads)
    vdjflow("infer", "--reads", "reads.fasta", "--model", "flat/model.models", "--output", "o")
    assert float(table("o/infer.fit.tsv")[-1]["error_rate"]) == pytest.approx(rate, rel=0.03)

    again = rows("generate", "--model", "o/infer.models", "--count", count, "--seed", 2)
    columns = [c for c in reads[0] if c.endswith(("_call", "_deletion", "_insertion"))]
    assert len(columns) >= 9
    for column in columns:
        telling = {"v_": list, "j_": showing_j}.get(column[:2], showing_d)
        true, fitted = frequencies(telling(reads), column), frequencies(telling(again), column)
        # Deletions and insertions are hidden, which widens their errors beyond those of counts.
        limit = 5 if column in ("v_call", "j_call") else 8
        for value in true | fitted:
            error = math.sqrt(true[value] + fitted[value] + 10)
            assert abs(true[value] - fitted[value]) < limit * error, (column, value)
