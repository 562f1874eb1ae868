#include "config.h"

#include "programs/avail/remedy.h"

#include <stdio.h>

/* The text for such a reason is "CAUSE; REMEDY", since timem's own report shows the remedy too. */
static const char in_the_text[] = "";

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): long strings are split */
static const char *const remedies[REASONS] = {
	[REASON_WITHOUT_PAPI] = REMEDY_NO_PAPI,
	[REASON_WITHOUT_PFM] = REMEDY_NO_PFM,
	[REASON_WITHOUT_HWLOC] = REMEDY_NO_HWLOC,
	[REASON_NO_PROBE] =
		"install timem again, whole: timem-probe belongs in PREFIX/libexec/timem",

	[REASON_LOOKUP_FAILED] = REMEDY_PAPI_FAILS,
	[REASON_PAPI_FAILED] = "build timem again, against the PAPI that is installed",
	[REASON_CPU_UNKNOWN] =
		"update PAPI and libpfm4, or use generic events and raw codes such as r00c0",
	[REASON_PRESET_UNDEFINED] = REMEDY_NATIVE_EVENT,
	[REASON_EVENT_NOT_OFFERED] = "in a virtual machine, have the hypervisor expose the PMU",
	[REASON_PARANOID_USER] = "as root: sysctl kernel.perf_event_paranoid=2",
	[REASON_PARANOID_KERNEL] = "as root: sysctl kernel.perf_event_paranoid=1",
	[REASON_PERF_DENIED] = "run timem as root, or with CAP_PERFMON and CAP_SYS_PTRACE",
	[REASON_PERF_BLOCKED] = "start the container with CAP_PERFMON, or allow perf_event_open",
	[REASON_TOO_MANY_FILES] = "raise ulimit -n, or count fewer events",
	[REASON_PMU_BUSY] = "wait for the other profiler to end",

	[REASON_CGROUP_SHARED] =
		"give the job one, as srun does, or: systemd-run --user --scope timem COMMAND",
	[REASON_NO_MEMORY_CONTROLLER] = "have an administrator enable cgroups' memory controller",
	[REASON_NO_SCHEDSTAT] = "use a kernel with CONFIG_SCHED_INFO",
	[REASON_NO_PROC_IO] = "mount /proc, on a kernel with CONFIG_TASK_IO_ACCOUNTING",
	[REASON_NO_PROC] = "mount it, as unshare --mount-proc does",
	[REASON_NO_RAPL] = "use a physical Intel or AMD machine, with the module intel_rapl_msr or "
			   "rapl loaded",
	[REASON_RAPL_DENIED] = in_the_text,

	[REASON_NO_GPU] = "if the machine has one, load its driver; a container needs its devices, "
			  "and a batch job must ask for it",
	[REASON_GPUS_HIDDEN] = "unset that variable, or name a GPU in it",
	[REASON_GPUS_DENIED] = "ask the scheduler for a GPU, or give the container its devices",
	[REASON_PID_NAMESPACE] = "run in the host's pid namespace, as docker run --pid=host does",
	[REASON_NO_NVML] = "put the directory of the driver's libnvidia-ml.so.1 in LD_LIBRARY_PATH",
	[REASON_GPU_PARTITION] = "read it from the card's first partition",
	[REASON_GPU_SECOND_DIE] = "give the job the card's first die too",
	[REASON_NO_GPU_ENERGY] = "see why with: timem-avail --gpus",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

const char *remedy_for(struct error *why, const char *otherwise)
{
	const char *remedy = remedies[why->reason];

	if (remedy != in_the_text)
		return remedy ? remedy : otherwise;
	char *rest = why->text;
	strsep(&rest, ";");
	return rest ? rest + (*rest == ' ') : otherwise;
}

void item_explain(struct item *item, struct error *why, const char *otherwise)
{
	item_lacks(item, why->text, remedy_for(why, otherwise));
}

struct error error_of_note(const struct note *note, const char *otherwise)
{
	struct error why = { .reason = note ? note->reason : REASON_FAILED };

	snprintf(why.text, sizeof(why.text), "%s", note ? note->text : otherwise);
	return why;
}
