/* What people type. */
#include "config.h"

#include "fuzz.h"

#include "base/calendar.h"
#include "base/clock.h"
#include "base/cpuset.h"
#include "base/json.h"
#include "base/message.h"
#include "base/quote.h"
#include "base/signame.h"
#include "base/units.h"
#include "cli/measure/options.h"
#include "cli/measure/placeholders.h"
#include "output/compat/gnu.h"
#include "output/csv/csv.h"

#include <jansson.h>
#include <stdlib.h>

static size_t count_of(const char *text, char wanted)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == wanted;
	return count;
}

static void check_name(const char *pattern, char *const *command)
{
	struct buf name = { 0 };

	if (!pattern)
		return;
	placeholders_expand(&name, pattern, command, 42);
	/* No variable and no command can lead a file into another directory. */
	REQUIRE(count_of(buf_text(&name), '/') == count_of(pattern, '/'));
	REQUIRE(placeholders_have(pattern, PLACEHOLDERS "%") || same(buf_text(&name), pattern));
	buf_free(&name);
}

static void check_plans(const struct options *options, const struct input *input)
{
	const struct plan *plan = &options->plan;

	/* The command is the last words, as they were typed. */
	REQUIRE(options->command > input->words && options->command <= input->words + input->count);
	REQUIRE(plan->attach || options->merge_directory || (plan->argv && plan->argv[0]));
	REQUIRE(plan->timeout >= 0 && plan->kill_after >= 0 && plan->sample_delay >= 0);
	REQUIRE(plan->sample_interval >= 0 && plan->attach >= 0);
	for (size_t i = 0; i < plan->event_count; i++)
		REQUIRE(*plan->events[i] && strlen(plan->events[i]) < COUNTER_NAME_SIZE);
	for (int kind = 0; kind < OUTPUT_KINDS; kind++)
		check_name(options->out.files[kind], options->out.command);
}

/* Variables, the program's name, and its arguments. */
void fuzz_options(struct input *input)
{
	struct error err = { .text = "" };
	struct buf message = { 0 };
	struct options options;

	sandbox_take_variables(input);
	const char *program = take(input);
	options_init(&options, program, same(program, "timem-mpi"));
	bool refused = options_read_arguments(&options, input->words + input->taken, &err) < 0;
	if (!refused && !options_only_print(&options)) {
		refused = options_apply_variables(&options, &err) < 0 ||
			  options_make_plans(&options, &err) < 0;
		if (!refused)
			check_plans(&options, input);
	}
	REQUIRE(!refused || *err.text);
	/* Under that name, its messages are GNU time's, raw bytes and all. */
	if (refused && !options.as_time) {
		message_add(&message, "%s", err.text);
		require_harmless(buf_text(&message), "\n");
	}
	buf_free(&message);
	options_free(&options);
}

static void check_event_name(void *format, const char *name)
{
	REQUIRE(*name && strstr(format, name) && metric_find(name) < 0);
}

void fuzz_format(struct input *input)
{
	const char *format = take(input);
	struct buf out = { 0 };
	struct record record;

	record_of_a_run(&record);
	gnu_format_needs(format, check_event_name, (void *)format);
	gnu_report(&out, format, &record);
	REQUIRE(has_suffix(out.data, "\n") && strlen(out.data) == out.len);
	/* Text without directives comes through as it is. */
	REQUIRE(strncmp(out.data, format, strcspn(format, "%\\")) == 0);
	buf_free(&out);
}

static void check_budget(const char *text)
{
	struct budgets budgets = { 0 };
	struct error err = { .text = "" };

	if (budgets_add(&budgets, text, &err) == 0)
		REQUIRE(*budgets.list->name && budgets.list->most >= 0 &&
			isfinite(budgets.list->most));
	else
		REQUIRE(*err.text && budgets.count == 0);
	free(budgets.list);
}

static void check_cpus(const char *text)
{
	struct cpuset set = { { 0 } }, again = { { 0 } };

	cpuset_add_list(&set, text);
	char *list = cpuset_count(&set) > 0 ? cpuset_list(&set) : NULL;
	cpuset_add_list(&again, list);
	REQUIRE(memcmp(&set, &again, sizeof(set)) == 0);
	free(list);
}

static bool is_near(double value, double expected)
{
	return value >= 0.94 * expected - 1 && value <= 1.06 * expected + 1;
}

/* Whatever is taken can be printed, and that is taken again for much the same. */
void fuzz_quantity(struct input *input)
{
	const char *text = take(input);
	int64_t ns, ns_again;
	double value, again;

	if (units_parse_size(text, &value) && value < 1e18)
		REQUIRE(units_parse_size(units_bytes(value).text, &again) && is_near(again, value));
	if (units_parse_si(text, "J", &value) && value < 9e17)
		REQUIRE(units_parse_si(units_si(value, "J").text, "J", &again) &&
			is_near(again, value));
	if (units_parse_duration(text, &ns))
		REQUIRE(units_parse_duration(units_seconds(to_seconds(ns)).text, &ns_again) &&
			is_near(to_seconds(ns_again), to_seconds(ns)));
	ns = calendar_parse_rfc3339(text);
	REQUIRE(calendar_parse_rfc3339(calendar_rfc3339(ns).text) == ns - ns % MILLISECOND);
	int number = signame_parse(text);
	REQUIRE(number == -1 || signame_parse(signame_of(number).text) == number);
	check_budget(text);
	check_cpus(text);
}

/* Any bytes as a name, and the first of them as a number. */
void fuzz_text(struct input *input)
{
	const char *text = take(input);
	struct buf out = { 0 };
	struct json json = { .out = &out };
	double number = 0;

	memcpy(&number, input->bytes, MIN(input->size, sizeof(number)));
	json_begin_array(&json, NULL);
	json_text(&json, NULL, text);
	json_number(&json, NULL, number, 6);
	json_pointed(&json, NULL, number, 9);
	json_double(&json, NULL, number);
	json_end_array(&json);
	require_json(&out);
	json_t *back = json_loads(out.data, 0, NULL);
	REQUIRE(!utf8_valid(text) || same(json_string_value(json_array_get(back, 0)), text));
	for (size_t i = 1; number >= 0 && isfinite(number) && i < json_array_size(back); i++)
		REQUIRE(is_near(json_number_value(json_array_get(back, i)), number));
	json_decref(back);
	buf_truncate(&out, 0);
	quote_visible(&out, text);
	quote_shell(&out, text);
	require_harmless(out.data, "");
	buf_truncate(&out, 0);
	buf_puts(&out, "name\n");
	csv_text(&out, text);
	buf_putc(&out, '\n');
	require_csv(out.data);
	buf_free(&out);
}

/* The header of a file that -a adds to. */
void fuzz_csv(struct input *input)
{
	struct output output = { .header = take(input) };
	struct record record;

	record_of_a_run(&record);
	csv_output.write(&output, &record);
	require_csv(output.text.data);
	/* A file that is taken for timem's gets the wall time, which is the only 2 in this row. */
	REQUIRE(csv_output.check_header(output.header) || strchr(output.text.data, '2'));
	buf_free(&output.text);
}
