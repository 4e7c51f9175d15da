"""Writes the first inputs into FOLDER/TARGET/corpus. Form feeds part the files of one input."""

import gzip
import sys
from pathlib import Path

from driver import RECIPES
from toy import ALLELES, fasta, model_files

JUNCTION = "TGTGCGAGAGATTACTGG"
META = "[table]\nformat=1\nrows=1\ncolumns={}\ntypes={}\nroles={}\n"

TABLES = [
    "sequence_id\tsequence\tjunction\tv_call\tj_call\tproductive\tduplicate_count\tlocus\n"
    f"a\tac..g{JUNCTION}\t{JUNCTION}\tHomsap IGHV1-2*02 F,IGHV1-3*01\tIGHJ4*02\tT\t4.0\tIGH\n",
    "readCount\ttargetSequences\tnSeqCDR3\taaSeqCDR3\tallVHitsWithScore\tbestJGene\n"
    f"7.0\tACGT,{JUNCTION}\t{JUNCTION}\tCAR_DYW\tIGHV3-23*00(21.9),IGHV3-2*00(2)\tIGHJ4\n",
    "nucleotide\taminoAcid\tcount\tcdr3Length\tvIndex\tvGeneName\tvGeneAllele\tvFamilyName\n"
    f"AA{JUNCTION}GG\t\t3\t18\t2\tTCRBV06-02\t1\tTCRBV06\n",
    "barcode,contig_id,chain,v_gene,cdr3,cdr3_nt,umis,productive\n"
    f"A-1,c1,IGK,IGKV1-5,CARDYW,{JUNCTION},2,True\nA-1,c2,IGH,None,None,None,1,None\n",
    f"#count\tcdr3nt\tcdr3aa\tv\tj\n1\t{JUNCTION}\tCA~YW\tTRBV7-2, TRBV7-3\t.\n",
    '"{""Run"": ""a""}"\nsequence,cdr3_aa,Redundancy\nACGT,ARDY,2\n',
    '\ufeffTitle\r\n\r\n"CDR3b";"note"\r\n"CASSF";"two\r\nlines ""x"""\r\n;\r\n',
    "sample_id,filename,subject_id\na,table,s1\nb,table,=1+1\n",
    "sample_id\tn\tp\tb\tl\na\t1\t0.5\tT\t1,2\n\f"
    + META.format(
        "sample_id;n;p;b;l;", "text;integer;number;boolean;integer list;", "key;" + "data;" * 4
    ),
]

SEQUENCES = [
    ">a|DUPCOUNT=3|C_CALL=IGHM|X=\nACGT\nac.gt\n\n>b words\nNNAC\n",
    ";comment\r\n>p\r\nCARDYW\r\n",
    "@a 1:N|CONSCOUNT=2|V_CALL=IGHV1-2*02\nACGT\n+\n@III\n@b\nAC\nGT\n+b\nII\nII\n",
    f'# list\n{JUNCTION}\n"{JUNCTION}"\n',
    "CASS[ST]X{1,3}F\nCAR*YW\n",
    f"seq_index;sequence\n0;{JUNCTION}\n",
]

CONFIGS = [
    '/* c */ seed = 5000000000; x = [0, 0.5,]; // c\nsteps = {\n@include "other.cfg"\n};'
    '\fa = { plugin = "r\\"ead"; on = true; n = (0x1F, -1e6, 2L); }; # c',
    *(path.read_text() for path in sorted(RECIPES.glob("*.cfg"))),
]

MODELS = [
    "\f".join(model_files(with_d=True).values()),
    "\f".join(model_files(with_d=False).values()),
    fasta(ALLELES),
    fasta({f"X1|{name}|Homo sapiens|P|partial in 3'|": "..." + s for name, s in ALLELES.items()}),
]

SEEDS = {"table": TABLES, "sequence": SEQUENCES, "model": MODELS, "config": CONFIGS}

if __name__ == "__main__":
    for target, texts in SEEDS.items():
        corpus = Path(sys.argv[1], target, "corpus")
        corpus.mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(texts):
            (corpus / f"seed{number}").write_bytes(text.encode())
        (corpus / "seed.gz").write_bytes(gzip.compress(texts[0].encode(), mtime=0))
