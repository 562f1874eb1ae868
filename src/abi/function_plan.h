/*
 * What timem-planner tells the helper's modules about a program or library: its functions' names,
 * or how to patch those that --functions has chosen.
 *
 * A module connects to the socket that the shared memory names, and sends a request with a
 * descriptor of the file. The answer is the plan's size, with a descriptor of a copy of it unless
 * that size is 0. Each side requires the other to be the same user, or root. Addresses are the
 * file's own. Any change here takes a new SHM_VERSION.
 */
#ifndef TIMEM_ABI_FUNCTION_PLAN_H
#define TIMEM_ABI_FUNCTION_PLAN_H

#include "base/util.h"

#define PATCH_MODULE_NAME "timem-patch.so"
#define PLANNER_NAME "timem-planner"
#define PLAN_NAME_SIZE 256
#define PLAN_BUILD_ID_SIZE 32
/* A jump of this size replaces the start of a function. */
#define PATCH_SIZE 5
#define PATCH_DISPLACED_SIZE 19
#define PATCH_CODE_SIZE 44

enum plan_kind {
	PLAN_NAMES,
	PLAN_PATCHES,
	PLAN_TOO_LATE, /* no plan: the file was loaded unseen, and its matches are to be listed */
};

struct plan_request {
	uint32_t kind;
	char name[PLAN_NAME_SIZE]; /* the last part of the path by which the file was loaded */
};

struct plan_function {
	uint64_t address;
	uint32_t size;
	uint32_t name; /* its distance from this struct */
};

enum patch_measures {
	PATCH_NOTHING,
	PATCH_CALLS,
	PATCH_TIME,
};

struct plan_patch {
	struct plan_function function; /* with the address and size of the displaced instructions */
	uint8_t displaced[PATCH_DISPLACED_SIZE];
	uint8_t measures; /* enum patch_measures */
	bool catches;     /* a call of it means that an exception has been caught in its caller */
	/* Does what those did and goes on after them, if it is placed at their address. */
	uint8_t code[PATCH_CODE_SIZE];
	uint64_t relative; /* a bit for each offset in `code` of a 32-bit displacement */

	/* For the module's use. */
	uint64_t resume;
	_Atomic uint32_t number;
};

/* Followed by `count` functions or patches in order of address, and then by their names. */
struct function_plan {
	uint64_t size;
	uint64_t build_id_address;
	uint32_t build_id_size, count;
	uint8_t build_id[PLAN_BUILD_ID_SIZE];
};

static inline const char *plan_function_name(const struct plan_function *function)
{
	return (const char *)function + function->name;
}

/*
 * Between timem and the planner, which is started with the command's path and the patterns. It says
 * where it listens. Once timem has sent it any message, it says what it has found, and ends.
 */
struct planner_message {
	enum {
		PLANNER_LISTENS, /* at the abstract address `text`; `number` is SHM_VERSION */
		PLANNER_WARNS,   /* `text`; `number` is an enum reason */
		PLANNER_REFUSES, /* `function` of `file` for `text`; `number` is 1 if it is counted
				  */
		PLANNER_TOTALS,  /* `number` functions matched, and `timed` of them are timed */
	} kind;
	uint32_t number, timed;
	char file[PLAN_NAME_SIZE], function[1024], text[1024];
};

#endif
