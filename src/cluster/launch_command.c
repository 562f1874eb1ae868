#include "config.h"

#include "cluster/launch_command.h"

#include "base/quote.h"

#include <ctype.h>
#include <stdio.h>

/* Lists of words have a space before and after each. */
static const struct launch_command {
	const char *name; /* which a suffix may follow, as in mpirun.openmpi */
	const char *verb; /* the second word; or NULL */
	enum launch_reach reach;
	bool joins_values; /* -n4 is -n 4 */
	const char *flags; /* the options without a value; all others have one */
	const char *pairs; /* those with two */
} commands[] = {
#define MPI_FLAGS                                                                             \
	" -v -verbose -l -q -quiet -oversubscribe -allow-run-as-root -use-hwthread-cpus "     \
	"-report-bindings -display-map -tag-output -timestamp-output -prepend-rank -genvall " \
	"-envall -genvnone -envnone -pernode -nolocal -rr -label -no-transfer "
#define MPI_PAIRS " -mca -gmca -prtemca -pmixmca -genv -env "
	{ "srun", NULL, LAUNCHES_ELSEWHERE, true,
	  " -l -u -v -q -Q -K -k -O -s -X -E -H -I -label -unbuffered -verbose -quiet -exact "
	  "-exclusive -overlap -overcommit -oversubscribe -pty -kill-on-bad-exit -no-kill "
	  "-contiguous -preserve-env -immediate -spread-job -disable-status -quit-on-interrupt "
	  "-Z -no-allocate -bcast -compress -x11 -nice -propagate -resv-ports -reboot "
	  "-use-min-nodes -test-only -interactive -external-launcher -wait-for-children "
	  "-oom-kill-step ",
	  "" },
	{ "flux", "run", LAUNCHES_ELSEWHERE, true,
	  " -l -u -v -x -label-io -unbuffered -verbose -exclusive ", "" },
	{ "flux-job", NULL, LAUNCHES_ELSEWHERE, true, "", "" },
	{ "aprun", NULL, LAUNCHES_ELSEWHERE, false, " -b -B -q -T -ss ", "" },
	{ "jsrun", NULL, LAUNCHES_ELSEWHERE, true, "", "" },
	{ "blaunch", NULL, LAUNCHES_ELSEWHERE, true, " -n ", "" },
	{ "pbsdsh", NULL, LAUNCHES_ELSEWHERE, true, " -o -s -u -v ", "" },
	{ "mpirun", NULL, LAUNCHES_MPI, false, MPI_FLAGS, MPI_PAIRS },
	{ "mpiexec", NULL, LAUNCHES_MPI, false, MPI_FLAGS, MPI_PAIRS },
	{ "orterun", NULL, LAUNCHES_MPI, false, MPI_FLAGS, MPI_PAIRS },
	{ "prterun", NULL, LAUNCHES_MPI, false, MPI_FLAGS, MPI_PAIRS },
};

/* After these, the programs are named in a file. */
#define PROGRAM_FILES " -multi-prog -app -configfile "

static const struct launch_command *find(const char *program, const char *verb)
{
	for (const struct launch_command *command = commands;
	     program && command < commands + COUNT_OF(commands); command++) {
		const char *rest = after_prefix(base_name(program), command->name);
		if (rest && (!*rest || (*rest == '.' && command->reach == LAUNCHES_MPI)) &&
		    (!command->verb || (verb && same(verb, command->verb))))
			return command;
	}
	return NULL;
}

static enum launch_reach reach_of(const struct launch_command *command)
{
	return command ? command->reach : LAUNCHES_NOTHING;
}

enum launch_reach launch_reach_of_program(const char *program)
{
	return reach_of(find(program, NULL));
}

enum launch_reach launch_reach_of_command(char *const *words)
{
	return reach_of(words[0] ? find(words[0], words[1]) : NULL);
}

/* One dash or two make no difference. */
static bool is_listed(const char *list, const char *option)
{
	char word[32];

	snprintf(word, sizeof(word), " %s ", option + (option[1] == '-'));
	return strstr(list, word) != NULL;
}

static int count_values(const struct launch_command *command, const char *option)
{
	bool is_joined = command->joins_values && option[1] && option[1] != '-' && option[2];

	if (is_joined || strchr(option, '=') || same(option, "--") ||
	    is_listed(command->flags, option))
		return 0;
	return is_listed(command->pairs, option) ? 2 : 1;
}

bool launch_command_wrap(struct buf *out, char *const *words, const char *wrapper)
{
	const struct launch_command *command = find(words[0], words[1]);
	int values = command->verb ? 2 : 1;
	bool has_wrapped = false;

	for (char *const *word = words; *word; word++) {
		/* After a flag that the table lacks, the program or an option is no value. */
		bool is_option = **word == '-' && !isdigit((unsigned char)(*word)[1]);
		bool is_value = values-- > 0 && ((word[1] && !is_option) || word == words);
		if (!is_value && !has_wrapped && **word == '-') {
			if (is_listed(PROGRAM_FILES, *word))
				return false;
			values = count_values(command, *word);
		} else if (!is_value && !has_wrapped) {
			buf_printf(out, " %s", wrapper);
			has_wrapped = true;
		}
		has_wrapped &= !same(*word, ":");
		buf_puts(out, word > words ? " " : "");
		quote_shell(out, *word);
	}
	return has_wrapped;
}
