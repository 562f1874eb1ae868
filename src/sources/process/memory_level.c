#include "config.h"

#include "sources/process/memory_level.h"

#include "base/clock.h"

#include <unistd.h>

/* Others may do this much between two scans and still count as quiet. */
#define QUIET (4 * MIB)
#define NOISY_FOR (60 * SECOND)
/* The kernel frees an ended process's pages after it has ceased to show them. */
#define RELEASE_DECAY 0.5
/* Libraries that two programs share are taken to be no larger than this. */
#define MOST_CODE_DOUBT (32 * MIB)

/* Since boot, and but for a constant. */
static int64_t faulted_by_others(const struct machine_memory *machine, uint64_t job_faults)
{
	return ((int64_t)machine->vm.faults - (int64_t)job_faults) * getpagesize() +
	       (int64_t)machine->huge_faulted;
}

uint64_t other_programs_faulted(const struct other_programs *others,
				const struct scan_readings *now)
{
	const struct scan_readings *last = &others->last;

	return excess(excess(now->before.vm.faults, last->after.vm.faults),
		      excess(now->job_faults, last->job_faults)) *
	       getpagesize();
}

struct range {
	uint64_t least, most;
};

static struct range narrow(struct other_programs *others, const struct scan_readings *now,
			   uint64_t slack, struct range job, const struct memory_flow *flow)
{
	const struct scan_readings *last = &others->last;
	int64_t low = (int64_t)MIN(now->before.vm.anonymous, now->after.vm.anonymous);
	int64_t high = (int64_t)MAX(now->before.vm.anonymous, now->after.vm.anonymous);
	int64_t most = high - (int64_t)job.least - faulted_by_others(&now->before, now->job_faults);
	int64_t least = low - (int64_t)job.most;
	uint64_t released = flow->released + others->last_released;
	uint64_t huge = excess(now->before.huge_faulted, last->after.huge_faulted);
	bool is_first = !last->after.is_known;

	others->last_released = (uint64_t)((double)released * RELEASE_DECAY);
	/* One fault may bring in several pages, so more than a few void the upper bound. */
	bool have_risen = other_programs_faulted(others, now) > QUIET;
	bool have_fallen = high + (int64_t)(QUIET + slack) < others->least + (int64_t)job.least ||
			   (uint64_t)high + released + QUIET + slack <
				   MIN(last->before.vm.anonymous, last->after.vm.anonymous);
	if (!is_first && (have_risen || have_fallen || huge > flow->risen + flow->ended + QUIET))
		others->noisy_until = now->time + NOISY_FOR;
	others->most_beyond_faults =
		is_first || have_risen ? most : MIN(most, others->most_beyond_faults);
	/* Pages that are still being freed would pass for others'. */
	if (is_first || now->time < others->noisy_until)
		others->least = least;
	else
		others->least = MAX(others->least, least - (int64_t)released);

	int64_t others_most =
		others->most_beyond_faults + faulted_by_others(&now->after, now->job_faults);
	int64_t job_least = low - others_most - (int64_t)slack;
	int64_t job_most = MIN(high - others->least, high);
	struct range narrowed = { .least = MIN((uint64_t)MAX(job_least, (int64_t)job.least),
					       job.most) };
	narrowed.most = MIN((uint64_t)MAX(job_most, (int64_t)narrowed.least), job.most);
	return narrowed;
}

struct memory_level memory_level_find(struct other_programs *others,
				      const struct scan_readings *now, uint64_t slack,
				      const struct memory *memory,
				      const struct shared_memory *shared)
{
	const uint64_t *least = memory->pools.least, *most = memory->pools.most;
	uint64_t left_out =
		MIN(memory->flow.gained, machine_memory_faulted(&now->before, &now->after));
	struct range anonymous = { excess(least[PAGES_ANONYMOUS], left_out),
				   most[PAGES_ANONYMOUS] };
	struct range file = { least[PAGES_FILE], most[PAGES_FILE] };
	struct range hugetlb = { least[PAGES_HUGETLB], most[PAGES_HUGETLB] };

	if (now->before.is_known && now->after.is_known)
		anonymous = narrow(others, now, slack, anonymous, &memory->flow);
	others->last = *now;
	if (now->after.has_hugetlb)
		hugetlb.most = MAX(MIN(hugetlb.most, now->after.hugetlb), hugetlb.least);

	uint64_t mapped = MAX(shared->known.mapped + shared->inferred, memory->largest_shared);
	uint64_t unmapped = shared->known.size - shared->known.mapped;
	uint64_t beside_files = memory->files_include_shared ? excess(mapped, file.least) : mapped;
	uint64_t file_doubt = file.most - file.least;
	/* Processes of one program have the same code. */
	uint64_t likely_file_doubt = excess(file_doubt, most[PAGES_CODE] - least[PAGES_CODE]);
	uint64_t needed_doubt = anonymous.most - anonymous.least + hugetlb.most - hugetlb.least;
	uint64_t swap_doubt = most[PAGES_SWAP] - least[PAGES_SWAP];
	struct memory_level level = {
		.least = anonymous.least + hugetlb.least + file.least + beside_files,
		.needed = anonymous.least + hugetlb.least + mapped + unmapped + least[PAGES_SWAP] +
			  memory->page_tables + memory->locked_files,
		.swap = least[PAGES_SWAP],
		.inferred = excess(mapped, MAX(shared->known.mapped, memory->largest_shared)),
		.unplaced = shared->unplaced,
		.code_doubt = MIN(MIN(likely_file_doubt, least[PAGES_CODE]), MOST_CODE_DOUBT),
		.remote_doubt = most[PAGES_ANONYMOUS] - anonymous.most,
		.left_out = excess(least[PAGES_ANONYMOUS], anonymous.least),
	};
	level.most = level.least + needed_doubt + likely_file_doubt + shared->doubt;
	level.needed_most =
		level.needed + needed_doubt + swap_doubt + shared->doubt + shared->unplaced;
	level.doubt = excess(needed_doubt, level.left_out) + swap_doubt + file_doubt;
	return level;
}
