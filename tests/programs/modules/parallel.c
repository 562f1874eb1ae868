/* Parallel regions of three threads, with known waits. It sleeps, so it needs no free cores. */
#include <stdatomic.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline)) static
#define NAP_US 100000

static _Atomic int arrived;

/* The last thread to get here keeps the others waiting. */
static void straggle(void)
{
	if (++arrived % 3 == 0)
		usleep(NAP_US);
}

FUNCTION void twice(void)
{
#pragma omp parallel num_threads(3)
	arrived += 3;
#pragma omp parallel num_threads(3)
	arrived += 6;
}

FUNCTION void uneven(void)
{
#pragma omp parallel num_threads(3)
	{
		straggle();
#pragma omp barrier
		straggle();
	}
}

/* All three run their tasks from within the barrier. */
FUNCTION void tasks(void)
{
#pragma omp parallel num_threads(3)
#pragma omp single
	for (int i = 0; i < 3; i++) {
#pragma omp task
		usleep(NAP_US);
	}
}

FUNCTION void inner(void)
{
#pragma omp parallel num_threads(2)
	arrived += 3;
}

FUNCTION void outer(void)
{
#pragma omp parallel num_threads(3)
	inner();
}

FUNCTION void last(void)
{
#pragma omp parallel num_threads(3)
	straggle();
}

int main(void)
{
	for (int i = 0; i < 5; i++)
		twice();
	uneven();
	/* The workers are still in the last barrier, as far as the runtime has told. */
	usleep(2 * NAP_US);
	tasks();
	outer();
	last();
	_exit(0);
}
