"""The whole config is checked before any work, and each problem has its file and line."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from driver import ENVIRONMENT, RECIPES, command, rows, table, vdjflow, write

GRAPH = 'g = { plugin = "random_graph"; family = "erdos_renyi"; size = 10; };'


def config(*steps, top=""):
    return write("a.cfg", f"{top}\nsteps = {{\n" + "\n".join(steps) + "\n};\n")


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ('x = { plugin = "netwrok"; };', ["netwrok", "network"]),
        ('x = { plugin = "centrality"; nodes = "@g"; edges = "@g"; measure = 1; };', ["measures"]),
        ('x = { plugin = "centrality"; nodes = "@g"; };', ["needs the input 'edges'"]),
        ('x = { plugin = "centrality"; nodes = "@gg"; edges = "@g"; };', ["gg"]),
        ('x = { plugin = "centrality"; nodes = "g"; edges = "@g"; };', ['"@g"']),
        ('x = { plugin = "network"; reads = "@g"; };', ["kind reads"]),
        ('x = { plugin = "network"; reads = "absent.tsv"; };', ["absent.tsv"]),
        ('x = { plugin = "filter"; reads = "@x"; };', ["cycle"]),
        ('x = { plugin = "random_graph"; family = "erdos"; size = 5; };', ["erdos_renyi"]),
        ('x = { plugin = "random_graph"; family = "exponential"; size = "5"; };', ["integer"]),
        ('x = { plugin = "random_graph"; family = "exponential"; size = 2.5; };', ["integer"]),
        ('x = { plugin = "random_graph"; family = "exponential"; size = 0; };', ["from 1 to"]),
        ('x = { plugin = "random_graph"; family = "exponential"; size = 4294967301; };', ["429"]),
        ('x = { plugin = "random_graph"; size = ; };', ["syntax"]),
        ("x = { size = 5; };", ["plugin"]),
    ],
)
def test_problem_names_its_line_before_any_work(step, words):
    message = vdjflow("run", config(GRAPH, step), status=2).stderr
    assert "a.cfg:4" in message
    assert all(word in message for word in words), message
    assert not Path("results").exists()


def test_problems_are_reported_together():
    path = config('x = { plugin = "nope"; };', 'y = { plugin = "infer"; };', top="sede = 1;")
    message = vdjflow("run", path, status=2).stderr
    assert all(f"a.cfg:{line}" in message for line in (1, 3, 4))


def test_steps_come_in_any_order_and_paths_are_relative_to_the_file():
    write("study/cdr3.txt", "CARDYW\nCARDFW\nCWWWWWWW\n")
    write(
        "study/a.cfg",
        """output = "out"; steps = {
        c = { plugin = "centrality"; nodes = "@n"; edges = "@n"; measures = ["degree"]; };
        n = { plugin = "network"; reads = "cdr3.txt"; }; };""",
    )
    vdjflow("run", "study/a.cfg")
    assert sorted(row["degree"] for row in table("study/out/c.nodes.tsv")) == ["0", "1", "1"]


def test_set_overrides_the_file():
    vdjflow("run", config(GRAPH), "--set", "g.size=7")
    assert len(table("results/g.nodes.tsv")) == 7
    assert "size" in vdjflow("run", "a.cfg", "--set", "g.sise=7", status=2).stderr


def test_consumed_reads_are_written_only_on_request():
    write("a.txt", "CARDYW\n")
    network = 'n = { plugin = "network"; reads = "@r"; };'
    vdjflow("run", config('r = { plugin = "read"; files = "a.txt"; };', network))
    assert not Path("results/r.reads.tsv").exists()
    vdjflow("run", "a.cfg", "--set", "r.save=true")
    assert table("results/r.reads.tsv")[0]["junction_aa"] == "CARDYW"


def test_one_step_reads_standard_input_and_prints_its_first_table():
    [edge] = rows("network", "--reads", "-", stdin="CARDYW\nCARDFW\n")
    assert edge["distance"] == "1"


def test_saved_tables_load_as_they_were():
    graph = ["random_graph", "--family", "exponential", "--size", 30, "--replicates", 2]
    vdjflow(*graph, "--output", "o")
    measured = rows(
        "centrality", "--nodes", "o/random_graph.nodes.tsv", "--edges", "o/random_graph.edges.tsv"
    )
    saved = table("o/random_graph.nodes.tsv")
    assert [(r["replicate"], r["degree"]) for r in measured] == [
        (r["replicate"], r["degree"]) for r in saved
    ]


def test_graph_is_dot():
    write('a "b".txt', "CARDYW\n")
    path = config('n = { plugin = "network"; reads = "a \\"b\\".txt"; };')
    dot = vdjflow("graph", path).stdout
    drawn = subprocess.run(["dot", "-Tplain"], input=dot, capture_output=True, text=True)
    assert drawn.returncode == 0 and "edge" in drawn.stdout


def test_init_copies_each_recipe_and_overwrites_nothing():
    names = vdjflow("init").stdout.split()
    assert names == sorted(path.stem for path in RECIPES.glob("*.cfg"))
    vdjflow("init", "demo")
    assert Path("demo.cfg").read_text() == (RECIPES / "demo.cfg").read_text()
    assert "exists" in vdjflow("init", "demo", status=2).stderr


def test_steps_that_served_only_the_example_are_left_out():
    words = ["run", RECIPES / "network.cfg", "--dry-run", "--set", "start.from=igor:absent"]
    assert "absent" in vdjflow(*words, status=2).stderr
    own = ["--set", f"reads.files={write('a.txt', 'CARW')}"]
    steps = vdjflow(*words, *own).stdout
    assert "centrality" in steps and "generate" not in steps and "absent" not in steps
    assert "absent" in vdjflow(*words, *own, "--set", "example.save=true", status=2).stderr


def test_progress_shows_on_a_terminal_only():
    words = ["generate", "--model", "igor:human_TRB", "--count", 20000]
    assert "generating" not in vdjflow(*words).stderr
    screen, terminal = pty.openpty()
    subprocess.run(
        command(*words), env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=terminal, check=True
    )
    os.close(terminal)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    assert re.search(r"generate: generating \d+/20000.*\r\x1b\[Kgenerate: done", shown, re.S)
