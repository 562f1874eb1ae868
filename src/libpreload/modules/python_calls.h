/* Makes regions of the calls of Python's functions. All this needs the thread to hold the GIL. */
#ifndef TIMEM_LIBPRELOAD_MODULES_PYTHON_CALLS_H
#define TIMEM_LIBPRELOAD_MODULES_PYTHON_CALLS_H

#include "libpreload/modules/python_api.h"

/* Once for each interpreter. False if it has no room for another tool. */
bool python_calls_prepare(void);

/* Each takes a code object. A generator is entered at each resumption, and left at each yield. */
void python_calls_enter(PyObject *code);
void python_calls_leave(PyObject *code);

/* Ends the thread's open calls, whose returns will not be seen. */
void python_calls_leave_all(void);

/* If set, it is called without arguments to name the region of each call of this thread, in bytes.
 */
extern PER_THREAD PyObject *python_describe;

#endif
