/*
 * What the helper offers its modules. A module is a library of hooks, preloaded after the helper
 * when --preload names it. Like the helper, it links libc alone, prints nothing, starts no thread,
 * keeps errno and results, exports only its hooks, and never ends the program. The one exception
 * is the thread of modules/kernels/batches.c, in a process where a GPU's runtime has its own.
 *
 * Every function here keeps errno, allocates nothing from malloc, and may be called at any time,
 * even before constructors have run. Each does nothing if timem's shared memory is not attached.
 */
#ifndef TIMEM_LIBPRELOAD_MODULE_H
#define TIMEM_LIBPRELOAD_MODULE_H

#include "abi/preload_shm.h"
#include "base/util.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>

#define HOOK __attribute__((visibility("default")))
/* Other kinds of thread-local storage call malloc at their first use. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

struct helper_api {
	/*
	 * True if the module was named, as opposed to left in LD_PRELOAD by an outer timem, and the
	 * calling thread is not inside the helper.
	 */
	bool (*wants)(enum module module);
	/* True if no system call may be made, as in a sandbox. timem then notes what is missing. */
	bool (*refuses)(void);
	/* Says that the module saw something. Otherwise the report has its note in modules.def. */
	void (*found)(enum module module);
	/* A warning for the report, under the module's name. Repeats are dropped. */
	void (*note)(enum module module, const char *text);
	/* NULL if timem-planner does not run. */
	struct shm_planner *(*planner)(void);

	void (*push)(enum frame_kind kind, const char *name);
	/* A null name ends the innermost region of that kind. */
	void (*pop)(enum frame_kind kind, const char *name);

	/*
	 * The fast path, for regions that are calls of functions. `number` gives the same number
	 * for the same function throughout the job, or 0 if there is no room; keep it, since it
	 * takes a search. `file` may be NULL. `enter` takes 0 too, and counts the call as dropped.
	 *
	 * Unless the user has asked for more, these regions have wall time alone, and cost no
	 * system call. A function that calls itself directly is one region. `leave` ends the
	 * innermost open call of that function, with all that is open inside it; if there is none,
	 * nothing.
	 */
	uint32_t (*number)(enum frame_kind kind, const char *name, const char *file, uint32_t line);
	void (*enter)(uint32_t number);
	void (*leave)(uint32_t number);
	/*
	 * The same for calls that are known by `slot`, the place of their return address on the
	 * stack. A call that was left without a return ends when its part of the stack is reused.
	 * A tail call has its caller's slot, and ends with it.
	 *
	 * On x86-64 all from `enter` to `run_unseen` keep the vector and x87 registers.
	 */
	void (*enter_at)(uint32_t number, uintptr_t slot, bool is_tail_call);
	void (*leave_at)(uintptr_t slot);
	/* For a longjmp or an exception, with the stack pointer that it restores. */
	void (*leave_below)(uintptr_t stack);
	/* Counts a call whose end will not be seen. */
	void (*count)(uint32_t number);
	/* Runs `work` with those registers saved, and with hooks ignoring what it calls. */
	void (*run_unseen)(void (*work)(void *context), void *context);

	/* Ranges nest within each `domain`, which is not 0, and end only by a pop of that domain.
	 */
	void (*push_range)(const char *name, uintptr_t domain);
	void (*pop_range)(uintptr_t domain);
	/* Ranges that may overlap, and end in any thread. The caller chooses an `id` other than 0.
	 */
	void (*start_range)(const char *name, uint64_t id);
	void (*end_range)(uint64_t id);

	/* For a profiler's start and stop, which do not nest. A `tid` of 0 is the whole process. */
	void (*set_paused)(bool paused, pid_t tid);

	/* The calling thread's innermost region; 0 if there is none, or if the thread is paused. */
	uint32_t (*current)(void);
	/* True if nothing that the calling thread does now is to be counted. */
	bool (*is_paused)(void);
	/* Adds to a region's barrier wait. Any thread may call it, with a value of `current`. */
	void (*add_wait)(uint32_t region, int64_t ns);
	/* Adds one call to the sums of a library's function. */
	void (*add_call)(enum frame_kind kind, const char *name, int64_t wall_ns, uint64_t bytes);

	/* `held` is the size that counts as in use, and that `freed` will be given. */
	void (*allocated)(enum heap_kind heap, uint64_t requested, uint64_t held);
	void (*freed)(enum heap_kind heap, uint64_t held);

	/* Gives the calling thread a slot in the shared memory, and starts its counters. */
	void (*thread_begins)(void);
	/* Takes the last reading of every thread. For _exit: exit does it by itself. */
	void (*process_ends)(void);
};

extern HOOK const struct helper_api timem_helper_api;

/* The program or library that contains `address`, or NULL. From glibc 2.35 on it takes no lock. */
static inline const struct link_map *object_at(const void *address)
{
#ifdef DLFO_STRUCT_HAS_EH_DBASE
	struct dl_find_object found;

	return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
#else
	Dl_info unused;
	void *object;

	return dladdr1(address, &unused, &object, RTLD_DL_LINKMAP) ? object : NULL;
#endif
}

/* The definition that a hook hides, looked up once into `*known`; NULL if there is none. */
static inline void *next_definition(_Atomic(void *) *known, const char *name)
{
	void *address = atomic_load_explicit(known, memory_order_relaxed);

	if (!address) {
		int saved_errno = errno;
		address = dlsym(RTLD_NEXT, name);
		errno = saved_errno;
		atomic_store_explicit(known, address, memory_order_relaxed);
	}
	return address;
}

/* As in `NEXT(malloc)(size)`. */
#define NEXT(function)                                                       \
	__extension__({                                                      \
		static _Atomic(void *) known_;                               \
		(__typeof__(function) *)next_definition(&known_, #function); \
	})

#endif
