#include "config.h"

#include "cluster/launcher.h"

#include "base/file.h"
#include "base/proc.h"
#include "cluster/slurm.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define MOST_ANCESTORS 64
/* In the file that PALS_APINFO names, the number of ranks is an int at this offset. */
#define APINFO_RANKS 80

struct launcher {
	/* Names of variables. */
	const char *rank, *size, *local_size;
	const char *launch[5]; /* together they name the launch */
	/* How the names of the processes that start its ranks begin. */
	const char *daemons[4];
	/* Adds what those variables do not give. False if this is not the launcher after all. */
	bool (*complete)(struct rank_place *place);
	void (*name_launch)(struct buf *key, const struct rank_place *place);
};

/* -1 if it is not a number that fits. */
static int read_int(const char *name)
{
	double value = environment_number(NULL, name);

	return value < INT_MAX ? (int)value : -1;
}

static void add_variable(struct buf *key, const char *name)
{
	buf_printf(key, "%s\n", getenv(name) ? getenv(name) : "");
}

/* Scripts set RANK and WORLD_SIZE by hand too, also in a process that goes on to start ranks. */
static bool complete_torchrun(struct rank_place *place)
{
	return place->local_size > 0;
}

/* The run's id and the port can be the same every time, but a node's directory of logs is new. */
static void name_torchrun_launch(struct buf *key, const struct rank_place *place)
{
	const char *path = getenv("TORCHELASTIC_ERROR_FILE");
	const char *of_rank = path ? strstr(path, "/attempt_") : NULL;

	if (of_rank && place->local_size == place->size)
		buf_add(key, path, of_rank - path);
}

/*
 * Hydra must not be asked anything over PMI_FD: it would take the rank for an MPI program, and kill
 * the job when that ends without MPI_Finalize. But the other end of that socket is the node's
 * proxy.
 */
static pid_t find_proxy(void)
{
	struct ucred proxy = { .pid = getppid() };
	socklen_t len = sizeof(proxy);

	getsockopt(read_int("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &proxy, &len);
	return proxy.pid;
}

/* Adds the words that tell a proxy where its launcher listens. False if there are none. */
static bool add_launchers_address(struct buf *key, pid_t proxy)
{
	static const char *const options[] = { "--control-port", "--pgid", "--upstream-host",
					       "--upstream-port" };
	struct buf words = { 0 };
	size_t before = key->len;
	const char *option = "";

	file_read(&words, "/proc/%d/cmdline", proxy);
	for (size_t at = 0; at < words.len; at += strlen(option) + 1) {
		for (size_t i = 0; i < COUNT_OF(options); i++)
			if (same(option, options[i]))
				buf_printf(key, "%s\n", words.data + at);
		option = words.data + at;
	}
	buf_free(&words);
	return key->len > before;
}

/* Others set the PMI_ variables too. MPICH 3.2 sets nothing else, so only its proxy tells. */
static bool complete_hydra(struct rank_place *place)
{
	struct buf address = { 0 };
	bool is_hydra = place->local_size > 0 || add_launchers_address(&address, find_proxy());

	buf_free(&address);
	return is_hydra;
}

/* MPICH has no variable that names the launch. Intel's has one, and its proxy has no address. */
static void name_hydra_launch(struct buf *key, const struct rank_place *place)
{
	struct proc_stat stat = { 0 };
	char host[HOST_NAME_MAX + 1] = "";
	pid_t proxy = find_proxy();

	if (place->local_size != place->size &&
	    (add_launchers_address(key, proxy) || getenv("I_MPI_HYDRA_UUID")))
		return;
	gethostname(host, sizeof(host) - 1);
	proc_read_stat_once(proxy, &stat);
	buf_printf(key, "%s %d %llu\n", host, proxy, (unsigned long long)stat.start_ticks);
}

static bool complete_flux(struct rank_place *place)
{
	if (read_int("FLUX_JOB_NNODES") == 1)
		place->local_size = place->size;
	return true;
}

/* With --pmi=pmix, no variable has the size. */
static bool complete_pals(struct rank_place *place)
{
	const char *path = getenv("PALS_APINFO");
	struct buf info = { 0 };

	if (place->size < 0 && path && file_read(&info, "%s", path) == 0 &&
	    info.len >= APINFO_RANKS + sizeof(place->size))
		memcpy(&place->size, info.data + APINFO_RANKS, sizeof(place->size));
	buf_free(&info);
	return true;
}

static bool complete_srun(struct rank_place *place)
{
	double tasks = slurm_tasks_on_node(NULL);

	place->local_size = tasks < INT_MAX ? (int)tasks : 0;
	return slurm_is_in_step(NULL);
}

/* Where /proc cannot tell which one is the inner, the earlier row counts. */
static const struct launcher launchers[] = {
	/* torchrun */
	{ "RANK",
	  "WORLD_SIZE",
	  "LOCAL_WORLD_SIZE",
	  { "TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_ADDR", "MASTER_PORT" },
	  { "torchrun", "pt_elastic" },
	  complete_torchrun,
	  name_torchrun_launch },
	/* Open MPI 4 and 5. In 4, only 16 bits of the namespace vary, but the next is random. */
	{ "OMPI_COMM_WORLD_RANK",
	  "OMPI_COMM_WORLD_SIZE",
	  "OMPI_COMM_WORLD_LOCAL_SIZE",
	  { "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports", "OMPI_MCA_ess_base_jobid" },
	  { "mpirun", "mpiexec", "orte", "prte" },
	  NULL,
	  NULL },
	/* Hydra: MPICH, MVAPICH and Intel MPI */
	{ "PMI_RANK",
	  "PMI_SIZE",
	  "MPI_LOCALNRANKS",
	  { "I_MPI_HYDRA_UUID", "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID" },
	  { "hydra_" },
	  complete_hydra,
	  name_hydra_launch },
	/* Flux. An id is unique only within its instance. */
	{ "FLUX_TASK_RANK",
	  "FLUX_JOB_SIZE",
	  NULL,
	  { "FLUX_JOB_ID", "FLUX_JOB_ID_PATH" },
	  { "flux-shell" },
	  complete_flux,
	  NULL },
	/* Cray PALS */
	{ "PALS_RANKID",
	  "PMI_SIZE",
	  "PALS_LOCAL_SIZE",
	  { "PALS_APID" },
	  { "palsd" },
	  complete_pals,
	  NULL },
	/* srun. The components of a heterogeneous step agree on these, but not on srun's port. */
	{ "SLURM_PROCID",
	  "SLURM_STEP_NUM_TASKS",
	  NULL,
	  { "SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT",
	    "SLURM_SUBMIT_DIR" },
	  { "slurmstepd" },
	  complete_srun,
	  NULL },
};

static bool read_place(struct rank_place *place, const struct launcher *launcher)
{
	*place = (struct rank_place){ launcher, read_int(launcher->rank), read_int(launcher->size),
				      read_int(launcher->local_size) };
	if (place->rank < 0 || (launcher->complete && !launcher->complete(place)))
		return false;
	place->local_size = MIN(MAX(place->local_size, 0), place->size);
	return place->rank < place->size;
}

static bool has_our_value(const struct buf *environment, const char *name)
{
	const char *ours = environment_text(NULL, name),
		   *theirs = environment_text(environment, name);

	return ours && theirs ? same(ours, theirs) : ours == theirs;
}

/* True if a process with this environment has our rank in our launch. */
static bool is_same_rank(const struct buf *environment, const struct launcher *launcher)
{
	for (size_t i = 0; i < COUNT_OF(launcher->launch); i++)
		if (!has_our_value(environment, launcher->launch[i]))
			return false;
	return has_our_value(environment, launcher->rank) &&
	       has_our_value(environment, launcher->size);
}

static bool is_daemon_of(const struct launcher *launcher, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(launcher->daemons) && launcher->daemons[i]; i++)
		if (after_prefix(name, launcher->daemons[i]))
			return true;
	return false;
}

/*
 * The inner launcher has passed the outer one's variables on. So it is the nearest ancestor that
 * lacks some of ours. A daemon on another node lacks them all, and is known by its name.
 */
static const struct rank_place *find_inner(const struct rank_place *places, size_t count)
{
	const struct rank_place *inner = NULL;
	struct proc_stat stat = { .parent = getppid() };
	struct buf environment = { 0 };

	for (int depth = 0; !inner && depth < MOST_ANCESTORS; depth++) {
		pid_t pid = stat.parent;
		if (!proc_read_stat_once(pid, &stat))
			break;
		if (file_read(&environment, "/proc/%d/environ", pid) < 0)
			buf_truncate(&environment, 0);
		for (const struct rank_place *place = places; place < places + count; place++)
			if (!is_same_rank(&environment, place->launcher) &&
			    (!inner || is_daemon_of(place->launcher, stat.name)))
				inner = place;
	}
	buf_free(&environment);
	return inner ? inner : places;
}

struct rank_place launcher_find_place(void)
{
	struct rank_place places[COUNT_OF(launchers)];
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(launchers); i++)
		count += read_place(&places[count], &launchers[i]);
	if (count == 0)
		return (struct rank_place){ .size = 1, .local_size = 1 };
	struct rank_place place = count == 1 ? *places : *find_inner(places, count);
	place.local_size = place.size == 1 ? 1 : place.local_size;
	return place;
}

bool launcher_is_srun(const struct rank_place *place)
{
	return place->launcher && place->launcher->complete == complete_srun;
}

void launcher_name_launch(struct buf *key, const struct rank_place *place)
{
	const struct launcher *launcher = place->launcher;

	for (size_t i = 0; i < COUNT_OF(launcher->launch) && launcher->launch[i]; i++)
		add_variable(key, launcher->launch[i]);
	if (launcher->name_launch)
		launcher->name_launch(key, place);
}
