#include "config.h"

#include "programs/bench/progress.h"

#include "base/clock.h"
#include "base/units.h"

#define WIDTH 24
#define PERIOD (100 * MILLISECOND)

void progress_init(struct progress_bar *bar, const struct bench_options *options)
{
	bool shows_output = options->output && same(options->output, "inherit");

	live_init(&bar->live);
	if (options->style != STYLE_AUTO)
		bar->live.on_terminal =
			options->style == STYLE_FULL || options->style == STYLE_NOCOLOR;
	bar->due = bar->live.on_terminal && !shows_output ? 0 : NEVER;
}

bool progress_is_due(const struct progress_bar *bar)
{
	return clock_now() >= bar->due;
}

void progress_show(struct progress_bar *bar, const char *what, double done, double total,
		   double elapsed_s)
{
	struct buf line = { 0 };

	if (bar->due == NEVER)
		return;
	buf_putc(&line, '[');
	for (int i = 1; i <= WIDTH; i++)
		buf_putc(&line, i * total <= WIDTH * done ? '#' : '-');
	buf_printf(&line, "] %s", what);
	if (done > 0)
		buf_printf(&line, "; about %s to go",
			   units_seconds(ceil(elapsed_s * (total - done) / done)).text);
	live_say(&bar->live, &line, true);
	bar->due = clock_now() + PERIOD;
	buf_free(&line);
}
