/* The units in the JSON of the timemory toolkit's timem. */
#ifndef TIMEM_RECORD_JSON_TIMEMORY_UNITS_H
#define TIMEM_RECORD_JSON_TIMEMORY_UNITS_H

struct timemory_unit {
	const char *name;
	double size;      /* in bytes or nanoseconds */
	const char *word; /* the name in full, which may take an s */
};

/* The unit of this name, in any letter case, or NULL. */
const struct timemory_unit *timemory_memory_unit(const char *name);
const struct timemory_unit *timemory_time_unit(const char *name);

#endif
