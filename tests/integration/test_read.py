"""The read plugin, on files as people save them."""

import gzip
from pathlib import Path

import pytest

from driver import parse, results, rows, table, vdjflow, write
from toy import ALLELES, fasta, model_folder, write_rows

JUNCTION = "TGTGCGAGAGATTACTGG"
AIRR = (
    "sequence_id\tjunction\tv_call\tproductive\tduplicate_count\n"
    f"a\t{JUNCTION}\tIGHV1-2*02\tT\t12\n"
    "b\tTGTGCGAAATGG\t\tF\t3\n"
)
SHEET = "sample_id\tfilename\tsubject_id\nd1\ta.tsv\ts1\nd2\ta.tsv\ts2\n"


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def header(change):
    return lambda text: change(text[: text.index("\n")]) + text[text.index("\n") :]


TEXT_VARIATIONS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last newline": lambda text: text[:-1],
    "empty lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "trailing spaces": each_line(lambda line: line + "  "),
}
TABLE_VARIATIONS = TEXT_VARIATIONS | {
    "commas": lambda text: text.replace("\t", ","),
    "semicolons": lambda text: text.replace("\t", ";"),
    "quotes": each_line(lambda line: '"' + line.replace("\t", '","') + '"'),
    "spaces": lambda text: text.replace("\t", " \t "),
    "upper case header": header(str.upper),
    "header in words": header(lambda line: line.replace("_", " ").title()),
    "title": lambda text: "Exported on Monday, by the lab\n\n" + text,
    "empty row": lambda text: text + "\t\t\n",
    "trailing separator": each_line(lambda line: line + "\t"),
}


def read(content, *options, name="a.tsv", status=0):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    done = vdjflow("read", "--files", name, *options, status=status)
    return done.stderr if status else parse(done.stdout)


def column(reads, name):
    return [row[name] for row in reads]


def test_airr():
    assert [list(row.values()) for row in read(AIRR)] == [
        ["a", "a", JUNCTION, "IGHV1-2*02", "T", "12", "CARDYW"],
        ["a", "b", "TGTGCGAAATGG", "", "F", "3", "CAKW"],
    ]


@pytest.mark.parametrize("variation", TABLE_VARIATIONS)
def test_variations_of_a_table_and_a_sheet(variation):
    change = TABLE_VARIATIONS[variation]
    assert read(change(AIRR)) == read(AIRR)
    found = rows("read", "--samples", write("sheet.csv", change(SHEET)))
    assert found == rows("read", "--samples", write("sheet.tsv", SHEET))
    assert column(found, "subject_id") == ["s1", "s1", "s2", "s2"]


@pytest.mark.parametrize("variation", TEXT_VARIATIONS)
def test_variations_of_fasta_and_config(variation):
    change = TEXT_VARIATIONS[variation]
    found = read(change(">x|DUPCOUNT=2\nACGT\nac..gt\n>y z\nTTGA\n"), name="a.fa")
    assert [list(row.values())[1:] for row in found] == [
        ["x", "2", "ACGTACGT"],
        ["y z", "", "TTGA"],
    ]
    write("a.cfg", change('# reads\nsteps = {\n  r = { plugin = "read"; files = "a.fa"; };\n};\n'))
    vdjflow("run", "a.cfg", "--output", "out")
    assert table("out/r.reads.tsv") == found


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\t12", "\t12.0"),
        ("\t12", "\t1.2e1"),
        (JUNCTION, "tgtgcg...agagattactgg"),
        *(("\tT\t", f"\t{word}\t") for word in ("TRUE", "True", "true")),
        *(("\t\t", f"\t{word}\t") for word in ("NA", "None", "null")),
    ],
)
def test_spellings_of_values(old, new):
    assert read(AIRR.replace(old, new)) == read(AIRR)


@pytest.mark.parametrize("quote", ['"', ""])
def test_row_numbers_from_r(quote):
    first, *lines = AIRR.splitlines()
    numbered = [f"{quote}{i}{quote}\t{line}" for i, line in enumerate(lines, 7)]
    found = read("\n".join([first, *numbered]))
    assert [row.pop("column_1") for row in found] == ["7", "8"]
    assert found == read(AIRR)


def test_a_separator_after_each_row_is_not_taken_for_row_numbers():
    found = read("sequence_id\tjunction_aa\n1\tCARDYW\t\n2\tCAKW\t\n")
    assert column(found, "junction_aa") == ["CARDYW", "CAKW"]


def test_gene_names():
    names = {
        "Homsap IGHV1-2*02 F": "IGHV1-2*02",
        "Homsap IGHV1-2*02 F, or Homsap IGHV1-2*04 F": "IGHV1-2*02,IGHV1-2*04",
        "IGHV3-64D*06_G258T": "IGHV3-64D*06_G258T",
        "IGHV1/OR15-1*01": "IGHV1/OR15-1*01",
        "TRAV14/DV4*01": "TRAV14/DV4*01",
        "X62106|IGHV1-2*02|Homo sapiens|F|V-REGION|1,296": "IGHV1-2*02",
        "TCRBJ01-05*01": "TRBJ1-5*01",
        "TCRBV12-03/12-04*01": "TRBV12-3,TRBV12-4",
        "TCRBV20-or09_02*01": "TRBV20/OR9-2*01",
        "TCRBV06-X": "TRBV6",
        "unresolved": "",
        "no data": "",
    }
    found = read("junction_aa\tv_call\n" + "".join(f"CAW\t{name}\n" for name in names))
    assert column(found, "v_call") == list(names.values())


@pytest.mark.parametrize(
    ("tool", "text"),
    [
        ("MiXCR", f"readCount\tnSeqCDR3\tallVHitsWithScore\n4.0\t{JUNCTION}\tIGHV1-2*00(9),X(2)"),
        ("MiXCR", "cloneCount\taaSeqCDR3\tbestVGene\n4\tCARDYW\tIGHV1-2"),
        ("10x contigs", "barcode,v_gene,cdr3,reads,umis\nA-1,IGHV1-2,CARDYW,900,4"),
        ("VDJtools", f"#count\tcdr3nt\tv\n4\t{JUNCTION}\tIGHV1-2"),
        ("immunarch", "Clones\tCDR3.aa\tV.name\n4\tCARDYW\tIGHV1-2"),
        ("Change-O", f"JUNCTION\tV_CALL\tDUPCOUNT\n{JUNCTION}\tHomsap IGHV1-2 F\t4"),
        (
            "immunoSEQ",
            f"rearrangement,v_index,cdr3_length,v_gene,templates\nAA{JUNCTION}GG,2,18,IGHV01-02,4",
        ),
        ("OAS", '"{""Run"": ""a""}"\njunction_aa,cdr3_aa,v_call,Redundancy\nCARDYW,ARDY,IGHV1-2,4'),
    ],
)
def test_column_subsets_of_other_tools(tool, text):
    members = b"".join(gzip.compress(line.encode()) for line in text.splitlines(keepends=True))
    Path("a.gz").write_bytes(members + bytes(512))
    done = vdjflow("read", "--files", "a.gz")
    (row,) = parse(done.stdout)
    assert (row["junction_aa"], row["v_call"], row["duplicate_count"]) == ("CARDYW", "IGHV1-2", "4")
    assert f"of {tool}, counts from" in done.stderr


def test_mixcr_regions_that_are_not_covered_are_missing():
    found = read("cloneId\taaSeqCDR3\n0\tregion_not_covered\n1\tCAR_YW\n")
    assert column(found, "junction_aa") == ["", "CAR_YW"]


def test_rescaled_counts_are_rounded_but_never_to_nothing():
    found = read("Clones\tCDR3.aa\n9.7\tCAW\n0.2\tCKW\n")
    assert column(found, "duplicate_count") == ["10", "1"]


def test_lists_and_indexed_sequences():
    assert column(read("CARDYW\ncakw\n"), "junction_aa") == ["CARDYW", "CAKW"]
    assert column(read("cakw\nCARDYW\n"), "junction_aa") == ["CAKW", "CARDYW"]
    assert column(read(f"{JUNCTION}\n"), "sequence") == [JUNCTION]
    assert column(read(f"seq_index;sequence\n5;{JUNCTION}\n"), "sequence_id") == ["5"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"seq_index;nt_sequence\n5;{JUNCTION}\n", "sequence"),
        (f"seq_index;v_anchor;j_anchor;CDR3nt;CDR3aa\n5;0;15;{JUNCTION};CARDYW\n", "junction"),
    ],
)
def test_what_igor_generates_and_extracts(text, name):
    (row,) = read(text)
    assert (row["sequence_id"], row[name]) == ("5", JUNCTION)


PAIRED = (
    '"{""Run"": ""a"",\n ""Chain"": ""Paired""}"\n'
    "locus_heavy,v_call_heavy,junction_aa_heavy,Redundancy_heavy,note,tnf_alpha,"
    "locus_light,v_call_light,junction_aa_light,Redundancy_light\n"
    "H,IGHV1-2*02,CARDYW,2.0,x,5,K,IGKV1-5*01,CQQYF,3\n"
    "H,IGHV3-23*01,CAKW,1,y,6,L,IGLV2-14*01,CSSYF,1\n"
)


@pytest.mark.parametrize("change", [str, lambda text: text.replace("_heavy", " Heavy")])
def test_paired_chains_become_a_row_each(change):
    names = "cell_id", "v_call", "junction_aa", "duplicate_count", "note", "tnf_alpha"
    assert [[row[name] for name in names] for row in read(change(PAIRED))] == [
        ["1", "IGHV1-2*02", "CARDYW", "2", "x", "5"],
        ["2", "IGHV3-23*01", "CAKW", "1", "y", "6"],
        ["1", "IGKV1-5*01", "CQQYF", "3", "x", "5"],
        ["2", "IGLV2-14*01", "CSSYF", "1", "y", "6"],
    ]


def test_paired_chains_do_not_share_a_network():
    path = write("paired.csv", PAIRED)
    assert "several loci" in vdjflow("network", "--reads", path, status=1).stderr
    assert column(rows("filter", "--reads", path, "--locus", "IGK"), "junction_aa") == ["CQQYF"]


def test_a_table_with_a_chain_of_its_own_or_a_chosen_one_keeps_its_rows():
    (row,) = read("junction_aa,junction_aa_light\nCARDYW,CQQYF\n")
    assert (row["junction_aa"], row["junction_aa_light"]) == ("CARDYW", "CQQYF")
    chosen = read(PAIRED, "--columns", "junction_aa=junction_aa_light")
    assert column(chosen, "junction_aa") == ["CQQYF", "CSSYF"]
    assert column(read(PAIRED, "--columns", "clone_id=note"), "clone_id") == ["x", "y", "x", "y"]


def test_the_columns_setting_maps_an_unknown_table():
    text = "CDR3b,n\nCASSF,4\n"
    assert "'columns'" in read(text, status=1)
    (row,) = read(text, "--columns", "junction_aa=CDR3b", "--columns", "duplicate_count=n")
    assert (row["junction_aa"], row["duplicate_count"]) == ("CASSF", "4")


BROKEN = {
    "truncated gzip": (gzip.compress(AIRR.encode())[:-6], "a.tsv:4: the gzip data ends early"),
    "gzip cut as a block fills": (
        gzip.compress(b"CARDYFW\n" * 8192)[:-8],
        "a.tsv:8193: the gzip data ends early",
    ),
    "rows after the gzip data": (gzip.compress(AIRR.encode()) + b"c\tTGT\n", "is damaged"),
    "damaged gzip": (gzip.compress(AIRR.encode())[:-8] + bytes(8), "gzip data is damaged"),
    "short row": (AIRR + "c\tTGT\n", "a.tsv:4: the row has 2 cells, but the header has 5"),
    "long row": (AIRR.replace("\t12", "\t12\tx"), "a.tsv:2: the row has 6 cells"),
    "open quote": (AIRR.replace("\na", '\n"a'), "a.tsv:2: a double quote"),
    "binary": (b"PK\3\4\0\0\xff", "a.tsv:1: this is not UTF-8 text"),
    "utf-16": (AIRR.encode("utf-16"), "a.tsv:1: this is not UTF-8 text"),
    "empty": ("", "a.tsv:1: the file holds no reads"),
    "two files joined": (AIRR + AIRR, "a.tsv:4: the header is repeated"),
    "totals": (AIRR + "Total\t\t\t\t15\n", "a.tsv:4: this is a row of totals"),
    "negative count": (AIRR.replace("\t3", "\t-3"), "a.tsv:3: duplicate_count is -3"),
    "count with a comma": (AIRR.replace("\t12", "\t1,200"), "a.tsv:2: '1,200'"),
    "fractional count": (AIRR.replace("\t12", "\t1.25"), "a.tsv:2: duplicate_count is 1.25"),
    "cut FASTQ": ("@a\nACGT\n+\nIIII\n@b\nACGT\n+\nII", "a.tsv:5: this FASTQ record"),
    "cdr3 without anchors": ("cdr3_aa\nARDY\n", "lacks the conserved Cys"),
    "list with a heading": ("Peptide\nCARDYW\n", "a.tsv:1: 'Peptide' looks like a heading"),
    "too many columns": ("junction" + "\t" * 10_000 + "\n", "limit of 10000"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_file_gets_its_line_and_leaves_no_result(fault):
    content, message = BROKEN[fault]
    write("good.tsv", AIRR)
    assert message in read(content, "--files", "good.tsv", "--output", "out", status=1)
    assert results("out") == {}


def test_the_limit_on_a_line():
    endless = gzip.compress(b"junction\n") + gzip.compress(b"A" * (1 << 20)) * 4096
    assert "a.tsv:2: the line is longer than the limit of 64 MB" in read(endless, status=1)


def test_the_limit_on_a_read():
    good = rows("generate", "--model", model_folder(), "--count", 1)[0]["sequence"]
    write("a.fa", fasta({"longest": good.rjust(20_000, "A"), "longer": good.rjust(20_001, "A")}))
    found = rows("annotate", "--reads", "a.fa", "--model", "toy")
    assert column(found, "status") == ["ok", "longer than 20,000 bases"]


def test_a_sheet_reports_all_its_faults_before_any_work():
    write("a.tsv", AIRR)
    write("sheet.tsv", SHEET + "d1\ta.tsv\ts3\nd4\tgone.tsv\ts4\n\ta.tsv\ts5\n")
    log = vdjflow("read", "--samples", "sheet.tsv", "--output", "out", status=2).stderr
    assert "sheet.tsv:4: the sample_id 'd1' is also that of sheet.tsv:2" in log
    assert "sheet.tsv:5: there is no file" in log and "sheet.tsv:6: the row has no sample_id" in log
    assert not Path("out").exists()


def test_mixed_loci_reach_neither_a_network_nor_a_model_silently():
    reads = rows("generate", "--model", model_folder(), "--count", 30, "--productive")
    reads[0] |= {"v_call": "IGKV1-5", "j_call": "IGKJ1"}
    write_rows("a.tsv", reads, ["junction", "v_call", "j_call"])
    log = vdjflow("network", "--reads", "a.tsv", status=1).stderr
    assert "several loci (1 IGK, 29 IGH)" in log
    assert "1 another locus" in vdjflow("infer", "--reads", "a.tsv", "--model", "toy").stderr


def test_a_short_read_is_not_given_to_a_distant_relative_of_its_missing_gene():
    (truth,) = rows("generate", "--model", model_folder(), "--count", 1, "--v", "IGHV1-2")
    bases = list(truth["sequence"][len(ALLELES["IGHV1-2*02"]) - 70 :][:120])
    for at in 3, 12, 21, 30, 39:
        bases[at] = "A" if bases[at] != "A" else "C"
    write_rows("a.tsv", [{"sequence": "".join(bases), "v_call": v} for v in ("IGHV1-2", "IGHV9")])
    found = rows("annotate", "--reads", "a.tsv", "--model", "toy")
    assert column(found, "status") == ["ok", "unknown V gene"]


def test_sample_ids_stay_inside_the_output_folder():
    write_rows("a.tsv", rows("generate", "--model", model_folder(), "--count", 5), ["sequence"])
    ids = ["..", ".", "../../up", str(Path("absolute").resolve()), "a/b", "a_b", "index.tsv"]
    write_rows("sheet.tsv", [{"sample_id": name, "filename": "a.tsv"} for name in ids])
    write(
        "a.cfg",
        'steps = { r = { plugin = "read"; samples = "sheet.tsv"; };\n'
        'fit = { plugin = "infer"; reads = "@r"; model = "toy"; iterations = 1; }; };',
    )
    vdjflow("run", "a.cfg", "--output", "deep/down/out")
    saved = list(Path().rglob("vdjflow.tsv"))
    assert [path.parent.parent for path in saved] == [Path("deep/down/out/fit.models")] * len(ids)
    assert column(rows("model", "--from", "deep/down/out/fit.models"), "sample_id") == ids


def test_formulas_stay_text_and_read_back():
    notes = ["=1+1", "+SUM(A1)", "-A1", "@A1", "'=1", "-5"]
    write_rows("a.tsv", [{"junction_aa": "CAW", "=note": note} for note in notes])
    vdjflow("read", "--files", "a.tsv", "--output", "out")
    saved = table("out/read.reads.tsv")
    assert column(saved, "'=note") == ["'" + note for note in notes[:-1]] + ["-5"]
    assert rows("read", "--files", "out/read.reads.tsv") == saved


def test_umi_count_is_the_count_when_airr_has_no_other():
    write("a.tsv", "junction_aa\tduplicate_count\tumi_count\nCARW\t\t7\n")
    write("b.tsv", "junction_aa\tduplicate_count\tumi_count\nCARW\t90\t7\n")
    found = rows("read", "--files", "a.tsv", "--files", "b.tsv")
    assert [row["duplicate_count"] for row in found] == ["7", "90"]
