"""The models that IGoR and OLGA ship, and the germlines of IMGT and OGRDB."""

import gzip
from pathlib import Path

import pytest
from olga import generation_probability, load_model

from driver import rows, table, vdjflow, write
from toy import fasta, reverse_complement, translate

IGOR = [
    f"human_{name}" for name in ("IGH", "IGK", "IGL", "TRA", "TRB", "TRB_naive_1", "TRB_naive_4")
]
OLGA = [f"{s}_{locus}" for s in ("human", "mouse") for locus in ("IGH", "IGK", "IGL", "TRA", "TRB")]
NAMES = [f"igor:{name}" for name in [*IGOR, "mouse_TRB"]] + [f"olga:{name}" for name in OLGA]


def require(name):
    if name.startswith("igor:") and not Path("/usr/share/igor/models").is_dir():
        pytest.skip("the igor package is not installed")


def olga_calculator(folder, kind):
    genes = getattr(load_model, f"GenomicData{kind}")()
    genes.load_igor_genomic_data(
        f"{folder}/model_params.txt", *(f"{folder}/{s}_gene_CDR3_anchors.csv" for s in "VJ")
    )
    model = getattr(load_model, f"GenerativeModel{kind}")()
    model.load_and_process_igor_model(f"{folder}/model_marginals.txt")
    return getattr(generation_probability, f"GenerationProbability{kind}")(model, genes)


@pytest.mark.parametrize("name", NAMES)
def test_a_shipped_model_loads_saves_and_reloads_the_same(shared, name):
    require(name)
    vdjflow("model", "--from", name, "--output", "out")
    (model,) = rows("model", "--from", "out/model.models")
    assert [model] == rows("model", "--from", name)
    assert model["rules"] == name[:4] and model["locus"] in name


@pytest.mark.parametrize(
    ("name", "kind"),
    [("olga:mouse_TRB", "VDJ"), ("igor:human_TRB", "VDJ"), ("olga:human_IGK", "VJ")],
)
def test_olga_loads_a_fitted_model_and_gives_the_same_pgen(shared, name, kind):
    require(name)
    write("a.tsv", vdjflow("generate", "--model", name, "--count", 300, "--productive").stdout)
    vdjflow("infer", "--reads", "a.tsv", "--model", name, "--iterations", 1, "--output", "fit")
    calculator = olga_calculator("fit/infer.models/a", kind)
    vdjflow("model", "--from", "fit/infer.models/a", "--rules", "olga", "--output", "out")
    scores = rows("pgen", "--reads", "a.tsv", "--model", "out/model.models")[:8]
    assert any(float(row["pgen_nt"]) > 0 for row in scores)
    for row in scores:
        theirs = [
            calculator.compute_aa_CDR3_pgen(row["junction_aa"]),
            calculator.compute_nt_CDR3_pgen(row["junction"]),
        ]
        assert [float(row["pgen_aa"]), float(row["pgen_nt"])] == pytest.approx(theirs, 1e-9, 0)


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("olga:mouse_TRB", "(reverse-complemented: no Cys codon at its anchor): TRBV31*01"),
        ("olga:human_IGL", "j_5_del has 1 row of zeros in use, where every read scores 0: IGLJ4"),
    ],
)
def test_known_faults_of_shipped_models_are_named(shared, name, warning):
    assert warning in vdjflow("model", "--from", name).stderr


@pytest.mark.parametrize(
    "source", ["imgt_human", "imgt_mouse", "ogrdb_human", "ogrdb_mouse_C57BL_6"]
)
def test_a_flat_model_accounts_for_every_allele(shared, source):
    settings, records = [], {}
    for part in "VDJ":
        (path,) = shared.glob(f"data/germline/{source}_IGH{part}.*")
        settings += [f"--{part.lower()}", path]
        text = (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()).decode()
        for header, *lines in (record.split("\n") for record in ("\n" + text).split("\n>")[1:]):
            name = header.split("|")[1] if "|" in header else header
            records[name] = header, "".join(lines).upper()
    vdjflow("model", *settings, "--output", "out")
    report = table("out/model.germline.tsv")
    assert {row["allele"] for row in report} == set(records)
    for row in report:
        header, gapped = records[row["allele"]]
        if row["kept"] == "F":
            assert {
                "pseudogene": any(f"|{mark}|" in header for mark in ("P", "(P)", "[P]")),
                "orphon, outside the locus": "/OR" in header,
                "partial at the end that recombines": "partial in" in header,
                "another locus": not header.startswith("IGH"),
                "no conserved Cys": translate(gapped[309:312]) != "C",
            }[row["reason"]], header
        elif row["segment"] != "D":
            codon = gapped.replace(".", "")[int(row["anchor"]) :][:3]
            assert translate(codon) == {"V": "C", "J": "W"}[row["segment"]], header


def test_reversed_imgt_alleles_are_named(shared):
    germline = shared / "data/germline"
    files = [
        word for s in "vdj" for word in (f"--{s}", germline / f"imgt_human_IGH{s.upper()}.fasta")
    ]
    (model,) = rows("model", *files)
    records, turned = {}, set()
    for part in "vdj":
        names, sequences = (model[f"{part}_{what}"].split(",") for what in ("alleles", "sequences"))
        records |= dict(zip(names, sequences, strict=True))
        turned |= set(names[1:] if part != "d" else [])
    write("a.fasta", fasta(records | {name: reverse_complement(records[name]) for name in turned}))
    vdjflow("model", "--from", "a.fasta", "--output", "out")
    report = table("out/model.germline.tsv")
    # This ORF has no D-x-A-x-Y-Y-C motif on either strand, so its direction cannot be told.
    turned -= {"IGHV8-51-1*02", "IGHV8-51-1*04"}
    assert {row["allele"] for row in report if row["kept"] == "F"} == turned
    assert {row["allele"] for row in report if row["reason"].startswith("reverse")} == turned
