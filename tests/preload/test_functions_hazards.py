"""--functions never changes what a program does."""

import shutil
from pathlib import Path

import pytest
from harness import BUILD, SANITIZED, need, run
from modules import SHARED, calls, regions
from patching import as_bare, hazards, need_patching, patched, program, refused, totals
from skips import not_applicable

OWN = "leaf,branch,nap,descend,p?ng,is_even,is_odd,jump,leap,yield,produce,resume,worker,start_child,on_tick,interrupted"
PAUSE_S = 0.05


@pytest.fixture(autouse=True)
def patching():
    need_patching()


def test_awkward_first_instructions_are_moved_or_refused():
    result = as_bare("moved_*,kept_*", program("entries.S"))
    assert calls(result) == {"moved_endbr": 1, "moved_operand": 1, "moved_branch": 2, "moved_jump": 1, "moved_call": 1,
                             "moved_indirect_call": 1, "moved_flags": 2}
    assert {name: refusal["reason"] for name, refusal in refused(result).items()} == {
        "kept_short": "it is too short for a jump",
        "kept_loop": "it loops back to its first instruction",
        "kept_entered": "other code jumps into its first bytes",
        "kept_table": "other code jumps into its first bytes",
        "kept_early_call": "it starts with an instruction that cannot be moved",
        "kept_loop_instruction": "it starts with an instruction that cannot be moved"}
    assert result.record["patches"]["matched"] == 13 and result.record["patches"]["timed"] == 7


def test_when_the_stubs_run_out_calls_are_still_counted():
    result = as_bare("seven", program("entries.S", "-DMANY_CALLERS=40000"))
    assert calls(result) == {"seven": 40004}
    assert 40004 - 32768 <= int(result.notes["regions"].rpartition("went to the caller: ")[2]) <= 10000


def test_recursion():
    result = as_bare(OWN, hazards(), "recursion")
    assert calls(result).items() >= {"descend": 1000, "descend/leaf": 1000, "branch": 1, "branch/leaf": 2}.items()
    assert result.notes["regions"].endswith(f"depth of 256: {1001 - 256}")


def test_a_million_tail_calls():
    assert calls(as_bare(OWN, hazards(), "tail_calls")) == {
        "is_even": 500001, "is_even/is_odd": 500000, "branch": 1, "branch/leaf": 2}


def test_a_longjmp_ends_the_calls_that_it_leaves():
    result = as_bare(OWN + ",main", hazards(), "jumps")
    assert calls(result) == {"main": 1, "main/leap": 301, "main/leap/jump": 301, "main/branch": 1, "main/branch/leaf": 2}
    assert regions(result)["main"]["wall_s"] - regions(result)["main/leap"]["wall_s"] >= PAUSE_S


def test_a_coroutine_that_moves_between_threads():
    assert totals(as_bare(OWN, hazards(), "coroutines")) == {"resume": 11, "produce": 1, "leaf": 10, "yield": 10}


def test_threads_and_children_lose_no_call():
    assert calls(as_bare(OWN + ",vfork", hazards(), "family")) == {
        "branch": 1, "branch/leaf": 2, "start_child": 1, "vfork": 1,
        "worker": 8, "worker/branch": 80000, "worker/branch/leaf": 160000}


def test_signal_handlers_on_a_stack_of_their_own():
    result = patched(OWN, hazards(), "signals")
    ticks, leaves = map(int, result.out.split())
    assert calls(result)["interrupted/leaf"] == leaves
    assert {path for path in calls(result) if "on_tick" in path} <= {"interrupted/on_tick", "interrupted/leaf/on_tick"}
    # One that interrupts the helper's calls of libc cannot be told from those.
    assert 0.8 * ticks <= totals(result)["on_tick"] <= ticks


@pytest.mark.parametrize("options", [(), ("--region-cpu", f"--preload={BUILD}/preload/timem-component-faults.so")])
def test_vector_x87_and_stack_arguments(options):
    flags = Path("/proc/cpuinfo").read_text().split()
    expected = {"mix"} | ({"add_4"} if "avx" in flags else set()) | ({"add_8"} if "avx512f" in flags else set())
    assert calls(as_bare("mix,add_?", hazards(), "vectors", options=options)) == dict.fromkeys(expected, 3)


def test_a_program_that_traps_every_floating_point_exception():
    assert calls(as_bare("leaf", hazards(), "float_traps")) == {"leaf": 10}


def test_functions_that_read_their_return_address_are_only_counted():
    result = as_bare("caller_*,frames_in_program", hazards(), "return_addresses")
    readers = {"caller_of": 2, "caller_of_tail": 1, "caller_after_call": 1}
    assert calls(result) == {**readers, "frames_in_program": 1}
    assert {name for name, refusal in refused(result).items() if refusal["counted"]} == set(readers)
    assert {path for path, region in regions(result).items() if region["wall_s"] is None} == set(readers)


def test_indirect_functions_and_versions():
    assert calls(as_bare("libm.so.6:exp,libm:sin", hazards(), "maths")) == {"exp": 100, "sin": 100}


@pytest.mark.parametrize("choice", ["family", "jumps", "coroutines"])
def test_with_all_of_libc_patched(choice):
    if SANITIZED and choice != "family":
        not_applicable("the helper is the same in this build")
    result = as_bare("*", hazards(), choice)
    assert totals(result)["main"] == 1 and result.record["patches"]["timed"] > 2000


UNWINDING = {"shapes::attempt<double, int>(double, int)": 100,
             "shapes::attempt<double, int>(double, int)/shapes::fail(int)": 300}


@pytest.mark.parametrize("flags", [(), ("-static-libstdc++", "-static-libgcc", "-DWITHOUT_CANCELLATION")], ids=["shared", "static"])
def test_exceptions_and_cancellation(flags):
    result = as_bare("main,attempt,fail,wait*", program("unwinding.cpp", *flags, compiler="g++"))
    cancelled = {} if flags else {"waiter(void*)": 1, "waiter(void*)/shapes::wait_for_ever()": 1}
    assert result.out == ("100 400 0\n" if flags else "100 402 1\n")
    assert {path: count for path, count in calls(result).items() if "main/" in path or "waiter" in path} == {
        **{f"main/{path}": count for path, count in UNWINDING.items()}, **cancelled}
    thrown_from = regions(result)["main/" + next(iter(UNWINDING))]
    assert regions(result)["main"]["wall_s"] - thrown_from["wall_s"] >= PAUSE_S


@pytest.mark.parametrize("library, is_timed", [("libunwind.so.1", True), ("libunwind.so.8", False)])
def test_other_unwinders(library, is_timed):
    if library not in run(need("ldconfig"), "-p").out:
        pytest.skip(f"{library} is not installed")
    built = program("unwinding.cpp", "-static-libstdc++", "-DWITHOUT_CANCELLATION", compiler="g++")
    result = as_bare("attempt,fail", "sh", "-c", f'LD_PRELOAD="$LD_PRELOAD:{library}" exec {built}')
    assert sorted(totals(result).values()) == [100, 300]
    assert all((region["wall_s"] is not None) == is_timed for region in result.record["regions"])
    assert is_timed or "libunwind.so.8: calls were counted but not timed" in result.notes["functions"]


def plugin(*flags):
    return program("plugin.c", *SHARED, *flags)


def test_a_library_that_is_loaded_again_and_again_has_its_constructor_timed_and_leaks_nothing():
    result = as_bare("plugin_*", program("loader.c"), 300, plugin())
    assert calls(result) == {"plugin_begin": 300, "plugin_begin/plugin_step": 300, "plugin_step": 300}


def test_a_tail_call_of_dlopen_keeps_its_callers_runpath():
    Path("hidden").mkdir()
    shutil.copy(plugin(), "hidden/libother.so")
    loader = program("loader.c", "-Wl,--enable-new-dtags,-rpath,hidden")
    result = as_bare("plugin_open", loader, 1, plugin(), "libother.so")
    assert calls(result) == {"plugin_open": 1} and refused(result)["plugin_open"]["counted"]


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_plan_for_another_file_is_not_applied(build_id):
    shutil.copy(plugin("-DSTALE", f"-Wl,--build-id={build_id},-z,now"), "stale.so")
    shutil.copy(plugin("-DSTEP=1000", f"-Wl,--build-id={build_id}"), "other.so")
    result = patched("plugin_*", program("loader.c"), 1, "./stale.so")
    assert result.out == "2 0\n" and calls(result) == {}
    assert "stale.so: nothing was patched, since what is loaded differs from its file" in result.notes["functions"]


def test_a_library_without_start_up_code_is_listed():
    library = plugin("-nostartfiles", "-Wl,-z,nodelete")
    result = as_bare("plugin_step", program("loader.c"), 1, library)
    assert refused(result)["plugin_step"]["reason"] == "its library gave no sign when it was loaded"


def test_a_process_that_may_not_change_code():
    command = [program("loader.c"), 1, plugin()]
    if run(*command, env={"FORBID_CHANGING_CODE": 1}).status == 77:
        not_applicable("this kernel has no PR_SET_MDWE")
    result = as_bare("plugin_*", *command, env={"FORBID_CHANGING_CODE": 1})
    assert calls(result) == {} and "may not change code; use --profile" in result.notes["functions"]


PYTHON = """
import json, re, threading, zlib, decimal
def work(out):
    try:
        {}["x"]
    except KeyError:
        out.append(zlib.crc32(json.dumps([re.sub("a+", "b", "caat" * i) for i in range(200)]).encode()))
out = []
threads = [threading.Thread(target=work, args=(out,)) for _ in range(3)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
print(out, decimal.Decimal(2).sqrt())
"""


def test_python_with_all_of_its_functions_patched():
    result = as_bare("python3*:*,*.cpython-*:*,libz:*", "/usr/bin/python3", "-c", PYTHON)
    patches = result.record["patches"]
    assert patches["matched"] > 1000 and patches["timed"] >= 0.98 * patches["matched"]
    assert totals(result)["Py_BytesMain"] == 1


LAMMPS = """
lattice fcc 0.8442
region box block 0 4 0 4 0 4
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 87287
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
fix 1 all nve
run 20
print "$(etotal:%.17g) $(press:%.17g)" file result
"""


def test_lammps_with_all_of_its_functions_patched():
    if SANITIZED:
        not_applicable("the helper is the same in this build")
    Path("input").write_text(LAMMPS)
    command = [need("lmp"), "-in", "input", "-screen", "none", "-log", "none"]
    alone = {"OMPI_MCA_ess_singleton_isolated": 1, "OMPI_MCA_btl": "self", "OMPI_MCA_pml": "ob1"}
    assert run(*command, env=alone).status == 0
    bare = Path("result").read_text()
    Path("result").unlink()
    result = patched("liblammps:*", *command, env=alone)
    assert Path("result").read_text() == bare
    assert totals(result)["LAMMPS_NS::PairLJCut::compute(int, int)"] == 21
    patches = result.record["patches"]
    assert patches["matched"] > 10000 and patches["timed"] >= 0.98 * patches["matched"]
