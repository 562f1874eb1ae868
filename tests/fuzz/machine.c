/* What the kernel, the launchers and the command's own file say. */
#include "config.h"

#include "fuzz.h"

#include "gather/identity.h"
#include "programs/probe/amdgpu.h"
#include "programs/probe/kfd.h"
#include "programs/probe/visible.h"
#include "run/attach.h"
#include "sources/energy/rapl.h"
#include "sources/limits/cgroup.h"
#include "sources/preload/launch.h"
#include "sources/process/task_clock.h"
#include "sources/sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A process can give itself any name, and none may pass for its figures. */
static void check_name(const char *name)
{
	struct buf text = { 0 };
	struct proc_stat stat;

	buf_printf(&text, "7 (%.15s) S 6", name);
	for (int field = 5; field <= 52; field++)
		buf_printf(&text, " %d", field);
	REQUIRE(proc_parse_stat(text.data, &stat) && stat.state == 'S' && stat.parent == 6);
	REQUIRE(stat.threads == 20 && strncmp(stat.name, name, PROC_NAME_SIZE - 1) == 0);
	buf_free(&text);
}

/* One text for each parser, and then the files of those that read their own. */
void fuzz_proc(struct input *input)
{
	const char *text = take(input);
	struct proc_reader reader = { .method = CHILDREN_BY_FILES };
	struct pid_list threads = { 0 }, children = { 0 };
	struct task_clock clock = { .is_marked = true };
	struct proc_stat stat;
	struct proc_smaps smaps;
	struct proc_mapping mapping;

	check_name(text);
	REQUIRE(!proc_parse_stat(text, &stat) || strlen(stat.name) < PROC_NAME_SIZE);
	proc_parse_status(text, &(struct proc_status){ 0 });
	proc_parse_io(text, &(struct proc_io){ 0 });
	REQUIRE(!proc_parse_smaps(text, &smaps) || strstr(text, "Pss:"));
	REQUIRE(!proc_parse_mapping(text, &mapping) ||
		(mapping.length > 0 && mapping.path <= strchr(text, '\0')));
	proc_parse_vmstat(text, &(struct proc_vmstat){ 0 });
	proc_parse_hugetlb(text, &(uint64_t){ 0 });
	proc_parse_schedstat(text, &(struct proc_schedstat){ 0 });
	proc_parse_traffic(text, &(struct proc_traffic){ 0 });
	proc_last_pid(&reader);
	proc_list_threads(1, 1, &threads);
	proc_list_children(&reader, NULL, 1, &threads, &children);
	task_clock_stolen(&clock);
	free(attach_command_line(1));
	pid_list_free(&children);
	pid_list_free(&threads);
	proc_reader_free(&reader);
}

static void check_cgroup(const char *memberships, const char *mounts)
{
	struct pid_list members = { 0 };
	struct cgroup cgroup;

	cgroup_locate(&cgroup, "memory", memberships, mounts);
	REQUIRE(!cgroup.version ||
		(cgroup.mount_len > 0 && cgroup.mount_len <= cgroup.directory.len));
	cgroup_is_root(&cgroup);
	cgroup_members(&cgroup, &members);
	pid_list_free(&members);
	cgroup_free(&cgroup);
}

/* Slurm's variables, /proc/self/cgroup, mountinfo, and the groups' files in the order of reading.
 */
void fuzz_limits(struct input *input)
{
	void *state = calloc(1, limits_source.state_size);
	struct record record;
	struct job job = { .plan = &(struct plan){ 0 }, .record = &record };
	struct error err;

	record_of_a_run(&record);
	sandbox_take_variables(input);
	size_t first_file = input->taken;
	REQUIRE(state && limits_source.open(state, &job, &err) == SOURCE_READY);
	REQUIRE(!(record.limits.memory_bytes < 0) && !isinf(record.limits.memory_bytes));
	REQUIRE(!(record.limits.cpus < 0) && !isinf(record.limits.cpus));
	limits_source.close(state, &job);
	free(state);
	record.metrics[METRIC_PEAK_MEMORY] = GIB;
	record.exit.oom_victim = input->size % 2 ? OOM_COMMAND : OOM_NOBODY;
	require_sound_outputs(&record);
	record_free(&record);
	input->taken = first_file;
	const char *memberships = take(input);
	check_cgroup(memberships, take(input));
}

/* The variables of mpirun, Hydra or srun, and what /proc says of Hydra's proxy. */
void fuzz_launcher(struct input *input)
{
	struct identity identity;

	sandbox_take_variables(input);
	identity_find(&identity);
	REQUIRE(identity.rank >= 0 && identity.rank < identity.size);
	REQUIRE(identity.local_size >= 0 && identity.local_size <= identity.size);
	REQUIRE(strspn(identity.launch, "0123456789abcdef") == sizeof(identity.launch) - 1);
}

/* A value of *_VISIBLE_DEVICES or a table of metrics, and then the files of AMD's driver. */
void fuzz_devices(struct input *input)
{
	static struct kfd_gpu gpus[GPUS_MOST];
	struct candidates candidates = {
		{ { "GPU-00aa", 1 }, { "GPU-01bb", 2 }, { "", 4 }, { "MIG-01cc", 8 } }, 4, 3
	};
	const char *value = take(input);
	size_t seen = 0;
	struct error err;
	uint64_t ticks;

	amdgpu_parse_energy(value, strlen(value), &ticks, &err);
	visible_narrow(&candidates, value);
	for (size_t i = 0; i < candidates.count; i++) {
		REQUIRE(candidates.list[i].key && !(seen & candidates.list[i].key));
		seen |= candidates.list[i].key;
	}
	/* The one without a UUID can be chosen only by its number. */
	REQUIRE(visible_has_numbers(value) || !(seen & 4));
	for (size_t i = kfd_list(gpus); i-- > 0;)
		REQUIRE(gpus[i].id != 0);
}

/* The files of perf's `power` PMU, and then a count for each socket. */
void fuzz_energy(struct input *input)
{
	struct error err = { .text = "" };
	struct rapl rapl;
	double joules = 0;

	(void)input;
	if (rapl_open(&rapl, &err) < 0) {
		REQUIRE(*err.text && rapl.count == 0);
		return;
	}
	rapl_read(&rapl, &joules, &err);
	REQUIRE(rapl.count > 0 && rapl.count <= RAPL_SOCKETS_MOST && !(joules < 0));
	rapl_close(&rapl);
}

/* The command's file, as timem looks it over. */
void fuzz_elf(struct input *input)
{
	int fd = sandbox_file(input->bytes, input->size);
	char path[32];
	bool protests;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	sandbox_open();
	REQUIRE(launch_why_not_loadable(&(struct launch){ 0 }, path, &protests) || !protests);
	close(fd);
}
