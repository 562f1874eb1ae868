#include "config.h"

#include "libpreload/modules/python_api.h"

#include "libpreload/modules/lookup.h"

#include <stdlib.h>

struct python_api python;

/* The program itself comes before this module, and usually has the interpreter. */
static void *find(const char *name, const void *caller)
{
	void *address = dlsym(RTLD_DEFAULT, name);

	return address ? address : lookup_definition(name, caller);
}

bool python_api_find(const void *caller)
{
	bool has_all = true;

	if (python.minor)
		return true;
#define FIND(result, name, parameters) has_all &= (python.name = find(#name, caller)) != NULL;
	PYTHON_FUNCTIONS(FIND)
#undef FIND
	const char *version = has_all ? after_prefix(python.Py_GetVersion(), "3.") : NULL;
	int minor = version ? (int)strtol(version, NULL, 10) : 0;

	if (minor < 8)
		return false;
	python.none = find("_Py_NoneStruct", caller);
	python.recursion_error = find("PyExc_RecursionError", caller);
	if (minor > 8 && minor < 12) {
		python.PyFrame_GetCode = find("PyFrame_GetCode", caller);
		python.set_profile_of = find("_PyEval_SetProfile", caller);
		if (!python.PyFrame_GetCode || !python.set_profile_of)
			return false;
	}
	python.request_extra = find(minor < 12 ? "_PyEval_RequestCodeExtraIndex"
					       : "PyUnstable_Eval_RequestCodeExtraIndex",
				    caller);
	python.get_extra =
		find(minor < 12 ? "_PyCode_GetExtra" : "PyUnstable_Code_GetExtra", caller);
	python.set_extra =
		find(minor < 12 ? "_PyCode_SetExtra" : "PyUnstable_Code_SetExtra", caller);
	if (python.none && python.recursion_error && python.request_extra && python.get_extra &&
	    python.set_extra)
		python.minor = minor;
	return python.minor != 0;
}
