"""Third-party plugins: building them against the public headers, and loading bad ones."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from driver import BUILD, ENVIRONMENT, SOURCE, rows, table, vdjflow, write
from simulated import draw

HEADERS = SOURCE / "framework" / "include"
TEMPLATE = (SOURCE / "config" / "plugin" / "example.c").read_text()


def build(source):
    write("own/own.c", source)
    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = ["-shared", "-fPIC", f"-I{HEADERS}", f"-L{BUILD / '.libs'}"]
    subprocess.run([*compiler, *flags, "own/own.c", "-lvdjflow", "-o", "own/own.so"], check=True)


def test_template_has_settings_help_and_a_cache():
    build(TEMPLATE)
    write("a.txt", "CARYYW\nCARDW\n")
    call = ["example", "--plugin-path", "own", "--reads", "a.txt"]
    assert [row["count"] for row in rows(*call)] == ["2", "0"]
    assert "one letter" in vdjflow(*call, "--residue", "YY", status=2).stderr
    assert "--residue" in vdjflow("help", "example", env={"VDJFLOW_PLUGIN_PATH": "own"}).stdout
    vdjflow(*call, "--output", "o")
    assert "example: reused" in vdjflow(*call, "--output", "o").stderr
    build(TEMPLATE.replace("count += ", "count -= "))
    assert "the plugin" in vdjflow(*call, "--output", "o").stderr
    assert "-2" in Path("o/example.residues.tsv").read_text()


def test_plugin_reads_a_model_with_the_public_api():
    build("""#include <vdjflow/vdjflow.h>
    static bool run(vf_call *call, vf_error *error) {
        const vf_list use = vf_get_list(vf_table_find(vf_input(call, "model"), "p_v"), 0);
        double total = 0;
        for (size_t i = 0; i < use.count; i++) total += vf_list_floats(use)[i];
        vf_table *result = vf_table_new();
        vf_add_float(vf_table_add(result, "total", VF_FLOAT), total);
        vf_publish(call, "totals", result);
        return true;
    }
    const vf_plugin vdjflow_plugin = {VF_ABI_VERSION, "total", "Sum", .run = run,
        .inputs = (const vf_input_port[]){{"model", "models"}, {0}},
        .outputs = (const vf_output_port[]){{"totals", "totals"}, {0}}};""")
    [row] = rows("total", "--plugin-path", "own", "--model", "igor:human_TRB")
    assert float(row["total"]) == pytest.approx(1)


def test_a_distinct_read_is_aligned_once_however_many_replicates_hold_it():
    """The plugin shows where each row's alignment is in memory, and takes its bases away."""
    build("""#include <vdjflow/vdjflow.h>
    static bool run(vf_call *call, vf_error *error) {
        vf_table *reads = vf_table_copy(vf_input(call, "reads"));
        vf_table *places = vf_table_new();
        vf_table_set(places, "sequence", VF_DATA, vf_column_ref(vf_table_find(reads, "sequence")));
        vf_column *at = vf_table_add(places, "address", VF_INT);
        for (size_t i = 0; i < vf_table_width(reads); i++)
            if (strstr(vf_table_name(reads, i), ".alignment"))
                for (size_t row = 0; row < vf_table_rows(reads); row++)
                    vf_add_int(at, (int64_t)vf_get_text(vf_table_column(reads, i), row).data);
        vf_table_remove(reads, "sequence");
        vf_publish(call, "reads", reads);
        vf_publish(call, "places", places);
        return true;
    }
    const vf_plugin vdjflow_plugin = {VF_ABI_VERSION, "blind", "Hide", .run = run,
        .inputs = (const vf_input_port[]){{"reads", "reads"}, {0}},
        .outputs = (const vf_output_port[]){{"reads", "reads"}, {"places", "places"}, {0}}};""")
    write("a.txt", "\n".join(3 * draw("igor:human_TRB", 100)))
    recipe = """plugin_path = "own";
    steps = {
      parts = { plugin = "replicates"; reads = "a.txt"; model = "igor:human_TRB";
                design = "published"; count = 2; sizes = [100]; };
      blind = { plugin = "blind"; reads = "@parts"; };
      fits = { plugin = "infer"; reads = "@blind"; model = "igor:human_TRB"; iterations = 1; };
    };"""
    vdjflow("run", write("a.cfg", recipe), "--output", "out")
    places = table("out/blind.places.tsv")
    assert len(places) == 600
    assert len({row["address"] for row in places}) == len({row["sequence"] for row in places})
    assert [int(row["reads_used"]) > 95 for row in table("out/fits.fit.tsv")] == [True] * 6


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("= VF_ABI_VERSION", "= VF_ABI_VERSION + 1", "rebuild it"),
        ("vdjflow_plugin", "other", "does not export"),
        ("return true;", "extern bool absent(void); return absent();", "undefined symbol"),
        ('.name = "example"', '.name = "network"', "is taken by"),
    ],
)
def test_bad_plugin_is_named_and_the_rest_load(old, new, cause):
    build(TEMPLATE.replace(old, new))
    done = vdjflow("plugins", env={"VDJFLOW_PLUGIN_PATH": "own"})
    assert "own/own.so" in done.stderr and cause in done.stderr
    assert "infer" in done.stdout


def test_reads_are_refused_when_their_loader_did_not_load():
    Path("lib").mkdir()
    for library in (BUILD / ".libs").glob("libvdjflow.so*"):
        shutil.copy(library, "lib")
    write("lib/vdjflow-plugins/read.so", "broken")
    shutil.copy(BUILD / "plugins" / ".libs" / "network.so", "lib/vdjflow-plugins")
    words = ["network", "--reads", write("a.tsv", "junction_aa\nCARW\n")]
    search = f"{Path('lib').resolve()}:{ENVIRONMENT['LD_LIBRARY_PATH']}"
    done = vdjflow(*words, env={"LD_LIBRARY_PATH": search}, status=2)
    assert "read.so is not loaded" in done.stderr and "a.tsv cannot be read" in done.stderr


def test_working_directory_is_not_scanned(monkeypatch):
    build(TEMPLATE)
    monkeypatch.chdir("own")
    assert "residue" not in vdjflow("plugins", env={"VDJFLOW_PLUGIN_PATH": ":"}).stdout


def test_headers_are_cplusplus():
    write("all.cpp", "".join(f"#include <vdjflow/{h.name}>\n" for h in HEADERS.glob("*/*.h")))
    flags = ["-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{HEADERS}"]
    assert subprocess.run(["c++", *flags, "all.cpp"]).returncode == 0
