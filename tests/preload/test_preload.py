"""--preload: regions, threads and components, and that the helper does the program no harm."""

import os
import platform
import re
import resource
import shutil
import sys
from pathlib import Path

import pytest
from harness import (AS_USER, BUILD, MIB, SOURCE, TIMEM, TOOLS, WORKLOADS, again_if,
                     machine_was_busy, measure, measure_until, need, need_software_events, need_to_work, run, shell_words,
                     timem, wait_until, work)
from skips import not_applicable

HELPER = BUILD / "preload" / "libtimem-preload.so"
PROGRAMS = SOURCE / "tests" / "programs" / "preload"
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
PAGES_IN_MIB = MIB // resource.getpagesize()


def compile_with(compiler, source, *flags, output="program"):
    result = run(need(compiler), f"-I{SOURCE}/src/libpreload", f"-I{SOURCE}/src", f"-I{BUILD}", source, *flags, "-o", output)
    assert result.returncode == 0, result.err
    return f"./{output}"


def regions(result):
    return {region["path"]: region for region in result.record["regions"]}


def calls(result):
    return {path: region["calls"] for path, region in regions(result).items()}


def marked(steps, *options, **keywords):
    return measure("--preload", *options, *work(steps), **keywords)


def assert_cpu(result, seconds, expected, elsewhere=0):
    """A spin overshoots when the machine stalls it. So the bound is the kernel's figure for the whole job, less what
    the job spun elsewhere. The kernel gives microseconds."""
    assert expected <= seconds <= result.metrics["cpu_s"] - elsewhere + 1e-5


def test_nested_regions():
    result = marked("spin 50 push a spin 20 repeat 3 [ push b spin 10 sleep 20 pop b ] pop a push b spin 40 pop b")
    found = regions(result)
    assert list(calls(result).items()) == [("a", 1), ("a/b", 3), ("b", 1)]
    for path, expected in {"a": 0.05, "a/b": 0.03, "b": 0.04}.items():
        assert_cpu(result, found[path]["cpu_s"], expected, elsewhere=0.14 - expected)
    assert 0.09 <= found["a/b"]["wall_s"] <= found["a"]["wall_s"] - 0.02 <= result.metrics["wall_s"] - 0.11
    assert (found["a/b"]["name"], found["a/b"]["depth"], found["a"]["gpu_energy_j"]) == ("b", 1, None)
    assert re.search(r"region\n +1 .*s  a\n +3 .*s    b\n +1 .*s  b\n$", result.err) and "regions" not in result.notes


def test_threads_and_processes_share_a_region():
    body = "repeat 500 [ push a pop a ] push b spin 20 pop b"
    result = marked(f"thread 3 [ {body} ] join fork 3 [ {body} ] wait")
    assert calls(result) == {"a": 3000, "b": 6}
    assert_cpu(result, regions(result)["b"]["cpu_s"], 0.12, elsewhere=regions(result)["a"]["cpu_s"])


def test_child_starts_outside_its_parents_region():
    result = marked("push a fork 1 [ push b spin 50 pop b pop a ] wait pop a")
    assert calls(result) == {"a": 1, "b": 1} and "regions" not in result.notes
    assert_cpu(result, regions(result)["a"]["cpu_s"], 0, elsewhere=0.05)


def test_child_of_vfork_leaves_its_parents_clock_alone():
    result = measure("--preload", compile_with("gcc", PROGRAMS / "lifetimes.c", "-pthread"), "vfork")
    assert calls(result) == {"parent": 1, "parent/early": 1, "parent/child": 1}
    assert_cpu(result, regions(result)["parent"]["cpu_s"], 0.05)


def test_fork_from_inside_the_helper():
    Path("forks.c").write_text('#include <sys/wait.h>\n#include <timem.h>\n#include <unistd.h>\n'
                               'static double start(void) { return fork() ? wait(NULL) : 0; }\n'
                               'static double stop(double started) { return 1; }\n'
                               'const struct timem_component timem_component = { 1, "forks", "", start, stop };\n')
    component = compile_with("gcc", "forks.c", "-shared", "-fPIC", output="forks.so")
    result = measure(f"--preload={component}", *work("push a spin 20 pop a"))
    assert_cpu(result, regions(result)["a"]["cpu_s"], 0.04)
    assert regions(result)["a"]["wall_s"] <= 2 * result.metrics["wall_s"]


def test_pause():
    result = marked("push a spin 20 pause spin 100 pause push hidden pop hidden resume spin 100 resume spin 20 pop a")
    assert calls(result) == {"a": 1}
    assert_cpu(result, regions(result)["a"]["cpu_s"], 0.04, elsewhere=0.2)
    assert regions(result)["a"]["wall_s"] <= result.metrics["wall_s"] - 0.2


@pytest.mark.parametrize("steps, expected, note", [
    ("pop a pop - push b pop c pop b", {"b": 1}, "unbalanced pops of a region that was not open: 3"),
    ("push a push b pop a push c pop c", {"a": 1, "a/b": 1, "c": 1}, "ended with the region around them: 1"),
    ("resume push a pop a", {"a": 1}, "resumes without a pause: 1"),
    ("push a push b", {"a": 1, "a/b": 1}, "2 were never popped"),
])
def test_unbalanced_calls(steps, expected, note):
    result = marked(steps)
    assert (result.returncode, calls(result)) == (0, expected) and note in result.err


@pytest.mark.parametrize("end, status", [("", 0), ("exit 3", 3), ("raise 11", 139), ("raise 9", 137),
                                         (f"exec {WORKLOADS}/work spin 100", 0)], ids=lambda value: str(value)[:8])
def test_figures_survive_any_end(end, status):
    result = marked(f"push done spin 20 pop done push open spin 50 {end}")
    assert (result.returncode, calls(result)) == (status, {"done": 1, "open": 1})
    after_exec = 0.1 if "exec" in end else 0
    assert_cpu(result, regions(result)["done"]["cpu_s"], 0.02, elsewhere=0.05 + after_exec)
    assert_cpu(result, regions(result)["open"]["cpu_s"], 0.05, elsewhere=0.02 + after_exec)


def test_killed_descendant_counts_as_last_sampled():
    result = measure_until(lambda row: row["written_bytes"] >= MIB and row["cpu_percent"] == 0, "--preload=threads",
                           *work("fork 1 [ thread 1 [ name worker push a spin 100 write 1 await raise 9 ] join ] wait"))
    assert_cpu(result, regions(result)["a"]["cpu_s"], 0.1)
    assert_cpu(result, result.record["threads"][2]["cpu_s"], 0.1)
    assert result.record["threads"][2]["name"] == "worker" and "as last sampled" in result.notes["threads"]


def test_counters_of_regions_and_threads(as_user):
    need_software_events()
    steps = "thread 1 [ name other hold 8 ] push a hold 4 push b hold 2 pop b pop a join fork 1 [ push c hold 1 pop c ] wait"
    result = measure("--preload=threads", "-e", "page-faults,PAPI_L3_LDM", *work(steps), under=as_user)
    faults = lambda owner: owner["counters"]["page-faults"]["value"] / PAGES_IN_MIB
    assert {path: round(faults(region)) for path, region in regions(result).items()} == {"a": 6, "a/b": 2, "c": 1}
    assert [int(faults(thread)) for thread in result.record["threads"]] == [6, 8, 1]
    assert "page-faults  region" in result.err and "page-faults  thread" in result.err
    assert (regions(result)["a"]["counters"]["PAPI_L3_LDM"] is None) == (result.record["counters"]["PAPI_L3_LDM"] is None)


def test_imbalance_shows():
    steps = "thread 1 [ name slow spin 200 ] thread 1 [ name fast spin 50 ] join thread 1 [ name pool spin 20 meet 2 await await ] meet 2"
    reader, writer = os.pipe()
    result = measure("--preload=threads", *work(steps), stdin=reader)
    os.close(reader)
    os.close(writer)
    threads = {thread["name"]: thread for thread in result.record["threads"]}
    for name, expected in {"slow": 0.2, "fast": 0.05, "pool": 0.02}.items():
        assert_cpu(result, threads[name]["cpu_s"], expected, elsewhere=0.27 - expected)
    assert len({thread["tid"] for thread in threads.values()}) == 4 and threads["work"]["tid"] == result.record["pid"]
    busiest_ms, times = re.search(r"threads +4 +the busiest used (\d+\.\d) ms, (\d\.\d) times the mean", result.err).groups()
    used = [thread["cpu_s"] for thread in threads.values()]
    assert (float(busiest_ms), float(times)) == pytest.approx((1000 * max(used), 4 * max(used) / sum(used)), abs=0.06)


def test_thread_is_listed_once_across_an_exec():
    result = measure("--preload=threads", *work(f"spin 30 exec {WORKLOADS}/work spin 30"))
    (thread,) = result.record["threads"]
    assert_cpu(result, thread["cpu_s"], 0.06)


@pytest.mark.parametrize("place, threads", [("destructor", 2), ("atexit", 1)])
def test_region_as_a_thread_ends(place, threads):
    result = measure("--preload=threads", compile_with("gcc", PROGRAMS / "lifetimes.c", "-pthread"), place)
    assert calls(result) == {"early": 1, "late": 1} and "regions" not in result.notes
    assert_cpu(result, regions(result)["late"]["cpu_s"], 0.05, elsewhere=0.05)
    assert len(result.record["threads"]) == threads


def test_destructors_belong_to_their_thread():
    program = compile_with("gcc", PROGRAMS / "lifetimes.c", "-pthread", "-finstrument-functions")
    result = measure("--preload=threads,functions", program, "destructor")
    assert calls(result)["destroy/spin_in/late"] == 1
    assert_cpu(result, result.record["threads"][1]["cpu_s"], 0.1)


def test_threads_without_descriptors_to_spare():
    need_software_events()
    result = measure("--preload=threads", "-e", "page-faults", *work("thread 30 [ meet 30 write 1 ] join"),
                     under=["prlimit", "--nofile=64"])
    counted = [thread["counters"]["page-faults"] is not None for thread in result.record["threads"]]
    assert result.returncode == 0 and 0 < sum(counted) <= 16 and "could not open their counters" in result.err


@pytest.mark.parametrize("steps, count, note", [
    ("push a regions 33000 pop a", 32767, "calls dropped beyond 32768 regions"),
    ("repeat 300 [ push deep-and-long ] repeat 300 [ pop deep-and-long ] push a pop a", 257, "below a depth of 256: 44"),
], ids=["many", "deep"])
def test_limits(steps, count, note):
    result = marked(steps)
    assert result.record["reasons"]["regions"] == "over_limit"
    assert len(result.record["regions"]) == count and note in result.notes["regions"] and "unbalanced" not in result.err
    assert max(len(region["path"]) for region in result.record["regions"]) < 2100
    assert len(result.err.splitlines()) < 140 and "more in the record" in result.err


def test_more_threads_than_the_list_takes():
    result = measure("--preload=threads", "--disable-papi", *work("repeat 170 [ thread 100 [ push a pop a ] join ]"))
    assert len(result.record["threads"]) == 16384 and calls(result) == {"a": 17000}
    assert "beyond 16384: 617" in result.notes["threads"]


def test_names_stay_text():
    names = [b'"\\\n\x1b[31m\xff', b"", b"x" * 5000]
    result = measure("--preload", *work(""), *[word for name in names for word in (b"push", name, b"pop", name)])
    assert [region["name"] for region in result.record["regions"]] == ['"\\\n\x1b[31m\\xff', "", "x" * 1023]
    assert "\x1b" not in result.err and "regions" not in result.notes


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-std=c89"), ("gcc", "-std=c11 -O2 -fno-pie -no-pie"), ("gcc", "-O2 -flto -D_FORTIFY_SOURCE=2 -include unistd.h"),
    ("clang", "-std=c99 -O2 -fno-pie -no-pie"), ("gcc", "-fsanitize=address,undefined"),
])
def test_marked_program_links_nothing(compiler, flags):
    program = compile_with(compiler, PROGRAMS / "marked.c", *STRICT, *flags.split())
    assert run(program).returncode == 0
    result = measure("--preload", program)
    assert (result.returncode, calls(result)) == (0, {"outer": 1, "outer/inner": 1})
    assert result.err.startswith("timem: ")


@pytest.mark.parametrize("compiler, standard", [("g++", "c++98"), ("g++", "c++20"), ("clang++", "c++17")])
def test_scope_guard(compiler, standard):
    result = measure("--preload", compile_with(compiler, PROGRAMS / "guarded.cpp", *STRICT, f"-std={standard}"))
    assert list(regions(result)) == ["a temporary name", "a temporary name/throws", "a temporary name/catches"]
    assert "regions" not in result.notes


def test_scope_guard_ends_the_regions_inside_it():
    result = measure("--preload", compile_with("g++", PROGRAMS / "guarded.cpp"), "once", "twice")
    assert list(calls(result).items())[:4] == [("guarded", 2), ("guarded/bare", 2), ("after", 2), ("a temporary name", 1)]
    assert result.notes["regions"] == "unbalanced pushes, ended with the region around them: 2"


def test_marks_can_be_compiled_out():
    result = measure("--preload", compile_with("gcc", PROGRAMS / "marked.c", *STRICT, "-DTIMEM_DISABLE"))
    assert result.record["regions"] == [] and "none were marked" in result.err


def test_timemory_names_from_python():
    script = "import ctypes; c = ctypes.CDLL(None); c.timemory_push_region(b'a'); c.timem_push_region(b'b'); " \
             "c.timem_pop_region(b'b'); c.timemory_pop_region(b'a')"
    assert calls(measure("--preload", sys.executable, "-c", script)) == {"a": 1, "a/b": 1}


def test_program_linked_with_timemorys_stubs():
    compile_with("gcc", PROGRAMS / "timemory.c", "-DSTUBS", "-shared", "-fPIC", output="libtimemory-stubs.so")
    program = compile_with("gcc", PROGRAMS / "timemory.c", "-pthread", "-L.", "-ltimemory-stubs", "-Wl,-rpath,$ORIGIN")
    result = measure("--preload", program)
    assert (run(program).out, result.out) == ("0\n", "1\n") and "regions" not in result.notes
    assert {path: count for path, count in calls(result).items() if count} == {
        "whole": 1, "whole/types": 3, "whole/types/region": 3, "whole/types/region/enum": 3,
        "whole/enum": 1, "whole/enum/types": 1, "resumed": 1}
    assert regions(result)["whole"]["wall_s"] <= result.metrics["wall_s"] - 0.2


def test_program_that_links_the_helper():
    Path("linked.c").write_text('void timemory_push_region(const char *), timemory_pop_region(const char *);\n'
                                'int main(void) { timemory_push_region("a"); timemory_pop_region("a"); }\n')
    program = compile_with("gcc", "linked.c", f"-L{HELPER.parent}", "-ltimem-preload", f"-Wl,-rpath,{HELPER.parent}")
    assert run(program).returncode == 0 and calls(measure("--preload", program)) == {"a": 1}


def test_example_component():
    component = compile_with("gcc", SOURCE / "examples" / "faults.c", *STRICT, "-shared", "-fPIC", output="faults.so")
    steps = "push a hold 4 pause hold 16 resume repeat 2 [ push b hold 1 pop b ] pop a"
    result = measure(f"--preload={component},threads", "sh", "-c", f"cd /; {shell_words(work(steps))}")
    assert {path: round(region["components"]["faults"] / PAGES_IN_MIB) for path, region in regions(result).items()} == {"a": 6, "a/b": 2}
    assert result.record["helper"]["components"] == [{"name": "faults", "unit": ""}]
    assert re.search(rf"faults  region\n.* {regions(result)['a']['components']['faults']}  a\n", result.err)
    assert "faults  region" in timem("-p", f"--preload={component}", *work(steps)).err


def test_component_that_cannot_be_loaded():
    Path("text.so").write_text("not a library")
    Path("empty.c").write_text("int nothing;\n")
    compile_with("gcc", "empty.c", "-shared", "-fPIC", output="empty.so")
    result = measure("--preload=./text.so,empty.so", *work("push a pop a exit 3"))
    assert (result.returncode, calls(result)) == (3, {"a": 1}) and result.err.startswith("timem: ")
    assert "text.so" in result.notes["helper"] and "timem_component" in result.notes["helper"]


@pytest.mark.parametrize("option, message", [
    ("--preload=thread", "'thread' is no module; there are threads, heap,"),
    ("--preload=./missing.so", "./missing.so: No such file or directory"),
    ("--preload=/a,/b,/c,/d,/e", "at most 4 components"),
])
def test_bad_list(option, message):
    result = timem(option, "echo", "ran")
    assert (result.returncode, result.out) == (125, "") and message in result.err


@again_if(machine_was_busy)
def test_gpu_figures_of_regions():

    def phase(name, watts, gib):
        """The GPU is read up to 0.5 s apart, so each level starts and ends further than that from the region."""
        return (f"$FAKE_AMDGPU/set 0 power {watts}000000; $FAKE_AMDGPU/set 0 vram {gib << 30}; sleep 0.7; "
                + shell_words(work(f"push {name} repeat 100 [ push half sleep 5 pop half sleep 5 ] pop {name}")) + "; sleep 0.7")

    result = measure("--gpu", "--preload", "sh", "-c", f"{phase('hot', 300, 8)}; {phase('cool', 100, 2)}", under=[TOOLS / "fake-amdgpu"])
    for path, watts, gib in [("hot", 300, 8), ("hot/half", 300, 8), ("cool", 100, 2)]:
        region = regions(result)[path]
        assert region["gpu_mean_power_w"] == pytest.approx(watts, rel=0.03) and region["gpu_peak_memory_bytes"] == gib << 30
        assert region["gpu_energy_j"] == pytest.approx(watts * region["wall_s"], rel=0.15)
    assert "gpu energy" in result.err


@pytest.mark.parametrize("steps", [
    "thread 4 [ push a sleep 100 pop a ] join sleep 50",
    "thread 1 [ push a sleep 100 pop a ] join sleep 50",
    "thread 3 [ sleep 30 push a sleep 40 pop a ] thread 1 [ push a sleep 100 pop a ] join sleep 50"], ids=["together", "in turn", "nested"])
def test_gpu_energy_goes_once_to_a_region_of_several_threads(steps):
    """The GPU draws 50 W, and samples are too rare to show how far the threads overlap. `whole` begins before the first
    thread enters, and ends 50 ms or more after the last has left."""
    result = measure("--gpu", "--preload", "--sample-freq=8", *work(f"repeat 4 [ push whole {steps} pop whole ]"),
                     under=[TOOLS / "fake-amdgpu"])
    seconds = regions(result)["a"]["gpu_energy_j"] / 50
    assert 4 * 0.1 * 0.95 <= seconds <= 1.05 * (regions(result)["whole"]["wall_s"] - 4 * 0.05)


def test_helper_is_small_and_exports_only_its_hooks():
    text, data, bss = map(int, run(need("size"), HELPER).out.splitlines()[1].split()[:3])
    assert text + data + bss <= 64 * 1024
    exported = {line.split()[-1] for line in run("nm", "-D", "--defined-only", HELPER).out.splitlines()}
    assert {name for name in exported if not name.startswith("timemory_")} == {
        "confstr", "prctl", "timem_helper_api", "timem_pause", "timem_resume", "timem_push_region", "timem_pop_region"}
    needed = re.findall(r"NEEDED.*\[(.*?)[.-]", run("readelf", "-d", HELPER).out)
    assert "libc" in needed and set(needed) <= {"libc", "libdl", "libpthread", "ld"}
    imported = {line.split()[-1].split("@")[0] for line in run("nm", "-Du", HELPER).out.splitlines()}
    assert "shmat" in imported and not imported & {"malloc", "pthread_create", "write", "fprintf", "abort", "exit", "__assert_fail"}


def test_confstr_still_answers():
    result = measure("--preload", need("getconf"), "PATH")
    assert result.out == run("getconf", "PATH").out != "" and result.record["helper"]["loaded"]


def test_users_own_preload():
    Path("mine.c").write_text("int geteuid(void) { return 4242; }\n")
    library = Path(compile_with("gcc", "mine.c", "-shared", "-fPIC", output="mine.so")).resolve()
    result = measure("--preload", "sh", "-c", f"id -u; {shell_words(work('push a pop a'))}",
                     env={"LD_PRELOAD": library, "ASAN_OPTIONS": "verify_asan_link_order=0"})
    assert (result.out, calls(result)) == ("4242\n", {"a": 1})


def test_only_the_environment_differs():
    witness = [WORKLOADS / "witness", "world"]
    run("sh", "-c", f"{shell_words(witness)} bare; {shell_words([TIMEM, '--preload=threads', '--disable-papi', *witness])} wrapped; :")
    changed = set(Path("wrapped").read_text().splitlines()) ^ set(Path("bare").read_text().splitlines())
    assert {line.split("=")[0] for line in changed} == {"LD_PRELOAD", "TIMEM_BOARD", "ASAN_OPTIONS"}


def test_static_command():
    result = measure("--preload", compile_with("gcc", PROGRAMS / "marked.c", "-static", "-Wl,--fatal-warnings"))
    assert (result.returncode, result.record["helper"]["loaded"]) == (0, False) and result.err.startswith("timem: ")
    assert "helper: never loaded: the command is statically linked" in result.err


def test_set_user_id_command(as_user):
    if not AS_USER:
        pytest.skip("it takes root to make one")
    os.chmod(shutil.copy(need("id"), "id"), 0o4755)
    bare = run(*as_user, "./id", "-u").out
    if bare != "0\n":
        not_applicable("set-user-ID has no effect here")
    result = measure("--preload=threads", "./id", "-u", under=as_user)
    assert result.out == bare and result.err.startswith("timem: ") and "set-user-ID" in result.notes["helper"]


@pytest.mark.parametrize("command", [["./program"], ["sh", "-c", "./program; exit"]], ids=["command", "descendant"])
def test_32_bit_program(command):
    if platform.machine() != "x86_64":
        not_applicable("this CPU does not run 32-bit x86 programs")
    if not Path("/lib/ld-linux.so.2").exists():
        pytest.skip("there is no 32-bit x86 loader")
    compile_with("gcc", PROGRAMS / "exit32.S", "-m32", "-nostdlib", "-pie")
    if run("sh", "-c", "./program").returncode != 7:
        not_applicable("this kernel does not run 32-bit programs")
    result = measure("--preload=threads", *command)
    assert result.returncode == 7 and result.err.startswith("timem: ")
    assert ("32-bit" in result.notes.get("helper", "")) == (len(command) == 1)


def test_installed_in_a_directory_with_a_space():
    shutil.copytree(HELPER.parent, "my tools/lib/timem", symlinks=True)
    Path("my tools/bin").mkdir()
    result = run(shutil.copy(TIMEM, "my tools/bin"), "--preload=threads", *work("push here pop here"))
    assert result.err.startswith("timem: ") and "  here\n" in result.err


def test_missing_helper_costs_only_its_figures():
    result = run(shutil.copy(TIMEM, "."), "--preload", "sh", "-c", "echo $LD_PRELOAD; exit 3")
    assert result.returncode == 3 and result.err.startswith("timem: ")
    if HELPER.name in result.out:
        not_applicable("the helper is installed under the configured prefix")
    assert "never loaded: cannot find" in result.err


def test_descendant_in_namespaces_of_its_own():
    namespaces = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    need_to_work(*namespaces, "true")
    result = measure("--preload", *namespaces, *work("push a spin 20 pop a"))
    assert_cpu(result, regions(result)["a"]["cpu_s"], 0.02)


def test_another_jobs_shared_memory_is_left_alone():
    ours, theirs = shell_words(work("push ours pop ours")), shell_words(work("push theirs pop theirs exit 3"))
    result = measure("--preload", "sh", "-c", f'{ours}; TIMEM_BOARD="${{TIMEM_BOARD%:*}}:1" {theirs}')
    assert (result.returncode, calls(result)) == (3, {"ours": 1})


def test_nothing_is_left_after_a_kill():
    def segments(path):
        return [line.split()[1] for line in Path(path).read_text().splitlines()]

    result = timem("--preload", "sh", "-c", "echo $TIMEM_BOARD; cat /proc/sysvipc/shm >during; kill -9 $PPID")
    segment = result.out.split(":")[0]
    assert segment in segments("during")
    wait_until(lambda: segment not in segments("/proc/sysvipc/shm"))


def test_program_that_reuses_the_counters_descriptors():
    need_software_events()
    result = measure("--preload", "-e", "page-faults", compile_with("gcc", PROGRAMS / "hostile.c"), under=["prlimit", "--nofile=1024"])
    assert result.returncode == 0 and "whose program closed them" in result.err


def test_shared_memory_overwritten_at_random():
    program = compile_with("gcc", PROGRAMS / "hostile.c")
    for seed in range(30):
        result = measure("--preload=threads", "-e", "page-faults", program, "scribble", seed)
        assert result.returncode == 0 and result.metrics["cpu_s"] > 0
