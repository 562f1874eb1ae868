/* Calls a function that does next to nothing, so many times. */
#include <stdlib.h>

static volatile long sum;

void step(long number);

/* Weak, so that the compiler assumes nothing of it. Its first instructions are ones that uftrace
 * can move. */
__attribute__((noinline, weak)) void step(long number)
{
	volatile long copies[2] = { number, 1 };

	sum += copies[0] + copies[1];
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	for (long i = 0; i < count; i++)
		step(i);
	return 0;
}
