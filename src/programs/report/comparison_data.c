/* A comparison for scripts. JSON and CSV have the same figures, under the same names. */
#include "config.h"

#include "base/json.h"
#include "base/units.h"
#include "output/csv/csv.h"
#include "programs/report/comparison_view.h"

#define DECIMALS 6
#define P_DECIMALS 9

enum change_field {
	FIELD_A,
	FIELD_B,
	FIELD_CHANGE,
	FIELD_PERCENT,
	FIELD_A_STDDEV,
	FIELD_B_STDDEV,
	FIELD_A_COUNT,
	FIELD_B_COUNT,
	FIELD_NOISE,
	FIELD_P,
	FIELDS
};

static const char *const field_names[FIELDS] = {
	"a",        "b",       "change",  "change_percent", "a_stddev",
	"b_stddev", "a_count", "b_count", "noise",          "p_value",
};

#define EXCEEDS_NOISE "exceeds_noise"

static double field_of(const struct figure_change *change, enum change_field field)
{
	const struct welch_sample *a = &change->of[0], *b = &change->of[1];
	const double values[FIELDS] = {
		[FIELD_A] = sample_mean(a),           [FIELD_B] = sample_mean(b),
		[FIELD_CHANGE] = change->amount,      [FIELD_PERCENT] = change->percent,
		[FIELD_A_STDDEV] = sample_stddev(a),  [FIELD_B_STDDEV] = sample_stddev(b),
		[FIELD_A_COUNT] = a->count,           [FIELD_B_COUNT] = b->count,
		[FIELD_NOISE] = change->welch.margin, [FIELD_P] = change->welch.p,
	};

	return values[field];
}

static int decimals_of(enum change_field field)
{
	return field == FIELD_P ? P_DECIMALS : DECIMALS;
}

static void add_set(struct json *j, const char *key, const struct compare_set *set)
{
	json_begin_object(j, key);
	json_text(j, "path", set->path);
	json_text(j, "name", compare_set_name(set));
	json_text(j, "command", set->has_many_commands ? NULL : set->index.entries->command);
	json_text(j, "host", set->has_many_hosts || !set->host[0] ? NULL : set->host);
	json_whole(j, "records", (int64_t)set->index.count);
	json_whole(j, "runs", (int64_t)(set->runs[RUN_COMPLETE] + set->runs[RUN_FAILED]));
	json_whole(j, "failed_runs", (int64_t)set->runs[RUN_FAILED]);
	json_end_object(j);
}

static void add_change(struct json *j, const struct figure_change *change)
{
	json_begin_object(j, change->name);
	for (int field = 0; field < FIELDS; field++)
		json_number(j, field_names[field], field_of(change, field), decimals_of(field));
	if (measured(change->welch.margin))
		json_bool(j, EXCEEDS_NOISE, change_exceeds_noise(change));
	else
		json_nothing(j, EXCEEDS_NOISE);
	json_end_object(j);
}

static void add_commands(struct json *j, const struct comparison *comparison)
{
	json_text(j, "commands_figure", comparison->key);
	json_begin_array(j, "commands");
	for (size_t i = 0; i < comparison->command_count; i++) {
		const struct command_change *change = &comparison->commands[i];
		json_begin_object(j, NULL);
		json_text(j, "command", change->command);
		json_number(j, "a", change->of[0], DECIMALS);
		json_number(j, "b", change->of[1], DECIMALS);
		json_end_object(j);
	}
	json_end_array(j);
}

static void add_functions(struct json *j, const struct comparison *comparison)
{
	json_begin_array(j, "functions");
	for (size_t i = 0; i < comparison->function_count; i++) {
		const struct function_change *change = &comparison->functions[i];
		json_begin_object(j, NULL);
		json_text(j, "name", change->frame->name);
		json_text(j, "module", change->frame->module);
		json_text(j, "file", change->frame->file);
		json_number(j, "a", change->of[0], DECIMALS);
		json_number(j, "b", change->of[1], DECIMALS);
		json_number(j, "change", change->of[1] - change->of[0], DECIMALS);
		json_number(j, "noise", change->margin, DECIMALS);
		json_end_object(j);
	}
	json_end_array(j);
}

static void add_budgets(struct json *j, const struct comparison *comparison)
{
	struct buf text = { 0 };

	json_begin_array(j, "budgets");
	for (size_t i = 0; i < comparison->gates->count; i++) {
		const struct gate *gate = &comparison->gates->list[i];
		enum gate_result result = gate_judge(gate, comparison, &text);
		json_begin_object(j, NULL);
		json_text(j, "name", gate->budget.name);
		json_bool(j, "met", result != GATE_NOT_MET);
		json_bool(j, "uncertain", result == GATE_UNCERTAIN);
		json_text(j, "text", buf_text(&text));
		json_end_object(j);
	}
	json_end_array(j);
	buf_free(&text);
}

void comparison_json(struct buf *out, const struct comparison *comparison, bool as_line)
{
	struct json j = { .out = out, .spread = as_line ? 0 : 2 };
	struct buf verdict = { 0 };

	json_begin_object(&j, NULL);
	add_set(&j, "a", &comparison->sides[0]);
	add_set(&j, "b", &comparison->sides[1]);
	describe_verdict(&verdict, comparison);
	json_text(&j, "speed", buf_text(&verdict));
	buf_free(&verdict);
	json_text(&j, "basis", comparison->of_totals ? "totals" : "means");
	json_bool(&j, "paired", comparison->pairs > 0);
	json_number(&j, "confidence", WELCH_CONFIDENCE, DECIMALS);
	json_begin_array(&j, "warnings");
	for (size_t i = 0; i < comparison->warning_count; i++)
		json_text(&j, NULL, buf_text(&comparison->warnings[i]));
	json_end_array(&j);
	json_begin_object(&j, "figures");
	for (size_t i = 0; i < comparison->change_count; i++)
		add_change(&j, &comparison->changes[i]);
	json_end_object(&j);
	if (comparison->of_totals)
		add_commands(&j, comparison);
	if (comparison->functions)
		add_functions(&j, comparison);
	if (comparison->gates->count > 0)
		add_budgets(&j, comparison);
	json_end_object(&j);
}

static void add_row(struct buf *out, const struct figure_change *change)
{
	csv_text(out, change->name);
	for (int field = 0; field < FIELDS; field++) {
		buf_putc(out, ',');
		csv_number(out, field_of(change, field), decimals_of(field));
	}
	buf_printf(out, ",%s",
		   !measured(change->welch.margin) ? ""
		   : change_exceeds_noise(change)  ? "true"
						   : "false");
}

void comparison_csv(struct buf *out, const struct comparison *list, size_t count)
{
	buf_puts(out, "figure,");
	for (int field = 0; field < FIELDS; field++)
		buf_printf(out, "%s,", field_names[field]);
	buf_puts(out, count > 1 ? EXCEEDS_NOISE ",b_path\n" : EXCEEDS_NOISE "\n");
	for (const struct comparison *one = list; one < list + count; one++) {
		for (size_t i = 0; i < one->change_count; i++) {
			add_row(out, &one->changes[i]);
			if (count > 1) {
				buf_putc(out, ',');
				csv_text(out, compare_set_name(&one->sides[1]));
			}
			buf_putc(out, '\n');
		}
	}
}
