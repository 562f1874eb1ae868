"""--preload=functions."""

import shutil
from pathlib import Path

import pytest
from harness import SANITIZED, need, run
from modules import SHARED, build, calls, observe

__test__ = not SANITIZED

INSTRUMENT = "-finstrument-functions"
PLAIN = {"main": 1, "main/branch": 3, "main/branch/leaf": 6, "main/branch/inlined": 3,
         "main/branch/inlined/leaf": 3}
compilers = pytest.mark.parametrize("compiler", ["gcc", "clang"])


def tree(choice, compiler="gcc"):
    return observe("functions", build("tree.c", INSTRUMENT, "-O2", compiler=compiler), choice)


@compilers
@pytest.mark.parametrize("flags", [("-O0",), ("-O2", "-fno-pie", "-no-pie")])
def test_static_functions_have_names(compiler, flags):
    result = observe("functions", build("tree.c", INSTRUMENT, *flags, compiler=compiler))
    assert calls(result) == PLAIN
    assert not {"functions", "regions"} & result.notes.keys()


def test_a_stripped_program_gives_the_offsets_that_nm_does():
    program = build("tree.c", INSTRUMENT, "-O2")
    run(need("strip"), "-o", "stripped", program)
    names = {line.split()[2]: f"stripped+{int(line.split()[0], 16):#x}"
             for line in run("nm", "--defined-only", program).out.splitlines()}
    assert calls(observe("functions", "./stripped")) == {
        "/".join(names[name] for name in path.split("/")): count for path, count in PLAIN.items()}


def test_sections_that_lie_outside_the_file_are_not_read():
    data = bytearray(build("tree.c", INSTRUMENT, "-O2").read_bytes())
    sections, count = int.from_bytes(data[40:48], "little"), int.from_bytes(data[60:62], "little")
    for header in range(sections, sections + 64 * count, 64):
        data[header + 32:header + 40] = b"\x7f" * 8
    Path("damaged").write_bytes(data)
    Path("damaged").chmod(0o755)
    found = calls(observe("functions", "./damaged"))
    assert len(found) == len(PLAIN) and all(path.startswith("damaged+0x") for path in found)


def test_libraries_that_come_and_go_and_a_relative_path():
    first, second = (build("plugin.c", INSTRUMENT, *SHARED, f"-DNAME={name}") for name in ("one", "two"))
    shutil.copy(first, "first.so")
    assert calls(observe("functions", build("host.c"), "./first.so", second, first)) == {
        "main": 3, "main/one": 2, "main/two": 1}


@pytest.mark.parametrize("compiler, loaded", [("g++", False), ("clang++", False), ("g++", True)])
def test_demangled_names_and_exceptions(compiler, loaded):
    program = build("objects.cpp", INSTRUMENT, "-std=c++17", *(SHARED if loaded else ()), compiler=compiler)
    assert calls(observe("functions", *([build("host.c")] if loaded else []), program)) == {
        "main": 1, "main/shapes::attempt(double)": 300, "main/shapes::attempt(double)/shapes::fail(int)": 300,
        "main/shapes::allocate()": 1, "main/shapes::allocate()/new": 1,
        "main/on_signal(int)": 1}


@compilers
def test_direct_recursion_takes_one_level(compiler):
    result = tree("recursion", compiler)
    assert calls(result) == {**PLAIN, "main/descend": 1000, "main/descend/leaf": 1000}
    assert "regions" not in result.notes


def test_mutual_recursion_is_cut_at_the_limit_and_the_tree_goes_on():
    result = tree("mutual")
    assert calls(result).items() >= PLAIN.items()
    assert result.notes["regions"].endswith(f"depth of 256: {1 + 1001 - 256}")


@compilers
def test_longjmp(compiler):
    assert calls(tree("jumps", compiler)) == {**PLAIN, "main/jumps": 1, "main/jumps/leap": 300,
                                              "main/jumps/leap/jump": 300, "main/jumps/roomy": 300}


def test_threads_and_children_start_trees_of_their_own():
    of_child = {path.removeprefix("main/"): count for path, count in PLAIN.items() if path != "main"}
    assert calls(tree("spawn")) == {**PLAIN, **of_child, "main/spawn": 1, "worker": 3, "worker/leaf": 3}


def test_signal_handlers_on_a_stack_of_their_own():
    found = calls(tree("signals"))
    assert found.items() >= PLAIN.items()
    assert {path.removeprefix("main/interrupted") for path in found.keys() - PLAIN.keys()} - {"/leaf/on_tick"} == {
        "", "/leaf", "/on_tick"}


def test_marked_regions_join_the_tree():
    assert calls(tree("marked"))["main/marked/branch/leaf"] == 6


@pytest.mark.parametrize("arguments", [(), ("coroutine",)], ids=["thread", "coroutine"])
def test_long_names_on_a_small_stack(arguments):
    found = calls(observe("functions", build("small_stack.cpp", INSTRUMENT, "-std=c++17", compiler="g++"), *arguments))
    assert any("/fill()/std::map<" in path for path in found)
