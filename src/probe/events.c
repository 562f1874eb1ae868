#include "config.h"

#include "probe/probe.h"

int probe_events(int channel)
{
	(void)channel;
	return 1;
}
