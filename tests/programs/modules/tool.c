/* A user's own tool, for OMPT and for Kokkos, which says when it is started. */
#include <stdio.h>

static int initialize(void)
{
	puts("own tool");
	fflush(stdout);
	return 0;
}

void *ompt_start_tool(void)
{
	static int (*tool[3])(void) = { initialize, initialize };
	return tool;
}

void kokkosp_init_library(void)
{
	initialize();
}
