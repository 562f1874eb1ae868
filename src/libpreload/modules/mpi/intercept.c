#include "config.h"

#include "libpreload/modules/mpi/front.h"

#include "abi/finalize.h"
#include "base/clock.h"
#include "libpreload/modules/lookup.h"

#include <stdio.h>
#include <stdlib.h>

/* MPI_SUCCESS is 0 in every MPI. 16 is MPI_ERR_OTHER in some, and MPI_ERR_INTERN in others. */
#define SUCCESS 0
#define FAILURE 16

/*
 * The frame of the thread's outermost call, or 0. A mere flag would stay set for good once an error
 * handler had left by longjmp or an exception.
 */
static PER_THREAD uintptr_t outermost;

static _Atomic(const struct mpi_backend *) matched;

static void *find_real(const char *symbol, _Atomic(void *) *known, const void *caller)
{
	int saved_errno = errno;
	void *real = lookup_definition(symbol, caller);
	char text[SHM_NOTE_SIZE];

	if (real) {
		atomic_store_explicit(known, real, memory_order_release);
	} else if (timem_helper_api.wants(MODULE_MPI)) {
		snprintf(text, sizeof(text), "%s was called and failed, as no library defines it",
			 symbol);
		timem_helper_api.note(MODULE_MPI, text);
	}
	errno = saved_errno;
	return real;
}

/* Passes 13 arguments to every function, which ignores those beyond its own. */
static int call_real(void *real, const struct mpi_call *call)
{
	typedef int any_function(word, word, word, word, word, word, word, word, word, word, word,
				 word, word);
	const word *a = call->arguments;

	return ((any_function *)real)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9],
				      a[10], a[11], a[12]);
}

static void start_backend(const void *real_init)
{
	const struct mpi_backend *backend = matched;
	const char *socket_name = getenv(FINALIZE_VARIABLE);

	if (!backend)
		matched = backend = match_backend(real_init, socket_name != NULL);
	if (backend && socket_name)
		backend->gather_at_finalize(socket_name);
}

static int call_and_count(void *real, const struct mpi_call *call)
{
	const struct mpi_function *function = call->function;
	const struct mpi_backend *backend = matched;
	uint64_t bytes = 0;

	/* Afterwards the handle is gone. */
	if (function->role == ROLE_FREE && backend)
		backend->forget_request(call);

	int64_t start = clock_now();
	int result = call_real(real, call);
	int64_t wall_ns = clock_now() - start;
	int saved_errno = errno;

	/* Only success shows that the handles are valid. A query on an invalid one aborts. */
	if (result == SUCCESS && function->role == ROLE_INIT)
		start_backend(real);
	else if (result == SUCCESS && function->role != ROLE_NONE && backend)
		bytes = backend->bytes(call);
	timem_helper_api.found(MODULE_MPI);
	timem_helper_api.add_call(FRAME_MPI, function->name + strlen("P"), wall_ns, bytes);
	errno = saved_errno;
	return result;
}

int intercept(const struct mpi_call *call, const char *symbol, _Atomic(void *) *known,
	      const void *caller)
{
	void *real = atomic_load_explicit(known, memory_order_acquire);
	uintptr_t frame = (uintptr_t)__builtin_frame_address(0);

	if (!real && !(real = find_real(symbol, known, caller)))
		return FAILURE;
	if (frame < outermost || !timem_helper_api.wants(MODULE_MPI))
		return call_real(real, call);

	outermost = frame;
	int result = call_and_count(real, call);
	outermost = 0;
	return result;
}
