#include "config.h"

#include "cli/measure/placeholders.h"

#include "base/md5.h"
#include "base/scan.h"
#include "cli/program.h"
#include "cluster/scheduler.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* For a launcher that timem does not know, or that has set too few of its variables. */
static const char *const rank_variables[] = { "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID",
					      "PMIX_RANK", NULL };
static const char *const size_variables[] = { "OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
					      "SLURM_STEP_NUM_TASKS", NULL };

bool placeholders_have(const char *pattern, const char *letters)
{
	for (; (pattern = strchr(pattern, '%')) && pattern[1]; pattern += 2)
		if (strchr(letters, pattern[1]))
			return true;
	return false;
}

void placeholders_warn_of_unknown(const char *pattern)
{
	for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2) {
		/* Slurm has widths, as in %3a. */
		int len = (int)strspn(at + 1, "0123456789") + 1;
		if (!isalpha((unsigned char)at[len]) || strchr(PLACEHOLDERS, at[1]))
			continue;
		if (launcher_find_place().rank == 0)
			program_say("%s: %%%.*s is not a placeholder, and stays as it is; there "
				    "are %%j, "
				    "%%A, %%a, %%r, %%s, %%h, %%p, %%m and %%%%",
				    pattern, len, at + 1);
		return;
	}
}

/* Only numbers are taken, so that a variable cannot steer the path. */
static void add_rank_or_size(struct buf *out, bool is_size)
{
	const char *const *variables = is_size ? size_variables : rank_variables;
	struct rank_place place = launcher_find_place();
	uint64_t number = is_size ? place.size : place.rank, other;

	while (*variables && !scan_whole_number(getenv(*variables), &other))
		variables++;
	buf_printf(out, "%" PRIu64, !place.launcher && *variables ? other : number);
}

/* Without its server, and safe in a name: 12[3].server becomes 12_3. */
static void add_id(struct buf *out, const char *id)
{
	size_t before = out->len;

	for (; id && *id && *id != '.'; id++)
		if (isalnum((unsigned char)*id) || (unsigned char)*id > 0x7f)
			buf_putc(out, *id);
		else if (*id == '[' && id[1] != ']')
			buf_putc(out, '_');
	buf_puts(out, out->len == before ? "0" : "");
}

static void add_of_job(struct buf *out, char letter)
{
	struct batch_job job;

	batch_job_find(&job, NULL);
	if (letter == 'a')
		buf_printf(out, "%.0f", measured_or(job.array_index, 0));
	else
		add_id(out, letter == 'A' && job.array_id ? job.array_id : job.id);
	batch_job_free(&job);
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
		case 'A':
		case 'a':
			add_of_job(out, *pattern);
			break;
		case 'r':
		case 's':
			add_rank_or_size(out, *pattern == 's');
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
