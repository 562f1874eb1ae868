import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent / "support"))
# Last, since bench/ and support/ each have a ranks.py.
sys.path.append(str(Path(__file__).parents[1] / "bench"))
pytest.register_assert_rewrite("harness")
import harness
from skips import pytest_make_collect_report, pytest_runtest_makereport  # pytest finds hooks here

# With PoCL installed, hwloc would load that and LLVM into each rank of an MPI job: 50 MiB and a slow start.
os.environ["HWLOC_PLUGINS_BLACKLIST"] = "hwloc_opencl"


def pytest_configure():
    """A suite that is started in the background, or by nohup, inherits ignored signals."""
    for number in signal.valid_signals() - {signal.SIGPIPE, signal.SIGXFSZ}:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])


@pytest.fixture(autouse=True)
def scratch(monkeypatch):
    """Each test works in an empty directory that an ordinary user can write to as well."""
    path = Path(tempfile.mkdtemp(prefix="timem-test-"))
    path.chmod(0o777)
    monkeypatch.chdir(path)
    yield path
    shutil.rmtree(path, ignore_errors=True)


@pytest.fixture
def as_user():
    """The prefix that runs a command as an ordinary user."""
    if harness.AS_USER:
        harness.need_to_work(*harness.AS_USER, harness.TIMEM, "--version")
    return harness.AS_USER


# `make check` runs every test. To save time, `bootstrap check` leaves some to one of its builds, or to release-check.
LEFT_TO = {
    "plain": ["test_memory_jobs.py", "test_healthy_jobs_have_no_finding_of_their_own"],
    "sanitized": ["test_gnu.py", "test_gpu_amd.py", "test_gpu_nvidia.py", "test_gpu_probe.py", "test_limits.py", "test_original.py",
                  "test_ranks_gather.py", "test_ranks_series.py", "test_report_outputs.py", "test_schedulers.py", "test_timeline.py"],
    "release": ["test_advice_guest.py", "test_tarball_with_clang_no_library_and_an_odd_layout"],
}


def pytest_itemcollected(item):
    for run, names in LEFT_TO.items():
        if item.path.name in names or item.originalname in names:
            item.add_marker(f"left_to_{run}")
