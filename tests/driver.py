"""Runs the built program and reads its tables, for the tests and the benchmarks."""

import csv
import io
import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("VDJFLOW_BUILD", SOURCE / "build"))
SHARED = Path(os.environ.get("VDJFLOW_SHARED", SOURCE.parent / "shared"))
PROGRAM = BUILD / ".libs" / "vdjflow"
RECIPES = SOURCE / "config"

ENVIRONMENT = os.environ | {
    "LD_LIBRARY_PATH": f"{BUILD / '.libs'}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":"),
    "VDJFLOW_MODEL_PATH": str(SHARED / "data" / "models"),
    "VDJFLOW_SHARED": str(SHARED),
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
}

csv.field_size_limit(1 << 30)


def has_mpi():
    return "#define HAVE_MPI 1" in (BUILD / "config.h").read_text()


def command(*words, ranks=1):
    launcher = ["mpirun", "--oversubscribe", "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, str(PROGRAM), *map(str, words)]


def vdjflow(*words, status=0, stdin=None, ranks=1, env=None):
    """Runs the program, checks its exit status and returns the finished process."""
    environment = ENVIRONMENT | (env or {})
    if ranks > 1:  # Open MPI keeps what it allocates.
        environment["ASAN_OPTIONS"] = "detect_leaks=0"
    done = subprocess.run(
        command(*words, ranks=ranks),
        input=stdin or "",
        capture_output=True,
        text=True,
        errors="replace",
        env=environment,
        timeout=1800,
    )
    assert done.returncode == status, f"exit status {done.returncode}:\n{done.stderr}"
    return done


def parse(text):
    """TSV text as a list of dicts of strings."""
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter="\t"))


def table(path):
    return parse(Path(path).read_text())


def rows(*words, **options):
    """The table that a one-step command prints."""
    return parse(vdjflow(*words, **options).stdout)


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def results(folder):
    """What a run computed, by file name: all but its cache, its records and its timed report."""
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in sorted(Path(folder).rglob("*"))
        if path.is_file()
        and not path.relative_to(folder).parts[0].startswith((".", "run.", "report."))
    }
