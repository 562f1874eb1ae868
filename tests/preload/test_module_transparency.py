"""The modules change nothing that a program does, and bring nothing into it but their hooks."""

import re
import sys

import pytest
from harness import BUILD, SANITIZED, need, run
from modules import SOURCES, assert_as_bare, build, observe
from skips import not_applicable

HOOKS = {
    "threads": "pthread_create|thrd_create|_exit|_Exit",
    "heap": r"(m|c|re|v|pv|aligned_)alloc|reallocarray|(posix_)?memalign|free((_aligned)?_sized)?"
            r"|(cuda|hip|hipExt)(Malloc|Free)\w*",
    "openmp": "ompt_start_tool|dlclose",
    "kokkos": r"kokkosp_\w+|getenv",
    "functions": "__cyg_profile_func_(enter|exit)|dlclose",
    "ranges": r"InitializeInjection\w*|roctx[A-Z]\w+|(cu|cuda|hip)Profiler(Start|Stop)",
    "python": "isatty|timem_python_(prepare|begin|end)",
    "nccl": r"nccl[A-Z]\w+",
    "kernels": "clGetLayerInfo|clInitLayer|InitializeInjection|cuptiSubscribe(_v2)?|cuptiActivityRegisterCallbacks"
               "|rocprofiler_register_library_api_table",
}
PYTHON = """
import multiprocessing, subprocess, sys, threading
thread = threading.Thread(target=print, args=[subprocess.check_output(["echo", "child"])])
thread.start()
thread.join()
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(sum(pool.map(abs, range(1000))))
sys.exit("failing on purpose")
"""
# The program that must be there, a script that has it as $0, and the script's status.
SCRIPTS = {
    "pipeline": ("bash", """"$0" -c 'seq 20000 | sort -r | (head -3; cat >/dev/null) | tr 9 x; ls /none'""", 2),
    "xz": ("xz", 'seq 100000 | "$0" -T2 -1 --block-size=64KiB | tee packed | "$0" -d | cksum; cksum packed', 0),
    "perl": ("perl", """"$0" -e '$h{$_} = "x" x $_ for 1..2000; fork or exit; wait; print `echo a`, %h + 0; exit 4'""", 4),
    "python": (sys.executable, f""""$0" -c '{PYTHON}'""", 1),
    "compiler": ("gcc", f'"$0" -O2 -S -o - -D_GNU_SOURCE "{SOURCES}/forker.c"', 0),
}
module_sets = pytest.mark.parametrize("modules", ["heap,threads", ",".join(HOOKS)], ids=["heap,threads", "all"])
slow = pytest.mark.usefixtures("plain_build")


@pytest.fixture
def plain_build():
    if SANITIZED:
        not_applicable("the modules are the same in the sanitized build")


@pytest.mark.parametrize("module", HOOKS)
def test_a_module_exports_only_hooks_and_needs_only_libc(module):
    library = BUILD / "preload" / f"timem-{module}.so"
    exports = run(need("nm"), "-D", "--defined-only", "--format=just-symbols", library).out.split()
    assert exports and [name for name in exports if not re.fullmatch(HOOKS[module], name)] == []
    needed = set(re.findall(r"NEEDED.*\[(.*?)\.so", run(need("readelf"), "-d", library).out))
    # Before glibc 2.34, these two were parts of their own.
    assert needed - {"libdl", "libpthread"} == {"libc"}


def test_a_module_that_saw_nothing_says_so():
    notes = observe("openmp,kokkos,functions,nccl,kernels", "true").notes
    assert all("seen" in notes[module] for module in ("openmp", "kokkos", "functions", "nccl", "kernels"))


@slow
@module_sets
@pytest.mark.parametrize("name", SCRIPTS)
def test_real_programs(modules, name):
    program, script, status = SCRIPTS[name]
    bare = assert_as_bare(modules, "sh", "-c", script, need(program))
    assert bare.status == status and bare.out


@slow
@module_sets
def test_forks_from_threads(modules):
    assert assert_as_bare(modules, build("forker.c", "-finstrument-functions")).out == "done\n"


@slow
@module_sets
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_sanitized_programs(modules, compiler, sanitizer):
    # The sanitizers' own allocators can deadlock in the child of a fork from threads.
    program = build("forker.c", f"-fsanitize={sanitizer}", "-DTHREADS_ONLY", compiler=compiler)
    if run(program).status != 3:
        pytest.skip(f"{compiler}'s {sanitizer} sanitizer does not run here")
    assert_as_bare(modules, program)


@slow
@pytest.mark.parametrize("module", ["threads", "heap", "functions"])
def test_msan_finds_nothing_uninitialized_in_the_helper(module):
    program = build("poisoned.cpp", "-O0", "-fsanitize=memory", "-finstrument-functions", compiler="clang++")
    if run(program).status != 3:
        pytest.skip("clang's memory sanitizer does not run here")
    assert_as_bare(module, program)


@slow
@pytest.mark.parametrize("module", ["threads", "functions"])
def test_tsan_finds_no_race_in_the_helper(module):
    program = build("unordered.c", "-fsanitize=thread", "-finstrument-functions")
    if run(program).status != 0:
        pytest.skip("gcc's thread sanitizer does not run here")
    assert_as_bare(module, program)
