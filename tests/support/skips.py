"""Which skips are expected.

A test that lacks a program, a library or a privilege calls pytest.skip, and a user sees the reason.
With TIMEM_STRICT_SKIPS=1, as in CI, that is a failure: everything there should have been installed.
Only a skip that comes from not_applicable stays a skip.
"""

import os

import pytest

STRICT = os.environ.get("TIMEM_STRICT_SKIPS", "") not in ("", "0")


class NotApplicable(pytest.skip.Exception):
    # Keeps this module's name out of the reason that pytest prints.
    __module__ = "builtins"


def not_applicable(reason):
    """Skips a test that has nothing to check in this kind of build, on this hardware, or under this
    setting of the system. Not for anything that a package would supply, or for a tool that fails."""
    __tracebackhide__ = True
    raise NotApplicable(reason)


def fail_if_skipped(report):
    if not (STRICT and report.skipped):
        return
    if hasattr(report, "wasxfail"):
        reason = f"marked as failing: {report.wasxfail}"
        # pytest does not count a failure that has this.
        del report.wasxfail
    else:
        path, line, message = report.longrepr
        reason = f"{message.removeprefix('Skipped: ')} ({path}:{line})"
    report.outcome = "failed"
    report.longrepr = f"unexpected skip: {reason}"


# Each is the outermost wrapper, and so sees the report as pytest's own hooks have left it.


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(call):
    report = (yield).get_result()
    if not (call.excinfo and call.excinfo.errisinstance(NotApplicable)):
        fail_if_skipped(report)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report():
    fail_if_skipped((yield).get_result())
