"""Simulated samples, and their way through the shipped recipes."""

import tempfile
from pathlib import Path

from driver import RECIPES, rows, table, vdjflow, write

IGH = "igor:human_IGH"


def write_table(path, records):
    lines = [records[0].keys(), *(record.values() for record in records)]
    return write(path, "".join("\t".join(map(str, line)) + "\n" for line in lines))


def draw(model, count, *settings, seed=1):
    """Bare sequences, so that nothing tells the program their genes or clones."""
    made = rows("generate", "--model", model, "--count", count, *settings, "--seed", seed)
    return [row["sequence"] for row in made]


def write_sheet(folder, samples, **labels):
    """A file for each named list of sequences. Each label is a column of the sheet."""
    records = []
    for index, (name, sequences) in enumerate(samples.items()):
        write(Path(folder, f"{name}.tsv"), "sequence\n" + "\n".join(sequences) + "\n")
        own = {column: values[index] for column, values in labels.items()}
        records.append({"sample_id": name, "filename": f"{name}.tsv", **own})
    return write_table(Path(folder, "sheet.tsv"), records)


def recipe_words(name, output, settings):
    words = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    return ["run", RECIPES / f"{name}.cfg", "--output", output, *words]


def run_recipe(name, settings, *words, output="results"):
    """Returns a function from STEP.TABLE to its rows."""
    vdjflow(*recipe_words(name, output, settings), *words)
    return lambda wanted: table(Path(output, f"{wanted}.tsv"))


def verdict(first, second, start, settings=None, seed=1):
    """The test of two samples by compare_samples.cfg."""
    with tempfile.TemporaryDirectory() as folder:
        sheet = write_sheet(folder, {"a": first, "b": second})
        settings = {"reads.samples": sheet, "start.from": start} | (settings or {})
        words = ["--seed", seed, "--threads", 1]
        [test] = run_recipe("compare_samples", settings, *words, output=f"{folder}/out")(
            "test.tests"
        )
        return test
