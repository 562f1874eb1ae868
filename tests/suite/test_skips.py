"""A skip gives a user its reason, and fails in CI unless the test does not apply."""

import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import BUILD, SANITIZED, SOURCE, need, run
from skips import not_applicable

# None of timem's C runs here.
__test__ = not SANITIZED

STRICT = {"TIMEM_STRICT_SKIPS": 1}
LENIENT = [{}, {"TIMEM_STRICT_SKIPS": 0}]

# Tests that skip in each way that pytest has.
SAMPLE = """
import pytest
from harness import need, need_to_work
from skips import not_applicable

@pytest.fixture(scope="module")
def lacking(): pytest.skip("no fixture")
@pytest.fixture(scope="module")
def pointless(): not_applicable("another build")
@pytest.fixture
def late():
    yield
    pytest.skip("no teardown")

def test_program(): need("no-such-program")
def test_broken_tool(): need_to_work("sh", "-c", "echo out of order >&2; exit 1")
def test_import(): pytest.importorskip("no_such_module")
def test_same_words(): pytest.skip("another build")
def test_fixture(lacking): pass
def test_cached_fixture(lacking): pass
def test_teardown(late): pass
@pytest.mark.skipif(True, reason="a mark")
def test_mark(): pass
@pytest.mark.xfail(reason="a known fault")
def test_xfail(): assert False
@pytest.mark.parametrize("case", [], ids=str)
def test_no_cases(case): pass

def test_expected(): not_applicable("another build")
def test_expected_in_fixture(pointless): pass
def test_expected_in_cached_fixture(pointless): pass

def test_passing(): pass
"""
UNEXPECTED = {
    "program": "no-such-program is not installed", "broken_tool": "out of order", "import": "no_such_module",
    "same_words": "another build", "fixture": "no fixture", "cached_fixture": "no fixture", "teardown": "no teardown",
    "mark": "a mark", "xfail": "a known fault", "no_cases": "empty parameter set",
}
EXPECTED = dict.fromkeys(["expected", "expected_in_fixture", "expected_in_cached_fixture"], "another build")


def run_pytest(text, env, *options):
    """Runs a file of tests under this suite's own configuration."""
    for name in ["conftest.py", "pytest.ini"]:
        shutil.copy(SOURCE / "tests" / name, ".")
    Path("support").symlink_to(SOURCE / "tests" / "support")
    Path("test_sample.py").write_text(text)
    return run(sys.executable, "-B", "-m", "pytest", "--junitxml=results.xml", *options, "test_sample.py",
               env={"TIMEM_BUILD": BUILD, **env})


def assert_reported(kinds, reasons):
    """In the XML report, from which bootstrap takes its counts, just these tests are of these kinds."""
    found = {re.match(r"test_(\w+)", case.get("name"))[1]: outcome.get("message")
             for case in ElementTree.parse("results.xml").iter("testcase") for outcome in case if outcome.tag in kinds}
    assert found.keys() == reasons.keys()
    assert {name: text for name, text in found.items() if reasons[name] not in text} == {}


@pytest.mark.parametrize("env", LENIENT, ids=["unset", "0"])
def test_a_user_gets_the_reasons(env):
    result = run_pytest(SAMPLE, env)
    assert result.status == 0 and all(reason in result.out for reason in UNEXPECTED.values())
    assert_reported({"skipped"}, UNEXPECTED | EXPECTED)


def test_only_what_does_not_apply_may_be_skipped():
    result = run_pytest(SAMPLE, STRICT)
    assert result.status == 1 and all(reason in result.out for reason in UNEXPECTED.values())
    assert_reported({"failure", "error"}, UNEXPECTED)
    assert_reported({"skipped"}, EXPECTED)


@pytest.mark.parametrize("choice, status", [("test_expected", 0), ("test_xfail", 1), ("test_fixture", 1)])
def test_status_of_one_kind_alone(choice, status):
    assert run_pytest(SAMPLE, STRICT, "-k", choice).status == status


@pytest.mark.parametrize("env", [{}, STRICT], ids=["user", "strict"])
def test_a_whole_file(env):
    Path("test_other.py").write_text("def test_passing(): pass")
    result = run_pytest("import pytest\npytest.importorskip('no_such_module')", env, "test_other.py")
    assert (result.status != 0) == ("unexpected skip" in result.out) == bool(env)
    assert "could not import 'no_such_module'" in result.out


# bootstrap's own skips

ABSENT = ["the compiler has no ASan and UBSan",
          *(f"{tool} is not installed" for tool in ["clang-format", "awk", "shellcheck", "mypy", "tsc", "clang-tidy"]),
          "the tests of build/check: there is no Python 3 with pytest"]


def run_without_tools(script, *arguments, env=None):
    """Runs a copy of the script in a project that has nothing to build, with no linter, pytest or apt on the path."""
    for name in {"bootstrap", script}:
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(SOURCE / name, name)
    Path("Makefile.in").write_text("PYTHON =\ntest-programs:\n")
    Path("bin").mkdir()
    for tool in ["cat", "dirname", "grep", "make", "mkdir", "rm", "sed", "tail"]:
        Path("bin", tool).symlink_to(need(tool))
    for name, text in {"configure": "cat ../../Makefile.in >Makefile", "bin/cc": "exit 1"}.items():
        Path(name).write_text(f"#!/bin/sh\n{text}\n")
        Path(name).chmod(0o755)
    return run(f"./{script}", *arguments, env={"PATH": Path("bin").resolve(), "CC": "", **(env or {})})


@pytest.mark.parametrize("env", LENIENT, ids=["unset", "0"])
def test_bootstrap_skips_for_a_user(env):
    result = run_without_tools("bootstrap", "check", env=env)
    assert result.out.splitlines() == [*(f"SKIPPED {what}" for what in ABSENT), "1 passed, 0 failed, 8 skipped"]
    assert result.status == 0


def test_bootstrap_fails_in_ci():
    if not (SOURCE / ".ci").exists():
        not_applicable("a tarball has no .ci")
    result = run_without_tools(".ci/run")
    assert result.out.splitlines() == [*(f"FAILED unexpected skip: {what}" for what in ABSENT),
                                       "1 passed, 8 failed, 0 skipped"]
    assert result.status == 1
