/* Where and under what conditions the run took place, and the user's tags. */
#include "config.h"

#include "base/file.h"
#include "base/scan.h"
#include "cluster/environment.h"
#include "sources/sources.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

#define FIRST_BRAND_LEAF 0x80000002

/* Not from /proc/cpuinfo: opening that takes some kernels 10 ms, and wakes every core. */
static void add_cpu_model(struct buf *model)
{
	unsigned brand[13] = { 0 };

	for (unsigned *part = brand, leaf = FIRST_BRAND_LEAF; part < brand + 12; part += 4, leaf++)
		if (!__get_cpuid(leaf, &part[0], &part[1], &part[2], &part[3]))
			return;
	buf_puts(model, (char *)brand + strspn((char *)brand, " "));
}
#else
static void add_cpu_model(struct buf *model)
{
	/* Arm's kernels give no name, but only the numbers of the last two. */
	static const char *const keys[] = { "model name", "cpu\t", "CPU implementer", "CPU part" };
	struct buf text = { 0 };

	file_read(&text, "/proc/cpuinfo");
	for (size_t i = 0; i < COUNT_OF(keys) && (model->len == 0 || i == 3); i++) {
		const char *value = scan_line(buf_text(&text), keys[i]);
		if (!value)
			continue;
		value += strspn(value, " \t:");
		if (i >= 2)
			buf_printf(model, "%s ", keys[i]);
		buf_printf(model, "%.*s ", (int)strcspn(value, "\n"), value);
	}
	buf_free(&text);
}
#endif

static char *find_cpu_model(void)
{
	struct buf model = { 0 };

	add_cpu_model(&model);
	while (has_suffix(buf_text(&model), " "))
		buf_truncate(&model, model.len - 1);
	char *text = model.len > 0 ? strdup(model.data) : NULL;
	buf_free(&model);
	return text;
}

static char *find_directory(pid_t attached)
{
	char link[32];

	snprintf(link, sizeof(link), "/proc/%d/cwd", attached);
	return attached ? realpath(link, NULL) : getcwd(NULL, 0);
}

static enum source_opening context_open(void *state UNUSED, struct job *job,
					struct error *err UNUSED)
{
	struct context *context = &job->record->context;
	struct buf text = { 0 };
	const char *threads = environment_text(job_environment(job, &text), "OMP_NUM_THREADS");
	struct sysinfo machine;

	context->directory = find_directory(job->plan->attach);
	context->cpu_model = find_cpu_model();
	if (sysinfo(&machine) == 0)
		context->load = (double)machine.loads[0] / (1 << SI_LOAD_SHIFT);
	context->omp_num_threads = threads ? strdup(threads) : NULL;
	if (!tags_copy(&job->record->tags, &job->plan->tags))
		record_warn(job->record, "tags", REASON_OUT_OF_MEMORY, "out of memory");
	buf_free(&text);
	return SOURCE_IDLE;
}

const struct source context_source = {
	.name = "context",
	.serves = NEED_CONTEXT,
	.open = context_open,
};
