"""An installed copy works alone: the demo, a new plugin, and the commands that the manual shows."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from driver import BUILD, SOURCE, table, vdjflow

pytestmark = pytest.mark.installation


def make(target, root):
    environment = {key: value for key, value in os.environ.items() if "MAKE" not in key}
    words = ["make", "-s", "-C", BUILD, target, f"DESTDIR={root}"]
    done = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def shell(script, environment):
    done = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, script + done.stderr
    return done.stdout


def test_installed_copy(tmp_path):
    root = tmp_path / "root"
    make("install", root)
    [program] = root.glob("**/bin/vdjflow")
    [description] = root.glob("**/vdjflow.pc")
    environment = {
        "PATH": f"{program.parent}:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": str(description.parent.parent),
        "PKG_CONFIG_SYSROOT_DIR": str(root),
    }
    for page in ("tutorial.md", "plugins.md"):
        blocks = re.findall(r"```sh\n(.*?)```", (SOURCE / "doc" / page).read_text(), re.S)
        shell("".join(blocks), environment)
    assert len(table("verdict/test.tests.tsv")) == 3
    assert Path("tyrosines/results/residues.residues.tsv").exists()

    [completion] = root.glob("**/completions/vdjflow")
    typed = "COMP_WORDS=(vdjflow network --max-d); COMP_CWORD=2; _vdjflow; echo $COMPREPLY"
    assert shell(f"set +e; . {completion}; {typed}", environment) == "--max-distance\n"

    make("uninstall", root)
    assert [path for path in root.rglob("*") if not path.is_dir()] == []


def test_reference_page_is_current():
    assert (SOURCE / "doc" / "reference.md").read_text() == vdjflow("help", "--markdown").stdout
