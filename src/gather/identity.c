#include "config.h"

#include "gather/identity.h"

#include "base/clock.h"
#include "base/md5.h"
#include "base/scan.h"
#include "run/attach.h"
#include "sources/limits/slurm.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static bool read_variable(const char *name, int *value)
{
	uint64_t number;
	bool ok = scan_whole_number(getenv(name), &number) && number < INT_MAX;

	if (ok)
		*value = (int)number;
	return ok;
}

static bool read_rank(struct identity *identity, const char *rank, const char *size,
		      const char *local_rank)
{
	return read_variable(rank, &identity->rank) && read_variable(size, &identity->size) &&
	       identity->rank < identity->size &&
	       (!local_rank || (read_variable(local_rank, &identity->local_rank) &&
				identity->local_rank < identity->size));
}

static void add_variables(struct buf *key, const char *const *names)
{
	for (; *names; names++)
		buf_printf(key, "%s\n", getenv(*names) ? getenv(*names) : "");
}

static bool from_open_mpi(struct identity *identity, struct buf *key)
{
	/* In Open MPI 4 only 16 bits of the first vary, but the second is random. */
	static const char *const names[] = { "PMIX_NAMESPACE",
					     "OMPI_MCA_orte_precondition_transports",
					     "OMPI_MCA_ess_base_jobid", NULL };

	if (!read_rank(identity, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
		       "OMPI_COMM_WORLD_LOCAL_RANK"))
		return false;
	read_variable("OMPI_COMM_WORLD_LOCAL_SIZE", &identity->local_size);
	add_variables(key, names);
	return true;
}

/* Adds the words that tell a proxy where its launcher listens. False if there are none. */
static bool add_launchers_address(struct buf *key, pid_t proxy)
{
	static const char *const options[] = { "--control-port", "--pgid", "--upstream-host",
					       "--upstream-port" };
	char **words = attach_command_line(proxy);
	size_t before = key->len;

	for (char **word = words; word && word[0] && word[1]; word++)
		for (size_t i = 0; i < COUNT_OF(options); i++)
			if (same(word[0], options[i]))
				buf_printf(key, "%s\n", word[1]);
	free(words);
	return key->len > before;
}

/*
 * Adds to `key` what identifies the launch. Nothing in the environment does, and Hydra must not be
 * asked over PMI_FD: it would take the rank for an MPI program, and kill the job when that ends
 * without MPI_Finalize. But the other end of that socket is the node's proxy, whose command line
 * has the launcher's address. False if the key is valid on this node only.
 */
static bool name_hydra_launch(const struct identity *identity, struct buf *key)
{
	static const char *const batch_jobs[] = { "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", NULL };
	struct ucred proxy = { .pid = getppid() };
	socklen_t len = sizeof(proxy);
	struct proc_stat stat = { 0 };
	int fd;

	if (read_variable("PMI_FD", &fd))
		getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &proxy, &len);
	bool has_address =
		identity->local_size != identity->size && add_launchers_address(key, proxy.pid);
	if (!has_address) {
		proc_read_stat_once(proxy.pid, &stat);
		buf_printf(key, "%s %d %llu\n", identity->host, proxy.pid,
			   (unsigned long long)stat.start_ticks);
	}
	add_variables(key, batch_jobs);
	return has_address;
}

/* srun --mpi=pmi2 sets the PMI_ variables too, but only Hydra sets the others. */
static bool from_hydra(struct identity *identity, struct buf *key)
{
	if (!read_variable("MPI_LOCALNRANKS", &identity->local_size) ||
	    !read_rank(identity, "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"))
		return false;
	name_hydra_launch(identity, key);
	return true;
}

/* MPICH 3.2 and earlier set no MPI_LOCALNRANKS, so only the proxy shows that this is Hydra. */
static bool from_old_hydra(struct identity *identity, struct buf *key)
{
	identity->local_rank = identity->local_size = 0;
	identity->skips_rendezvous = read_rank(identity, "PMI_RANK", "PMI_SIZE", NULL) &&
				     name_hydra_launch(identity, key);
	if (!identity->skips_rendezvous)
		buf_truncate(key, 0);
	return identity->skips_rendezvous;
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
	    !read_rank(identity, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"))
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
	gethostname(identity->host, sizeof(identity->host) - 1);
	for (char *c = identity->host; *c; c++)
		*c = isalnum((unsigned char)*c) || strchr("-.", *c) ? *c : '_';
	/* In this order, since mpirun passes a batch job's variables on to its ranks. */
	if (!from_open_mpi(identity, &key) && !from_hydra(identity, &key) &&
	    !from_old_hydra(identity, &key) && !from_srun(identity, &key)) {
		identity->rank = identity->local_rank = 0;
		identity->size = 1;
	}
	identity->local_size =
		MIN(MAX(identity->local_size, identity->local_rank + 1), identity->size);

	if (identity->size == 1)
		buf_printf(&key, "%s %d %lld", identity->host, getpid(),
			   (long long)clock_read(CLOCK_REALTIME));
	md5_hex(&digest, buf_text(&key), key.len);
	snprintf(identity->launch, sizeof(identity->launch), "%s", buf_text(&digest));
	buf_free(&digest);
	buf_free(&key);
}
