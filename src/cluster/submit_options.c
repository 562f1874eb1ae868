#include "config.h"

#include "cluster/submit_options.h"

#include "base/units.h"

/* `units` are those for MiB and for GiB. */
static struct quantity size(double bytes, const char *mib, const char *gib)
{
	bool is_whole_gib = (uint64_t)bytes % GIB == 0;

	return units_printf("%.0f%s", bytes / (is_whole_gib ? GIB : MIB), is_whole_gib ? gib : mib);
}

static void for_slurm(struct buf *out, const struct new_request *request)
{
	if (measured(request->memory_bytes))
		buf_printf(out, " --mem=%s", size(request->memory_bytes, "M", "G").text);
	if (request->ranks * request->nodes > 1 && measured(request->per_cpu_bytes))
		buf_printf(out, " (or --mem-per-cpu=%s)",
			   size(request->per_cpu_bytes, "M", "G").text);
	if (measured(request->cpus_per_task))
		buf_printf(out, " --cpus-per-task=%.0f", request->cpus_per_task);
}

static void for_flux(struct buf *out, const struct new_request *request)
{
	if (measured(request->cpus_per_task))
		buf_printf(out, " -c %.0f", request->cpus_per_task);
}

/* Its memory is for all the nodes together. */
static void for_torque(struct buf *out, const struct new_request *request)
{
	if (measured(request->cpus_per_task))
		buf_printf(out, " -l nodes=1:ppn=%.0f", request->cpus_per_task);
	if (measured(request->memory_bytes))
		buf_printf(out, " -l mem=%s",
			   size(request->memory_bytes * request->nodes, "mb", "gb").text);
}

/* A statement replaces the old one as a whole. Dots stand for a part that timem does not know. */
static void for_pbs(struct buf *out, const struct new_request *request)
{
	if (request->torque) {
		for_torque(out, request);
		return;
	}
	if (!measured(request->memory_bytes) && !measured(request->cpus_per_task))
		return;
	if (measured(request->cpus))
		buf_printf(out, " -l select=1:ncpus=%.0f", request->cpus);
	else
		buf_puts(out, " -l select=...");
	if (measured(request->memory_bytes))
		buf_printf(out, ":mem=%s", size(request->memory_bytes, "mb", "gb").text);
}

static void for_lsf(struct buf *out, const struct new_request *request)
{
	if (measured(request->cpus_per_task))
		buf_printf(out, " -n %.0f", request->cpus_per_task);
	if (measured(request->memory_bytes))
		buf_printf(out, " -M %s -R 'rusage[mem=%s]'",
			   size(request->memory_bytes, "MB", "GB").text,
			   size(request->memory_bytes, "MB", "GB").text);
}

/* Both are for a slot. The second limits the address space, and is the one that many sites use. */
static void for_grid_engine(struct buf *out, const struct new_request *request)
{
	if (measured(request->cpus_per_task))
		buf_printf(out, " -pe smp %.0f", request->cpus_per_task);
	if (!measured(request->memory_bytes))
		return;
	buf_printf(out, " -l mem_free=%s",
		   size(measured_or(request->per_cpu_bytes, request->memory_bytes), "M", "G").text);
	if (measured(request->virtual_bytes))
		buf_printf(out, ",h_vmem=%s", size(request->virtual_bytes, "M", "G").text);
}

static const struct {
	void (*add_resources)(struct buf *out, const struct new_request *request);
	const char *time_option;
	const char *after_minutes; /* of H:MM; NULL if the time is in minutes alone */
} rows[SCHEDULERS] = {
	[SCHEDULER_SLURM] = { for_slurm, "--time=", ":00" },
	[SCHEDULER_FLUX] = { for_flux, "-t ", NULL },
	[SCHEDULER_PBS] = { for_pbs, "-l walltime=", ":00" },
	[SCHEDULER_LSF] = { for_lsf, "-W ", "" },
	[SCHEDULER_GRID_ENGINE] = { for_grid_engine, "-l h_rt=", ":00" },
};

bool submit_has_memory(enum scheduler scheduler)
{
	return scheduler != SCHEDULER_FLUX;
}

void submit_add_resources(struct buf *out, const struct new_request *request)
{
	rows[request->scheduler].add_resources(out, request);
}

void submit_add_time(struct buf *out, const struct new_request *request)
{
	const char *suffix = rows[request->scheduler].after_minutes;

	if (!measured(request->time_s))
		return;
	unsigned long long minutes = (unsigned long long)(request->time_s / 60);
	buf_printf(out, " %s", rows[request->scheduler].time_option);
	if (suffix)
		buf_printf(out, "%llu:%02llu%s", minutes / 60, minutes % 60, suffix);
	else
		buf_printf(out, "%llum", minutes);
}
