/*
 * A program to try faults.c on. One of its functions takes nearly all the page faults.
 *
 *     cc -O2 -fno-inline pages.c -o pages
 *     timem-run --load ./faults.so -o pages.timed -- ./pages
 *     ./pages.timed
 */
#include <stdio.h>
#include <stdlib.h>

#define COUNT (8 << 20)

void fill(double *values);
double sum(const double *values);

/* The first write to each page is a fault. */
void fill(double *values)
{
	for (int i = 0; i < COUNT; i++)
		values[i] = i;
}

double sum(const double *values)
{
	double total = 0;

	for (int i = 0; i < COUNT; i++)
		total += values[i];
	return total;
}

int main(void)
{
	double *values = malloc(COUNT * sizeof(*values));

	if (!values)
		return 1;
	fill(values);
	printf("%.0f\n", sum(values));
	free(values);
	return 0;
}
