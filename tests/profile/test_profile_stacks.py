"""--profile finds the time of native programs where they are known to spend it."""

import re
import shutil
from pathlib import Path

import pytest
from harness import AS_USER, MIB, PROGRAMS, SANITIZED, again_if, machine_was_busy, measure, need, need_to_work, run, shell_words
from modules import build
from profiles import assert_adds_up, assert_known_shares, each_method, known, need_profiler, profile, seconds, with_profile
from skips import not_applicable


def has_stack(result, pattern):
    return any(re.search(pattern, stack) for stack in result.stacks)


@each_method
@pytest.mark.parametrize("scenario", ["shares", "threads", "children"])
@again_if(machine_was_busy)
def test_known_shares(method, scenario):
    if SANITIZED and scenario == "shares":
        not_applicable("the other scenarios run the same code")
    result = profile(known("-g"), "longer", scenario, method=method, rate="=999")
    assert_known_shares(result)
    assert_adds_up(result)
    assert (result.profile["method"], result.profile["rate_hz"]) == (method, 999)
    assert result.profile["whole_stacks_percent"] >= 99
    assert {stack.split(";")[0] for stack in result.stacks if ";" in stack} == {"known"}
    assert scenario == "threads" or has_stack(result, f";main;{scenario};sixty$")
    assert re.search(r"(?s)sixty.*thirty.*ten", result.err) and ("preloaded timers" in result.err) == (method == "timer")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_file_and_line(compiler):
    source = PROGRAMS / "profile" / "known.c"
    function = profile(known("-g", compiler=compiler), "brief").functions["ten"]
    assert (function["module"], Path(function["file"]).resolve()) == ("known", source)
    assert "*ten(void" in "".join(source.read_text().splitlines()[function["line"] - 2:function["line"]])


@again_if(machine_was_busy)
def test_stripped_code_is_grouped_by_function_and_named_by_its_debug_file():
    shutil.copy(known("-g"), "known")
    addresses = re.findall(r"0*(\w+) t ten\b", run(need("nm"), "known").out)
    assert run("sh", "-c", "objcopy --only-keep-debug known symbols && strip known").status == 0
    stripped = profile("./known", "brief")
    assert any(seconds(stripped, f"known+0x{address}") > 0.02 for address in addresses)
    assert stripped.profile["whole_stacks_percent"] == 100
    assert run("objcopy", "--add-gnu-debuglink=symbols", "known").status == 0
    assert profile("./known", "brief").functions["ten"]["file"].endswith("known.c")


def test_names_are_demangled():
    shutil.copy(build(PROGRAMS / "profile" / "names.cpp", "-O2", "-fno-ipa-icf", compiler="g++"), "a-program-with-a-long-name")
    result = profile("./a-program-with-a-long-name", rate="=999")
    assert {"mesh::Grid<3>::relax", "mesh::legacy", "mesh::modern", "heat::step", "heat::flux", "main.part"} <= set(result.functions)
    assert has_stack(result, "^a-program-with-a-long-name;")


@each_method
@again_if(machine_was_busy)
def test_stacks_that_are_hard_to_unwind(method):
    result = profile(known("-g"), "large_frame", "handler", "coroutine", "cancel", method=method)
    assert result.status == 0 and result.profile["whole_stacks_percent"] > 80
    for pattern in [";main;large_frame;thirty$", r";main;handler;.*;\[signal];on_signal;ten$", r"^known;[^;\[]+;brief;ten$",
                    ";main;cancel;ten$"]:
        assert has_stack(result, pattern), (pattern, result.stacks)


@pytest.mark.parametrize("flags", [["-static"], ["-no-pie"], ["-fno-asynchronous-unwind-tables", "-g"]], ids="".join)
def test_other_ways_to_link(flags):
    assert has_stack(profile(known(*flags), "brief"), "^known;_start;.*main;brief;ten$")


@each_method
def test_program_that_deletes_itself(method):
    shutil.copy(known("-g"), "known")
    result = profile("./known", "deleted", method=method)
    assert has_stack(result, ";main;deleted;thirty$") and result.functions["thirty"]["module"] == "known"


@again_if(machine_was_busy)
def test_program_that_is_overwritten_by_another():
    other = shell_words([known("-Dten=eleven")])
    result = profile("sh", "-c", f"cp {shell_words([known('-g')])} a; ./a brief waits; cat {other} >a; ./a brief")
    assert seconds(result, "ten") > 0.02 and seconds(result, "eleven") > 0.02


def make_plugins():
    shutil.copy(known("-shared", "-fPIC"), "first.so")
    shutil.copy(known("-shared", "-fPIC", "-s", "-DCOUNTS_LOADS"), "libm.so")


def by_module(result, module):
    return sum(function["self_s"] for function in result.profile["functions"] if function.get("module") == module)


@each_method
@again_if(machine_was_busy)
def test_libraries_that_follow_each_other_at_one_address(method):
    make_plugins()
    Path("loads").unlink(missing_ok=True)
    result = profile(known("-g"), "plugins", method=method, rate="=999", env={"LD_LIBRARY_PATH": Path.cwd()})
    assert [by_module(result, "first.so"), by_module(result, "libm.so")] == pytest.approx([0.05, 0.05], abs=0.025)
    assert Path("loads").read_text() == "loaded\n", "the sampler took it for glibc's, and ran its code"


@again_if(machine_was_busy)
def test_threads_leave_descriptors_for_names():
    make_plugins()
    result = profile(known("-g"), "idle_threads", "plugins", under=["prlimit", "--nofile=64", *AS_USER])
    assert seconds(result, "ten") > 0.02 and seconds(result, "await_cancelling", "wait_s") > 60 * 0.1


@again_if(machine_was_busy)
def test_debug_file_that_shrinks_costs_only_names():
    shutil.copy(known("-g"), "known")
    assert run("sh", "-c", "objcopy --only-keep-debug known symbols && objcopy -S --add-gnu-debuglink=symbols known").status == 0
    Path("symbols").chmod(0o666)
    result = profile("sh", "-c", "./known brief waits; : >symbols; ./known library")
    assert seconds(result, "ten") > 0.02 and "was rewritten" in result.err


@again_if(machine_was_busy)
def test_code_that_cannot_be_read_gets_a_warning():
    """The sampler is stopped until the program has gone."""
    script = """for sampler in $(cat /proc/$PPID/task/$PPID/children); do grep -q sampler /proc/$sampler/comm && break; done
                cp "$0" gone; kill -STOP $sampler; ./gone longer brief brief; rm gone; kill -CONT $sampler"""
    result = profile("sh", "-c", script, known("-g"), rate="=50")
    assert seconds(result, "gone+?") > 0.1 and "/gone could not be read" in result.err


@each_method
@again_if(machine_was_busy)
def test_jit_code(method):
    result = profile(known("-fno-omit-frame-pointer"), "jit", method=method)
    Path(f"/tmp/perf-{result.record['pid']}.map").unlink()
    for name in ["early <b>; code", "late", "[JIT code]"]:
        assert seconds(result, name) > 0.02, result.err
    assert has_stack(result, ";main;jit;late$") and "--perf-basic-prof" in result.err


@pytest.mark.parametrize("method, compiler, flags", [
    ("perf", "gcc", ["-g"]), ("timer", "gcc", ["-fno-omit-frame-pointer"]), ("perf", "gcc", ["-O0"]),
    ("perf", "clang", ["-fno-omit-frame-pointer"])])
@again_if(machine_was_busy)
def test_waits(method, compiler, flags):
    result = profile(known(*flags, compiler=compiler), "waits", method=method)
    # The job and the sampler can each be kept from a core for so long.
    stall = 0.1 if machine_was_busy(result.record) else 0
    assert seconds(result, "long_wait", "wait_s") == pytest.approx(0.3, abs=0.04 + stall)
    assert seconds(result, "many_short_waits", "wait_s") == pytest.approx(0.2, abs=0.08 + stall)
    assert seconds(result, "main", "wait_s") == pytest.approx(result.metrics["wall_s"], rel=0.2)


@each_method
@again_if(machine_was_busy)
def test_system_time_is_a_row(method):
    result = profile(known("-g"), "system_time", "brief", method=method)
    assert seconds(result, "[system time]") == pytest.approx(result.metrics["sys_s"], abs=0.05)
    assert seconds(result, "[system time]") > 0.2
    assert_adds_up(result)


@each_method
def test_brief_processes_are_a_row(method):
    result = profile("sh", "-c", "for i in $(seq 100); do awk 'BEGIN { for (; i < 30000; i++); }'; done", method=method, rate="=20")
    assert seconds(result, "[too brief to sample]") > 0.5 * result.metrics["user_s"]
    assert_adds_up(result)


def test_lost_samples_are_a_row():
    """The job stops the sampler, which is its sibling."""
    script = """for sampler in $(cat /proc/$PPID/task/$PPID/children); do grep -q sampler /proc/$sampler/comm && break; done
                kill -STOP $sampler; "$0" brief brief brief brief; kill -CONT $sampler; "$0" brief brief"""
    result = profile("sh", "-c", script, known("-g"), rate="=2000")
    assert seconds(result, "[lost samples]") > 0.1 and "samples were lost" in result.err
    assert_adds_up(result)


@again_if(machine_was_busy)
def test_lammps_agrees_with_its_own_timing():
    if SANITIZED:
        not_applicable("the plain build runs it")
    result = profile(need("lmp"), "-in", PROGRAMS / "mpi" / "imbalanced.lmp", "-log", "none", rate="=1999",
                     env={"HOME": Path.cwd(), "OMPI_MCA_ess_singleton_isolated": 1, "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"})
    own_share = float(re.search(r"^Pair .* ([\d.]+)$", result.out, re.M)[1])
    share = 100 * seconds(result, "LAMMPS_NS::PairLJCut::compute", "total_s") / seconds(result, "LAMMPS_NS::Verlet::run", "total_s")
    assert share == pytest.approx(own_share, abs=3) and result.profile["whole_stacks_percent"] >= 99


def test_versions_of_libcs_functions_are_named_without_its_debug_package():
    hidden = ["unshare", "-m", "sh", "-c", 'mount -t tmpfs none /usr/lib/debug && exec "$@"', "sh"] if Path("/usr/lib/debug").exists() else []
    need_to_work(*hidden, "true")
    assert has_stack(profile(known("-g"), "library", under=hidden), ";main;library;strlen$")


@again_if(machine_was_busy)
def test_the_number_of_stacks_is_bounded():
    if SANITIZED:
        not_applicable("the sanitized sampler loses too many samples at this rate")
    need_profiler()
    result = with_profile(measure("-q", "--profile=2000", known("-g"), "longer", "many_stacks"), "")
    assert "the rarest stacks were folded" in result.notes["profile"] and Path("record.json").stat().st_size < 10 * MIB
    assert seconds(result, "[other stacks]") > 0 and seconds(result, "many_stacks", "total_s") > 0.3
