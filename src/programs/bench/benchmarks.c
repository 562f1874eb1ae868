#include "config.h"

#include "programs/bench/benchmarks.h"

#include "base/quote.h"
#include "base/shorten.h"

#include <errno.h>
#include <stdlib.h>

#define LONGEST_LABEL 72
#define NAME_TAG "name"

static int check_counts(const struct benchmarks *all, size_t count, struct error *err)
{
	const struct bench_options *options = all->options;
	size_t names = options->names.count, named = count - (options->reference != NULL);

	if (count > MOST_BENCHMARKS)
		return error_set(err, 0, "there are more than %d commands to measure",
				 MOST_BENCHMARKS);
	if (all->parameters.count + options->timem.plan.tags.count >= TAGS_MOST)
		return error_set(err, 0, "there are more than %d parameters and tags",
				 TAGS_MOST - 1);
	if (names > named || (all->parameters.count > 0 && names > 1 && names < named))
		return error_set(err, 0, "--command-name is given %zu times, for %zu command%s",
				 names, named, named == 1 ? "" : "s");
	for (int hook = 0; hook < HOOKS; hook++)
		if (options->hooks[hook].count > 1 && options->hooks[hook].count != count)
			return error_set(err, 0,
					 "%s is given %zu times, for %zu command%s; give it once, "
					 "or once for each",
					 hook_options[hook], options->hooks[hook].count, count,
					 count == 1 ? "" : "s");
	return 0;
}

/* `name` may be NULL. */
static bool set_name(struct benchmark *benchmark, const char *name)
{
	struct buf text = { 0 };

	if (name)
		parameters_substitute(&text, name, &benchmark->parameters);
	benchmark->name = strdup(name ? buf_text(&text) : benchmark->command.text);
	buf_free(&text);
	return benchmark->name && (!name || benchmark->parameters.count > 0 ||
				   tags_set(&benchmark->tags, NAME_TAG, benchmark->name));
}

static int make_one(const struct benchmarks *all, struct benchmark *benchmark, const char *pattern,
		    const char *name, struct error *err)
{
	const struct bench_options *options = all->options;
	const struct tags *parameters = &benchmark->parameters;

	if (command_line_make(&benchmark->command, pattern, parameters, options->shell, err) < 0)
		return -1;
	for (int hook = 0; hook < HOOKS; hook++) {
		const struct word_list *given = &options->hooks[hook];
		if (given->count > 0 &&
		    command_line_make(&benchmark->hooks[hook],
				      given->list[given->count > 1 ? benchmark - all->list : 0],
				      parameters, options->shell, err) < 0)
			return -1;
	}
	if (!set_name(benchmark, name) || !tags_copy(&benchmark->tags, &options->timem.plan.tags) ||
	    !tags_copy(&benchmark->tags, parameters))
		return error_set(err, ENOMEM, "cannot keep the commands");
	return 0;
}

static int make_each(struct benchmarks *all, struct error *err)
{
	const struct bench_options *options = all->options;
	const struct word_list *names = &options->names;
	struct benchmark *next = all->list;

	if (options->reference &&
	    make_one(all, next++, options->reference, options->reference_name, err) < 0)
		return -1;
	for (size_t i = 0; next < all->list + all->count; i++, next++) {
		size_t name = all->parameters.count > 0 && names->count == 1 ? 0 : i;
		if (!parameters_choose(&all->parameters, i / options->command_count,
				       &next->parameters))
			return error_set(err, ENOMEM, "cannot keep the parameters");
		if (make_one(all, next, options->commands[i % options->command_count],
			     name < names->count ? names->list[name] : NULL, err) < 0)
			return -1;
	}
	return 0;
}

static void add_name(struct buf *out, const struct benchmark *benchmark, size_t number UNUSED)
{
	struct buf visible = { 0 };

	quote_visible(&visible, *benchmark->name ? benchmark->name : "''");
	shorten(out, buf_text(&visible), LONGEST_LABEL);
	buf_free(&visible);
}

static void add_parameters(struct buf *out, const struct benchmark *benchmark, size_t number UNUSED)
{
	const struct tags *parameters = &benchmark->parameters;

	for (size_t i = 0; i < parameters->count; i++) {
		buf_puts(out, i == 0 ? " (" : ", ");
		quote_visible(out, parameters->list[i].key);
		buf_putc(out, '=');
		quote_visible(out, parameters->list[i].value);
	}
	buf_puts(out, parameters->count > 0 ? ")" : "");
}

static void add_number(struct buf *out, const struct benchmark *benchmark UNUSED, size_t number)
{
	buf_printf(out, " (#%zu)", number);
}

static bool has_equal_labels(const struct benchmarks *all)
{
	benchmarks_for_each(all, each)
		for (const struct benchmark *other = all->list; other < each; other++)
			if (same(buf_text(&each->label), buf_text(&other->label)))
				return true;
	return false;
}

/* Each part is added only if the labels are not yet distinct. */
static void make_labels(const struct benchmarks *all)
{
	static __typeof__(add_name) *const parts[] = { add_name, add_parameters, add_number };

	for (size_t part = 0; part < COUNT_OF(parts) && (part == 0 || has_equal_labels(all));
	     part++)
		benchmarks_for_each(all, each) {
			parts[part](&each->label, each, each - all->list + 1);
			if (part == 0)
				each->name_end = each->label.len;
		}
}

static bool same_hook(const struct benchmark *a, const struct benchmark *b, enum hook hook)
{
	return !a->hooks[hook].text || same(a->hooks[hook].text, b->hooks[hook].text);
}

/* One set-up may undo another, as when each builds the program in its own way. */
static bool can_interleave(const struct benchmark *a, const struct benchmark *b,
			   enum bench_order order)
{
	if (order != ORDER_AUTO)
		return order == ORDER_INTERLEAVED;
	return same_hook(a, b, HOOK_SETUP) && same_hook(a, b, HOOK_CLEANUP);
}

static void make_batches(struct benchmarks *all)
{
	benchmarks_for_each(all, each) {
		const struct benchmark *peer = all->list;
		while (peer < each && !can_interleave(peer, each, all->options->order))
			peer++;
		each->batch = peer < each ? peer->batch : all->batch_count++;
	}
}

int benchmarks_make(struct benchmarks *all, const struct bench_options *options, struct error *err)
{
	all->options = options;
	if (parameters_read(&all->parameters, options, err) < 0)
		return -1;
	size_t count =
		options->command_count * all->parameters.choices + (options->reference != NULL);
	if (check_counts(all, count, err) < 0)
		return -1;
	if (!(all->list = calloc(count, sizeof(*all->list))))
		return error_set(err, ENOMEM, "cannot keep the commands");
	all->count = count;
	benchmarks_for_each(all, each)
		record_init(&each->record);
	if (make_each(all, err) < 0)
		return -1;
	make_labels(all);
	make_batches(all);
	if (!options->shell)
		return 0;
	return command_line_make(&all->empty_shell, "", &(struct tags){ 0 }, options->shell, err);
}

void benchmarks_free(struct benchmarks *all)
{
	benchmarks_for_each(all, each) {
		record_free(&each->record);
		series_free(&each->builder.series);
		command_line_free(&each->command);
		for (int hook = 0; hook < HOOKS; hook++)
			command_line_free(&each->hooks[hook]);
		tags_free(&each->parameters);
		tags_free(&each->tags);
		free(each->name);
		free(each->walls);
		buf_free(&each->label);
	}
	free(all->list);
	command_line_free(&all->empty_shell);
	parameters_free(&all->parameters);
}
