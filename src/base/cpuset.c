#include "config.h"

#include "base/cpuset.h"

#include "base/scan.h"

#include <sched.h>

#define WORD_BITS (8 * sizeof(long))

bool cpuset_of(pid_t pid, struct cpuset *set)
{
	return sched_getaffinity(pid, sizeof(set->words), (cpu_set_t *)set->words) == 0;
}

void cpuset_add(struct cpuset *set, size_t member)
{
	if (member < CPUSET_SIZE)
		set->words[member / WORD_BITS] |= 1UL << member % WORD_BITS;
}

bool cpuset_has(const struct cpuset *set, size_t member)
{
	return member < CPUSET_SIZE && set->words[member / WORD_BITS] >> member % WORD_BITS & 1;
}

size_t cpuset_count(const struct cpuset *set)
{
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(set->words); i++)
		count += set->words[i] ? __builtin_popcountl(set->words[i]) : 0;
	return count;
}

bool cpuset_is_within(const struct cpuset *part, const struct cpuset *whole)
{
	for (size_t i = 0; i < COUNT_OF(part->words); i++)
		if (part->words[i] & ~whole->words[i])
			return false;
	return true;
}

void cpuset_add_list(struct cpuset *set, const char *list)
{
	for (uint64_t first, last; list && scan_number(&list, &first); list += *list == ',') {
		last = first;
		if (*list == '-') {
			list++;
			scan_number(&list, &last);
		}
		for (; first <= MIN(last, CPUSET_SIZE); first++)
			cpuset_add(set, first);
	}
}

void list_add_range(struct buf *list, size_t first, size_t last)
{
	buf_printf(list, "%s%zu", list->len > 0 ? "," : "", first);
	if (last > first)
		buf_printf(list, "-%zu", last);
}

char *cpuset_list(const struct cpuset *set)
{
	struct buf list = { 0 };

	for (size_t member = 0; member < CPUSET_SIZE; member++) {
		size_t first = member;
		while (cpuset_has(set, member))
			member++;
		if (member > first)
			list_add_range(&list, first, member - 1);
	}
	return list.data;
}
