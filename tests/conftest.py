"""Every test runs in an empty folder of its own."""

import pytest

from driver import SHARED


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference answers."""
    if not (SHARED / "reference").is_dir():
        pytest.skip("no reference folder; set VDJFLOW_SHARED")
    return SHARED
