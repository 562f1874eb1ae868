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
