"""--profile on Python: its own frames, read from outside, in one stack with the native ones."""

import re
import textwrap
from pathlib import Path

import pytest
from harness import PROGRAMS, SANITIZED, again_if, machine_was_busy, need, run
from profiles import FIND_SAMPLER, assert_adds_up, profile, seconds
from pythons import embedding_program, interpreter, layout_in_headers, layout_in_table, minor_version, python
from skips import not_applicable

SHARES, PAIRING = PROGRAMS / "python" / "shares.py", PROGRAMS / "python" / "pairing.py"
# It reads the CPU clock rarely, for the reason that known.c gives.
SPIN = """
import time
def spin(seconds):
    end = time.thread_time() + seconds
    while (left := end - time.thread_time()) > 0:
        earliest = time.monotonic() + left
        while time.monotonic() < earliest:
            for _ in range(5000): pass
"""


@pytest.fixture(autouse=True)
def fewer_under_sanitizers(request):
    if SANITIZED and "interpreter" in request.fixturenames and request.node.callspec.params["interpreter"] != "system":
        not_applicable("the fuzzer takes the other versions through the sanitizers")


def script(text, name="script.py"):
    Path(name).write_text(SPIN + textwrap.dedent(text))
    return name


def time_in(result, pattern):
    return sum(time for stack, time in result.stacks.items() if re.search(pattern, stack))


def assert_shares(result):
    for place in ("in_thread", "in_fork", "in_spawn"):
        times = [time_in(result, f";run;{place};{name}(;|$)") for name in ("sixty", "thirty", "ten")]
        assert [100 * time / sum(times) for time in times] == pytest.approx([60, 30, 10], abs=3) and sum(times) > 0.2, result.err
    assert_adds_up(result)


def test_the_offsets_are_those_of_its_headers(interpreter):
    column, layout = layout_in_headers(interpreter)
    assert layout_in_table(column) == layout


@again_if(machine_was_busy)
def test_known_shares_in_threads_and_children(interpreter):
    result = profile(interpreter, SHARES, rate="=999")
    assert_shares(result)
    sixty = result.functions["sixty"]
    assert (sixty["kind"], sixty["file"], sixty["line"]) == ("python", str(SHARES), 8)
    assert sixty["self_s"] > 0.8 * sixty["total_s"] and re.search(r"%.* sixty \(.*shares\.py:8\)", result.err)
    assert seconds(result, "wait_for", "wait_s") > 0.5


@again_if(machine_was_busy)
def test_known_shares_by_timers():
    result = profile(python("system"), script("""
        def sixty(): spin(0.48)
        def thirty(): spin(0.24)
        def ten(): spin(0.08)
        sixty(), thirty(), ten()
    """), method="timer", rate="=999")
    times = [seconds(result, name, "total_s") for name in ("sixty", "thirty", "ten")]
    assert times == pytest.approx([0.48, 0.24, 0.08], abs=0.024)


@again_if(machine_was_busy)
def test_native_time_is_under_the_function_that_called_it(interpreter):
    """Each call lasts some microseconds, far less than it takes to read the interpreter's memory."""
    result = profile(interpreter, PAIRING, 0.5, 500, "thread", rate="=999")
    callers = {"deflate": "first;pack", "adler32": "second;check", "crc32": "third;key"}
    right = sum(time_in(result, rf";run;main;{path};(zlib_\w+;)*{leaf}") for leaf, path in callers.items())
    assert right >= 0.98 * time_in(result, f";({'|'.join(callers)})") > 0.2


def test_a_wait_is_under_the_function_that_waited():
    result = profile(python("system"), script("""
        import threading
        def nap(): time.sleep(0.3)
        def await_it(event): event.wait()
        event = threading.Event()
        threading.Thread(target=await_it, args=[event]).start()
        nap()
        event.set()
    """))
    for name in ("nap", "await_it"):
        assert 0.2 < seconds(result, name, "wait_s") <= result.metrics["wall_s"] + 0.05


@again_if(machine_was_busy)
def test_names_of_any_script_and_deep_stacks(interpreter):
    """Up to 3.10, those calls take more of the native stack than a sample copies."""
    result = profile(interpreter, script("""
        def größe(n): größe(n - 1) if n else spin(0.1)
        def 計算(): größe(90)
        def 𐐨(): 計算()
        𐐨()
    """, "é计.py"), rate="=999")
    assert time_in(result, f"^[^;]*;<module>;𐐨;計算;{91 * 'größe;'}spin") > 0.5 * seconds(result, "spin", "total_s") > 0
    assert result.functions["計算"]["file"].endswith("é计.py")


@again_if(machine_was_busy)
def test_code_that_takes_the_place_of_freed_code():
    result = profile(python("system"), script("""
        for number in range(4):
            names = {"spin": spin}
            exec(f"def made{number}(): spin(0.06)\\nmade{number}()", names)
            names.clear()
    """), rate="=999")
    assert [seconds(result, f"made{number}", "total_s") for number in range(4)] == pytest.approx(4 * [0.06], abs=0.02)


@again_if(machine_was_busy)
def test_a_function_that_is_gone_before_it_is_read_gives_no_time_to_another():
    """The sampler stands still from the end of `seen` until Python has ended."""
    name = script("""
        import os, signal, sys
        def seen():
            for _ in range(10_000_000): pass
        def unseen():
            for _ in range(5_000_000): pass
        start = time.thread_time()
        seen()
        print(time.thread_time() - start, flush=True)
        os.kill(int(sys.argv[1]), signal.SIGSTOP)
        unseen()
        os._exit(0)
    """)
    shell = f'{FIND_SAMPLER}; "$@" $sampler; kill -CONT $sampler'
    result = profile("sh", "-c", shell, "sh", python("system"), name, rate="=199")
    assert seconds(result, "seen", "total_s") < 1.25 * float(result.out)
    assert seconds(result, "_PyEval_EvalFrameDefault", "total_s") > 0


def test_a_program_that_embeds_python_keeps_its_own_frames():
    result = profile(embedding_program(), SPIN + "spin(0.1)", rate="=999")
    assert time_in(result, ";main;run_script;<module>;spin") > 0.05


def test_an_unknown_version_gives_native_frames_and_says_so():
    known = python("system").resolve()
    if minor_version(known) < 11:
        not_applicable("this Python has no Py_Version to change")
    address = int(re.search(r"(\w+) . Py_Version", run(need("nm"), "-D", known).out)[1], 16)
    listing = run("objdump", "-DF", f"--start-address={address}", f"--stop-address={address + 1}", known).out
    image = bytearray(known.read_bytes())
    image[int(re.search(r"File Offset: (\w+)", listing)[1], 16) + 2] = 99
    Path("python3.99").write_bytes(image)
    Path("python3.99").chmod(0o755)
    result = profile("./python3.99", script("spin(0.1)"))
    assert "spin" not in result.functions and seconds(result, "_PyEval_EvalFrameDefault", "total_s") > 0.05
    assert "python3.99 has native frames only" in result.err
