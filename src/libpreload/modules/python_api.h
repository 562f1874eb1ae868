/*
 * The part of CPython's C interface that the module calls. It is looked up at run time, and needs
 * no header of Python's, so that one library serves every version from 3.8 on.
 */
#ifndef TIMEM_LIBPRELOAD_MODULES_PYTHON_API_H
#define TIMEM_LIBPRELOAD_MODULES_PYTHON_API_H

#include "libpreload/module.h"

#include <sys/types.h>

typedef struct python_object PyObject;
typedef int profile_function(PyObject *unused, PyObject *frame, int event, PyObject *argument);
typedef int audit_hook(const char *event, PyObject *arguments, void *unused);
typedef PyObject *fast_method(PyObject *self, PyObject *const *arguments, ssize_t count);

/* A PyMethodDef. */
struct python_method {
	const char *name;
	fast_method *function;
	int flags;
	const char *help;
};

/* How two structures begin in 3.8, which has no functions for these members. */
struct frame_of_3_8 {
	void *head[3], *back;
	PyObject *code;
};

struct thread_state_of_3_8 {
	void *previous, *next, *interpreter, *frame;
	int recursion[3], tracing, use_tracing;
	profile_function *profile;
};

#define METH_FASTCALL 0x80
enum {
	PYTRACE_CALL = 0,
	PYTRACE_RETURN = 3,
	PYTRACE_C_RETURN = 6
};

/* Result, name and parameters. */
#define PYTHON_FUNCTIONS(X)                                                                \
	X(int, Py_IsInitialized, (void))                                                   \
	X(const char *, Py_GetVersion, (void))                                             \
	X(void, Py_DecRef, (PyObject *))                                                   \
	X(void, PyErr_Fetch, (PyObject **, PyObject **, PyObject **))                      \
	X(void, PyErr_Restore, (PyObject *, PyObject *, PyObject *))                       \
	X(int, PyErr_ExceptionMatches, (PyObject *))                                       \
	X(int, Py_AddPendingCall, (int (*)(void *), void *))                               \
	X(int, PyThreadState_SetAsyncExc, (unsigned long, PyObject *))                     \
	X(void, PyErr_Clear, (void))                                                       \
	X(PyObject *, PyObject_GetAttrString, (PyObject *, const char *))                  \
	X(PyObject *, PyObject_CallObject, (PyObject *, PyObject *))                       \
	X(PyObject *, PyObject_CallMethod, (PyObject *, const char *, const char *, ...))  \
	X(PyObject *, PyCFunction_NewEx, (struct python_method *, PyObject *, PyObject *)) \
	X(PyObject *, PyUnicode_AsEncodedString, (PyObject *, const char *, const char *)) \
	X(char *, PyBytes_AsString, (PyObject *))                                          \
	X(long, PyLong_AsLong, (PyObject *))                                               \
	X(PyObject *, PyDict_GetItemString, (PyObject *, const char *))                    \
	X(PyObject *, PyImport_GetModuleDict, (void))                                      \
	X(PyObject *, PyEval_GetGlobals, (void))                                           \
	X(void, PyEval_SetProfile, (profile_function *, PyObject *))                       \
	X(PyObject *, PySys_GetObject, (const char *))                                     \
	X(int, PySys_AddAuditHook, (audit_hook *, void *))                                 \
	X(void *, PyGILState_GetThisThreadState, (void))                                   \
	X(void *, PyInterpreterState_Main, (void))                                         \
	X(void *, PyInterpreterState_ThreadHead, (void *))

struct python_api {
	int minor; /* of the version; 0 until the rest has been found */
	PyObject *none, **recursion_error;
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define DECLARE(result, name, parameters) result(*name) parameters;
	PYTHON_FUNCTIONS(DECLARE)
#undef DECLARE
	/* These two are NULL but in 3.9 to 3.11. */
	PyObject *(*PyFrame_GetCode)(PyObject *);
	int (*set_profile_of)(void *thread_state, profile_function *, PyObject *);
	/* Each code object has room for a word of a tool's own. These were renamed in 3.12. */
	ssize_t (*request_extra)(void (*release)(void *));
	int (*get_extra)(PyObject *code, ssize_t index, void **word);
	int (*set_extra)(PyObject *code, ssize_t index, void *word);
};

extern struct python_api python;

/* False if the code at `caller` sees no Python of 3.8 or later. This changes errno. */
bool python_api_find(const void *caller);

#endif
