#include "config.h"

#include "libpreload/modules/python_calls.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A code object keeps its role and its number in one word, which is 0 until its first call. */
enum role {
	ROLE_FUNCTION = 1,
	/* One region. The calls inside a large one would use up the room for the program's own. */
	ROLE_LIBRARY_IMPORT,
	ROLE_HIDDEN, /* importlib's functions, and the package timem's */
	ROLES
};

PER_THREAD PyObject *python_describe;

static ssize_t extra_index;

static PER_THREAD struct {
	PyObject *library;  /* the code of the library that is being imported */
	uint32_t outermost; /* the number of the outermost open call; or 0 */
	uint64_t open, described;
} thread;

bool python_calls_prepare(void)
{
	return (extra_index = python.request_extra(NULL)) >= 0;
}

/* Leaves `text` empty if `string` is none. */
static void copy_string(char *text, size_t size, PyObject *string)
{
	PyObject *bytes =
		string ? python.PyUnicode_AsEncodedString(string, "utf-8", "surrogateescape")
		       : NULL;

	snprintf(text, size, "%s", bytes ? python.PyBytes_AsString(bytes) : "");
	python.Py_DecRef(bytes);
	python.PyErr_Clear();
}

static void copy_attribute(char text[SHM_NAME_SIZE], PyObject *code, const char *name)
{
	PyObject *string = python.PyObject_GetAttrString(code, name);

	copy_string(text, SHM_NAME_SIZE, string);
	python.Py_DecRef(string);
}

static uint32_t first_line(PyObject *code)
{
	PyObject *number = python.PyObject_GetAttrString(code, "co_firstlineno");
	long line = number ? python.PyLong_AsLong(number) : 0;

	python.Py_DecRef(number);
	python.PyErr_Clear();
	return (uint32_t)MAX(line, 0);
}

static bool is_installed(const char *file)
{
	return after_prefix(file, "<frozen ") || strstr(file, "/lib/python3") ||
	       strstr(file, "/lib64/python3") || strstr(file, "/site-packages/") ||
	       strstr(file, "/dist-packages/");
}

/* For the top level of a module that is being imported, makes `name` say so. */
static bool name_import(char name[SHM_NAME_SIZE], const char *file)
{
	PyObject *globals = same(name, "<module>") ? python.PyEval_GetGlobals() : NULL;
	char module[SHM_NAME_SIZE / 2];

	if (!globals || (file[0] == '<' && !is_installed(file)))
		return false;
	copy_string(module, sizeof(module), python.PyDict_GetItemString(globals, "__name__"));
	if (!*module || *module == '<' || same(module, "__main__") || same(module, "__mp_main__"))
		return false;
	snprintf(name, SHM_NAME_SIZE, "import %s", module);
	return true;
}

static uintptr_t classify(PyObject *code)
{
	char name[SHM_NAME_SIZE], file[SHM_NAME_SIZE];

	copy_attribute(name, code, "co_name");
	copy_attribute(file, code, "co_filename");

	bool is_import = name_import(name, file);
	enum role role = is_import && is_installed(file) ? ROLE_LIBRARY_IMPORT : ROLE_FUNCTION;

	if (role == ROLE_FUNCTION &&
	    (after_prefix(file, "<frozen importlib._bootstrap") ||
	     same(file, "<frozen zipimport>") || has_suffix(file, "/timem/__init__.py")))
		return ROLE_HIDDEN;
	timem_helper_api.found(MODULE_PYTHON);
	return (uintptr_t)timem_helper_api.number(FRAME_PYTHON, name, file,
						  is_import ? 0 : first_line(code)) *
		       ROLES +
	       role;
}

static uintptr_t word_of(PyObject *code)
{
	void *word = NULL;

	python.get_extra(code, extra_index, &word);
	return (uintptr_t)word;
}

struct exception {
	PyObject *type, *value, *traceback;
};

static int raise_pending(void *opaque)
{
	struct exception *pending = opaque;

	python.PyErr_Restore(pending->type, pending->value, pending->traceback);
	pending->type = NULL;
	return -1;
}

/*
 * What a signal's handler or another thread raises inside python_describe, such as
 * KeyboardInterrupt, is meant for the program. It gets that at its next instruction, since the
 * versions differ in whether a call ends whose hook has failed.
 */
static void pass_exception_on(void)
{
	static struct exception pending;
	struct exception raised;

	if (python.PyErr_ExceptionMatches(*python.recursion_error))
		return;
	python.PyErr_Fetch(&raised.type, &raised.value, &raised.traceback);
	/* Only the main thread runs pending calls. */
	if (syscall(SYS_gettid) == getpid() && !pending.type &&
	    python.Py_AddPendingCall(raise_pending, &pending) == 0) {
		pending = raised;
		return;
	}
	python.PyThreadState_SetAsyncExc((unsigned long)pthread_self(), raised.type);
	python.Py_DecRef(raised.type);
	python.Py_DecRef(raised.value);
	python.Py_DecRef(raised.traceback);
}

static void push_described(void)
{
	PyObject *name = python.PyObject_CallObject(python_describe, NULL);
	const char *text = name ? python.PyBytes_AsString(name) : NULL;

	if (!name)
		pass_exception_on();
	timem_helper_api.push(FRAME_PYTHON, text ? text : "[unknown]");
	thread.described++;
	python.Py_DecRef(name);
	python.PyErr_Clear();
}

void python_calls_enter(PyObject *code)
{
	if (thread.library)
		return;

	uintptr_t word = word_of(code);

	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	if (!word && python.set_extra(code, extra_index, (void *)(word = classify(code))) < 0) {
		python.PyErr_Clear();
		return;
	}
	if (word % ROLES == ROLE_LIBRARY_IMPORT)
		thread.library = code;
	else if (word % ROLES != ROLE_FUNCTION)
		return;
	if (python_describe && !thread.library) {
		push_described();
		return;
	}
	if (thread.open++ == 0)
		thread.outermost = (uint32_t)(word / ROLES);
	timem_helper_api.enter((uint32_t)(word / ROLES));
}

void python_calls_leave(PyObject *code)
{
	if (thread.library && thread.library != code)
		return;

	uintptr_t word = word_of(code);

	thread.library = NULL;
	if (word % ROLES == ROLE_FUNCTION && thread.described > 0) {
		thread.described--;
		timem_helper_api.pop(FRAME_PYTHON, NULL);
	} else if ((word % ROLES == ROLE_FUNCTION || word % ROLES == ROLE_LIBRARY_IMPORT) &&
		   thread.open > 0) {
		thread.open--;
		timem_helper_api.leave((uint32_t)(word / ROLES));
	}
}

void python_calls_leave_all(void)
{
	for (; thread.described > 0; thread.described--)
		timem_helper_api.pop(FRAME_PYTHON, NULL);
	for (; thread.open > 0; thread.open--)
		timem_helper_api.leave(thread.outermost);
	thread.library = NULL;
}
