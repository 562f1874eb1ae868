#include "config.h"

#include "record/ranks.h"

#include "record/statistics.h"

double rank_figure(const struct rank *rank, int figure)
{
	if (figure == FIGURE_COMPUTE)
		return rank->metrics[METRIC_WALL] - MIN(rank->metrics[METRIC_WALL], rank->mpi_s);
	if (figure != FIGURE_MPI_PERCENT)
		return rank->metrics[figure];
	return rank->metrics[METRIC_WALL] > 0 ? 100 * rank->mpi_s / rank->metrics[METRIC_WALL]
					      : UNMEASURED;
}

struct spread ranks_spread(const struct ranks *ranks, int figure)
{
	struct spread spread = { UNMEASURED, UNMEASURED, UNMEASURED, UNMEASURED, -1, -1 };
	double count = 0, mean = 0, squares = 0;

	for (size_t i = 0; i < ranks->count; i++) {
		double value = rank_figure(&ranks->list[i], figure);
		if (!measured(value))
			continue;
		if (!(value >= spread.min)) {
			spread.min = value;
			spread.min_rank = ranks->list[i].rank;
		}
		if (!(value <= spread.max)) {
			spread.max = value;
			spread.max_rank = ranks->list[i].rank;
		}
		/* Welford's update, which loses nothing when the values are large and close. */
		double before = value - mean;
		mean += before / ++count;
		squares += before * (value - mean);
	}
	if (count > 0) {
		spread.mean = mean;
		spread.stddev = square_root(squares / count);
	}
	return spread;
}

int ranks_next_gap(const struct ranks *ranks, size_t *cursor, int *first)
{
	for (; *cursor < ranks->count && ranks->list[*cursor].rank <= *first; ++*cursor)
		*first = MAX(*first, ranks->list[*cursor].rank + 1);
	int end =
		*cursor < ranks->count ? MIN(ranks->list[*cursor].rank, ranks->size) : ranks->size;
	return MAX(end - *first, 0);
}
