#include "config.h"

#include "counter/panel.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Left for the other sources, which read /proc all through the run. */
#define SPARE_DESCRIPTORS 16
/* So few gauges are not worth a look at the limit. */
#define FEW_GAUGES 2
#define ATTACH_ATTEMPTS 4

struct dial *panel_find(const struct panel *panel, const struct event_code *code)
{
	for (size_t i = 0; i < panel->count; i++)
		if (memcmp(&panel->dials[i].gauge.code, code, sizeof(*code)) == 0)
			return &panel->dials[i];
	return NULL;
}

bool panel_add(struct panel *panel, const struct event_code *code)
{
	struct dial *dial = panel_find(panel, code);

	if (!dial) {
		struct dial *dials = array_grow(panel->dials, panel->count, sizeof(*dials));
		if (!dials)
			return false;
		panel->dials = dials;
		dial = &dials[panel->count++];
		dial->gauge.code = *code;
	}
	dial->users++;
	return true;
}

void panel_release(struct panel *panel, const struct event_code *code)
{
	struct dial *dial = panel_find(panel, code);

	if (dial && --dial->users == 0)
		gauge_close(&dial->gauge);
}

static void limit_descriptors(struct panel *panel, bool may_raise)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return;
	if (may_raise &&
	    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max }) == 0)
		limit.rlim_cur = limit.rlim_max;
	uint64_t usable = excess(MIN(limit.rlim_cur, INT_MAX), SPARE_DESCRIPTORS);
	panel->scope.descriptor_limit = (int)MAX(usable, 1);
}

static void open_all(struct panel *panel)
{
	for (size_t i = 0; i < panel->count; i++) {
		gauge_close(&panel->dials[i].gauge);
		gauge_open(&panel->dials[i].gauge, &panel->scope);
	}
}

void panel_open(struct panel *panel)
{
	/* The command would inherit a raised limit. */
	if (panel->count > FEW_GAUGES)
		limit_descriptors(panel, false);
	open_all(panel);
}

struct roll_call {
	const struct outsiders *outsiders;
	struct pid_list threads;
};

static bool add_threads(void *context, pid_t pid, const struct proc_stat *stat)
{
	struct roll_call *roll = context;
	struct pid_list threads = { 0 };

	if (pid == getpid() || outsiders_has(roll->outsiders, pid))
		return false;
	family_threads(pid, stat->threads, &threads);
	for (size_t i = 0; i < threads.count; i++)
		pid_list_add(&roll->threads, threads.pids[i]);
	pid_list_free(&threads);
	return true;
}

static int by_number(const void *left, const void *right)
{
	const pid_t *a = left, *b = right;
	return (*a > *b) - (*a < *b);
}

/* Sorted, and never empty, for that would mean timem's own children. */
static struct pid_list list_threads(pid_t root, const struct outsiders *outsiders)
{
	struct roll_call roll = { .outsiders = outsiders };

	family_threads(root, UINT64_MAX, &roll.threads);
	if (roll.threads.count == 0)
		pid_list_add(&roll.threads, root);
	family_walk(root, add_threads, &roll);
	if (roll.threads.count > 1)
		qsort(roll.threads.pids, roll.threads.count, sizeof(pid_t), by_number);
	return roll.threads;
}

static bool has_newcomer(const struct pid_list *now, const struct pid_list *before)
{
	for (size_t i = 0; i < now->count; i++)
		if (!bsearch(&now->pids[i], before->pids, before->count, sizeof(pid_t), by_number))
			return true;
	return false;
}

static bool has_open_gauge(const struct panel *panel)
{
	for (size_t i = 0; i < panel->count; i++)
		if (panel->dials[i].gauge.tap_count > 0)
			return true;
	return false;
}

/*
 * A thread that starts meanwhile has inherited the gauges or not, and nothing tells which. To open
 * them on it could count it twice, so the only cure is to begin again.
 */
void panel_attach(struct panel *panel, pid_t root, const struct outsiders *outsiders)
{
	struct pid_list *threads = &panel->scope.threads;

	limit_descriptors(panel, true);
	*threads = list_threads(root, outsiders);
	for (int attempt = 0; attempt < ATTACH_ATTEMPTS; attempt++) {
		open_all(panel);
		if (!has_open_gauge(panel))
			return;
		struct pid_list now = list_threads(root, outsiders);
		panel->missed_threads = has_newcomer(&now, threads);
		pid_list_free(threads);
		*threads = now;
		if (!panel->missed_threads)
			return;
	}
}

int64_t panel_read(struct panel *panel)
{
	int64_t followed_ns = -1;

	/* All are read before any is closed, which is slow: survivors go on counting. */
	for (size_t i = 0; i < panel->count; i++) {
		struct dial *dial = &panel->dials[i];
		if (dial->gauge.tap_count > 0 && gauge_read(&dial->gauge, &dial->estimate))
			followed_ns = MAX(followed_ns, (int64_t)dial->estimate.enabled_ns);
	}
	for (size_t i = 0; i < panel->count; i++)
		gauge_close(&panel->dials[i].gauge);
	return followed_ns;
}

void panel_free(struct panel *panel)
{
	for (size_t i = 0; i < panel->count; i++)
		gauge_close(&panel->dials[i].gauge);
	free(panel->dials);
	pid_list_free(&panel->scope.threads);
}
