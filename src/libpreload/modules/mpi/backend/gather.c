/*
 * Brings every rank's record to rank 0 inside MPI_Finalize, as abi/finalize.h describes.
 *
 * Other ranks may never take part, so no call here blocks. An operation that is given up cannot be
 * cancelled, and may still go on inside MPI_Finalize: its memory is static, or is never freed.
 */
#include "config.h"

#include "base/clock.h"
#include "libpreload/module.h"
#include "libpreload/modules/mpi/backend/channel.h"
#include "libpreload/modules/mpi/backend/entry.h"

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * Ranks send in batches. That bounds what MPI must buffer at rank 0, and the broadcast that ends
 * each batch shows the waiting ranks that there is progress.
 */
#define BATCH_SIZE 64
#define TAG 0
/* The longest wait without progress. It leaves a rank whose socket timed out time to say so. */
#define TIMEOUT_S (CHANNEL_TIMEOUT_S + 5)

enum gather_outcome {
	DONE,
	DECLINED, /* not done, and nothing is pending */
	ABANDONED,
};

static char *socket_name;
static MPI_Comm comm;
static struct channel_message own, incoming;

struct timed_wait {
	int64_t start;
	int timeout_s;
};

/* False after the timeout. Ranks may share cores, so it does not spin for long. */
static bool keep_waiting(struct timed_wait wait)
{
	int64_t waited = clock_now() - wait.start;

	if (waited < MILLISECOND)
		sched_yield();
	else
		nanosleep(&(struct timespec){ .tv_nsec = MIN(waited / 64, MILLISECOND) }, NULL);
	return waited < wait.timeout_s * SECOND;
}

/* `result` is that of the call which made the request. */
static bool completes(int result, MPI_Request *request, int timeout_s)
{
	struct timed_wait wait = { clock_now(), timeout_s };
	int done = 0;

	while (result == MPI_SUCCESS) {
		result = PMPI_Test(request, &done, MPI_STATUS_IGNORE);
		if (done || !keep_waiting(wait))
			break;
	}
	return result == MPI_SUCCESS && done;
}

/* The length of the rank's message once it has begun to arrive, or -1. */
static int await_length(int rank)
{
	struct timed_wait wait = { clock_now(), TIMEOUT_S };
	MPI_Status status;
	int arrived = 0, len;

	do {
		if (PMPI_Iprobe(rank, TAG, comm, &arrived, &status) != MPI_SUCCESS)
			return -1;
	} while (!arrived && keep_waiting(wait));
	return arrived && PMPI_Get_count(&status, MPI_BYTE, &len) == MPI_SUCCESS ? len : -1;
}

static bool receive_record(int rank)
{
	int len = await_length(rank);
	char *data = len > 0 ? realloc(incoming.data, len) : NULL;
	MPI_Request request;

	if (!data)
		return false;
	incoming = (struct channel_message){ data, len };
	return completes(PMPI_Irecv(data, len, MPI_BYTE, rank, TAG, comm, &request), &request,
			 TIMEOUT_S);
}

/* Even if its socket has failed, rank 0 takes the records, so that no send is left pending. */
static enum gather_outcome receive_batch(int fd, int first, int end)
{
	bool streaming = true;

	for (int rank = first; rank < end; rank++) {
		if (rank > 0 && !receive_record(rank))
			return ABANDONED;
		streaming = streaming && channel_send(fd, rank > 0 ? incoming : own);
	}
	return streaming ? DONE : DECLINED;
}

/* The other ranks wait longer than rank 0 does, so that they still hear its outcome. */
static enum gather_outcome gather_batch(int fd, int rank, int first, int end)
{
	static int outcome;
	int timeout_s = rank == 0 ? TIMEOUT_S : TIMEOUT_S + 5;
	MPI_Request request;

	if (rank == 0)
		outcome = receive_batch(fd, first, end);
	else if (rank >= first && rank < end &&
		 !completes(PMPI_Isend(own.data, (int)own.len, MPI_BYTE, 0, TAG, comm, &request),
			    &request, timeout_s))
		return ABANDONED;
	if (!completes(PMPI_Ibcast(&outcome, 1, MPI_INT, 0, comm, &request), &request, timeout_s))
		return ABANDONED;
	return outcome;
}

/* DONE if every rank has a record. One without takes part too, so the others need not wait. */
static enum gather_outcome agree(void)
{
	static int ready, all_ready;
	MPI_Request request;

	ready = own.len > 0;
	if (!completes(PMPI_Comm_idup(MPI_COMM_WORLD, &comm, &request), &request, TIMEOUT_S) ||
	    !completes(PMPI_Iallreduce(&ready, &all_ready, 1, MPI_INT, MPI_MIN, comm, &request),
		       &request, TIMEOUT_S))
		return ABANDONED;
	return all_ready ? DONE : DECLINED;
}

static enum gather_outcome gather(int fd)
{
	enum gather_outcome outcome = agree();
	int rank = 0, size = 0;

	PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
	PMPI_Comm_size(MPI_COMM_WORLD, &size);
	for (int first = 0; outcome == DONE && first < size; first += BATCH_SIZE)
		outcome = gather_batch(fd, rank, first, MIN(first + BATCH_SIZE, size));
	if (outcome != ABANDONED) {
		PMPI_Comm_free(&comm);
		free(own.data);
		free(incoming.data);
	}
	return outcome;
}

/*
 * The duplicate communicator inherits MPI_ERRORS_RETURN. The program's handler is not restored
 * while an abandoned operation is pending, since that may yet fail.
 */
static enum gather_outcome gather_without_aborting(int fd)
{
	MPI_Errhandler programs_handler;

	if (PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &programs_handler) != MPI_SUCCESS)
		return DECLINED;
	PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
	enum gather_outcome outcome = gather(fd);
	if (outcome != ABANDONED)
		PMPI_Comm_set_errhandler(MPI_COMM_WORLD, programs_handler);
	PMPI_Errhandler_free(&programs_handler);
	return outcome;
}

static int at_finalize(MPI_Comm self, int key, void *value, void *state)
{
	int saved_errno = errno;
	int fd = channel_open(socket_name);
	bool answered = fd >= 0 && channel_receive(fd, &own);
	enum gather_outcome outcome = gather_without_aborting(fd);

	(void)self, (void)key, (void)value, (void)state;
	if (outcome == DONE)
		channel_send(fd, (struct channel_message){ 0 });
	else if (!answered)
		timem_helper_api.note(MODULE_MPI, "no gather in MPI_Finalize, as timem-mpi "
						  "could not be reached from the program");
	else if (outcome == ABANDONED)
		timem_helper_api.note(MODULE_MPI, "the gather in MPI_Finalize was given up; some "
						  "ranks are not wrapped, or came much later");
	if (fd >= 0)
		close(fd);
	errno = saved_errno;
	return MPI_SUCCESS;
}

/* MPI_Finalize deletes MPI_COMM_SELF's attributes in reverse, so this runs after the program's. */
void gather_at_finalize(const char *name)
{
	int has_world = 0, key;

	/* A program that only has sessions has no MPI_COMM_WORLD. */
	if (socket_name || PMPI_Initialized(&has_world) != MPI_SUCCESS || !has_world)
		return;
	socket_name = strdup(name);
	if (socket_name && PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key,
						   NULL) == MPI_SUCCESS) {
		PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
		PMPI_Comm_free_keyval(&key);
	}
}
