"""timem on the emulated arm64 machine of tools/with-pmu, which has a PMU and a kernel to play with."""

import fcntl
import json
import shutil

from harness import BUILD, SOURCE, TOOLS, Result, need, run, skip_if_refused

COMPILER = "aarch64-linux-gnu-gcc"

# `try NAME USER ARGUMENT...` runs timem, and hands back its status, record and report.
PRELUDE = """
export PATH=$PATH:/job
try() {
    name=$1 who=$2
    shift 2
    rm -f /tmp/record
    su $who -c "PATH=$PATH timem --json /tmp/record $*" 2>/tmp/report
    printf '%s\\f' $name $? "$(cat /tmp/record)" "$(cat /tmp/report)"
}
"""


def succeed(*command, **options):
    result = run(*command, timeout=600, **options)
    skip_if_refused(result)
    assert result.status == 0, result.out + result.err
    return result


def cross_build(directory, *programs):
    """Copies programs into the directory. The build is kept, so a later run only updates it."""
    need(COMPILER)
    need("qemu-system-aarch64")
    sysroot = succeed(TOOLS / "with-pmu", "--sysroot").out.strip()
    clean = {"MAKEFLAGS": "", "MAKELEVEL": ""}
    tree = BUILD / "arm64"
    tree.mkdir(exist_ok=True)
    with open(tree / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (tree / "Makefile").exists():
            succeed(SOURCE / "configure", "--host=aarch64-linux-gnu", "--with-papi", "--with-pfm",
                    "--enable-werror", f"CC={COMPILER} --sysroot={sysroot}", "CFLAGS=-O0", "CPPFLAGS=",
                    "LDFLAGS=", cwd=tree, env=clean)
        succeed("make", "-j2", *programs, cwd=tree, env=clean)
        for program in programs:
            shutil.copy(tree / program, directory)


def boot(directory, script):
    """The result of each `try` of the script, by name."""
    fields = iter(succeed(TOOLS / "with-pmu", directory, PRELUDE + script).out.split("\f"))
    return {name: Result(int(status), "", report, json.loads(record))
            for name, status, record, report in zip(fields, fields, fields, fields)}
