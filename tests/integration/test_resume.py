"""The cache, the output folder's lock, and what a run records."""

import fcntl
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from driver import ENVIRONMENT, command, results, table, vdjflow, write

CONFIG = """steps = {
  reads = { plugin = "read"; samples = "sheet.tsv"; };
  fits  = { plugin = "infer"; reads = "@reads"; model = "igor:human_TRB"; iterations = 2; };
  jsd   = { plugin = "jsd"; models = "@fits"; };
  net   = { plugin = "network"; reads = "@reads"; };
};"""


def simulate(name, seed):
    words = ["generate", "--model", "igor:human_TRB", "--count", 300, "--seed", seed]
    write(f"{name}.tsv", vdjflow(*words).stdout)


def sheet(*names):
    write("sheet.tsv", "sample_id\tfilename\n" + "".join(f"{n}\t{n}.tsv\n" for n in names))


@pytest.fixture(autouse=True)
def study(_own_folder):
    simulate("a", 1)
    simulate("b", 2)
    sheet("a", "b")
    write("a.cfg", CONFIG)


def run(*words, **options):
    return vdjflow("run", "a.cfg", *words, **options).stderr


def reused():
    return {row["step"] for row in table("results/run.steps.tsv") if row["reused"][0] in "Tt"}


def equals_a_fresh_run(*words):
    run("--output", "fresh", *words)
    return results("results") == results("fresh")


def test_unchanged_rerun_reuses_everything():
    run()
    before = results("results")
    assert run().count(": reused") == 4
    assert results("results") == before


def test_changed_setting_reruns_its_step_and_those_after():
    run()
    change = ["--set", "fits.iterations=3"]
    plan = vdjflow("run", "a.cfg", "--dry-run", *change).stdout
    assert "fits would run, because its settings changed" in plan
    assert "jsd would run, because it reads from fits" in plan
    assert "net would be reused" in plan
    assert "because its settings changed" in run(*change)
    assert "net" in reused() and not {"fits", "jsd"} & reused()
    assert equals_a_fresh_run(*change)


def test_added_sample_is_the_only_one_fitted():
    run()
    simulate("c", 3)
    sheet("c", "a", "b")
    assert "with 2 of 3 groups reused" in run().split("fits: done")[1].splitlines()[0]
    assert equals_a_fresh_run()


def test_file_that_a_sheet_names_is_watched():
    run()
    simulate("b", 9)
    assert "b.tsv changed" in run()
    assert equals_a_fresh_run()


def test_damaged_entries_and_results_are_made_again():
    run()
    for entry in Path("results/.vdjflow/cache").glob("*/*"):
        data = bytearray(entry.read_bytes())
        data[len(data) // 2] ^= 1
        entry.write_bytes(data)
    Path("results/jsd.distances.tsv").unlink()
    assert "jsd.distances.tsv is missing" in run()
    assert equals_a_fresh_run()


def test_earlier_results_cannot_pass_for_current_ones():
    run()
    own = write("results/fits.models/notes.txt", "mine")
    edges = Path("results/net.edges.tsv").read_bytes()
    write("a.cfg", CONFIG.replace("net   =", "graph ="))
    sheet("a")
    run()
    assert not Path("results/net.edges.tsv").exists()
    assert not Path("results/fits.models/b").exists()
    assert Path("results/superseded/net.edges.tsv").read_bytes() == edges
    assert own.read_text() == "mine"


def test_failed_run_leaves_no_outdated_result():
    run()
    write("b.tsv", "sequence\tjunction\nACGT\tA\tB\n")
    run(status=1)
    assert not Path("results/jsd.distances.tsv").exists()


def test_edited_result_is_kept():
    run()
    write("results/jsd.distances.tsv", "my notes")
    run()
    assert Path("results/superseded/jsd.distances.tsv").read_text() == "my notes"


def test_commands_share_a_folder_and_may_read_their_own_result():
    vdjflow("filter", "--reads", "a.tsv", "--output", "o")
    vdjflow("network", "--reads", "o/filter.reads.tsv", "--output", "o")
    vdjflow("filter", "--reads", "o/filter.reads.tsv", "--frame", "productive", "--output", "o")
    assert 0 < len(table("o/filter.reads.tsv")) < 300
    assert Path("o/network.nodes.tsv").exists()


def test_standard_input_is_never_taken_from_the_cache():
    for text in ("CARDYW\n", "CARDYW\nCARDFW\n"):
        vdjflow("network", "--reads", "-", "--output", "o", stdin=text)
        assert len(table("o/network.nodes.tsv")) == text.count("\n")


def test_clean_drops_the_cache_alone():
    run()
    before = results("results")
    vdjflow("clean")
    assert results("results") == before
    assert "reused" not in run()
    vdjflow("clean", ".", status=2)


def test_two_runs_cannot_share_a_folder():
    run()
    with open("results/.vdjflow/lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run is using results" in run(status=1)


def test_refused_write_is_a_clear_error_and_leaves_no_part():
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    words = command("filter", "--reads", "a.tsv", "--output", "o")
    done = subprocess.run(words, env=ENVIRONMENT, capture_output=True, preexec_fn=limit_files)
    assert done.returncode == 1 and b"cannot write" in done.stderr
    assert not results("o") and not list(Path("o").rglob(".vdjflow-*"))


def test_resolved_config_reruns_from_anywhere(monkeypatch):
    run("--set", "net.max_distance=2", "--seed", 5)
    resolved = Path("results/run.resolved.cfg").resolve()
    assert "tolerance = 0.001;" in resolved.read_text()
    hashed = {Path(row["file"]).name for row in table("results/run.inputs.tsv")}
    assert {"a.tsv", "b.tsv", "sheet.tsv", "infer.so"} <= hashed
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    vdjflow("run", resolved, "--output", "again")
    assert results("again") == results("../results")


def test_killed_runs_resume_to_the_same_tables():
    start = time.monotonic()
    run("--output", "whole")
    duration, moments = time.monotonic() - start, random.Random(1)
    for attempt in range(20):
        folder = f"killed{attempt // 2}"
        words = command("run", "a.cfg", "--output", folder)
        with subprocess.Popen(words, env=ENVIRONMENT, stderr=subprocess.DEVNULL) as process:
            time.sleep(moments.uniform(0, duration))
            process.kill()
        if attempt % 2:
            run("--output", folder)
            assert results(folder) == results("whole")
            assert not list(Path(folder).glob(".vdjflow-*"))
