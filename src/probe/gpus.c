#include "config.h"

#include "probe/probe.h"

int probe_gpus(int channel)
{
	(void)channel;
	return 1;
}
