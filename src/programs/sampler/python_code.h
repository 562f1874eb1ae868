/* The code objects that have been seen in a process, by their addresses. Each is a function. */
#ifndef TIMEM_SAMPLER_PYTHON_CODE_H
#define TIMEM_SAMPLER_PYTHON_CODE_H

#include "programs/sampler/python_memory.h"

/* It stays where it is until python_codes_free. */
struct python_code {
	uint64_t address, bytecode_size;
	char *name, *file;
	int line;

	/* When it was last seen running: who had called it, and whether through native code. */
	struct python_code *caller;
	bool is_entry, has_other_callers;

	uint64_t first_read, last_read; /* by the table's clock */
	struct python_code *older;
};

struct python_codes {
	uint64_t clock; /* counts the samples */
	uint64_t type;  /* the address of PyCode_Type; 0 until it is known */
	struct python_code *newest;
	size_t count;
	/* What the evaluator points to while it runs each: the bytecode, or up to 3.10 the object.
	 */
	struct code_range {
		uint64_t start, end;
		struct python_code *code;
	} * ranges;
	size_t range_count;
};

/*
 * The code object at an address; NULL if there is none. Python reuses the memory of those that it
 * frees, so each is read again: the more rarely, the longer it has lasted.
 */
struct python_code *python_code_at(struct python_codes *codes, struct python_memory *memory,
				   uint64_t address);

/* The known code that the evaluator runs if it holds this pointer; or NULL. It reads nothing. */
struct python_code *python_code_holding(const struct python_codes *codes, uint64_t pointer);

/* The same for code that is not yet known, by a search of the memory before the pointer. */
struct python_code *python_code_search(struct python_codes *codes, struct python_memory *memory,
				       uint64_t pointer);

/* True if known code lies so close that the pointer is probably into Python's own heap. */
bool python_code_is_near(const struct python_codes *codes, uint64_t pointer);

/* Makes known a thread's own copy of some bytecode, as free-threaded builds have from 3.14 on. */
void python_code_add_copy(struct python_codes *codes, struct python_code *code, uint64_t start);

/* Leaves an empty table. */
void python_codes_free(struct python_codes *codes);

#endif
