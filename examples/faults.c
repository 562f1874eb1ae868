/*
 * A component: the page faults that each region, or each function, takes.
 *
 *     cc -shared -fPIC -I PREFIX/include faults.c -o faults.so
 *     timem --preload=./faults.so ./app
 *     timem-run --load ./faults.so -o app.timed -- ./app
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <sys/resource.h>
#include <timem.h>

static double faults_so_far(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return (double)(usage.ru_minflt + usage.ru_majflt);
}

static double faults_since(double started)
{
	return faults_so_far() - started;
}

const struct timem_component timem_component = {
	.version = TIMEM_COMPONENT_VERSION,
	.name = "faults",
	.unit = "",
	.start = faults_so_far,
	.stop = faults_since,
};
