"""network and layers, against a textbook edit distance."""

import functools
import itertools
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from driver import has_mpi, results, rows, table, vdjflow, write

RESIDUES = "ACDEFGHIKLMNPQRSTVWY"
SEARCHES = ["hashing", "sweep"]
CPU_FLAGS = {"baseline": None, "avx2": "avx2", "avx512": "avx512bw"}


@pytest.fixture(params=CPU_FLAGS)
def simd(request):
    flag, cpu = CPU_FLAGS[request.param], Path("/proc/cpuinfo")
    if flag and not (cpu.exists() and flag in cpu.read_text().split()):
        pytest.skip(f"this CPU has no {request.param}")
    return {"VDJFLOW_SIMD": request.param}


def levenshtein(strings):
    """Wagner and Fischer's table, a row at a time, from each string to all the earlier ones."""
    lengths = np.array([len(string) for string in strings])
    columns = np.arange(lengths.max() + 1, dtype=np.int16)[:, None]
    symbols = np.array([[*map(ord, s.ljust(lengths.max(), "\0"))] for s in strings]).T.copy()
    distances = np.zeros((len(strings), len(strings)), int)
    for a, string in enumerate(strings):
        row = np.repeat(columns, a, axis=1)
        for i, symbol in enumerate(string, 1):
            row[1:] = np.minimum(row[1:] + 1, row[:-1] + (symbols[:, :a] != ord(symbol)))
            row[0] = i
            row = np.minimum.accumulate(row - columns) + columns
        distances[a, :a] = row[lengths[:a], np.arange(a)]
    return distances + distances.T


def hamming(strings):
    return np.array(
        [[sum(map(str.__ne__, a, b)) if len(a) == len(b) else 99 for b in strings] for a in strings]
    )


def mutate(rng, string, edits, alphabet):
    for _ in range(edits):
        at = rng.randrange(len(string) + 1)
        kept, dropped = rng.choice([(1, 0), (0, 1), (1, 1), (1, 1)])
        string = string[:at] + rng.choice(alphabet) * kept + string[at + dropped :] or string
    return string


def families(seed, lengths, members, edits, alphabet=RESIDUES):
    rng = random.Random(seed)
    founders = ["".join(rng.choices(alphabet, k=length)) for length in lengths]
    strings = [
        mutate(rng, founder, rng.randint(0, edits), alphabet)
        for founder in founders
        for _ in range(members)
    ]
    return rng.sample(strings, len(strings))


def full_blocks():
    """Numbers of strings of one length on either side of the vector widths."""
    rng = random.Random(4)
    return [
        "".join(word)
        for length, count in [(5, 129), (6, 256), (7, 513)]
        for word in rng.sample(list(itertools.product("CDE", repeat=length)), count)
    ]


SETS = {
    "junctions": families(1, [8, 11, 12, 14, 15, 20], 40, 8),
    "short": families(2, [1, 2, 3, 4], 30, 2, "CDE"),
    "runs": ["C" * a + "D" * b + "C" * c for a in (1, 2, 9) for b in range(5) for c in range(8)],
    "word_boundaries": families(3, [7, 8, 16, 31, 32, 63, 64, 65, 127, 128], 8, 4),
    "full_blocks": full_blocks(),
    "long": families(5, [255, 256, 257], 5, 2) + families(6, [512], 6, 9),
}


@functools.cache
def expected(name, metric):
    strings = list(dict.fromkeys(SETS[name]))
    return strings, {"levenshtein": levenshtein, "hamming": hamming}[metric](strings)


def reads(strings, path="reads.tsv", **columns):
    columns = {"junction_aa": strings} | columns
    lines = [columns, *zip(*columns.values(), strict=True)]
    return write(path, "".join("\t".join(map(str, line)) + "\n" for line in lines))


def edges(*words, **options):
    return triples(rows("network", *words, **options))


def triples(found):
    return [(int(row["source"]), int(row["target"]), int(row["distance"])) for row in found]


def within(distances, limit, allowed=True):
    pairs = np.argwhere(np.triu((distances <= limit) & allowed, 1)).tolist()
    return [(a, b, distances[a, b]) for a, b in pairs]


def check_layers(found, distances, limit, allowed=True):
    allowed = allowed & ~np.eye(len(distances), dtype=bool)
    assert f"ld{limit + 1}" not in found[0]
    for layer in range(1, limit + 1):
        degrees = ((distances == layer) & allowed).sum(axis=1)
        assert [int(row[f"ld{layer}"]) for row in found] == degrees.tolist()


def test_the_textbook_distance():
    assert levenshtein(["kitten", "sitting", "k"]).tolist() == [[0, 3, 5], [3, 0, 7], [5, 7, 0]]


@pytest.mark.parametrize("metric", ["levenshtein", "hamming"])
@pytest.mark.parametrize("name", SETS)
def test_hashing(name, metric):
    words = ["--reads", reads(SETS[name]), "--metric", metric, "--search", "hashing"]
    for limit in (1, 2):
        assert edges(*words, "--max-distance", limit) == within(expected(name, metric)[1], limit)


@pytest.mark.parametrize("metric", ["levenshtein", "hamming"])
@pytest.mark.parametrize("name", SETS)
def test_sweep_and_layers(name, metric, simd):
    strings, distances = expected(name, metric)
    words = ["--reads", reads(SETS[name]), "--metric", metric]
    for limit in (1, 2) if name == "full_blocks" else (1, 2, 3, 12):
        found = edges(*words, "--search", "sweep", "--max-distance", limit, env=simd)
        assert found == within(distances, limit)
    found = rows("layers", *words, env=simd)
    assert [row["junction_aa"] for row in found] == strings
    check_layers(found, distances, 12)


@pytest.mark.parametrize("limit", range(1, 13))
def test_every_distance(limit):
    distances = expected("junctions", "levenshtein")[1]
    words = ["--reads", reads(SETS["junctions"]), "--max-distance", limit]
    assert (distances == limit).any()
    assert edges(*words) == within(distances, limit)
    check_layers(rows("layers", *words), distances, limit)


def test_hashing_agrees_with_the_sweep_on_many_strings():
    words = ["--reads", reads(families(7, [9, 10, 11, 12] * 300, 25, 6)), "--max-distance"]
    for limit in (1, 2):
        found = [vdjflow("network", *words, limit, "--search", how).stdout for how in SEARCHES]
        assert found[0].count("\n") > 5000
        assert found[0] == found[1]


@pytest.mark.parametrize("search", SEARCHES)
def test_the_longest_strings(search):
    longest = "".join(random.Random(8).choices("CDEF", k=2000))
    path = reads([longest, longest[:-1] + "W", longest[1:]])
    assert edges("--reads", path, "--search", search) == [(0, 1, 1), (0, 2, 1)]


def test_a_longer_string_is_refused():
    message = vdjflow("network", "--reads", reads(["CASSF", "C" * 2001]), status=1).stderr
    assert "reads.tsv:3" in message and "the limit is 2000" in message


def test_wrong_calls():
    path = reads(["CASSF"])
    vdjflow("network", "--reads", path, "--max-distance", 13, status=2)
    vdjflow("network", "--reads", path, "--max-distance", 3, "--search", "hashing", status=2)
    vdjflow("network", "--reads", path, "--pooled", path, status=2)
    assert "v_call" in vdjflow("network", "--reads", path, "--same", "v", status=1).stderr
    assert "'other'" in vdjflow("layers", "--reads", path, "--column", "other", status=1).stderr


def test_repeats_collapse_and_broken_junctions_are_counted():
    strings = ["CASSF", "CAS*F", "CATSF", "CASSF", "", "CA_SF", "CWWWWF"]
    path = reads(strings, duplicate_count=range(1, 8))
    vdjflow("network", "--reads", path, "--output", "out")
    assert [
        (row["node"], row["junction_aa"], row["duplicate_count"], row["degree"])
        for row in table("out/network.nodes.tsv")
    ] == [("0", "CASSF", "5", "1"), ("1", "CATSF", "3", "1"), ("2", "CWWWWF", "7", "0")]
    counts = dict(list(row.values())[-2:] for row in table("out/network.counts.tsv"))
    assert counts["nodes"] == "3"
    for outcome in ("repeats of a node", "empty", "with a stop", "with a frameshift"):
        assert counts[outcome] == "1"


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(("column", "alphabet"), [("junction", "ACGT"), ("note", "aAé*β語")])
def test_other_columns(column, alphabet, search):
    strings = list(dict.fromkeys(families(9, [6, 30, 45], 20, 3, alphabet)))
    path = reads(["CASSF"] * len(strings), **{column: strings})
    found = edges("--reads", path, "--column", column, "--max-distance", 2, "--search", search)
    assert found == within(levenshtein(strings), 2)


@pytest.mark.parametrize("same", [["v"], ["j"], ["length"], ["v", "j", "length"]])
def test_same(same):
    rng, strings = random.Random(10), families(10, [6, 7], 80, 2)
    v_calls = rng.choices(["IGHV1-2*01", "IGHV1-2*02", "IGHV3-7*01"], k=len(strings))
    j_calls = rng.choices(["IGHJ4*01", "IGHJ6*01"], k=len(strings))
    traits = {"v": [v[:-3] for v in v_calls], "j": j_calls, "length": map(len, strings)}
    nodes = list(dict.fromkeys(zip(strings, *(traits[what] for what in same), strict=True)))
    allowed = np.array([[a[1:] == b[1:] for b in nodes] for a in nodes])
    distances = levenshtein([node[0] for node in nodes])
    words = ["--reads", reads(strings, v_call=v_calls, j_call=j_calls), "--max-distance", 2]
    words += [word for what in same for word in ("--same", what)]
    for search in SEARCHES:
        assert edges(*words, "--search", search) == within(distances, 2, allowed)
    check_layers(rows("layers", *words), distances, 2, allowed)


@pytest.mark.parametrize("metric", [levenshtein, hamming])
def test_against(metric):
    strings = families(11, [2, 6, 7], 60, 2)
    first, second = (list(dict.fromkeys(part)) for part in (strings[:70], strings[70:]))
    assert set(first) & set(second)
    sides = np.arange(len(first + second)) < len(first)
    distances, allowed = metric(first + second), sides[:, None] != sides
    words = ["--reads", reads(first), "--against", reads(second, "other.tsv")]
    words += ["--metric", metric.__name__]
    for search, limit in itertools.product(SEARCHES, (1, 2)):
        found = edges(*words, "--search", search, "--max-distance", limit)
        assert found == within(distances, limit, allowed)
    found = rows("layers", *words)
    assert [row["set"] for row in found] == ["reads"] * len(first) + ["against"] * len(second)
    check_layers(found, distances, 12, allowed)


@pytest.mark.parametrize("search", SEARCHES)
def test_against_with_an_empty_side(search):
    full, empty = reads(["CASSF", "CATSF"]), reads(["CA*F"], "empty.tsv")
    assert edges("--reads", full, "--against", empty, "--search", search) == []
    assert edges("--reads", empty, "--against", full, "--search", search) == []


def test_samples_apart_and_pooled():
    strings = families(12, [6, 7], 60, 2)
    samples = {"a": strings[:50], "b": strings[50:]}
    paths = [reads(own, f"{name}.tsv") for name, own in samples.items()]
    found = rows("network", "--reads", paths[0], "--reads", paths[1])
    for name, own in samples.items():
        assert triples(row for row in found if row["sample_id"] == name) == within(
            levenshtein(list(dict.fromkeys(own))), 1
        )
    words = ["--pooled", paths[0], "--pooled", paths[1], "--max-distance", 1]
    vdjflow("network", *words, "--output", "out")
    distances = levenshtein(list(dict.fromkeys(strings)))
    assert triples(table("out/network.edges.tsv")) == within(distances, 1)
    assert {
        row["junction_aa"]: int(row["samples"]) for row in table("out/network.nodes.tsv")
    } == Counter(string for own in samples.values() for string in set(own))
    check_layers(rows("layers", *words), distances, 1)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(("strings", "nodes"), [(["CA*F"], 0), (["CASSF"], 1), (["CF", "WWWW"], 2)])
def test_without_edges(strings, nodes, search):
    vdjflow("network", "--reads", reads(strings), "--search", search, "--output", "out")
    assert table("out/network.edges.tsv") == []
    assert [row["degree"] for row in table("out/network.nodes.tsv")] == ["0"] * nodes
    assert [row["ld1"] for row in rows("layers", "--reads", "reads.tsv")] == ["0"] * nodes


def test_too_many_edges_are_foreseen():
    exact = len(within(expected("full_blocks", "levenshtein")[1], 3))
    words = ["network", "--reads", reads(SETS["full_blocks"]), "--max-distance", 3]
    message = vdjflow(*words, "--max-memory", 0.0005, status=1).stderr
    assert "layers" in message
    assert float(message.split("about ")[1].split()[0]) == pytest.approx(exact, rel=0.1)
    assert vdjflow(*words, "--max-memory", 0.01).stdout.count("\n") == exact + 1


@pytest.mark.parametrize("words", [["layers"], *(["network", "--search", s] for s in SEARCHES)])
def test_threads_and_ranks_change_nothing(words):
    words = [*words, "--reads", reads(families(13, range(5, 35), 200, 5))]
    vdjflow(*words, "--threads", 1, "--output", "one")
    vdjflow(*words, "--threads", 3, "--output", "many", ranks=2 if has_mpi() else 1)
    assert results("one") == results("many") != {}
