/*
 * --preload=python: has CPython report every call of a Python function. The package timem loads
 * this module too, and asks for the calls below its profile() alone.
 *
 * From 3.12 on the calls come from sys.monitoring, for all threads at once. Before, each thread
 * needs a profile function.
 */
#include "config.h"

#include "libpreload/modules/python_calls.h"

#include <unistd.h>

/* sys.monitoring fails once its events have been changed some millions of times. */
#define MOST_SWITCHES 100000

static bool is_prepared, wants_all;
static PER_THREAD struct {
	unsigned scopes;          /* of profile() */
	unsigned described_scope; /* the outermost of those that shows arguments; or 0 */
	bool is_setting_profile;
} thread;

static void note(const char *text)
{
	python.PyErr_Clear();
	timem_helper_api.found(MODULE_PYTHON);
	timem_helper_api.note(MODULE_PYTHON, text);
}

/* Takes over the result of a call. */
static bool succeeded(PyObject *result)
{
	python.Py_DecRef(result);
	python.PyErr_Clear();
	return result != NULL;
}

static PyObject *on_event(void (*handle)(PyObject *code), PyObject *const *arguments, ssize_t count)
{
	if (count > 0 && (wants_all || thread.scopes > 0))
		handle(arguments[0]);
	return python.none; /* It is immortal, so it needs no new reference. */
}

static PyObject *on_enter(PyObject *self UNUSED, PyObject *const *arguments, ssize_t count)
{
	return on_event(python_calls_enter, arguments, count);
}

static PyObject *on_leave(PyObject *self UNUSED, PyObject *const *arguments, ssize_t count)
{
	return on_event(python_calls_leave, arguments, count);
}

static int tool;
static long monitored_events;

static bool register_callback(PyObject *monitoring, const char *event, struct python_method *method)
{
	PyObject *events = python.PyObject_GetAttrString(monitoring, "events");
	PyObject *bit = events ? python.PyObject_GetAttrString(events, event) : NULL;
	PyObject *callback = bit ? python.PyCFunction_NewEx(method, NULL, NULL) : NULL;
	bool done =
		callback && succeeded(python.PyObject_CallMethod(monitoring, "register_callback",
								 "iOO", tool, bit, callback));

	monitored_events |= done ? python.PyLong_AsLong(bit) : 0;
	python.Py_DecRef(callback);
	python.Py_DecRef(bit);
	python.Py_DecRef(events);
	return done;
}

static bool register_tool(void)
{
	static struct python_method enter = { "timem_enter", on_enter, METH_FASTCALL, NULL };
	static struct python_method leave = { "timem_leave", on_leave, METH_FASTCALL, NULL };
	static const char *const entering[] = { "PY_START", "PY_RESUME", "PY_THROW" };
	static const char *const leaving[] = { "PY_RETURN", "PY_YIELD", "PY_UNWIND" };
	PyObject *monitoring = python.PySys_GetObject("monitoring");

	/* The other ids are set aside for debuggers, coverage, cProfile and optimizers. */
	for (tool = 4; monitoring && tool >= 3; tool--) {
		if (!succeeded(python.PyObject_CallMethod(monitoring, "use_tool_id", "is", tool,
							  "timem")))
			continue;
		for (size_t i = 0; i < COUNT_OF(entering); i++)
			if (!register_callback(monitoring, entering[i], &enter) ||
			    !register_callback(monitoring, leaving[i], &leave))
				return false;
		return true;
	}
	return false;
}

static void set_events(long events)
{
	PyObject *monitoring = python.PySys_GetObject("monitoring");

	if (!monitoring ||
	    !succeeded(python.PyObject_CallMethod(monitoring, "set_events", "il", tool, events)))
		note("calls are missing: sys.monitoring refused its events");
}

static profile_function on_profile;
/* _thread.start_new_thread, if new threads are wanted. */
static PyObject *start_new_thread;

static void set_profile(profile_function *function)
{
	thread.is_setting_profile = true;
	python.PyEval_SetProfile(function, NULL);
	thread.is_setting_profile = false;
}

/* Its state is the newest, and it cannot have run, since the thread that started it still has the
 * GIL. */
static void profile_new_thread(void)
{
	struct thread_state_of_3_8 *state =
		python.PyInterpreterState_ThreadHead(python.PyInterpreterState_Main());

	if (!python.set_profile_of) {
		state->profile = on_profile;
		state->use_tracing = true;
		return;
	}
	thread.is_setting_profile = true;
	if (python.set_profile_of(state, on_profile, NULL) < 0)
		python.PyErr_Clear();
	thread.is_setting_profile = false;
}

static int on_profile(PyObject *unused UNUSED, PyObject *frame, int event, PyObject *argument)
{
	if (event == PYTRACE_C_RETURN && argument == start_new_thread)
		profile_new_thread();
	if (event != PYTRACE_CALL && event != PYTRACE_RETURN)
		return 0;

	PyObject *code = python.PyFrame_GetCode ? python.PyFrame_GetCode(frame)
						: ((struct frame_of_3_8 *)frame)->code;

	(event == PYTRACE_CALL ? python_calls_enter : python_calls_leave)(code);
	if (python.PyFrame_GetCode)
		python.Py_DecRef(code);
	return 0;
}

static bool prepare(void)
{
	if (!is_prepared &&
	    !(is_prepared = python_calls_prepare() && (python.minor < 12 || register_tool())))
		note("no call was seen: other tools have taken all the places that Python has for "
		     "them");
	return is_prepared;
}

static void note_own_profile(void)
{
	note("calls are missing where the program has set a profile function; from Python 3.12 on, "
	     "both work");
}

static void begin_everywhere(void)
{
	wants_all = true;
	if (!prepare())
		return;
	if (python.minor >= 12) {
		set_events(monitored_events);
		return;
	}

	PyObject *module = python.PyDict_GetItemString(python.PyImport_GetModuleDict(), "_thread");

	start_new_thread =
		module ? python.PyObject_GetAttrString(module, "start_new_thread") : NULL;
	python.PyErr_Clear();
	set_profile(on_profile);
}

static bool has_audit_hook;

static int on_audit(const char *event, PyObject *arguments UNUSED, void *unused UNUSED)
{
	if (!wants_all && python.Py_IsInitialized()) {
		begin_everywhere();
	} else if (same(event, "cpython._PySys_ClearAuditHooks")) {
		/* A program that embeds Python may start it again. */
		has_audit_hook = wants_all = is_prepared = false;
	} else if (python.minor < 12 && same(event, "sys.setprofile") &&
		   !thread.is_setting_profile) {
		python_calls_leave_all();
		note_own_profile();
	}
	return 0;
}

extern __attribute__((weak, visibility("default"))) int Py_IsInitialized(void);

/* Without a search, which would not be safe in every place that calls isatty. */
static bool may_be_python(const void *caller)
{
	const struct link_map *object = object_at(caller);

	return Py_IsInitialized || (object && after_prefix(base_name(object->l_name), "libpython"));
}

/*
 * Python calls this as it opens its standard streams, just before it is ready. A constructor would
 * be too early to add the hook: with -X dev, Python would free it with another allocator, and
 * abort.
 */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
HOOK int isatty(int fd)
{
	const void *caller = __builtin_return_address(0);
	int saved_errno = errno;

	if (!has_audit_hook && timem_helper_api.wants(MODULE_PYTHON) && may_be_python(caller)) {
		if (!python_api_find(caller))
			timem_helper_api.note(MODULE_PYTHON, "a Python before 3.8 ran unmeasured");
		else if (!python.Py_IsInitialized() && python.PyGILState_GetThisThreadState())
			has_audit_hook = python.PySys_AddAuditHook(on_audit, NULL) == 0;
	}
	errno = saved_errno;
	return NEXT(isatty)(fd);
}

static bool has_profile_function(void)
{
	PyObject *ask = python.PySys_GetObject("getprofile");
	PyObject *function = ask ? python.PyObject_CallObject(ask, NULL) : NULL;

	return succeeded(function) && function != python.none;
}

/* Makes the calls of this thread known, or no longer. */
static void switch_thread(bool on)
{
	static _Atomic unsigned threads, switches;

	if (python.minor < 12) {
		if (has_profile_function())
			note_own_profile();
		else
			set_profile(on ? on_profile : NULL);
	} else if (on) {
		threads++;
		set_events(monitored_events);
	} else if (--threads == 0 && switches < MOST_SWITCHES) {
		switches++;
		set_events(0);
		/* Without the GIL, another thread may have switched them on just before. */
		if (threads > 0)
			set_events(monitored_events);
	}
}

/* For the package, which calls the first of these once, and the others only if that gave true. */
HOOK bool timem_python_prepare(void);
/* `describe` is None, or a value for python_describe that outlasts the scope. */
HOOK void timem_python_begin(PyObject *describe);
HOOK void timem_python_end(void);

bool timem_python_prepare(void)
{
	return python_api_find(__builtin_return_address(0)) && prepare();
}

void timem_python_begin(PyObject *describe)
{
	if (thread.scopes++ == 0 && !wants_all)
		switch_thread(true);
	if (describe != python.none && !python_describe) {
		python_describe = describe;
		thread.described_scope = thread.scopes;
	}
}

void timem_python_end(void)
{
	if (thread.scopes == 0)
		return;
	if (thread.scopes == thread.described_scope) {
		python_describe = NULL;
		thread.described_scope = 0;
	}
	if (--thread.scopes == 0 && !wants_all) {
		switch_thread(false);
		python_calls_leave_all();
	}
}
