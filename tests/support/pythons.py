"""The Pythons that the tests measure, and what their own headers say about their structures."""

import re
from pathlib import Path

import pytest
from harness import SOURCE, from_conda, need, run

# The system's, and those that `bootstrap check` installs. release_pythons.py has the others.
PYTHONS = ["system", "3.8", "3.12", "3.14"]

FRAME = "_PyInterpreterFrame"
# For each row of python_layouts.def, its value in C from each version on; None where it has none.
LAYOUT = {
    "runtime_interpreters": {8: "offsetof(_PyRuntimeState, interpreters.head)"},
    "interpreter_next": {8: "offsetof(PyInterpreterState, next)"},
    "interpreter_threads": {8: "offsetof(PyInterpreterState, tstate_head)", 11: "offsetof(PyInterpreterState, threads.head)"},
    "thread_next": {8: "offsetof(PyThreadState, next)"},
    "thread_id": {8: "offsetof(PyThreadState, thread_id)"},
    "thread_frame": {8: "offsetof(PyThreadState, frame)", 11: "offsetof(PyThreadState, cframe)",
                     13: "offsetof(PyThreadState, current_frame)"},
    "cframe_frame": {8: None, 11: "offsetof(_PyCFrame, current_frame)", 13: None},
    "frame_previous": {8: "offsetof(PyFrameObject, f_back)", 11: f"offsetof({FRAME}, previous)"},
    "frame_code": {8: "offsetof(PyFrameObject, f_code)", 11: f"offsetof({FRAME}, f_code)", 13: f"offsetof({FRAME}, f_executable)"},
    "frame_instruction": {8: None, 11: f"offsetof({FRAME}, prev_instr)", 13: f"offsetof({FRAME}, instr_ptr)"},
    "frame_top": {8: None, 11: f"offsetof({FRAME}, stacktop)", 14: None},
    "frame_is_entry": {8: None, 11: f"offsetof({FRAME}, is_entry)", 12: None},
    "frame_owner": {8: None, 12: f"offsetof({FRAME}, owner)"},
    "shim_owner": {8: None, 12: "FRAME_OWNED_BY_CSTACK", 14: "FRAME_OWNED_BY_INTERPRETER"},
    "frame_copy": {8: None, 14: f"IF_FREE_THREADED(offsetof({FRAME}, tlbc_index))"},
    "object_type": {8: "offsetof(PyObject, ob_type)"},
    "object_size": {8: "offsetof(PyVarObject, ob_size)"},
    "type_name": {8: "offsetof(PyTypeObject, tp_name)"},
    "code_name": {8: "offsetof(PyCodeObject, co_name)"},
    "code_file": {8: "offsetof(PyCodeObject, co_filename)"},
    "code_line": {8: "offsetof(PyCodeObject, co_firstlineno)"},
    "code_bytecode": {8: None, 11: "offsetof(PyCodeObject, co_code_adaptive)"},
    "code_copies": {8: None, 14: "IF_FREE_THREADED(offsetof(PyCodeObject, co_tlbc))"},
    "string_kind_bit": {8: "kind_bit()"},
    "string_ascii": {8: "sizeof(PyASCIIObject)"},
    "string_compact": {8: "sizeof(PyCompactUnicodeObject)"},
}

PROLOGUE = """
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <stddef.h>
#include <internal/pycore_pystate.h>
#if PY_MINOR_VERSION >= 9
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#endif
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif
#ifdef Py_GIL_DISABLED
#define IF_FREE_THREADED(value) value
#else
#define IF_FREE_THREADED(value) -1
#endif

static int kind_bit(void)
{
    union { PyASCIIObject string; unsigned char bytes[sizeof(PyASCIIObject)]; } u = { .string.state.kind = 1 };
    int bit = 0;
    while (!(u.bytes[bit / 8] >> bit % 8 & 1))
        bit++;
    return bit;
}
"""


def python(version):
    return Path(need("/usr/bin/python3")) if version == "system" else from_conda(f"python{version}", "python3")


@pytest.fixture(params=PYTHONS)
def interpreter(request):
    return python(request.param)


def minor_version(interpreter):
    return int(run(interpreter, "-S", "-c", "import sys; print(sys.version_info[1])").out)


def embedding_program():
    """Runs each of its arguments in a Python of its own, from libpython."""
    Path("embed.c").write_text("""#include <Python.h>
        __attribute__((noinline)) static void run_script(const char *text) { Py_Initialize(); PyRun_SimpleString(text); Py_Finalize(); }
        int main(int argc, char **argv) { while (*++argv) run_script(*argv); }""")
    flags = run(need("/usr/bin/python3-config"), "--includes", "--ldflags", "--embed").out.split()
    built = run(need("gcc"), "-o", "embed", "embed.c", *flags)
    assert built.returncode == 0, built.err
    return "./embed"


def layout_in_headers(interpreter):
    """The name of its column in python_layouts.def, and what a compiler makes of its headers."""
    asked = run(interpreter, "-c", "import sys, sysconfig; print(sys.version_info[1], 't' in sys.abiflags, sysconfig.get_path('include'))")
    minor, free_threaded, include = asked.out.strip().split(" ", 2)
    values = {name: by_version[max(v for v in by_version if v <= int(minor))] or -1 for name, by_version in LAYOUT.items()}
    lines = "".join(f'printf("{name} %d\\n", (int)({value}));\n' for name, value in values.items())
    Path("layout.c").write_text(f"{PROLOGUE}\nint main(void) {{\n{lines}}}\n")
    built = run(need("gcc"), "-w", f"-I{include}", f"-I{include}/internal", "-o", "layout", "layout.c")
    assert built.returncode == 0, built.err
    column = f"3.{minor}{'t' * (free_threaded == 'True')}"
    return column, {name: int(value) for name, value in map(str.split, run("./layout").out.splitlines())}


def layout_in_table(column):
    table = (SOURCE / "src/programs/sampler/python_layouts.def").read_text()
    index = re.search(r"/\* +(3\.8 .*?) +\*/", table)[1].split().index(column)
    return {name: int(values.split(",")[index].replace("NO", "-1")) for name, values in re.findall(r"^ROW\((\w+),(.*)\)", table, re.M)}
