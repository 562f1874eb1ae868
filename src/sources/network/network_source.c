/* Traffic of the network namespace. The kernel keeps no such figure for a process. */
#include "config.h"

#include "base/file.h"
#include "sources/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct network_state {
	int fd; /* held open, because it keeps the namespace of a process that has ended */
	struct proc_traffic before;
};

static bool read_totals(const struct network_state *network, struct record *record,
			struct proc_traffic *traffic)
{
	struct buf text = { 0 };
	struct error err;
	bool ok = network->fd >= 0 && lseek(network->fd, 0, SEEK_SET) == 0 &&
		  file_read_from(&text, network->fd) == 0;

	if (ok) {
		proc_parse_traffic(text.data, traffic);
	} else {
		error_set(&err, errno, "cannot read net/dev in /proc");
		record_warn(record, metric_info[METRIC_NETWORK_RECEIVED].name, REASON_FAILED, "%s",
			    err.text);
		record_explain(record, NEED_NETWORK, REASON_FAILED, err.text);
	}
	buf_free(&text);
	return ok;
}

static enum source_opening network_open(void *state, struct job *job, struct error *err UNUSED)
{
	struct network_state *network = state;
	char path[32] = "/proc/self/net/dev";

	if (job->plan->attach)
		snprintf(path, sizeof(path), "/proc/%d/net/dev", job->plan->attach);
	network->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (read_totals(network, job->record, &network->before))
		return SOURCE_READY;
	if (network->fd >= 0)
		close(network->fd);
	return SOURCE_IDLE;
}

static void add_traffic(struct record *record, enum metric metric, uint64_t before, uint64_t after)
{
	record_observe(record, metric, (double)excess(after, before));
	record_note(record, metric_info[metric].name, REASON_NOT_JOB_ALONE,
		    "of the whole network namespace, not the job alone");
}

static void network_finish(void *state, struct job *job)
{
	const struct network_state *network = state;
	const struct proc_traffic *before = &network->before;
	struct proc_traffic after;

	if (!read_totals(network, job->record, &after))
		return;
	add_traffic(job->record, METRIC_NETWORK_RECEIVED, before->received, after.received);
	add_traffic(job->record, METRIC_NETWORK_SENT, before->sent, after.sent);
	add_traffic(job->record, METRIC_NETWORK_LOOPBACK, before->loopback, after.loopback);
	job->record->packets.are_counted = true;
	for (int way = 0; way < 2; way++)
		for (int i = 0; i < 3; i++)
			job->record->packets.counts[way][i] =
				excess(after.packets[way][i], before->packets[way][i]);
}

static void network_close(void *state, struct job *job UNUSED)
{
	const struct network_state *network = state;

	close(network->fd);
}

const struct source network_source = {
	.name = "network",
	.serves = NEED_NETWORK,
	.state_size = sizeof(struct network_state),
	.open = network_open,
	.finish = network_finish,
	.close = network_close,
};
