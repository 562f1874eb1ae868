"""The command runs as it would bare, and its status comes through."""

import os
import resource
import signal
from pathlib import Path

import pytest
from harness import NO_LEAK_CHECK, SANITIZED, TIMEM, measure, need, run, timem, work
from skips import not_applicable


def test_streams_pass_through():
    result = timem("sh", "-c", "cat; echo oops >&2", input="in\n")
    assert result.out == "in\n"
    assert result.err.startswith("oops\ntimem: sh -c 'cat; echo oops >&2'\n  wall ")


@pytest.mark.parametrize("code", [0, 1, 42, 125, 127, 255])
def test_exit_code(code):
    result = measure(*work(f"exit {code}"))
    ending = result.record["exit"]
    assert result.returncode == ending["status"] == ending["code"] == code
    assert ending["signal"] is None and ending["exec_errno"] is None
    assert (f"  ended     exit status {code}\n" in result.err) == (code != 0)


@pytest.mark.parametrize("name", ["KILL", "TERM", "SEGV", "RTMIN"])
def test_death_by_signal_is_named(name):
    number = signal.Signals[f"SIG{name}"]
    result = measure(*work(f"raise {number}"))
    ending = result.record["exit"]
    assert result.returncode == ending["status"] == 128 + number
    assert (ending["code"], ending["signal"], ending["oom_killed"]) == (None, number, False)
    assert f"killed by SIG{name}" in result.err and "out of memory" not in result.err


def test_core_dump():
    if Path("/proc/sys/kernel/core_pattern").read_text()[0] in "|/@":
        not_applicable("cores do not go to the working directory here")
    if resource.getrlimit(resource.RLIMIT_CORE)[1] == 0:
        not_applicable("cores are forbidden here")
    result = measure("sh", "-c", 'ulimit -c "$(ulimit -Hc)"; kill -ABRT $$')
    assert result.returncode == 134 and result.record["exit"]["core_dumped"]
    assert "killed by SIGABRT (core dumped)" in result.err


@pytest.mark.parametrize("name, status, reason", [
    ("no-such-program", 127, "No such file or directory"),
    ("./missing", 127, "No such file or directory"),
    ("", 127, "No such file or directory"),
    ("./directory", 126, "Permission denied"),
    ("./plain", 126, "Permission denied"),
    ("./plain/below", 126, "Not a directory"),
])
def test_exec_failure(name, status, reason):
    Path("directory").mkdir()
    Path("plain").write_text("echo no\n")
    result = measure(name, env={"PATH": "/usr/bin:/bin"})
    assert result.returncode == result.record["exit"]["status"] == status
    assert result.err.startswith(f"{TIMEM}: cannot run {name}: {reason}\ntimem: ")
    assert os.strerror(result.record["exit"]["exec_errno"]) == reason


@pytest.mark.parametrize("name", ["./script", "script"])
def test_script_without_shebang(name):
    Path("script").write_text('echo ok "$1"\n')
    Path("script").chmod(0o755)
    assert timem(name, "x", env={"PATH": f"{Path.cwd()}:/bin"}).out == "ok x\n"


def test_report_is_one_write():
    run(need("strace"), "-o", "trace", "-e", "trace=write,writev", TIMEM, "false", env=NO_LEAK_CHECK)
    writes = [line for line in Path("trace").read_text().splitlines() if "(2, " in line]
    assert len(writes) == 1 and '"timem: false' in writes[0]


def test_timem_links_libc_alone():
    if SANITIZED:
        not_applicable("the sanitizers are libraries themselves")
    listing = run(need("readelf"), "-d", TIMEM, env={"LC_ALL": "C"}).out
    assert "dynamic section" in listing.lower()
    # There are none if libc is linked statically.
    needed = [line for line in listing.splitlines() if "NEEDED" in line]
    assert all("libc.so" in line or "ld-linux" in line for line in needed)
