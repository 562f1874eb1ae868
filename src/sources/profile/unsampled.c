#include "config.h"

#include "sources/profile/unsampled.h"

#define PROFILE_NOT_SAMPLED "[not sampled]"
/* The kernel tells user from system time by ticks, which are at most this far apart. */
#define TICK_S 0.01

/* Takes up to `most` seconds from what is left. Returns true if that is worth a warning. */
static bool add_row(struct record *record, const char *name, double most, double *left_s)
{
	double seconds = MIN(most, *left_s),
	       cpu_s = record->metrics[METRIC_USER] + record->metrics[METRIC_SYS];

	if (seconds < 1e-6)
		return false;
	*left_s -= seconds;
	profile_add(&record->profile.tree, 0,
		    &(struct frame){ .name = (char *)name, .kind = FRAME_OTHER }, seconds, 0);
	return seconds > 0.1 && seconds > 0.1 * cpu_s;
}

void unsampled_add_rows(struct record *record, const struct sampler_totals *totals)
{
	struct call_tree *tree = &record->profile.tree;
	double sys_s = record->metrics[METRIC_SYS], cpu_s = record->metrics[METRIC_USER] + sys_s,
	       period_s = 1 / record->profile.rate_hz, sampled_s = 0, sampled_sys_s = 0;

	if (!measured(cpu_s))
		return;
	for (uint32_t id = 1; id <= tree->count; id++) {
		sampled_s += profile_node(tree, id)->self_s;
		if (same(call_tree_frame(tree, id)->name, PROFILE_SYSTEM_TIME))
			sampled_sys_s += profile_node(tree, id)->self_s;
	}
	/* The samples' clock runs on while a hypervisor has the core. */
	for (uint32_t id = 1; sampled_s > cpu_s && id <= tree->count; id++)
		profile_node(tree, id)->self_s *= cpu_s / sampled_s;

	double left_s = cpu_s - sampled_s;
	add_row(record, PROFILE_SYSTEM_TIME, sys_s - sampled_sys_s, &left_s);
	if (add_row(record, PROFILE_LOST_SAMPLES, totals->lost_samples * period_s, &left_s))
		record_warn(record, "profile", REASON_OVER_LIMIT,
			    "many samples were lost; try a lower rate");
	double brief_s = MIN(left_s, totals->threads * totals->cpus * period_s),
	       rest_s = left_s - brief_s;
	if (add_row(record, PROFILE_TOO_BRIEF, brief_s, &left_s))
		record_warn(record, "profile", REASON_REMARK,
			    "many processes ended between samples%s",
			    totals->uses_timer ? "" : "; try a higher rate, as in --profile=2000");
	/* Within three standard deviations, it is the ticks' error in the system time. */
	bool is_noise = rest_s * rest_s < 9 * sys_s * TICK_S && rest_s < sys_s;
	if (add_row(record, is_noise ? PROFILE_SYSTEM_TIME : PROFILE_NOT_SAMPLED, rest_s,
		    &left_s) &&
	    !is_noise)
		record_warn(record, "profile", REASON_LOWER_BOUND,
			    "some of the job gave no samples, as %s programs do not",
			    totals->uses_timer ? "static, privileged, unreadable and sandboxed"
					       : "privileged and unreadable");
}
