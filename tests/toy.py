"""A made-up locus and a model of it, small enough to reason about, for tests and fuzzers."""

import itertools
import random

from driver import write


def _body(seed, codons):
    """Open-frame bases that differ from gene to gene."""
    draw = random.Random(seed)
    return "".join(
        draw.choice("ACG") + draw.choice("ACGT") + draw.choice("ACGT") for _ in range(codons)
    )


V_END = "GACACGGCCGTGTATTACTGTGCGAGAGA"  # D T A V Y Y C A R
V_ANCHOR = 3 * 30 + 18
J_ANCHOR = 14
ALLELES = {
    "IGHV1-2*02": _body(1, 30) + V_END,
    "IGHV3-23*01": _body(2, 30) + V_END[:-5] + "AAAGA",
    "IGHD1-1*01": "GGTACAACTGGAAC",
    "IGHJ4*02": "ACTACTTTGACTACTGGGGCCAGGGAACCCTGGTCACCGTCTCCTCAG",
    "IGHJ5*02": "ACTGGTTCGACCCCTGGGGCCAAGGAACAATGGTCACCGTCTCTTCAG",
}


def fasta(records):
    return "".join(f">{name}\n{sequence}\n" for name, sequence in records.items())


def reverse_complement(bases):
    return bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


def model_files(with_d=True, alleles=ALLELES):
    """IGoR's files of a uniform model, by name."""
    genes = {
        part: {name: bases for name, bases in alleles.items() if name[3] == part} for part in "VDJ"
    }
    choices = {part: [f"{n};{s}" for n, s in genes[part].items()] for part in genes}
    cuts, lengths, plain = range(-1, 4), range(8), "Undefined_side"
    events = {
        "v_choice": (f"GeneChoice;V_gene;{plain}", choices["V"], []),
        "j_choice": (f"GeneChoice;J_gene;{plain}", choices["J"], ["v_choice"]),
        "v_3_del": ("Deletion;V_gene;Three_prime", cuts, ["v_choice"]),
        "j_5_del": ("Deletion;J_gene;Five_prime", cuts, ["j_choice"]),
    }
    if with_d:
        events |= {
            "d_gene": (f"GeneChoice;D_gene;{plain}", choices["D"], ["j_choice"]),
            "d_5_del": ("Deletion;D_gene;Five_prime", cuts, ["d_gene"]),
            "d_3_del": ("Deletion;D_gene;Three_prime", cuts, ["d_gene", "d_5_del"]),
        }
    for gap in ("VD_genes", "DJ_gene") if with_d else ("VJ_gene",):
        events[f"{gap[:2].lower()}_ins"] = (f"Insertion;{gap};{plain}", lengths, [])
        events[f"{gap[:2].lower()}_dinucl"] = (f"DinucMarkov;{gap};{plain}", "ACGT", [])
    parms, marginals = ["@Event_list"], []
    for name, (title, values, parents) in events.items():
        parms += [f"#{title};1;{name}", *(f"%{value};{i}" for i, value in enumerate(values))]
        width = 16 if "dinucl" in name else len(values)
        sizes = [len(events[parent][1]) for parent in parents]
        marginals += [f"@{name}", f"$Dim[{','.join(map(str, [*sizes, width]))}]"]
        for given in itertools.product(*map(range, sizes)):
            marginals.append("#" + ",".join(map("[{},{}]".format, parents, given)))
            marginals.append("%" + ",".join([str(1 / len(values))] * width))
    parms += ["@Edges", "@ErrorRate", "#SingleErrorRate", "0.001"]
    files = {"model_parms.txt": parms, "model_marginals.txt": marginals}
    for part, anchor in ("V", V_ANCHOR), ("J", J_ANCHOR):
        rows = [f"{name},{anchor},F" for name in genes[part]]
        files[f"{part}_gene_CDR3_anchors.csv"] = ["gene,anchor_index,function", *rows]
    return {name: "\n".join(lines) + "\n" for name, lines in files.items()}


def model_folder(folder="toy", **options):
    for name, text in model_files(**options).items():
        path = write(f"{folder}/{name}", text)
    return path.parent


def translate(bases):
    residues = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"
    code = dict(zip(map("".join, itertools.product("TCAG", repeat=3)), residues, strict=True))
    return "".join(code.get(bases[i : i + 3], "X") for i in range(0, len(bases) - 2, 3))


def write_rows(path, records, columns=None):
    """Dicts as a TSV file, with all their columns or the ones named."""
    columns = columns or list(records[0])
    lines = [columns, *([record[name] for name in columns] for record in records)]
    return write(path, "".join("\t".join(map(str, line)) + "\n" for line in lines))


def numbers(cell):
    return [float(number) for number in cell.split(",")]
