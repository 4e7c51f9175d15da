"""Real exports of other tools, against what Python's own parsers find in them."""

import csv
import functools
import gzip
import re
from collections import Counter

import pytest

from driver import parse, rows, table, vdjflow
from toy import translate


def text_of(path):
    return (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()).decode()


def cell(row, name):
    value = row.get(name) or ""
    return "" if value in ("NA", "None", "null", "ND", "unresolved", ".") else value


@functools.cache
def genes(text):
    return ",".join(re.findall(r"(?:I[GH]{2}|TR[AB]|IG[KL])[VDJ][^ ,]*", text))


def best_hits(text):
    hits = re.findall(r"([^,]+)\*00\(([\d.]+)\)", text)
    return ",".join(gene for gene, score in hits if score == hits[0][1])


def plain(junction, residues, calls, count):
    """For a tool that has a column for each thing."""

    def expect(row):
        return (
            cell(row, junction).upper().replace(".", ""),
            cell(row, residues).upper().replace(" ", ""),
            [genes(cell(row, name)) for name in calls],
            cell(row, count),
        )

    return expect


def mixcr(row):
    imputed = "Imputed" if "nSeqImputedCDR3" in row else ""
    calls = [
        best_hits(row[f"all{part}HitsWithScore"])
        if "allVHitsWithScore" in row
        else row[f"best{part}Gene"]
        for part in "VDJ"
    ]
    count = row.get("readCount") or row["cloneCount"]
    junction, residues = (
        row[f"{kind}Seq{imputed}CDR3"].replace("region_not_covered", "").upper()
        for kind in ("n", "aa")
    )
    return junction, residues, calls, count


def adaptive(sequence, start, length, residues, count, call_columns):
    def call(row, part):
        ties, gene, allele, family, families = (cell(row, part + end) for end in call_columns)
        name = ties or (gene and gene + (allele and f"*{allele}")) or family or families
        name = name.replace("TCR", "TR").replace("-or09_02", "/OR9-2")
        return re.sub(r"(?<=[VDJ-])0", "", name)

    def expect(row):
        junction = row[sequence][int(row[start]) :][: int(row[length])]
        whole = int(row[start]) >= 0 and len(junction) == int(row[length])
        return junction * whole, row[residues], [call(row, part) for part in "vdj"], row[count]

    return expect


AIRR = plain("junction", "junction_aa", ["v_call", "d_call", "j_call"], "duplicate_count")
VDJTOOLS = plain("cdr3nt", "cdr3aa", "vdj", "#count")
ADAPTIVE_1 = adaptive(
    *("rearrangement", "v_index", "cdr3_length", "amino_acid", "reads"),
    ["_gene_ties", "_gene", "_allele", "_family", "_family_ties"],
)
ADAPTIVE_2 = adaptive(
    *("nucleotide", "vIndex", "cdr3Length", "aminoAcid", "count (templates/reads)"),
    ["GeneNameTies", "GeneName", "GeneAllele", "FamilyName", "FamilyTies"],
)
TABLES = {
    "formats/10x_*": plain("cdr3_nt", "cdr3", ["v_gene", "d_gene", "j_gene"], "umis"),
    "formats/airr_[ci]*": AIRR,
    "formats/airr_standards_[bg]*": AIRR,
    "formats/changeo_*": plain("JUNCTION", None, ["V_CALL", "D_CALL", "J_CALL"], "DUPCOUNT"),
    "formats/immunoseq_v1*": ADAPTIVE_1,
    "formats/immunoseq_v2*": ADAPTIVE_2,
    "formats/mixcr*": mixcr,
    "formats/vdjtools*": VDJTOOLS,
    "cdr3_repertoires/trb_A*": VDJTOOLS,
    "cdr3_repertoires/trb_twins*": plain(
        "CDR3.nucleotide.sequence",
        "CDR3.amino.acid.sequence",
        ["V.gene", "D.gene", "J.gene"],
        "Count",
    ),
    "out_of_frame/igh*": plain(
        "junction", "junction_aa", ["v_call", "d_call", "j_call"], "umi_count"
    ),
    "out_of_frame/trb_A*": VDJTOOLS,
    "out_of_frame/trb_adaptive*": ADAPTIVE_2,
    "antigen/*": plain(None, "ref_heavyCDR3", ["heavyV", None, "heavyJ"], None),
}
SEQUENCES = "formats/presto*"
REFUSED = "formats/airr_standards_extra_rearrangement.tsv"


def test_every_file_has_a_test(shared):
    data = shared / "data"
    folders = ["formats", "cdr3_repertoires", "out_of_frame", "antigen"]
    tested = [path for pattern in [*TABLES, SEQUENCES, REFUSED] for path in data.glob(pattern)]
    assert sorted(tested) == sorted(path for name in folders for path in (data / name).iterdir())


@pytest.mark.parametrize("pattern", TABLES)
def test_tables(shared, pattern):
    for path in (shared / "data").glob(pattern):
        separator = "," if ".csv" in path.name else "\t"
        source = csv.DictReader(text_of(path).splitlines(), delimiter=separator)
        for given, read in zip(source, rows("read", "--files", path), strict=True):
            junction, residues, calls, count = TABLES[pattern](given)
            if "JUNCTION" in given and len(junction) % 3 == 0:
                residues = translate(junction)
            assert (
                read.get("junction", ""),
                read["junction_aa"],
                [read.get(f"{part}_call", "") for part in "vdj"],
                read.get("duplicate_count", ""),
            ) == (junction, residues, calls, count and str(int(float(count) + 0.5))), path.name


def test_adaptive_junctions_translate_to_the_given_residues(shared):
    reads = rows("read", "--files", shared / "data/formats/immunoseq_v2_columns.tsv")
    coding = [row for row in reads if row["junction_aa"]]
    assert len(coding) > 200
    assert all(translate(row["junction"]) == row["junction_aa"] for row in coding)


def test_presto_headers(shared):
    for path in (shared / "data").glob(SEQUENCES):
        text = text_of(path)
        if text[0] == "@":
            records = re.findall(r"@(.*)\n(.*)\n\+.*\n.*\n", text)
        else:
            records = [record.split("\n", 1) for record in text.split(">")[1:]]
        for (header, bases), read in zip(records, rows("read", "--files", path), strict=True):
            name, *fields = header.split("|")
            assert (read["sequence_id"], read["sequence"]) == (name, re.sub(r"[\s.-]", "", bases))
            for key, value in (field.split("=") for field in fields):
                assert read[key.lower()] == value


def test_a_repeated_column_is_refused(shared):
    path = shared / "data" / REFUSED
    assert path.read_text().split("\n")[0].split("\t").count("junction") == 2
    assert "two columns named 'junction'" in vdjflow("read", "--files", path, status=1).stderr


@pytest.mark.parametrize("name", ["A2-i138", "A4-i186", "A4-i188", "adaptive"])
def test_out_of_frame_junctions_fit_unless_the_model_lacks_their_gene(shared, name):
    (path,) = shared.glob(f"data/out_of_frame/trb_{name}*")
    start = "olga:human_TRB"
    done = vdjflow("infer", "--reads", path, "--model", start, "--iterations", 3, "--output", "out")
    known = re.findall(r"(TRBV[^*]+)\*", rows("model", "--from", start)[0]["v_alleles"])
    rejected = table("out/infer.rejected.tsv")
    assert {row["reason"] for row in rejected} == {"unknown V gene"}
    for call, count in Counter(row["v_call"] for row in rejected).items():
        assert call.split("*")[0] not in known and f"{call} ({count})" in done.stderr
    total = sum(int(row["rows"]) for row in table("out/infer.counts.tsv"))
    assert total == len(text_of(path).splitlines()) - 1 and len(rejected) < 0.2 * total
    likelihoods = [float(row["log_likelihood"]) for row in table("out/infer.fit.tsv")]
    assert likelihoods == sorted(set(likelihoods))
    (model,) = parse(vdjflow("model", "--from", "out/infer.models").stdout)
    assert model["frame_class"] == "nonproductive"
