/* Pushes a range in one function, and pops it in another. */
#include "roctx.h"

void run(void);

static void begin(void)
{
	roctxRangePushA("phase");
}

static void step(void)
{
}

void run(void)
{
	begin();
	step();
	roctxRangePop();
}
