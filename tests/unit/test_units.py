"""Runs the cmocka programs of tests/unit."""

import pytest
from harness import BUILD, FIXTURES, SOURCE, run

NAMES = sorted(path.stem for path in (SOURCE / "tests" / "unit").glob("test_*.c"))


@pytest.mark.parametrize("name", NAMES)
def test_unit(name):
    if "\nHAVE_CMOCKA_TRUE='#'" in (BUILD / "config.log").read_text():
        pytest.skip("cmocka is not installed")
    result = run(BUILD / "tests" / "unit" / name, env={"FIXTURES": FIXTURES})
    assert result.returncode == 0, result.out + result.err
