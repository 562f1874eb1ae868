#include "config.h"

#include "sources/process/memory_watch.h"

#include "base/clock.h"

/* What scans and recounts may cost: this much at once, and this share of a core in the long run. */
#define BUDGET (500 * MILLISECOND)
#define SHARE_OF_CORE 0.012
#define SHARE_OF_CORE_BESIDE_OTHERS 0.02

/* Each kind of work pauses for this many times its cost: the less it matters, the longer. */
#define URGENT_PAUSE 4
#define LIKELY_PAUSE 25
#define ROUTINE_PAUSE 200

#define CALM_INTERVAL (125 * MILLISECOND)
#define LONGEST_INTERVAL (170 * MILLISECOND)
#define LONE_INTERVAL (190 * MILLISECOND)
#define MOVING_INTERVAL (50 * MILLISECOND)
#define DOUBTFUL_INTERVAL (25 * MILLISECOND)
#define SHORTEST_INTERVAL (5 * MILLISECOND)
#define ROUTINE_RECOUNT_INTERVAL (100 * MILLISECOND)
/* A climb to a new peak is scanned in steps of this size, since it may end at any time. */
#define CLIMB_STEP 0.03
#define CLIMB_STEP_BYTES (12 * MIB)

/* A level has settled if it rose by less than one part in this many of the doubt about it. */
#define SETTLED_PARTS 50
/* A recount blocks the job's own mmap and munmap, so a long one needs a long job. */
#define LONGEST_RECOUNT SECOND
#define AGE_PER_RECOUNT 50
#define END_CHECK_INTERVAL MILLISECOND

void memory_watch_init(struct memory_watch *watch, struct tree_monitor *monitor)
{
	*watch = (struct memory_watch){
		.monitor = monitor,
		.budget = cpu_budget_new(BUDGET, SHARE_OF_CORE, monitor->job->start),
		.due = NEVER,
	};
}

static void charge(struct memory_watch *watch, int64_t cost)
{
	watch->budget.left -= cost;
	watch->spent += cost;
}

/* Half of the budget is kept for urgent work. */
static bool may_repeat(struct memory_watch *watch, const struct paced_work *work, int pause)
{
	int64_t now = clock_now();

	return now >= work->ended + pause * work->cost &&
	       cpu_budget_left(&watch->budget, now) > (pause == URGENT_PAUSE ? 0 : BUDGET / 2);
}

static void scan(struct memory_watch *watch, enum scan_depth depth,
		 const struct machine_memory *before)
{
	struct tree_memory *memory = &watch->monitor->memory;
	int64_t cpu_before = clock_own_cpu();

	memory->listing_allowed =
		MIN(cpu_budget_left(&watch->budget, clock_now()), MOVING_INTERVAL);
	memory->spent_on_listings = 0;
	tree_monitor_scan(watch->monitor, depth, before);
	int64_t cost = clock_own_cpu() - cpu_before;
	watch->scanned = clock_now();
	charge(watch, depth == SCAN_LIGHT ? cost : memory->spent_on_listings);
	if (depth == SCAN_LIGHT)
		watch->scan = (struct paced_work){ cost - memory->spent_on_listings, clock_now() };
	watch->lasting_doubt = MIN(watch->lasting_doubt, memory->peaks.level.doubt);
	watch->budget.share = memory->peaks.time < memory->others.noisy_until
				      ? SHARE_OF_CORE_BESIDE_OTHERS
				      : SHARE_OF_CORE;
}

/* Takes `unlikely` bytes off the doubt about the last level. */
static bool may_hide_peak(const struct memory_watch *watch, uint64_t unlikely)
{
	const struct memory_peaks *peaks = &watch->monitor->memory.peaks;
	const struct memory_level *level = &peaks->level;
	uint64_t doubt =
		MIN(excess(level->doubt, watch->lasting_doubt),
		    MAX(level->most - unlikely - level->least, level->needed_most - level->needed));

	return doubt > memory_peaks_notable(peaks) && memory_peaks_would_rise(peaks, doubt);
}

static bool is_recount_due(struct memory_watch *watch)
{
	const struct tree_monitor *monitor = watch->monitor;
	const struct memory_peaks *peaks = &monitor->memory.peaks;
	uint64_t doubt = excess(peaks->level.doubt, watch->lasting_doubt);
	uint64_t notable = memory_peaks_notable(peaks);
	int64_t now = clock_now(), age = now - monitor->job->start;
	int pause = ROUTINE_PAUSE;

	if (doubt + peaks->level.remote_doubt <= notable)
		return false;
	/* While the level moves, a recount would be out of date at once. */
	if (may_hide_peak(watch, 0))
		pause = monitor->memory.resident.flow.risen <= doubt / SETTLED_PARTS ? URGENT_PAUSE
										     : LIKELY_PAUSE;
	if (pause != URGENT_PAUSE &&
	    MIN(age, now - watch->recount.ended) < ROUTINE_RECOUNT_INTERVAL)
		return false;
	return may_repeat(watch, &watch->recount, pause) &&
	       recount_cost(&monitor->tree) <= MAX(LONGEST_RECOUNT, age / AGE_PER_RECOUNT);
}

struct end_check {
	const struct job *job;
	int64_t next_check;
};

static bool command_has_ended(void *context)
{
	struct end_check *check = context;
	int64_t now = clock_now();

	if (now < check->next_check)
		return false;
	check->next_check = now + END_CHECK_INTERVAL;
	return job_is_over(check->job);
}

static void recount(struct memory_watch *watch)
{
	struct tree_monitor *monitor = watch->monitor;
	struct tree_memory *memory = &monitor->memory;
	struct end_check check = { monitor->job, clock_now() + END_CHECK_INTERVAL };
	int64_t cpu_before = clock_own_cpu();

	bool is_complete = recount_memory(&memory->recount, &memory->resident, &monitor->tree,
					  command_has_ended, &check);
	watch->recount = (struct paced_work){ clock_own_cpu() - cpu_before, clock_now() };
	charge(watch, watch->recount.cost);
	if (!is_complete)
		return;
	struct machine_memory before = machine_memory_read(&memory->machine);
	scan(watch, SCAN_LIGHT, &before);
	if (memory->recount.has_put_off)
		return;
	const struct memory_flow *flow = &memory->resident.flow;
	watch->lasting_doubt =
		excess(memory->peaks.level.doubt, flow->risen + flow->released + flow->uncounted);
}

/* True if the last scan left open whether it saw a new peak. */
static bool is_unsettled(const struct memory_watch *watch)
{
	const struct tree_memory *memory = &watch->monitor->memory;
	uint64_t left_out = memory->peaks.level.left_out;

	return may_hide_peak(watch, memory->peaks.level.code_doubt) || memory->shared.is_behind ||
	       (left_out > memory_peaks_notable(&memory->peaks) &&
		memory_peaks_would_rise(&memory->peaks, left_out));
}

static int64_t within(int64_t value, int64_t least, int64_t most)
{
	return MIN(MAX(value, least), most);
}

/* For a lone process, waking up is most of what timem spends. */
static int64_t calm_interval(const struct memory_watch *watch)
{
	return watch->monitor->several ? CALM_INTERVAL : LONE_INTERVAL;
}

/* After a scan that found `risen` more bytes needed than the one `span` before. */
static int64_t next_interval(const struct memory_watch *watch, uint64_t risen, int64_t span)
{
	const struct tree_memory *memory = &watch->monitor->memory;
	const struct memory_flow *flow = &memory->resident.flow;
	int64_t cost = watch->scan.cost;

	if (risen + flow->risen + flow->released <= memory_peaks_notable(&memory->peaks))
		return MAX(MIN((int64_t)((double)cost / watch->budget.share), LONGEST_INTERVAL),
			   calm_interval(watch));
	/* The kernel keeps the peak of a lone process. */
	if (!watch->monitor->several)
		return CALM_INTERVAL;
	double rate = (double)risen / (double)within(span, 1, CALM_INTERVAL);
	if (risen == 0 ||
	    !memory_peaks_would_rise(&memory->peaks, (uint64_t)(rate * MOVING_INTERVAL)))
		return within(ROUTINE_PAUSE * cost, MOVING_INTERVAL, CALM_INTERVAL);
	double step = MAX(CLIMB_STEP * (double)memory->peaks.level.least, CLIMB_STEP_BYTES);
	return within((int64_t)(step / rate), SHORTEST_INTERVAL, MOVING_INTERVAL);
}

static void scan_and_recount(struct memory_watch *watch, enum scan_depth depth,
			     const struct machine_memory *before)
{
	const struct memory_peaks *peaks = &watch->monitor->memory.peaks;
	int64_t last_still = MAX(peaks->time, peaks->still_until);
	uint64_t last_needed = peaks->level.needed_most;

	scan(watch, depth, before);
	int64_t now = peaks->time;
	int64_t interval = next_interval(watch, excess(peaks->level.needed_most, last_needed),
					 now - last_still);
	if (is_recount_due(watch))
		recount(watch);
	if (is_unsettled(watch))
		interval = MIN(interval, DOUBTFUL_INTERVAL);
	watch->due = MAX(now + interval, watch->scan.ended + URGENT_PAUSE * watch->scan.cost);
}

void memory_watch_scan(struct memory_watch *watch, enum scan_depth depth)
{
	struct machine_memory before = machine_memory_read(&watch->monitor->memory.machine);

	scan_and_recount(watch, depth, &before);
}

/* Then nothing can have changed, whatever other programs do. */
static bool is_alone_and_idle(struct tree_monitor *monitor)
{
	return monitor->tree.count == 1 && process_is_idle(&monitor->tree.processes[0]);
}

void memory_watch_check(struct memory_watch *watch)
{
	struct tree_memory *memory = &watch->monitor->memory;
	struct memory_peaks *peaks = &memory->peaks;
	int64_t now = clock_now();

	watch->due = now + calm_interval(watch);
	if (is_alone_and_idle(watch->monitor)) {
		memory_peaks_pass(peaks, now, 0, 0);
		return;
	}
	struct machine_memory machine = machine_memory_read(&memory->machine);
	uint64_t rise = machine_memory_rise(&memory->others.last.before, &machine);
	uint64_t change = machine_memory_change(&memory->others.last.before, &machine);
	bool has_moved = change > memory_peaks_notable(peaks);
	bool is_urgent = is_unsettled(watch) ||
			 (has_moved && memory_peaks_would_rise(peaks, rise + peaks->level.doubt));

	memory_peaks_pass(peaks, now, rise, change);
	if (is_urgent ? may_repeat(watch, &watch->scan, URGENT_PAUSE)
		      : (has_moved || is_recount_due(watch)) &&
				may_repeat(watch, &watch->scan, ROUTINE_PAUSE))
		scan_and_recount(watch, SCAN_LIGHT, &machine);
}
