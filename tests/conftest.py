import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")
import harness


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
