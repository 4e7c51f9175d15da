"""Runs the cmocka programs."""

import subprocess

import pytest

from driver import BUILD, ENVIRONMENT, SOURCE

PROGRAMS = sorted(
    str(path.relative_to(SOURCE).with_suffix("")) for path in SOURCE.glob("tests/*/test_*.c")
)


@pytest.mark.parametrize("program", PROGRAMS)
def test_program(program, request):
    if "conformance" in program:
        request.getfixturevalue("shared")
    done = subprocess.run([BUILD / program], env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
