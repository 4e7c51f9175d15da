"""perturb, replicates, jsd, ttest, cohort and diversity, and their recipes."""

import math
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import mean

import numpy
import pytest
from scipy import stats
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import jensenshannon

from driver import rows, table, vdjflow, write
from simulated import IGH, draw, run_recipe, verdict, write_sheet, write_table

TRB = "igor:human_TRB"
IGK = "igor:human_IGK"
ERRORS = ["--error-rate", 0.003]
TERMS = ["genes", "v_deletion", "j_deletion", "d_deletion", "vd_insertion", "dj_insertion"]


def numbers(records, column):
    return [float(record[column]) for record in records]


def perturb(model, *settings, output="changed"):
    """The changed model's folder, and the changes."""
    vdjflow("perturb", "--model", model, *settings, "--output", output)
    [parms] = Path(output, "perturb.models").rglob("model_parms.txt")
    return parms.parent, table(f"{output}/perturb.changes.tsv")


def parameters(model, truth, *settings):
    vdjflow("jsd", "--models", model, "--truth", truth, *settings, "--output", "out")
    return table("out/jsd.parameters.tsv")


def test_perturb_multiplies_and_rescales():
    changed, [change] = perturb(TRB, "--event", "vd_insertion", "--entries", 3, "--factor", 5)
    before = float(change["before"])
    assert float(change["after"]) == pytest.approx(5 * before / (1 + 4 * before))
    for row in parameters(changed, TRB):
        scale = (5 if row["value"] == "3" else 1) / (1 + 4 * before)
        expected = float(row["truth"]) * (scale if row["event"] == "vd_insertion" else 1)
        assert float(row["estimate"]) == pytest.approx(expected, abs=1e-12)
        assert float(row["error"]) == pytest.approx(expected - float(row["truth"]), abs=1e-12)


def test_perturb_takes_the_most_used_pairs():
    changed, changes = perturb(IGH, "--event", "j", "--top", 5, "--factor", 10)
    found = parameters(changed, IGH, "--level", "allele", "--events", "v", "--events", "j")
    v = {row["value"]: float(row["truth"]) for row in found if row["event"] == "v"}
    joint = {
        (r["given"], r["value"]): v[r["given"]] * float(r["truth"]) for r in found if r["given"]
    }
    assert {(c["given"], c["value"]) for c in changes} == set(sorted(joint, key=joint.get)[-5:])


def test_perturb_refuses_an_unknown_gene():
    words = ["--event", "v", "--entries", "TRBV99", "--factor", 2]
    assert "TRBV99" in vdjflow("perturb", "--model", TRB, *words, status=1).stderr


def test_jsd_against_scipy():
    changed, _ = perturb(TRB, "--event", "dj_insertion", "--entries", 0, "--factor", 9)
    lengths = parameters(changed, TRB, "--events", "dj_insertion")
    expected = jensenshannon(numbers(lengths, "truth"), numbers(lengths, "estimate"))
    [pair] = table("out/jsd.distances.tsv")
    assert (pair["relation"], float(pair["jsd"])) == ("truth", pytest.approx(expected))
    [entropy] = table("out/jsd.entropy.tsv")
    bits = stats.entropy(numbers(lengths, "estimate"), base=2)
    assert float(entropy["entropy_dj_insertion"]) == pytest.approx(bits)


@pytest.mark.parametrize(
    ("choice", "terms"), [("all", TERMS), ("v_only", TERMS[:2]), ("v_agnostic", TERMS[2:])]
)
def test_jsd_terms(choice, terms):
    [pair] = rows("jsd", "--models", f"{TRB}_naive_1", "--truth", TRB, "--terms", choice)
    parts = [float(pair[f"jsd_{term}"]) for term in terms]
    assert all(0 < part < math.log(2) for part in parts)
    assert float(pair["jsd"]) == pytest.approx(math.sqrt(sum(parts)))


def test_jsd_sums_alleles_to_genes():
    """Without one allele of a gene, V usage differs by allele and not by gene."""
    genotype = write("genotype.tsv", "allele\nTRBV7-9*01\n")
    vdjflow("restrict_alleles", "--model", TRB, "--genotype", genotype, "--output", "own")
    [parms] = Path("own/restrict_alleles.models").rglob("model_parms.txt")
    for level, differs in (("gene", False), ("allele", True)):
        errors = numbers(parameters(parms.parent, TRB, "--events", "v", "--level", level), "error")
        assert (max(map(abs, errors)) > 1e-9) == differs


def test_jsd_refuses_unequal_depths_and_frame_classes():
    config = """steps = {
      reads = { plugin = "read"; samples = "sheet.tsv"; };
      fits = { plugin = "infer"; reads = "@reads"; model = "igor:human_TRB"; iterations = 1; };
      jsd = { plugin = "jsd"; models = "@fits"; };
    };"""
    for other, reason in (
        (draw(TRB, 200), "replicates"),
        (draw(TRB, 100, "--productive"), "frame"),
    ):
        write_sheet(".", {"a": draw(TRB, 100, seed=2), "b": other})
        done = vdjflow("run", write("run.cfg", config), "--output", "out", status=1)
        assert reason in done.stderr.splitlines()[-1]


def test_blocks_share_no_clone():
    made = rows("generate", "--model", IGH, "--count", 400, "--copies", 3, *ERRORS)
    reads = [{"sequence": row["sequence"], "truth": row["clone_id"]} for row in made]
    blocks = rows("replicates", "--reads", write_table("reads.tsv", reads), "--model", IGH)
    assert len({row["replicate"] for row in blocks}) == 12
    assert 0.97 * len(blocks) < len({row["truth"] for row in blocks}) > 380


@pytest.mark.parametrize(("model", "copies"), [(TRB, 1), (TRB, 3), (IGK, 1)])
def test_calibration(model, copies):
    """A calibrated test fails this for one choice of seeds in 500."""
    found = []
    for seed in range(1, 7):
        a = draw(model, 350, *ERRORS, "--copies", copies, seed=seed)
        b = draw(model, 700, *ERRORS, "--copies", copies, seed=100 + seed)
        found.append(float(verdict(a, b, model, seed=seed)["p_value"]))
    assert sum(p < 0.05 for p in found) <= 2


def test_small_blocks_may_fall_in_another_frame_class():
    a, b = (draw(IGH, 400, *ERRORS, seed=seed) for seed in (2, 3))
    assert verdict(a, b, IGH, {"fits.iterations": 1})["different"] == "F"


def test_power():
    changed, _ = perturb(IGH, "--event", "j", "--top", 5, "--factor", 10)
    test = verdict(draw(IGH, 3000, *ERRORS), draw(changed, 3000, *ERRORS, seed=2), IGH)
    assert float(test["p_adjusted"]) < 0.01 and test["different"] == "T"
    assert float(test["effect_size"]) > 0


def test_too_few_reads():
    sheet = write_sheet(".", {"a": draw(TRB, 100), "b": draw(TRB, 400, seed=2)})
    with pytest.raises(AssertionError, match="exit status 1(?s:.*)300 are needed"):
        run_recipe("compare_samples", {"reads.samples": sheet, "start.from": TRB})


def test_published_design_against_scipy():
    sheet = write_sheet(".", {"a": draw(TRB, 200), "b": draw(TRB, 300, seed=2)})
    settings = {"reads.samples": sheet, "start.from": TRB, "blocks.design": "published"}
    results = run_recipe("compare_samples", settings | {"fits.iterations": 1})
    distances = {
        (r["a_sample_id"], int(r["a_replicate"]), r["b_sample_id"], int(r["b_replicate"])): r["jsd"]
        for r in results("jsd.distances")
    }
    within = [float(distances["a", i, "a", 60 + i]) for i in range(1, 31)]
    between = [float(distances["a", i, "b", i]) for i in range(31, 61)]
    [student] = rows("ttest", "--distances", "results/jsd.distances.tsv", "--method", "student")
    for test, pooled in ((results("test.tests")[0], False), (student, True)):
        expected = stats.ttest_ind(between, within, equal_var=pooled, alternative="greater")
        assert float(test["t"]) == pytest.approx(expected.statistic)
        assert float(test["p_value"]) == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("method", ["bonferroni", "holm", "bh"])
def test_adjustments(method):
    rng = numpy.random.default_rng(1)
    blocks = [(sample, replicate) for sample in "abcd" for replicate in range(1, 9)]
    records = [
        {"a_sample_id": a, "a_replicate": i, "b_sample_id": b, "b_replicate": k}
        | {"jsd": rng.uniform(1, 2) + 0.1 * (a != b)}
        for (a, i), (b, k) in combinations(blocks, 2)
    ]
    tests = rows("ttest", "--distances", write_table("d.tsv", records), "--adjust", method)
    tests.sort(key=lambda test: float(test["p_value"]))
    p = numpy.array(numbers(tests, "p_value"))
    expected = {
        "bonferroni": 6 * p,
        "holm": numpy.maximum.accumulate(p * numpy.arange(6, 0, -1)),
        "bh": stats.false_discovery_control(p),
    }
    assert numbers(tests, "p_adjusted") == pytest.approx(numpy.minimum(1, expected[method]))


def test_cohort_against_scipy():
    rng = numpy.random.default_rng(1)
    carried = [set(rng.choice(30, 12, replace=False)) for _ in range(8)]
    pairs = list(combinations(range(8), 2))
    differences = [len(carried[a] ^ carried[b]) for a, b in pairs]
    twins = numpy.array([a // 2 == b // 2 for a, b in pairs])
    distances = rng.uniform(2, 3, len(pairs)) - twins
    records = [
        {"a_sample_id": f"s{a}", "a_pair_id": a // 2, "b_sample_id": f"s{b}", "b_pair_id": b // 2}
        | {"jsd": distance}
        for (a, b), distance in zip(pairs, distances, strict=True)
    ]
    alleles = [
        {"sample_id": f"s{i}", "gene": "V", "allele": f"V*{n}", "count": 9, "fraction": 1}
        | {"kept": "T" if n in own else "F"}
        for i, own in enumerate(carried)
        for n in range(30)
    ]
    words = [
        "--distances",
        write_table("d.tsv", records),
        "--alleles",
        write_table("a.tsv", alleles),
    ]
    vdjflow("cohort", *words, "--output", "out")
    [tree], [twin], [correlation] = (
        table(f"out/cohort.{name}.tsv") for name in ("tree", "twins", "correlation")
    )
    assert float(tree["height"]) == pytest.approx(linkage(distances, "single")[-1, 2])
    for i in range(0, 8, 2):
        height = f"{distances[pairs.index((i, i + 1))]:g}"
        assert f"('s{i}':{height},'s{i + 1}':{height})" in tree["newick"]
    assert float(twin["mean_twin"]) == pytest.approx(distances[twins].mean())
    assert float(twin["mean_unrelated"]) == pytest.approx(distances[~twins].mean())
    assert float(twin["p_value"]) == pytest.approx(1 / 105, abs=0.004)  # one pairing of 105
    rho = stats.spearmanr(distances, differences).statistic
    assert float(correlation["spearman"]) == pytest.approx(rho)


@pytest.mark.parametrize("counts", [[50, 20, 5, 1, 1], [7], [3, 3, 3]])
def test_diversity(counts):
    reads = [
        {"junction_aa": "C" + "A" * n + "W", "duplicate_count": c} for n, c in enumerate(counts)
    ]
    p = numpy.array(counts) / sum(counts)
    profile = rows("diversity", "--reads", write_table("reads.tsv", reads))
    assert len(profile) == 11
    for row in profile:
        q = float(row["order"])
        hill = math.exp(stats.entropy(p)) if q == 1 else (p**q).sum() ** (1 / (1 - q))
        assert float(row["diversity"]) == pytest.approx(hill)
        assert float(row["evenness"]) == pytest.approx(hill / len(counts))
        assert float(row["evenness"]) <= 1
        assert not any(value.startswith("-") for value in row.values())


def test_normalised_distance_is_one_for_replicates_and_grows_for_others():
    changed, _ = perturb(TRB, "--event", "vd_insertion", "--entries", 0, "--factor", 100)
    # One pair of 200 reads varies by 0.06, so the mean is over ten pairs.
    sources = dict.fromkeys("abdef", TRB) | {"c": changed}
    samples = {n: draw(m, 1100, *ERRORS, seed=ord(n)) for n, m in sources.items()}
    sheet = write_sheet(".", samples, subject_id=["one"] * 5 + ["two"])
    settings = {"reads.samples": sheet, "start.from": TRB, "depths.sizes": "200,1000,5000"}
    results = run_recipe("cohort", settings)
    found = {
        (r["relation"], r["size"]): float(r["mean_distance"]) for r in results("cohort.relations")
    }
    assert [found["same subject", size] for size in ("200", "1000")] == pytest.approx(
        [1, 1], abs=0.1
    )
    assert 1 < found["unrelated", "200"] < found["unrelated", "1000"] - 0.1
    assert [row["status"] != "ok" for row in results("depths.sizes")] == [False] * 12 + [True] * 6
    noise = mean(numbers([r for r in results("noise.distances") if r["size"] == "200"], "jsd"))
    first = results("jsd.distances")[0]
    assert float(first["jsd_normalized"]) == pytest.approx(float(first["jsd"]) / noise)


def test_sensitivity_recipe():
    settings = {"start.from": IGK, "example.count": 2000, "synthetic.sizes": "200,2000"}
    settings |= {"changed.entries": "IGKV3-20 IGKJ1", "changed.factor": 10, "top.top": "1,20"}
    results = run_recipe("sensitivity", settings)
    errors = defaultdict(list)
    for row in results("recovery.parameters"):
        if row["given"] == "IGKV3-20":
            errors[row["size"]].append(abs(float(row["error"])))
    assert mean(errors["2000"]) < min(0.03, mean(errors["200"]))
    shifts = [row for row in results("shift.distances") if row["size"] == "2000"]
    assert [row["relation"] for row in shifts] == ["unrelated", "truth", "truth"]
    assert float(shifts[1]["jsd_normalized"]) < float(shifts[2]["jsd_normalized"])


def test_cohort_of_out_of_frame_reads():
    samples = {name: draw(TRB, 900, seed=ord(name)) for name in "abc"}
    settings = {"reads.samples": write_sheet(".", samples), "start.from": TRB}
    settings |= {"unmutated.frame": "out_of_frame", "depths.sizes": 400}
    results = run_recipe("cohort", settings)
    kept = [row for row in results("unmutated.counts") if row["outcome"] == "kept"]
    assert numbers(kept, "rows") == pytest.approx([600] * 3, abs=50)
    assert mean(numbers(results("jsd.distances"), "jsd_normalized")) == pytest.approx(1, abs=0.15)
    fitted = rows("model", "--from", "results/fits.models")
    assert {row["frame_class"] for row in fitted} == {"nonproductive"}
