/* Which command is faster, in a sentence. */
#include "config.h"

#include "programs/bench/view.h"

#define MOST_SENTENCES 3
#define LONGEST_REPEATED_NAME 12
/* Another figure is in the answer if it differs by this factor. */
#define NOTABLE_FACTOR 1.1
/* So is CPU time, unless it just follows a clear change of wall time, if it is this share of that.
 */
#define NOTABLE_CPU_SHARE 0.1
/* Beyond this factor, "no difference" says too little. */
#define WIDEST_USEFUL_BOUND 1.25

/* One command against another. */
struct sentence {
	const struct results *results;
	const struct result *other; /* than the reference */
	bool is_about_other;
	struct buf text;
};

/* Of the sentence's subject over its object. */
static struct factor factor_in(const struct sentence *sentence, size_t figure)
{
	struct factor factor = sentence->other->figures[figure].factor;

	return (struct factor){ sentence->is_about_other ? factor.value : 1 / factor.value,
				factor.margin };
}

static bool is_notable(double factor)
{
	return MAX(factor, 1 / factor) >= NOTABLE_FACTOR;
}

static double cpu_share(const struct result *result)
{
	return result->figures[COMPARED_CPU].all.median / result_wall(result)->all.median;
}

static bool is_worth_saying(const struct sentence *sentence, size_t figure)
{
	const struct results *results = sentence->results;
	double factor = factor_in(sentence, figure).value;

	if (!sentence->other->figures[figure].differs_by_zero &&
	    !(result_differs(results, sentence->other, figure) && is_notable(factor)))
		return false;
	if (figure == COMPARED_CPU)
		return (!result_differs(results, sentence->other, COMPARED_WALL) ||
			is_notable(factor / factor_in(sentence, COMPARED_WALL).value)) &&
		       MAX(cpu_share(sentence->other), cpu_share(results->reference)) >=
			       NOTABLE_CPU_SHARE;
	return figure < COMPARED_COUNTERS || results->all->options->timem.plan.event_count > 0;
}

static struct quantity two_digits(double factor)
{
	return units_printf("%.*f", factor >= 9.95 ? 0 : 1 + (int)MAX(-floor(log10(factor)), 0),
			    factor);
}

static void add_counts(struct sentence *sentence, size_t figure)
{
	const struct results *results = sentence->results;
	table_formatter *format = results_format(results, figure);
	const double medians[] = { results->reference->figures[figure].all.median,
				   sentence->other->figures[figure].all.median };

	buf_printf(&sentence->text, "%s %s against %s",
		   format(medians[sentence->is_about_other]).text, results_label(results, figure),
		   format(medians[!sentence->is_about_other]).text);
}

/* Adds ", with 2.0 times the memory and ...", where `opening` is all before the first number. */
static void add_costs(struct sentence *sentence, const char *opening)
{
	static const char *const words[COMPARED_COUNTERS] = { NULL, "CPU time", "memory",
							      "GPU energy" };

	for (size_t place = COMPARED_CPU; place < sentence->results->figure_count; place++) {
		size_t figure = place == COMPARED_CPU      ? COMPARED_MEMORY
				: place == COMPARED_MEMORY ? COMPARED_CPU
							   : place;
		if (!is_worth_saying(sentence, figure))
			continue;
		buf_printf(&sentence->text, "%s ", opening);
		if (sentence->other->figures[figure].differs_by_zero)
			add_counts(sentence, figure);
		else
			buf_printf(&sentence->text, "%s times the %s",
				   two_digits(factor_in(sentence, figure).value).text,
				   figure < COMPARED_COUNTERS
					   ? words[figure]
					   : results_label(sentence->results, figure));
		opening = " and";
	}
}

static void add_difference(struct sentence *sentence, const char *subject, const char *object)
{
	struct factor wall = factor_in(sentence, COMPARED_WALL);
	struct factor size = { MAX(wall.value, 1 / wall.value), wall.margin };
	double plus_minus = factor_plus_minus(size);
	int decimals = plus_minus < 0.005 ? 3 : 2;

	buf_printf(&sentence->text, "%s is %.*f ± %.*f times %s", subject, decimals, size.value,
		   decimals, MAX(plus_minus, 0.001), wall.value < 1 ? "faster" : "slower");
	if (sentence->results->count > 2)
		buf_printf(&sentence->text, " than %s", object);
	add_costs(sentence, ", with");
}

static void add_no_difference(struct sentence *sentence, const struct result *subject,
			      const struct result *object)
{
	struct factor wall = factor_in(sentence, COMPARED_WALL);
	double bound = factor_bound(wall), percent = ceil(1000 * (bound - 1)) / 10;
	struct buf *text = &sentence->text, opening = { 0 };
	const char *again = strlen(subject->label) <= LONGEST_REPEATED_NAME ? subject->label
			    : subject < object                              ? "the first"
									    : "the second";

	if (bound < 10)
		buf_printf(text, "no difference beyond %.*f%% was found", percent < 10,
			   percent < 10 ? percent : ceil(percent));
	else
		buf_puts(text, "no clear difference was found");
	buf_printf(text, " between %s and %s", MIN(subject, object)->label,
		   MAX(subject, object)->label);
	if (!(bound <= WIDEST_USEFUL_BOUND))
		buf_printf(text, "; %s took %.0f%% of the time, but %s", again, 100 * wall.value,
			   measured(wall.margin) ? "the runs are too few or too uneven to be sure"
						 : "one run cannot tell that from noise");
	buf_printf(&opening, "; %s has", again);
	add_costs(sentence, buf_text(&opening));
	buf_free(&opening);
}

static void say_comparison(const struct results *results, const struct result *other,
			   sentence_callback *say, void *context)
{
	struct sentence sentence = { results, other,
				     .is_about_other = results->is_reference_given };
	const struct result *subject = sentence.is_about_other ? other : results->reference,
			    *object = sentence.is_about_other ? results->reference : other;

	if (result_differs(results, other, COMPARED_WALL))
		add_difference(&sentence, subject->label, object->label);
	else
		add_no_difference(&sentence, subject, object);
	say(context, NULL, buf_text(&sentence.text));
	buf_free(&sentence.text);
}

static void say_time(const struct results *results, sentence_callback *say, void *context)
{
	const struct result *only = results->list;
	const struct statistics *wall = &result_wall(only)->all;
	double memory = only->figures[COMPARED_MEMORY].all.median;
	table_formatter *format = view_time_format(results);
	struct buf text = { 0 };

	buf_printf(&text, "%s takes %s", only->label, format(wall->mean).text);
	if (measured(wall->stddev))
		buf_printf(&text, " ± %s", format(wall->stddev).text);
	if (measured(memory))
		buf_printf(&text, ", with %s of memory", units_bytes(memory).text);
	say(context, NULL, buf_text(&text));
	buf_free(&text);
}

static bool is_before(const struct result *a, const struct result *b)
{
	double first = result_wall(a)->factor.value, second = result_wall(b)->factor.value;

	return first < second || (first == second && a < b);
}

/* The fastest after `previous`, which may be NULL, other than the reference; or NULL. */
static const struct result *next_fastest(const struct results *results,
					 const struct result *previous)
{
	const struct result *next = NULL;

	for (const struct result *each = results->list; each < results->list + results->count;
	     each++)
		if (each != results->reference && (!previous || is_before(previous, each)) &&
		    (!next || is_before(each, next)))
			next = each;
	return next;
}

void view_answer(const struct results *results, sentence_callback *say, void *context)
{
	const struct result *other = NULL;
	size_t others = results->count - 1;

	if (others == 0)
		say_time(results, say, context);
	/* Of many commands, only the runner-up and the slowest get a sentence. */
	for (size_t place = 1; (other = next_fastest(results, other)); place++)
		if (others <= MOST_SENTENCES || place == 1 || place == others)
			say_comparison(results, other, say, context);
}
