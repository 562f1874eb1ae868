#include "config.h"

#include "record/json/part.h"

#include "record/json/read.h"
#include "record/merge/merge.h"

int read_part(struct record *job, const char *text, size_t len, struct error *err)
{
	struct record part;

	record_init(&part);
	int result = read_record(&part, text, len, err);
	if (result == 0 && part.ranks.count == 0)
		result = error_set(err, 0, "it has no ranks");
	if (result == 0)
		merge_records(job, &part);
	record_free(&part);
	return result;
}
