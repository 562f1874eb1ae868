/* The energy counters of the CPU's sockets (RAPL, which AMD has too). */
#ifndef TIMEM_SOURCES_ENERGY_RAPL_H
#define TIMEM_SOURCES_ENERGY_RAPL_H

#include "base/error.h"

#define RAPL_SOCKETS_MOST 64

struct rapl {
	struct rapl_socket {
		int event;     /* a perf event's descriptor, or -1 for a zone of powercap */
		unsigned zone; /* the N of intel-rapl:N, which is in hexadecimal */
		uint64_t package, die;
		uint64_t range; /* the count wraps here; 0 if it does not, or nobody says where */
		uint64_t last;
	} sockets[RAPL_SOCKETS_MOST];
	size_t count;
	double joules_per_tick;
};

/* Finds the counters and reads them once. A failure gives the reason, and the remedy if any. */
int rapl_open(struct rapl *rapl, struct error *err);
void rapl_close(struct rapl *rapl);

/* Adds what all sockets have used since their last reading, even if some cannot be read. */
int rapl_read(struct rapl *rapl, double *joules, struct error *err);

/* The least energy that makes some counter wrap; infinite if none does. */
double rapl_range(const struct rapl *rapl);

#endif
