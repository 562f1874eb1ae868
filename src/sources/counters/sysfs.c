#include "config.h"

#include "sources/counters/sysfs.h"

#include "base/file.h"
#include "base/generic_events.h"
#include "base/nearest.h"
#include "base/scan.h"
#include "base/units.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_-"

/* One event being put together from a PMU's files. */
struct encoder {
	char path[PATH_MAX]; /* the PMU's directory */
	const char *pmu;
	struct event *event;
	struct buf text;
};

static void offer_entries(struct nearest *nearest, const char *directory, const char *below)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", directory, below);
	DIR *dir = opendir(path);
	if (!dir)
		return;
	/* Files such as NAME.scale and NAME.unit only describe an event. */
	for (struct dirent *entry; (entry = readdir(dir));)
		if (!strchr(entry->d_name, '.'))
			nearest_offer(nearest, entry->d_name);
	closedir(dir);
}

/* True if the directory has `found->typed` in some letter case. */
static bool has_entry(struct nearest *found, const char *directory, const char *below)
{
	offer_entries(found, directory, below);
	return *found->name && found->distance == 0;
}

/* The index in event_code's `config` that "config", "config1" or "config2" names; else -1. */
static int config_index(const char *name, size_t len)
{
	static const char *const names[] = { "config", "config1", "config2" };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strlen(names[i]) == len && strncasecmp(name, names[i], len) == 0)
			return (int)i;
	return -1;
}

/* Spreads a value over the bits that a format such as "config:0-7,32-35" lists. */
static bool set_bits(struct event_code *code, const char *format, uint64_t value)
{
	const char *cursor = strchr(format, ':');
	int index = cursor ? config_index(format, cursor - format) : -1;
	uint64_t low, high;

	if (index < 0)
		return false;
	do {
		cursor++;
		if (!scan_number(&cursor, &low))
			return false;
		high = low;
		if (*cursor == '-') {
			cursor++;
			if (!scan_number(&cursor, &high))
				return false;
		}
		if (high > 63)
			return false;
		for (uint64_t bit = low; bit <= high; bit++, value >>= 1)
			code->config[index] =
				(code->config[index] & ~(UINT64_C(1) << bit)) | (value & 1) << bit;
	} while (*cursor == ',');
	return value == 0;
}

static bool parse_value(const char *text, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
	return isdigit((unsigned char)*text) && *end == '\0' && errno == 0;
}

static void refuse_term(struct encoder *encoder, struct nearest *field)
{
	offer_entries(field, encoder->path, "events");
	event_malformed(encoder->event, "%s has no event or field '%s'%s%s", encoder->pmu,
			field->typed, *field->name ? "; the nearest is " : "", field->name);
}

/* FIELD=VALUE, or FIELD for FIELD=1. */
static void set_field(struct encoder *encoder, char *term)
{
	struct event_code *code = encoder->event->terms;
	struct nearest field = { .typed = strsep(&term, "=") };
	int index = config_index(field.typed, strlen(field.typed));
	uint64_t value = 1;

	/* These are for perf's own output and for sampling. */
	if (term &&
	    (strcasecmp(field.typed, "name") == 0 || strcasecmp(field.typed, "period") == 0))
		return;
	if (term && !parse_value(term, &value))
		event_malformed(encoder->event, "%s needs a number, not '%s'", field.typed, term);
	else if (index >= 0)
		code->config[index] = value;
	else if (!has_entry(&field, encoder->path, "format"))
		refuse_term(encoder, &field);
	else if (file_read_kernel(&encoder->text, "%s/format/%s", encoder->path, field.name) < 0 ||
		 !set_bits(code, encoder->text.data, value))
		event_malformed(encoder->event, "%s does not fit in the field %s",
				term ? term : "1", field.name);
}

static void set_scale(struct encoder *encoder, const char *alias)
{
	struct buf *text = &encoder->text;
	double scale;

	if (file_read_kernel(text, "%s/events/%s.scale", encoder->path, alias) < 0)
		return;
	buf_truncate(text, strcspn(text->data, "\n"));
	if (text->len < EVENT_FORMULA_SIZE / 2 && units_parse_number(text->data, &scale))
		snprintf(encoder->event->formula, EVENT_FORMULA_SIZE, "N0|%s|*|", text->data);
}

static void set_alias(struct encoder *encoder, const char *alias)
{
	struct buf definition = { 0 };

	if (file_read_kernel(&definition, "%s/events/%s", encoder->path, alias) < 0)
		event_not_found(encoder->event, EVENT_UNCHECKED, REASON_FAILED,
				"cannot read %s/events/%s: %s", encoder->path, alias,
				strerror(errno));
	else
		set_scale(encoder, alias);
	/* A field given as "?" is left for the user to set. */
	for (char *rest = definition.data, *term;
	     encoder->event->status == EVENT_FOUND && (term = strsep(&rest, ",\n"));)
		if (*term && !has_suffix(term, "=?"))
			set_field(encoder, term);
	buf_free(&definition);
}

/* As in cpu_atom/cycles/. The upper half of a generic event's code chooses among core PMUs. */
static bool set_generic(struct encoder *encoder, const char *term)
{
	struct event_code *code = encoder->event->terms, generic;

	if (!generic_find(term, &generic) || generic.type == PERF_TYPE_SOFTWARE)
		return false;
	code->config[0] = generic.config[0];
	if (generic.type != PERF_TYPE_RAW) {
		code->config[0] |= same(encoder->pmu, "cpu") ? 0 : (uint64_t)code->type << 32;
		code->type = generic.type;
	}
	return true;
}

static void encode(const char *directory, const char *pmu, char *terms, struct event *event)
{
	struct encoder encoder = { .pmu = pmu, .event = event };
	uint64_t type;

	snprintf(encoder.path, sizeof(encoder.path), "%s/%s", directory, pmu);
	if (file_read_number(&type, "%s/type", encoder.path) < 0) {
		event_not_found(event, EVENT_ABSENT, REASON_NOT_SUPPORTED,
				"this machine has no PMU named %s", pmu);
		return;
	}
	event_found(event, (struct event_code){ .type = (uint32_t)type });
	for (char *term; event->status == EVENT_FOUND && (term = strsep(&terms, ","));) {
		struct nearest alias = { .typed = term };
		if (has_entry(&alias, encoder.path, "events"))
			set_alias(&encoder, alias.name);
		else if (!set_generic(&encoder, term))
			set_field(&encoder, term);
	}
	buf_free(&encoder.text);
}

void sysfs_find_spelt_out(const char *directory, const char *name, struct event *event)
{
	char copy[EVENT_NAME_SIZE], *rest = copy;
	struct event_code generic;
	uint32_t flags;

	snprintf(copy, sizeof(copy), "%s", name);
	struct nearest pmu = { .typed = strsep(&rest, "/") };
	char *terms = strsep(&rest, "/");
	if (!rest || !*pmu.typed || generic_find(pmu.typed, &generic) || !*terms ||
	    !event_parse_modifiers(rest, strlen(rest), &flags)) {
		event_malformed(event,
				"expected PMU/TERM,.../ and modifiers, as in cpu/event=0x3c/u");
		return;
	}
	encode(directory, has_entry(&pmu, directory, "") ? pmu.name : pmu.typed, terms, event);
	event_restrict(event, flags);
}

bool sysfs_find_alias(const char *directory, const char *name, struct event *event)
{
	DIR *dir = opendir(directory);
	size_t owners = 0;

	if (!dir)
		return false;
	for (struct dirent *pmu; (pmu = readdir(dir));) {
		struct nearest alias = { .typed = name };
		char events[NAME_MAX + sizeof("/events")];
		snprintf(events, sizeof(events), "%s/events", pmu->d_name);
		if (!has_entry(&alias, directory, events))
			continue;
		if (owners++ == 0)
			encode(directory, pmu->d_name, alias.name, event);
		else
			event_not_found(event, EVENT_ABSENT, REASON_BAD_EVENT,
					"several PMUs have it: choose one, as in %s/%s/",
					pmu->d_name, alias.name);
	}
	closedir(dir);
	return owners > 0;
}

bool sysfs_find_tracepoint(const char *name, struct event *event)
{
	static const char *const mounts[] = { "/sys/kernel/tracing/events",
					      "/sys/kernel/debug/tracing/events" };
	char path[EVENT_NAME_SIZE] = "";
	uint64_t id;

	for (size_t i = 0; name[i] && i + 1 < sizeof(path); i++)
		path[i] = (char)tolower((unsigned char)name[i]);
	bool lower_case = same(path, name);
	char *colon = path + strspn(path, WORD_CHARACTERS);
	if (colon == path || *colon != ':' || !colon[1] ||
	    colon[1 + strspn(colon + 1, WORD_CHARACTERS)])
		return false;
	*colon = '/';
	for (size_t i = 0; i < COUNT_OF(mounts); i++) {
		if (file_read_number(&id, "%s/%s/id", mounts[i], path) == 0) {
			event_found(event, (struct event_code){ .type = PERF_TYPE_TRACEPOINT,
								.config = { id } });
			return true;
		}
		if (errno == ENOENT && access(mounts[i], X_OK) == 0)
			return false;
	}
	/* In capitals it is far more likely to be a mistyped event and unit mask of libpfm4's. */
	if (lower_case)
		event_not_found(event, EVENT_UNCHECKED, REASON_FAILED,
				"it may be a tracepoint, but %s cannot be read", mounts[0]);
	return lower_case;
}
