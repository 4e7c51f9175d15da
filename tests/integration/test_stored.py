"""Results in every published format still open whole. Never regenerate tests/stored."""

from pathlib import Path

import pytest

from driver import SOURCE, rows, vdjflow
from toy import numbers

FORMATS = sorted((SOURCE / "tests" / "stored").iterdir())


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_table_keeps_its_cells_types_and_empty_groups(folder):
    vdjflow("filter", "--reads", folder / "kept.reads.tsv", "--output", "out")
    assert Path("out/filter.reads.tsv").read_text() == (folder / "kept.reads.tsv").read_text()
    described = Path("out/filter.reads.tsv.meta").read_text()
    assert "values==a b;" in described and "types=text;integer;text;text;text;boolean" in described


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_model_keeps_its_keys_and_probabilities(folder):
    [model] = rows("model", "--from", folder / "fit.models")
    assert (model["sample_id"], model["read_count"], model["frame_class"]) == ("a", "40", "all")
    marginals = (folder / "fit.models" / "a" / "model_marginals.txt").read_text()
    stored = marginals.split("@v_choice")[1].split("%")[1].split()[0]
    assert numbers(model["p_v"]) == pytest.approx(numbers(stored), rel=1e-15)
