#include "config.h"

#include "cli/measure/placeholders.h"

#include "base/md5.h"
#include "base/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* mpirun comes first: inside a batch script its ranks all inherit SLURM_PROCID=0. */
static const char *const rank_variables[] = { "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID",
					      "PMIX_RANK", NULL };
static const char *const size_variables[] = { "OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
					      "SLURM_STEP_NUM_TASKS", NULL };
static const char *const job_variables[] = { "SLURM_JOB_ID", "SLURM_JOBID", NULL };

bool placeholders_have(const char *pattern, const char *letters)
{
	for (; (pattern = strchr(pattern, '%')) && pattern[1]; pattern += 2)
		if (strchr(letters, pattern[1]))
			return true;
	return false;
}

/* Only numbers are taken, so that a variable cannot steer the path. */
static void add_first_number(struct buf *out, const char *const *variables, uint64_t otherwise)
{
	uint64_t number;

	while (*variables && !scan_whole_number(getenv(*variables), &number))
		variables++;
	buf_printf(out, "%" PRIu64, *variables ? number : otherwise);
}

static void add_digest(struct buf *out, char *const *command)
{
	struct buf words = { 0 };

	for (; *command; command++)
		buf_puts(&words, *command);
	md5_hex(out, buf_text(&words), words.len);
	buf_free(&words);
}

static void add_host(struct buf *out)
{
	char host[256] = "";

	gethostname(host, sizeof(host) - 1);
	for (const char *c = host; *c; c++)
		buf_putc(out, *c == '/' ? '_' : *c);
}

void placeholders_expand(struct buf *out, const char *pattern, char *const *command, pid_t pid)
{
	for (; *pattern; pattern++) {
		if (pattern[0] != '%' || !pattern[1] || !strchr(PLACEHOLDERS "%", pattern[1])) {
			buf_putc(out, *pattern);
			continue;
		}
		switch (*++pattern) {
		case 'p':
			buf_printf(out, pid ? "%d" : "%%p", pid);
			break;
		case 'j':
			add_first_number(out, job_variables, 0);
			break;
		case 'r':
			add_first_number(out, rank_variables, 0);
			break;
		case 's':
			add_first_number(out, size_variables, 1);
			break;
		case 'm':
			add_digest(out, command);
			break;
		case 'h':
			add_host(out);
			break;
		default:
			buf_putc(out, '%');
		}
	}
}
