"""--preload=python, and the package timem."""

import textwrap
from pathlib import Path

import pytest
from harness import PROGRAMS, SANITIZED, SOURCE, measure, run
from modules import assert_as_bare, calls, observe, regions
from pythons import embedding_program, interpreter, minor_version, python

# The module is the same in the sanitized build.
__test__ = not SANITIZED

PACKAGE = {"PYTHONPATH": SOURCE / "python"}
CALLS, MARKED = PROGRAMS / "python" / "calls.py", PROGRAMS / "python" / "marked.py"


def script(text):
    Path("script.py").write_text(textwrap.dedent(text))
    return "script.py"


def below(result, name):
    """The calls inside each region of this name, by their paths from there."""
    found = calls(result)
    return [{path[len(top) + 1:]: count for path, count in found.items() if path.startswith(top + "/")}
            for top, region in regions(result).items() if region["name"] == name]


def test_every_call_in_threads_and_children(interpreter):
    # With -X dev, Python checks its allocators. With -I, it ignores the environment.
    result = observe("python", interpreter, "-I", "-X", "dev", CALLS)
    assert result.out == '"done"\n' and "python" not in result.notes
    assert below(result, "work") == 4 * [{"fib": 177, "items": 3, "größe": 3, "fail": 1, "nap": 1}]
    nap = regions(result)["<module>/work/nap"]
    assert (nap["kind"], nap["file"], nap["line"]) == ("python", str(CALLS), 26)
    assert 0.02 <= nap["wall_s"] <= regions(result)["<module>/work"]["wall_s"]
    assert calls(result)["<module>/import json"] == 1 and not any(below(result, "import json"))


def test_marks(interpreter):
    result = measure("-q", "--preload", interpreter, MARKED, env=PACKAGE)
    assert (result.status, result.err) == (0, "") and "regions" not in result.notes
    assert result.out == run(interpreter, MARKED, env=PACKAGE).out == (
        "3 decorated Its text. (value, *, more=1)\ncaught\n[1, 2, 4]\n1\nclosed\nsent None\n[1, 1] True True\n")
    described = f"described(number=7, text='{'x' * 36}..., <list>, flag=True)"
    assert {path: count for path, count in calls(result).items() if count} == {
        "outer": 1, "outer/decorated": 1, "outer/größe": 1, "paused": 1,
        "profiled": 1, "profiled/threads": 1, "profiled/leaf": 2,
        "profiled/decorated": 1, "profiled/decorated/decorated": 1, "profiled/decorated/decorated/leaf": 1,
        described: 1, f"{described}/leaf(value=7)": 2, f"{described}/leaf(value=<Touchy>)": 1,
        "caller": 1, "caller/generator": 1, "generator": 2, "coroutine": 6, "coroutine/async generator": 10}
    assert regions(result)["paused"]["wall_s"] <= result.metrics["wall_s"] - 0.1
    assert (regions(result)["outer"]["kind"], regions(result)["profiled"]["kind"]) == ("marked", "python")


def test_threads_that_profile_at_once(interpreter):
    result = measure("--preload", interpreter, script("""
        import threading, timem
        def leaf(): pass
        def work():
            start.wait()
            for _ in range(200):
                with timem.profile():
                    leaf()
            leaf()
        start = threading.Barrier(4)
        for _ in range(4):
            threading.Thread(target=work).start()
    """), env=PACKAGE)
    assert calls(result) == {"leaf": 800} and "python" not in result.notes


def test_a_decorated_callable_keeps_its_ways():
    name = script("""
        import asyncio, functools, pickle, timem, types
        mark = timem.region("marked")
        @mark
        @functools.lru_cache(None)
        def cached(*values): return len(values)
        @mark
        @types.coroutine
        def old_style(): yield
        async def main(): await old_style()
        class Holder: bound, unbound = cached, mark(len)
        asyncio.run(main())
        print(cached(1), cached.cache_info().misses, cached.__name__, Holder().bound(1), Holder().unbound("abc"))
        print(pickle.loads(pickle.dumps(cached)) is cached, pickle.loads(pickle.dumps(Holder.unbound))("a"))
    """)
    result = measure("-q", "--preload", python("system"), name, env=PACKAGE)
    assert result.out == run(python("system"), name, env=PACKAGE).out == "1 1 cached 2 3\nTrue 1\n"
    assert calls(result) == {"marked": 5}


def test_showing_arguments_changes_nothing(interpreter):
    result = measure("-q", "--preload", interpreter, script("""
        import signal, sys, timem
        class Touchy(type):
            def __eq__(self, other): sys.exit("compared")
        class Value(metaclass=Touchy):
            def __del__(self): print("freed")
        def drop(value):
            value = None
            print("dropped")
        def step(*values): pass
        def interrupt(*_): raise TimeoutError("late")
        signal.signal(signal.SIGALRM, interrupt)
        with timem.profile(arguments=True):
            held = [Value()]
            drop(held.pop())
            for _ in range(20):
                try:
                    signal.setitimer(signal.ITIMER_REAL, 0.001)
                    while signal.getitimer(signal.ITIMER_REAL)[0]: step(1, 2, 3, 4)
                    for _ in range(100): step()
                    print("lost")
                except TimeoutError as error: assert error.args == ("late",)
    """), env=PACKAGE)
    # Up to 3.10, the caller holds the arguments too.
    assert result.out == ("freed\ndropped\n" if minor_version(interpreter) > 10 else "dropped\nfreed\n")
    assert (result.status, result.err) == (0, "") and "regions" not in result.notes
    assert calls(result)["drop(value=<Value>)"] == 1


def test_marks_among_all_calls_count_once():
    result = observe("python", python("system"), MARKED, env=PACKAGE)
    assert "regions" not in result.notes
    assert calls(result)["<module>/profiled/leaf"] == 2 and calls(result)["<module>/leaf"] == 1
    assert calls(result)["<module>/outer/decorated/decorated/leaf"] == 1


def test_without_timem_the_package_costs_nothing():
    text = "import sys, timem\nassert timem.region('a')(len) is timem.profile()(len) is len and 'ctypes' not in sys.modules"
    assert run(python("system"), "-S", "-c", text, env=PACKAGE).status == 0


@pytest.mark.parametrize("misuse, words", [("timem.region(len)", "needs a name"), ("timem.profile(len)", "positional"),
                                           ("timem.region('a')(1)", "not int"), ("timem.profile()(dict)", "not type")])
def test_misuse_fails_without_timem_too(misuse, words):
    assert words in run(python("system"), "-c", f"import timem; {misuse}", env=PACKAGE).err


def test_the_programs_own_modules_keep_their_calls():
    Path("own.py").write_text("def build(): pass\nbuild()\n")
    assert calls(observe("python", python("system"), script("import own")))["<module>/import own/build"] == 1


def test_a_program_that_profiles_itself(interpreter):
    result = observe("python", interpreter, script("""
        import cProfile, pstats
        def inner(): pass
        def outer():
            with cProfile.Profile() as own:
                inner()
            print([count[0] for place, count in pstats.Stats(own).stats.items() if place[2] == "inner"])
        outer()
    """))
    assert result.out == "[1]\n" and "regions" not in result.notes
    if minor_version(interpreter) >= 12:
        assert calls(result)["<module>/outer/inner"] == 1 and "python" not in result.notes
    else:
        assert calls(result)["<module>/outer"] == 1 and "has set a profile function" in result.notes["python"]


def test_the_program_sees_no_difference(interpreter):
    bare = assert_as_bare("python", interpreter, script("""
        import sys
        def deep(n): return deep(n + 1) if n < 900 else 1 / 0
        print(sys.getprofile(), sys.gettrace(), sys.path, sorted(sys.modules))
        exec(compile("def f(): pass\\nf()", "not utf-8 \\udcff", "exec"))
        deep(0)
    """), env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert bare.status == 1 and bare.err.endswith("ZeroDivisionError: division by zero\n")


def test_code_that_is_freed_leaves_its_name_behind(interpreter):
    result = observe("python", interpreter, script("""
        for number in range(50):
            exec(f"def f{number}(): pass\\nf{number}()", {})
    """))
    assert below(result, "<module>")[1] == {f"f{number}": 1 for number in range(50)}


def test_a_program_that_embeds_python_twice():
    result = observe("python", embedding_program(), "def embedded(): pass\nembedded()", "def again(): pass\nagain()")
    assert calls(result)["<module>/embedded"] == calls(result)["<module>/again"] == 1


@pytest.mark.parametrize("options", [[], ["--flat"]])
def test_the_text_tells_functions_of_one_name_apart(options):
    result = measure("--preload=python", *options, python("system"), "-S", script("""\
        import keyword
        class A:
            def run(self): pass
        class B:
            def run(self): pass
        A().run(), B().run()
        """))
    assert all(f"  {row}\n" in result.err for row in ["run (script.py:3)", "run (script.py:5)", "import keyword"])


def test_a_job_without_python_gets_a_note():
    assert "no call was seen" in observe("python", "sh", "-c", "test -t 0; true").notes["python"]
