"""--trace in the real Perfetto. Each trace takes seconds to load, so release_perfetto.py has the other kinds."""

import platform

from harness import PROGRAMS, SANITIZED, built_with, measure
from perfetto import perfetto
from pythons import python

# The sanitized build writes the same traces.
__test__ = not SANITIZED


def test_each_call_is_a_span_inside_its_callers(perfetto):
    native = ["--functions", "libc.so.6:clock_nanosleep"] * (built_with("ZYDIS") and platform.machine() == "x86_64")
    measure("--trace", "t.json", "--preload=python", *native, python("system"), PROGRAMS / "python" / "calls.py")
    perfetto.open("t.json")
    inside = perfetto.query("select callee.name, caller.name, count(*) from slice callee join slice caller"
                            " on callee.parent_id = caller.id where caller.name in ('work', 'fib', 'nap') group by 1, 2")
    assert inside == [["clock_nanosleep", "nap", 4]] * bool(native) + [
        ["fail", "work", 4], ["fib", "fib", 4 * 176], ["fib", "work", 4], ["größe", "work", 12], ["items", "work", 12], ["nap", "work", 4]]
    assert perfetto.query("select count(distinct track_id), min(dur) >= 20e6 from slice where name = 'nap'") == [[4, 1]]
    assert "memory (bytes)" in perfetto.browser.ask("Object.values(globals.state.tracks).map(track => track.name)")
