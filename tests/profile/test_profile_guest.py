"""--profile on arm64, and with the settings of Debian's and Ubuntu's own kernels."""

import pytest
from guest import COMPILER, boot, cross_build, succeed
from harness import PROGRAMS, SANITIZED
from profiles import seconds, with_profile

# The guest's programs are built for it, without sanitizers, so that build would only repeat this.
__test__ = not SANITIZED
pytestmark = pytest.mark.builds

# Yama's scope 1 lets only an ancestor look into a process.
SCRIPT = """
echo 1 >/proc/sys/kernel/yama/ptrace_scope || exit
try perf user --profile=999 known brief handler waits
echo 3 >/proc/sys/kernel/perf_event_paranoid
try timer user --profile=999 known brief handler waits
"""


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    directory = tmp_path_factory.mktemp("guest")
    cross_build(directory, "timem", "timem-sampler", "preload/timem-timer.so")
    (directory / "preload").mkdir()
    (directory / "timem-timer.so").rename(directory / "preload" / "timem-timer.so")
    succeed(COMPILER, "-O2", "-pthread", "-o", directory / "known", PROGRAMS / "profile" / "known.c")
    return boot(directory, SCRIPT)


@pytest.mark.parametrize("method", ["perf", "timer"])
def test_stacks_and_waits(guest, method):
    result = with_profile(guest[method], "")
    assert result.profile["method"] == method and result.profile["whole_stacks_percent"] >= 95
    assert ("perf_event_paranoid is 3" in result.err) == (method == "timer")
    for function in ("brief", "handler"):
        assert seconds(result, function, "total_s") == pytest.approx(0.05, abs=0.015)
    assert seconds(result, "long_wait", "wait_s") == pytest.approx(0.3, abs=0.04)
    assert seconds(result, "main", "wait_s") == pytest.approx(0.5, abs=0.08)
