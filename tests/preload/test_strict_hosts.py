"""Programs that lock their memory or enter a sandbox, and those that the helper cannot report from."""

import pytest
from harness import MIB, SANITIZED, measure, measure_until, need_to_work, shell_words, work
from modules import assert_as_bare, build, calls, observe
from skips import not_applicable

MODULES = ["threads", "heap", "openmp", "kokkos", "functions", "nccl", "mpi", "kernels"]
each_module = pytest.mark.parametrize("modules", [*MODULES, ",".join(MODULES)])
# One arena, or glibc reserves 64 MiB for the thread.
ONE_ARENA = {"MALLOC_ARENA_MAX": 1}


def strict(*flags):
    if SANITIZED:
        not_applicable("the helper is the same in the sanitized build")
    return build("strict.c", *flags)


def busy():
    return strict("-finstrument-functions")


@each_module
def test_locked_memory_stays_within_the_usual_limit(modules):
    limited = ["prlimit", f"--memlock={8 * MIB}", "setpriv", "--bounding-set=-ipc_lock", "--inh-caps=-ipc_lock"]
    need_to_work(*limited, "true")
    assert assert_as_bare(modules, *limited, busy(), "mlock", "busy", env=ONE_ARENA).out == "fine\n"


@each_module
def test_locked_memory_is_little_more(modules):
    command = [busy(), "mlock", "busy"]
    bare = measure(*command, env=ONE_ARENA)
    if bare.status != 0:
        pytest.skip(bare.err)
    preloaded = observe(modules, *command, env=ONE_ARENA)
    assert preloaded.metrics["max_rss_bytes"] < bare.metrics["max_rss_bytes"] + 2 * MIB
    assert sorted(path.split("/")[-1] for path in calls(preloaded) if path.endswith(("before", "after"))) == ["after", "before"]


@each_module
def test_sandbox_of_a_busy_program(modules):
    script = f"{shell_words([busy(), 'seccomp', 'busy'])}; echo $?"
    assert assert_as_bare(modules, "sh", "-c", script).out == "fine\n0\n"


def test_what_a_sandbox_hides_is_noted():
    result = observe("threads", strict(), "seccomp", "busy")
    assert calls(result) == {"before": 1, "thread": 1}
    assert "helper" in result.record["warnings"] and "seccomp sandbox" in result.notes["helper"]


@pytest.mark.parametrize("modules", [module for module in MODULES if module != "threads"])
def test_no_system_call_with_nothing_to_record(modules):
    assert assert_as_bare(modules, strict(), "hidden").out == "fine\n"


@pytest.mark.parametrize("prefix", ["unshare -i", "env -i", "setpriv --no-new-privs"])
def test_program_that_the_helper_cannot_report_from(prefix):
    need_to_work(*prefix.split(), "true")
    result = measure_until(lambda row: row["memory_bytes"] > 50 * MIB, "--preload=heap", *prefix.split(), *work("hold 60 await"))
    assert "helper" in result.record["warnings"] and "has no figures of work:" in result.notes["helper"]


def test_ordinary_programs_get_no_such_note():
    script = f"for i in $(seq 100); do sleep 0.001 | cat; done; {shell_words(work('become private fork 2 [ sleep 50 ] wait'))}"
    assert "helper" not in observe("heap", "sh", "-c", script).notes
