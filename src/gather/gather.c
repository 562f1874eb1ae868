#include "config.h"

#include "gather/gather.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/quote.h"
#include "base/scan.h"
#include "gather/binding.h"
#include "record/merge/merge.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* How long to wait for ranks, and for nodes, that have not begun. Any progress restarts it. */
#define TIMEOUT_FOR_RANKS (3 * SECOND)
#define TIMEOUT_FOR_NODES (5 * SECOND)
#define FIRST_SLEEP (2 * MILLISECOND)
#define LONGEST_SLEEP (250 * MILLISECOND)

/* Empty files in the rendezvous directory. Spilled: some records are in the shared one already. */
#define MARKER_SPILLED "spilled"
#define MARKER_FAILED "failed"
/* In the shared directory. Claimed: a rank has taken on the report. */
#define MARKER_CLAIMED "claimed"
#define MARKER_RECOVERY "told-how-to-merge"

struct file_name {
	char text[NAME_MAX + 1];
};

static bool has_rendezvous(const struct gather *gather)
{
	return gather->rendezvous.dir.is_open;
}

/* How many ranks this one stands for, if it is the last of its node. */
static int ranks_of_node(const struct gather *gather)
{
	int stated = gather->identity->local_size;

	if (!has_rendezvous(gather))
		return 1;
	return stated > 0 ? stated : rendezvous_arrivals(&gather->rendezvous);
}

/*
 * A rank without a rendezvous directory counts as a node of its own. And where the launcher does
 * not say how many ranks a node has, some may have ended, as a node, before the others begin.
 */
static struct file_name node_file(const struct gather *gather, bool has_ended)
{
	const struct identity *identity = gather->identity;
	struct buf text = { 0 };
	struct file_name name;

	buf_printf(&text, "%s.%s", has_ended ? "ended" : "running", identity->host);
	if (!has_rendezvous(gather) || (has_ended && identity->local_size == 0))
		buf_printf(&text, ".rank-%d", identity->rank);
	if (has_ended)
		buf_printf(&text, ".%d", ranks_of_node(gather));
	snprintf(name.text, sizeof(name.text), "%s", buf_text(&text));
	buf_free(&text);
	return name;
}

static struct file_name record_file(const struct identity *identity)
{
	struct file_name name;

	snprintf(name.text, sizeof(name.text), "rank-%08d-on-%s", identity->rank, identity->host);
	return name;
}

static bool is_whole_job(const struct gather *gather)
{
	return gather->identity->size ==
	       (has_rendezvous(gather) ? gather->identity->local_size : 1);
}

static bool open_shared(struct gather *gather)
{
	if (gather->directory)
		file_make_directories(buf_text(&gather->shared.path));
	return spool_dir_open(&gather->shared, &gather->error) == 0;
}

void gather_name_directory(struct buf *path, const char *directory, const char *launch)
{
	char here[PATH_MAX];

	/* Absolute, for messages. */
	if (!directory || directory[0] != '/')
		buf_printf(path, "%s/", getcwd(here, sizeof(here)) ? here : ".");
	buf_printf(path, "%s%stimem-%s", directory ? directory : "", directory ? "/" : ".", launch);
}

void gather_begin(struct gather *gather)
{
	gather_name_directory(&gather->shared.path, gather->directory, gather->identity->launch);
	if (gather->identity->size > 1)
		rendezvous_join(&gather->rendezvous, gather->identity);
	bool marks_node = !has_rendezvous(gather) || gather->rendezvous.is_first;
	if (marks_node && !is_whole_job(gather) && open_shared(gather))
		spool_dir_create_marker(&gather->shared, node_file(gather, false).text);
}

bool gather_is_first_to_fail(struct gather *gather)
{
	return !has_rendezvous(gather) ||
	       spool_dir_create_marker(&gather->rendezvous.dir, MARKER_FAILED);
}

struct backoff {
	int64_t timeout, deadline, sleep;
	int progress;
};

/* Sleeps a little. False once `progress` has not changed for the timeout, or if `is_urgent`. */
static bool wait_more(struct gather *gather, struct backoff *wait, int progress)
{
	int64_t now = clock_now();
	siginfo_t info;

	if (wait->deadline == 0 || progress != wait->progress)
		*wait = (struct backoff){ wait->timeout, now + wait->timeout, FIRST_SLEEP,
					  progress };
	if (gather->is_urgent || now >= wait->deadline)
		return false;
	if (signals_wait(gather->signals, &(struct pollfd){ 0 }, 1, now + wait->sleep, &info))
		gather->is_urgent = signals_ask_to_stop(info.si_signo);
	wait->sleep = MIN(2 * wait->sleep, LONGEST_SLEEP);
	return true;
}

/* True if this rank is to merge its node's records. */
static bool is_last_on_node(struct gather *gather)
{
	struct backoff wait = { .timeout = TIMEOUT_FOR_RANKS };
	bool was_urgent = gather->is_urgent;

	/* A rank that starts meanwhile takes that over. */
	while (rendezvous_is_last(&gather->rendezvous)) {
		int arrivals = rendezvous_arrivals(&gather->rendezvous);
		if (arrivals >= gather->identity->local_size)
			return true;
		rendezvous_unlock(&gather->rendezvous);
		if (!wait_more(gather, &wait, arrivals))
			return !was_urgent && rendezvous_is_last(&gather->rendezvous);
	}
	return false;
}

/* True if this rank is to report on the job. */
static bool is_last_node(struct gather *gather)
{
	struct backoff wait = { .timeout = TIMEOUT_FOR_NODES };
	bool was_urgent = gather->is_urgent;
	int64_t ended_ranks;

	do {
		char **names = file_list_directory(gather->shared.fd, ".");
		uint64_t ranks;
		/* Once another node has reported, it is empty or gone. */
		if (!names && errno != ENOENT)
			error_set(&gather->error, errno, "cannot list %s",
				  buf_text(&gather->shared.path));
		bool others_will_report = !names || !*names;
		ended_ranks = 0;
		for (char **name = names; name && *name; name++) {
			others_will_report |= after_prefix(*name, "running.") != NULL;
			if (after_prefix(*name, "ended.") &&
			    scan_whole_number(strrchr(*name, '.') + 1, &ranks))
				ended_ranks += (int64_t)MIN(ranks, INT_MAX);
		}
		free(names);
		if (others_will_report || (was_urgent && ended_ranks < gather->identity->size))
			return false;
	} while (ended_ranks < gather->identity->size &&
		 wait_more(gather, &wait, (int)ended_ranks));
	return spool_dir_create_marker(&gather->shared, MARKER_CLAIMED);
}

static bool publish(struct gather *gather, struct record *record)
{
	return open_shared(gather) &&
	       spool_dir_put(&gather->shared, record_file(gather->identity).text, record,
			     &gather->error) == 0;
}

static void tell_how_to_merge(struct gather *gather, struct buf *recovery)
{
	if (!spool_dir_create_marker(&gather->shared, MARKER_RECOVERY))
		return;
	buf_puts(recovery,
		 "if no report on the whole job follows, get one with: timem-mpi --merge ");
	quote_shell(recovery, buf_text(&gather->shared.path));
}

/* Moves this rank's record, and those in the rendezvous directory, to the shared directory. */
static bool spill(struct gather *gather, struct record *own, struct buf *recovery)
{
	struct spool_dir *rendezvous = &gather->rendezvous.dir;

	spool_dir_create_marker(rendezvous, MARKER_SPILLED);
	if (!publish(gather, own))
		return false;
	tell_how_to_merge(gather, recovery);
	spool_dir_copy_out(rendezvous, &gather->shared);
	return true;
}

static bool finish_node(struct gather *gather, struct record *node)
{
	if (node->ranks.count > 0 ? !publish(gather, node) : !open_shared(gather))
		return false;
	/* In this order, so that the node always has one of the two files. */
	spool_dir_create_marker(&gather->shared, node_file(gather, true).text);
	unlinkat(gather->shared.fd, node_file(gather, false).text, 0);
	return true;
}

/* Replaces `job` with what the directory holds, unless that has fewer ranks than `fewest`. */
static void merge_shared(struct gather *gather, struct record *job, size_t fewest)
{
	struct record merged;

	record_init(&merged);
	spool_dir_merge(&gather->shared, &merged);
	bool is_enough = merged.ranks.count >= fewest;
	record_free(is_enough ? job : &merged);
	if (is_enough)
		*job = merged;
}

/* No node can tell that it is the last, so each reports on itself, and the records stay. */
static bool report_on_node(struct gather *gather, struct record *unmerged, struct record *job,
			   struct buf *recovery)
{
	if (job->ranks.count == 0 && unmerged)
		merge_records(job, unmerged);
	record_warn(job, "gather", REASON_GATHER_FAILED, "%s", gather->error.text);
	tell_how_to_merge(gather, recovery);
	return job->ranks.count > 0;
}

bool gather_end(struct gather *gather, struct record *own, struct record *job, struct buf *recovery)
{
	struct spool_dir *rendezvous = &gather->rendezvous.dir;
	bool has_spilled = false, is_stored = false;
	struct error err;

	if (has_rendezvous(gather)) {
		is_stored = (gather->is_urgent || spool_dir_has(rendezvous, MARKER_SPILLED)) &&
			    spill(gather, own, recovery);
		is_stored =
			is_stored || spool_dir_put(rendezvous, record_file(gather->identity).text,
						   own, &err) == 0;
		/* The rendezvous directory's file system may be full. */
		is_stored = is_stored || spill(gather, own, recovery);
		if (!is_last_on_node(gather))
			return false;
		has_spilled = spool_dir_has(rendezvous, MARKER_SPILLED);
		if (!spool_dir_merge(rendezvous, job)) {
			record_warn(job, "gather", REASON_GATHER_FAILED, "cannot list %s: %s",
				    buf_text(&rendezvous->path), strerror(errno));
			is_stored = false;
		}
	}
	if (!is_stored)
		merge_records(job, own);
	bool stays_on_node = is_whole_job(gather) && !gather->directory && !has_spilled;
	binding_name_cores(job);
	bool is_shared = !stays_on_node && finish_node(gather, job);
	if (has_rendezvous(gather))
		spool_dir_remove(rendezvous);
	if (!is_shared && (!is_whole_job(gather) || gather->directory))
		record_warn(job, "gather", REASON_GATHER_FAILED, "%s", gather->error.text);
	if (!is_shared)
		return job->ranks.count > 0;
	if (gather->is_urgent && gather->identity->size > 1)
		tell_how_to_merge(gather, recovery);
	/* Read back, so that the report is what --merge gives. If that fails, `job` stays. */
	if (is_whole_job(gather) && !has_spilled && job->ranks.count >= (size_t)job->ranks.size &&
	    job->ranks.count > 0) {
		spool_dir_create_marker(&gather->shared, MARKER_CLAIMED);
		merge_shared(gather, job, job->ranks.count);
		return true;
	}
	gather->error.text[0] = '\0';
	if (!is_last_node(gather))
		return gather->error.text[0] &&
		       report_on_node(gather, is_stored ? own : NULL, job, recovery);
	merge_shared(gather, job, 0);
	/* Another node has reported, and is removing the directory. */
	if (job->ranks.count == 0)
		gather_clean_up(gather, job);
	return job->ranks.count > 0;
}

void gather_clean_up(struct gather *gather, const struct record *job)
{
	/*
	 * If a message has said how to merge the records, keep them, unless the report is complete.
	 * Keep them too if the launcher is stopping the job, since it may drop the report.
	 */
	bool is_whole =
		job->ranks.count >= (size_t)job->ranks.size && !gather->signals->asked_to_stop;
	bool must_keep = spool_dir_has(&gather->shared, MARKER_RECOVERY) && job->ranks.count > 0 &&
			 !is_whole;
	struct buf kept = { 0 };

	if (must_keep || !spool_dir_has(&gather->shared, MARKER_CLAIMED))
		return;
	if (!gather->directory) {
		spool_dir_remove(&gather->shared);
		return;
	}
	/* Add the time, since under Hydra a later launch may get the same name. */
	buf_printf(&kept, "%s-%lld", buf_text(&gather->shared.path), (long long)time(NULL));
	rename(buf_text(&gather->shared.path), buf_text(&kept));
	buf_free(&kept);
}

void gather_withdraw(struct gather *gather)
{
	struct error err;

	if (has_rendezvous(gather) && !rendezvous_is_last(&gather->rendezvous))
		return;
	if (has_rendezvous(gather))
		spool_dir_remove(&gather->rendezvous.dir);
	if (gather->shared.is_open || spool_dir_open_existing(&gather->shared, &err) == 0) {
		unlinkat(gather->shared.fd, node_file(gather, false).text, 0);
		rmdir(buf_text(&gather->shared.path));
	}
}

void gather_close(struct gather *gather)
{
	rendezvous_close(&gather->rendezvous);
	spool_dir_close(&gather->shared);
}
