"""timem-run, and the copies that it writes."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, Process, load_record, measure, need, run, state_of, wait_until
from manual import options_in, section
from modules import SHARED, build
from patching import hazards, need_patching, program

RUN = BUILD / "timem-run"


@pytest.fixture(autouse=True)
def patching():
    need_patching()


def calls(path="record.json"):
    return {region["path"]: region["calls"] for region in load_record(path)["regions"]}


def write_copy(*arguments):
    result = run(RUN, "-o", "copy", *arguments)
    assert (result.status, result.out, result.err) == (0, "", "")


def test_by_default_it_takes_the_programs_own_functions_less_the_trivial():
    result = run(RUN, "--json", "record.json", "--", hazards(), "plain", 3)
    assert result.status == 3 and "branch" in result.err
    assert {path: count for path, count in calls().items() if path.startswith("main")} == {
        "main": 1, "main/plain": 1, "main/plain/branch": 3, "main/plain/nap": 1}


@pytest.mark.parametrize("flags", [(), ("-fno-pie", "-no-pie", "-fcf-protection", "-O0")])
def test_a_copy_does_the_same_work_by_itself_and_reports(flags):
    shutil.copy(program("hazards.c", *flags, **({"compiler": "gcc"} if flags else {})), "app")
    bare = run("./app", "maths", 5)
    write_copy("--functions", "main,exp", "--", "./app")
    Path("app").unlink()
    Path("bin").mkdir()
    Path("copy").rename("bin/moved")
    result = run("/bin/sh", "-c", "moved maths 5", env={"PATH": Path("bin").resolve()})
    assert (result.status, result.out) == (5, bare.out)
    assert result.err.startswith("timem: moved maths 5\n") and re.search(r"^ +100 .*   exp$", result.err, re.M)
    assert run(need("readelf"), "-a", "bin/moved").err == ""


def test_a_copy_as_the_interpreter_of_a_script():
    write_copy("--functions=libc:write", "--json=record.json", need("echo"))
    Path("script").write_text("#!./copy first\n")
    Path("script").chmod(0o755)
    assert run("./script", "last").out == "first ./script last\n" and calls() == {"write": 1}


def test_a_copy_ends_with_the_data_that_was_appended_to_the_program():
    Path("app").write_bytes(Path(need("tail")).read_bytes() + b"payload")
    Path("app").chmod(0o755)
    write_copy("--functions=libc:read", "./app")
    assert run("./copy", "-c", 7, "/proc/self/exe").out == "payload"


def test_a_kill_of_the_copy_ends_the_program_but_not_its_children():
    write_copy("--functions=libc:write", need("dash"))
    # The child is the same copy, and outlasts its parent before it starts.
    script = '''exec 3<&0; (read _ <&3; exec ./copy -c 'echo begun; read word; echo $word' <&3) & echo $$; wait'''
    with Process(["./copy", "-c", script], stdin=subprocess.PIPE) as job:
        pid = int(job.read_line())
        job.kill()
        wait_until(lambda: state_of(pid) in (None, "Z"))
        assert job.finish("\nalive\n").out == "begun\nalive\n"


def test_a_copy_under_timem_is_measured_like_the_program():
    write_copy("--functions=main", hazards())
    result = measure("-q", "--functions=branch", "./copy", "plain", 3)
    assert (result.status, calls()) == (3, {"branch": 3}) and not {"helper", "functions"} & set(result.notes)
    assert result.err == "copy: makes no report of its own, since it runs under timem's helper\n"


def test_a_copy_that_another_copy_starts_has_its_own_report():
    assert run(RUN, "-o", "inner", "--functions=branch", "--json=record.json", hazards()).status == 0
    write_copy("--functions=libc:write", need("dash"))
    assert run("./copy", "-c", "./inner plain 3; exit").status == 3 and calls() == {"branch": 3}


def test_patterns_that_only_leave_out_apply_to_the_default():
    run(RUN, "--functions=!nap", "--json=record.json", hazards(), "plain", 0)
    assert calls()["main/plain/branch"] == 3 and "main/plain/nap" not in calls()


def test_a_format_that_needs_no_scan_of_the_processes():
    result = run(RUN, hazards(), "plain", 3, env={"TIME": "took %e"})
    assert result.status == 3 and re.search(r"^took \d", result.err, re.M)


def test_a_copy_finds_the_libraries_beside_the_program_and_their_constructors_run_once():
    Path("home").mkdir()
    Path("hello.c").write_text('#include <unistd.h>\n__attribute__((constructor)) void hello(void) { write(1, "hello", 5); }\n')
    assert run(need("gcc"), *SHARED, "hello.c", "-o", "home/libhello.so").status == 0
    shutil.copy(program("entries.S", "-Wl,--no-as-needed,-rpath,$ORIGIN", f"-L{Path('home').resolve()}", "-lhello"), "home/app")
    write_copy("--functions=hello", "--json=record.json", "home/app")
    result = run("./copy")
    assert (result.status, result.out) == (0, "hello") and calls() == {"hello": 1}


@pytest.mark.parametrize("is_shipped", [True, False])
def test_the_example_of_a_component(is_shipped):
    shutil.copy(build(SOURCE / "examples/faults.c", *SHARED, f"-I{SOURCE}/src/libpreload"), "mine.so")
    write_copy("--load", "faults" if is_shipped else "mine.so", "--json=record.json",
               build(SOURCE / "examples/pages.c", "-O2", "-fno-inline"))
    Path("elsewhere").mkdir()
    result = run("../copy", cwd="elsewhere")
    faults = {region["name"]: region["components"]["faults"] for region in load_record("elsewhere/record.json")["regions"]}
    assert result.status == 0 and faults["main"] >= faults["fill"] >= 32 > faults["sum"]


def test_a_copy_whose_timem_has_gone_still_does_its_work():
    for name in ("timem", "timem-run"):
        shutil.copy(BUILD / name, name)
    Path("preload").symlink_to(BUILD / "preload")
    assert run("./timem-run", "-o", "copy", hazards()).status == 0
    Path("timem").unlink()
    result = run("./copy", "plain", 4)
    assert result.status == 4 and result.err.startswith("copy: runs unmeasured: cannot run ")


def test_what_cannot_be_copied():
    Path("script").write_text("#!/bin/sh\n")
    Path("cut").write_bytes(hazards().read_bytes()[:3000])
    for name in ("script", "cut"):
        Path(name).chmod(0o755)
    shutil.copy(hazards(), "app")
    write_copy("./app")
    before = Path("copy").read_bytes()
    for arguments, message in [
            (["-o", "copy", "./script"], "./script is no compiled program"),
            (["-o", "copy", "./cut"], "./cut is damaged"),
            (["-o", "copy", "./absent"], "cannot find the program ./absent"),
            (["-o", "copy", program("entries.S", "-static")], "is statically linked, or is a library; use timem --profile"),
            (["-o", "copy", "--load", "absent.so", "./app"], "--load: absent.so: No such file"),
            (["-o", "again", "./copy"], "is an instrumented copy already"),
            (["-o", "app", "./app"], "is the program itself"),
            (["-o", "/dev/null", "./app"], "is not a regular file"),
            (["-o", "absent/copy", "./app"], "cannot write absent/copy: No such file"),
            (["-o", "copy"], "missing program")]:
        result = run(RUN, *arguments)
        assert result.status == 125 and message in result.err
    assert Path("copy").read_bytes() == before and Path("app").read_bytes() == hazards().read_bytes()
    assert {path.name for path in Path().iterdir()} == {"script", "cut", "app", "copy"}


def test_the_manual_has_each_option():
    assert "--load" in options_in(run(RUN, "--help").out) == options_in(section("OPTIONS", "timem-run"))
