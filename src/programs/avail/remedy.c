#include "config.h"

#include "programs/avail/remedy.h"

#include "base/util.h"

#include <stdio.h>

#define NEWER_TABLES "update PAPI and libpfm4, or use generic events and raw codes such as r00c0"

/* The first row whose words are in the reason applies. */
static const struct {
	const char *words, *remedy;
} remedies[] = {
	{ "built without PAPI", REMEDY_NO_PAPI },
	{ "built without libpfm4", REMEDY_NO_PFM },
	{ "built without hwloc", REMEDY_NO_HWLOC },
	{ "/timem-probe: ", REMEDY_NO_PROBE },
	{ "another version of timem", REMEDY_NO_PROBE },
	{ "cannot look the name up", REMEDY_PAPI_FAILS },

	{ "paranoid=3", "as root: sysctl kernel.perf_event_paranoid=2" },
	{ "PAPI does not start", "build timem again, against the PAPI that is installed" },
	{ "PAPI has no presets here", NEWER_TABLES },
	{ "libpfm4 has no table", NEWER_TABLES },
	{ "PAPI does not define it", "find a native event like it: timem-avail --native WORD" },

	{ "no memory cgroup to itself",
	  "give the job one, as srun does, or: systemd-run --user --scope timem COMMAND" },
	{ "no memory controller", "have an administrator enable cgroups' memory controller" },
	{ "no schedstat", "use a kernel with CONFIG_SCHED_INFO" },
	{ "/proc/self/io", "mount /proc, on a kernel with CONFIG_TASK_IO_ACCOUNTING" },
	{ "/proc of this pid namespace", "mount it, as unshare --mount-proc does" },
	{ "RAPL energy counters", "use a physical Intel or AMD machine, with the module "
				  "intel_rapl_msr or rapl loaded" },

	{ "no AMD or NVIDIA GPU", "if the machine has one, load its driver; a container needs its "
				  "devices, and a batch job must ask for it" },
	{ "leaves the job no", "unset that variable, or name a GPU in it" },
	{ "may use", "ask the scheduler for a GPU, or give the container its devices" },
	{ "pid namespace", "run in the host's pid namespace, as docker run --pid=host does" },
	{ "load NVML", "put the directory of the driver's libnvidia-ml.so.1 in LD_LIBRARY_PATH" },
	{ "partition of an earlier", "read it from the card's first partition" },
	{ "second die", "give the job the card's first die too" },
	{ "no GPU gave its energy", "see why with: timem-avail --gpus" },
};

/* How the notes that end in a remedy of their own begin it. */
static const char *const openings[] = { "; an administrator ", "; install ", "; configure " };

void remedy_find(struct lack *lack, const char *note, const char *otherwise)
{
	snprintf(lack->reason, sizeof(lack->reason), "%s", note);
	for (size_t i = 0; i < COUNT_OF(openings); i++) {
		char *joint = strstr(lack->reason, openings[i]);
		if (joint) {
			*joint = '\0';
			lack->remedy = joint + strlen("; ");
			return;
		}
	}
	for (size_t i = 0; i < COUNT_OF(remedies); i++) {
		if (strstr(note, remedies[i].words)) {
			lack->remedy = remedies[i].remedy;
			return;
		}
	}
	lack->remedy = otherwise;
}
