"""Reading AIRR TSV on one core, and what ten times the input costs."""

import tempfile
from pathlib import Path

from driver import vdjflow, write
from measure import ours, report, scaled
from toy import model_folder


def airr_lines(folder):
    """The header, and rows with the 40-odd columns of an annotated file."""
    model = model_folder(folder / "model")
    drawn = vdjflow("generate", "--model", model, "--count", scaled(20_000)).stdout
    text = vdjflow("annotate", "--reads", write(folder / "drawn.tsv", drawn), "--model", model)
    header, body = text.stdout.split("\n", 1)
    return header + "\n", body


def load(path):
    """The filter keeps no row, so the process reads the table and writes next to nothing."""
    return ours("filter", "--reads", path, "--where", "v_call=none", repeats=3)


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    header, body = airr_lines(folder)
    small, large = (write(folder / f"{n}.tsv", header + body * n) for n in (2, 20))
    megabytes = large.stat().st_size / 1e6
    once, tenfold = load(small), load(large)
    work = f"{megabytes:.0f} MB of AIRR TSV, one core"
    report(f"Read {work}", f"{megabytes / tenfold.wall:.0f} MB/s", target="150 MB/s")
    copy = ours("read", "--files", large)
    report(f"Read and write {work}", f"{megabytes / copy.wall:.0f} MB/s")
    report(
        "Read ten times the input",
        f"{tenfold.wall / once.wall:.1f}x the time, "
        f"{tenfold.megabytes / once.megabytes:.1f}x the memory",
        target="12x or less",
    )
