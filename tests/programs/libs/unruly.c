/* Preloaded in place of PAPI's or hwloc's start: it prints, and then does as UNRULY says. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int FUNCTION(void);

int FUNCTION(void)
{
	const char *how = getenv("UNRULY");

	puts("noise");
	fflush(stdout);
	fputs("noise\n", stderr);
	if (how && strcmp(how, "abort") == 0)
		abort();
	if (how && strcmp(how, "exit") == 0)
		exit(0);
	if (how && strcmp(how, "hang") == 0)
		sleep(1000);
	return -1;
}
