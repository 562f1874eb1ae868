#include "config.h"

#include "mpi/identity.h"

#include "base/clock.h"
#include "base/md5.h"
#include "base/scan.h"
#include "limits/slurm.h"

#include <ctype.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define HYDRA_PATIENCE_MS 30000

static bool read_variable(const char *name, int *value)
{
	uint64_t number;
	bool ok = scan_whole_number(getenv(name), &number) && number < INT_MAX;

	if (ok)
		*value = (int)number;
	return ok;
}

static bool read_place(struct identity *identity, const char *rank, const char *size,
		       const char *local_rank)
{
	return read_variable(rank, &identity->rank) && read_variable(size, &identity->size) &&
	       identity->rank < identity->size && read_variable(local_rank, &identity->local_rank);
}

static void add_variables(struct buf *key, const char *const *names)
{
	for (; *names; names++)
		buf_printf(key, "%s\n", getenv(*names) ? getenv(*names) : "");
}

static bool from_open_mpi(struct identity *identity, struct buf *key)
{
	/* In version 4 only 16 bits of the first vary, and the second is random. */
	static const char *const names[] = { "PMIX_NAMESPACE",
					     "OMPI_MCA_orte_precondition_transports",
					     "OMPI_MCA_ess_base_jobid", NULL };

	if (!read_place(identity, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
			"OMPI_COMM_WORLD_LOCAL_RANK"))
		return false;
	read_variable("OMPI_COMM_WORLD_LOCAL_SIZE", &identity->local_size);
	add_variables(key, names);
	return true;
}

/* Nothing in the environment names the launch. The command's own use of the socket is undisturbed.
 */
static void ask_hydra(struct buf *key)
{
	static const char question[] = "cmd=get_my_kvsname\n";
	struct pollfd answer = { .events = POLLIN };
	char next = '\0';

	if (!read_variable("PMI_FD", &answer.fd) ||
	    send(answer.fd, question, strlen(question), MSG_NOSIGNAL) < 0)
		return;
	while (next != '\n' && poll(&answer, 1, HYDRA_PATIENCE_MS) == 1 &&
	       read(answer.fd, &next, 1) == 1)
		buf_putc(key, next);
}

/* srun --mpi=pmi2 sets PMI_FD too, and the same question kills its step; only Hydra sets the rest.
 */
static bool from_hydra(struct identity *identity, struct buf *key)
{
	if (!read_variable("MPI_LOCALNRANKS", &identity->local_size) ||
	    !read_place(identity, "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"))
		return false;
	if (identity->size > 1)
		ask_hydra(key);
	return true;
}

/* A batch script has SLURM_PROCID too, but no step: it is one process, and not a rank. */
static bool from_srun(struct identity *identity, struct buf *key)
{
	static const char *const names[] = { "SLURM_CLUSTER_NAME",
					     "SLURM_JOB_ID",
					     "SLURM_STEP_ID",
					     "SLURM_RESTART_COUNT",
					     "SLURM_STEP_LAUNCHER_PORT",
					     NULL };
	int node = 0;

	if (!getenv("SLURM_STEP_ID") ||
	    !read_place(identity, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"))
		return false;
	read_variable("SLURM_NODEID", &node);
	double tasks = slurm_entry_for_node(getenv("SLURM_STEP_TASKS_PER_NODE"), node);
	identity->local_size = tasks < INT_MAX ? (int)tasks : 0;
	add_variables(key, names);
	return true;
}

void identity_find(struct identity *identity)
{
	struct buf key = { 0 }, digest = { 0 };

	*identity = (struct identity){ 0 };
	/* In this order, since mpirun passes a batch job's variables on to its ranks. */
	if (!from_open_mpi(identity, &key) && !from_hydra(identity, &key) &&
	    !from_srun(identity, &key))
		*identity = (struct identity){ .size = 1 };
	identity->local_size =
		MIN(MAX(identity->local_size, identity->local_rank + 1), identity->size);
	gethostname(identity->host, sizeof(identity->host) - 1);
	for (char *c = identity->host; *c; c++)
		*c = isalnum((unsigned char)*c) || strchr("-.", *c) ? *c : '_';

	if (identity->size == 1)
		buf_printf(&key, "%s %d %lld", identity->host, getpid(),
			   (long long)clock_read(CLOCK_REALTIME));
	md5_hex(&digest, buf_text(&key), key.len);
	snprintf(identity->launch, sizeof(identity->launch), "%s", buf_text(&digest));
	buf_free(&digest);
	buf_free(&key);
}
