#include "config.h"

#include "record/waits.h"

const struct wait_info wait_info[WAIT_CAUSES] = {
#define WAIT(id, name, words, remedy) { name, words, remedy },
#include "record/waits.def"
#undef WAIT
};

struct waits waits_unmeasured(void)
{
	struct waits waits;

	for (int cause = 0; cause < WAIT_CAUSES; cause++)
		waits.seconds[cause] = UNMEASURED;
	return waits;
}

double waits_total(const struct waits *waits)
{
	double total = UNMEASURED;

	for (int cause = 0; cause < WAIT_CAUSES; cause++)
		total = fold(FOLD_SUM, total, waits->seconds[cause]);
	return total;
}

enum wait_cause waits_longest(const struct waits *waits)
{
	enum wait_cause longest = WAIT_OTHER;

	for (int cause = 0; cause < WAIT_CAUSES; cause++)
		if (waits->seconds[cause] > fold(FOLD_MAX, 0, waits->seconds[longest]))
			longest = cause;
	return longest;
}
