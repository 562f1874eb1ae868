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


@pytest.mark.parametrize("options", ["", "--html page.html", "--trace trace.json --csv runs.csv --repeat 2", "--preload=heap"])
def test_small_stack_is_the_commands_alone(options):
    if SANITIZED:
        not_applicable("the sanitizers need more stack to start")
    result = run("sh", "-c", f"ulimit -s 32; exec {TIMEM} {options} sh -c 'ulimit -s'")
    assert result.status == 0 and set(result.out.split()) == {"32"} and "wall" in result.err


def test_heading_has_the_line_that_the_shell_ran():
    result = measure("-s", "echo", "a   b", "c;true", env={"SHELL": "/bin/sh"})
    assert result.out == "a b c\n" and result.err.startswith("timem: echo a   b c;true\n")
    assert (result.record["command"], result.record["shell"]) == (["echo", "a   b", "c;true"], "/bin/sh")


def test_recipes_for_pipelines():
    need("bash")
    assert timem("--shell=bash", "-s", "cat missing | cat").status == 0
    assert timem("--shell=bash", "--shell-flags=-o pipefail", "cat missing | cat").status == 1
    assert timem("bash", "-o", "pipefail", "-c", "cat missing | cat").status == 1


@pytest.mark.parametrize("typed, meant", [("--proceses", "--processes"), ("--runs=3", "--repeat"), ("--proc", "--processes"),
                                          ("--export-json", "--json"), ("--warmups", "--warmup"), ("--zebra", None)])
def test_misspelt_option_gets_the_nearest(typed, meant):
    result = timem(typed, "echo", "ran")
    said = f"unrecognized option '{typed}'" + (f"; did you mean '{meant}'?" if meant else "")
    assert (result.status, result.out) == (125, "") and result.err.splitlines()[0].endswith(said)


def test_version_as_time_ends_in_the_number():
    Path("time").symlink_to(TIMEM)
    first = run("./time", "--version").out.splitlines()[0]
    assert "GNU" in first and first.split()[-1] == timem("--version").out.split()[1]
