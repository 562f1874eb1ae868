/* From a thread's registers and stack to its native frames. */
#ifndef TIMEM_SAMPLER_UNWIND_H
#define TIMEM_SAMPLER_UNWIND_H

#include "programs/sampler/process.h"

#define UNWIND_FRAMES_MOST 500
#define STACK_PAGE_SIZE 4096

struct native_frame {
	struct registers registers; /* as they were in this frame */
	uint64_t pc;                /* for a caller, within its call instruction */
	struct binary *binary;      /* NULL for code that was made at run time */
	const struct site *site;    /* likewise */
};

struct stack {
	struct thread *thread;
	uint64_t start; /* of the copy, which is the stack pointer */
	const unsigned char *copy;
	size_t size;
	bool is_recent; /* so the live process may give what the copy lacks */

	/* The results. */
	struct native_frame *frames; /* the innermost first; they last until the next unwind */
	size_t depth;
	bool is_whole;

	size_t depth_of_copy; /* at the first read beyond it; or 0 */
	uint64_t page_address;
	size_t page_size;
	unsigned char *page;
};

/* The stack pointer and the program counter must be known. */
void unwind(struct stack *stack, const struct registers *registers);

/* The code at an address of the process. False if it has none there. */
bool unwind_locate(struct process *process, uint64_t pc, struct native_frame *frame);

/* For a frame whose address depends on a frame pointer that is not known. In frame_search.c. */
bool frame_search(struct stack *stack, const struct native_frame *frame, uint64_t *cfa);

#endif
