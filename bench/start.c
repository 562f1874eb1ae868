/*
 * What a wrapper adds to the briefest command: the wall time from spawn to reap of /bin/true, bare
 * and under each wrapper. The wrappers take turns in an order that changes with each round, so
 * that the machine's moods fall on all alike.
 *
 * usage: start TIMEM [ROUNDS [OTHER-TIMEM]]
 */
#include "config.h"

#include "base/clock.h"
#include "base/locate.h"
#include "record/statistics.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define COMMAND "/bin/true"
#define DEFAULT_ROUNDS 3000
#define REST_US 1200000
#define REST_EVERY 150
#define MOST_WORDS 8

struct contender {
	const char *label;
	const char *words[MOST_WORDS];
	long every; /* a slow one takes part in only one round of so many */
	bool rests; /* first, until the kernel has put its perf events to sleep; so does its peer */
	double target;
	char path[PATH_MAX];
	double *wall_us, *cpu_us;
	size_t count;
};

static posix_spawn_file_actions_t silence;

static double microseconds(struct timeval time)
{
	return (double)time.tv_sec * 1e6 + (double)time.tv_usec;
}

static bool take_turn(struct contender *contender)
{
	struct rusage usage;
	int status;
	pid_t pid;

	if (contender->rests)
		usleep(REST_US);
	int64_t start = clock_now();
	if (posix_spawn(&pid, contender->path, &silence, NULL, (char *const *)contender->words,
			environ) != 0 ||
	    wait4(pid, &status, 0, &usage) != pid || status != 0)
		return false;
	contender->wall_us[contender->count] = (double)(clock_now() - start) / MICROSECOND;
	contender->cpu_us[contender->count++] =
		microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
	return true;
}

static bool enter(struct contender *contender, long rounds)
{
	contender->wall_us = calloc(rounds + 1, sizeof(double));
	contender->cpu_us = calloc(rounds + 1, sizeof(double));
	return contender->wall_us && contender->cpu_us && contender->words[0] &&
	       locate_program(contender->words[0], contender->path) && take_turn(contender);
}

static void play(struct contender *all, size_t count, long rounds)
{
	unsigned seed = 1;

	for (long round = 0; round < rounds; round++) {
		uint32_t waiting = (UINT32_C(1) << count) - 1;
		while (waiting) {
			size_t next = (size_t)rand_r(&seed) % count;
			if (waiting >> next & 1 && all[next].count > 0 &&
			    round % all[next].every == 0)
				take_turn(&all[next]);
			waiting &= ~(UINT32_C(1) << next);
		}
	}
}

static void report(struct contender *contender, double peer_us)
{
	double wall_us = statistics_of(contender->wall_us, contender->count).median;

	if (contender->count > 0)
		printf("%-22s %6zu %9.0f %9.0f %9.2f", contender->label, contender->count, wall_us,
		       statistics_of(contender->cpu_us, contender->count).median,
		       wall_us / peer_us);
	else
		printf("%-22s is not installed, or does not work here", contender->label);
	if (contender->count > 0 && contender->target > 0)
		printf("  %s %.1f", wall_us / peer_us <= contender->target ? "within" : "PAST",
		       contender->target);
	putchar('\n');
}

int main(int argc, char **argv)
{
	const char *timem = argc > 1 ? argv[1] : "./timem", *other = argc > 3 ? argv[3] : NULL;
	long rounds = argc > 2 ? strtol(argv[2], NULL, 10) : DEFAULT_ROUNDS;
	struct contender all[] = {
		{ "GNU time -f %e", { "time", "-f", "%e", COMMAND }, .every = 1 },
		{ "GNU time, after a rest",
		  { "time", "-f", "%e", COMMAND },
		  .every = REST_EVERY,
		  .rests = true },
		{ "bare", { COMMAND }, .every = 1 },
		{ "timem -f %e", { timem, "-f", "%e", COMMAND }, .every = 1, .target = 1.0 },
		{ "timem", { timem, COMMAND }, .every = 1, .target = 1.0 },
		{ "timem -qa --json", { timem, "-qa", "--json=/dev/null", COMMAND }, .every = 1 },
		{ "timem, after a rest",
		  { timem, COMMAND },
		  .every = REST_EVERY,
		  .rests = true,
		  .target = 1.5 },
		{ "perf stat", { "perf", "stat", COMMAND }, .every = 30 },
		{ "prmon",
		  { "prmon", "--filename=/dev/null", "--json-summary=prmon.json",
		    "--log-filename=/dev/null", "--", COMMAND },
		  .every = 300 },
		{ "other timem -f %e", { other, "-f", "%e", COMMAND }, .every = 1 },
		{ "other timem", { other, COMMAND }, .every = 1 },
	};
	size_t count = COUNT_OF(all) - (other ? 0 : 2);

	posix_spawn_file_actions_init(&silence);
	posix_spawn_file_actions_addopen(&silence, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&silence, STDERR_FILENO, STDOUT_FILENO);
	for (size_t i = 0; i < count; i++)
		enter(&all[i], MAX(rounds, 0));
	play(all, count, rounds);
	printf("%-22s %6s %9s %9s %9s\n", "medians for " COMMAND, "runs", "wall, us", "cpu, us",
	       "to GNU");
	double peer_us = statistics_of(all[0].wall_us, all[0].count).median;
	double rested_peer_us = statistics_of(all[1].wall_us, all[1].count).median;
	for (size_t i = 0; i < count; i++) {
		report(&all[i], all[i].rests ? rested_peer_us : peer_us);
		free(all[i].wall_us);
		free(all[i].cpu_us);
	}
	return 0;
}
