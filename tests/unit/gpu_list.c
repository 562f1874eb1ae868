/* Prints what gpu_list finds, for tests that run it among simulated devices. */
#include "config.h"

#include "sources/gpu/figures.h"
#include "sources/gpu/gpu_monitor.h"

#include <stdio.h>

int main(void)
{
	struct record record;

	record_init(&record);
	gpu_list(&record);
	for (size_t i = 0; i < record.gpu_count; i++)
		printf("%s %s\n", record.gpus[i].pci, record.gpus[i].name);
	const struct note *note = record_find_note(&record, GPUS_NOTE);
	if (note)
		puts(note->text);
	record_free(&record);
	return 0;
}
