#include "config.h"

#include "sources/counters/counter_set.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Left for the other sources, which read /proc all through the run. */
#define SPARE_DESCRIPTORS 16
/* With no more counters than this, RLIMIT_NOFILE is not worth checking. */
#define FEW_COUNTERS 2
#define ATTACH_ATTEMPTS 4

struct counter_entry *counter_set_find(const struct counter_set *set, const struct event_code *code)
{
	for (size_t i = 0; i < set->count; i++)
		if (memcmp(&set->entries[i].counter.code, code, sizeof(*code)) == 0)
			return &set->entries[i];
	return NULL;
}

bool counter_set_add(struct counter_set *set, const struct event_code *code)
{
	struct counter_entry *entry = counter_set_find(set, code);

	if (!entry) {
		entry = APPEND(set->entries, set->count,
			       (struct counter_entry){ .counter.code = *code });
		if (!entry)
			return false;
	}
	entry->users++;
	return true;
}

void counter_set_release(struct counter_set *set, const struct event_code *code)
{
	struct counter_entry *entry = counter_set_find(set, code);

	if (entry && --entry->users == 0)
		perf_counter_close(&entry->counter);
}

static void limit_descriptors(struct counter_set *set, bool may_raise)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return;
	if (may_raise &&
	    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max }) == 0)
		limit.rlim_cur = limit.rlim_max;
	uint64_t usable = excess(MIN(limit.rlim_cur, INT_MAX), SPARE_DESCRIPTORS);
	set->scope.descriptor_limit = (int)MAX(usable, 1);
}

static void open_all(struct counter_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		perf_counter_close(&set->entries[i].counter);
		perf_counter_open(&set->entries[i].counter, &set->scope);
	}
}

void counter_set_open(struct counter_set *set)
{
	/* The command would inherit a raised limit. */
	if (set->count > FEW_COUNTERS)
		limit_descriptors(set, false);
	open_all(set);
}

struct thread_search {
	const struct excluded_pids *excluded;
	struct pid_list threads;
};

static bool add_threads(void *context, pid_t pid, const struct proc_stat *stat)
{
	struct thread_search *search = context;
	struct pid_list threads = { 0 };

	if (pid == getpid() || excluded_pids_has(search->excluded, pid))
		return false;
	proc_list_threads(pid, stat->threads, &threads);
	for (size_t i = 0; i < threads.count; i++)
		pid_list_add(&search->threads, threads.pids[i]);
	pid_list_free(&threads);
	return true;
}

static int by_number(const void *left, const void *right)
{
	const pid_t *a = left, *b = right;
	return (*a > *b) - (*a < *b);
}

/* Sorted, and never empty: to counter_scope, an empty list means timem's own children. */
static struct pid_list list_threads(pid_t root, const struct excluded_pids *excluded)
{
	struct thread_search search = { .excluded = excluded };

	proc_list_threads(root, UINT64_MAX, &search.threads);
	if (search.threads.count == 0)
		pid_list_add(&search.threads, root);
	proc_walk_descendants(root, add_threads, &search);
	if (search.threads.count > 1)
		qsort(search.threads.pids, search.threads.count, sizeof(pid_t), by_number);
	return search.threads;
}

static bool has_new_thread(const struct pid_list *now, const struct pid_list *before)
{
	for (size_t i = 0; i < now->count; i++)
		if (!bsearch(&now->pids[i], before->pids, before->count, sizeof(pid_t), by_number))
			return true;
	return false;
}

static bool has_open_counter(const struct counter_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		if (set->entries[i].counter.fd_count > 0)
			return true;
	return false;
}

/*
 * A thread that starts meanwhile may or may not have inherited the counters, and nothing tells
 * which. To open them on it could count it twice, so the only cure is to begin again.
 */
void counter_set_attach(struct counter_set *set, pid_t root, const struct excluded_pids *excluded)
{
	struct pid_list *threads = &set->scope.threads;

	limit_descriptors(set, true);
	*threads = list_threads(root, excluded);
	for (int attempt = 0; attempt < ATTACH_ATTEMPTS; attempt++) {
		open_all(set);
		if (!has_open_counter(set))
			return;
		struct pid_list now = list_threads(root, excluded);
		set->missed_threads = has_new_thread(&now, threads);
		pid_list_free(threads);
		*threads = now;
		if (!set->missed_threads)
			return;
	}
}

int64_t counter_set_read(struct counter_set *set)
{
	int64_t enabled_ns = -1;

	/* Read all before closing any: closing is slow, and surviving processes go on counting. */
	for (size_t i = 0; i < set->count; i++) {
		struct counter_entry *entry = &set->entries[i];
		if (entry->counter.fd_count > 0 &&
		    perf_counter_read(&entry->counter, &entry->estimate))
			enabled_ns = MAX(enabled_ns, (int64_t)entry->estimate.enabled_ns);
	}
	for (size_t i = 0; i < set->count; i++)
		perf_counter_close(&set->entries[i].counter);
	return enabled_ns;
}

void counter_set_free(struct counter_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		perf_counter_close(&set->entries[i].counter);
	free(set->entries);
	pid_list_free(&set->scope.threads);
}
