/* Saved records: read, written in every form, merged, and written again. */
#include "config.h"

#include "fuzz.h"

#include "programs/report/splitter.h"
#include "record/json/read.h"
#include "record/merge/merge.h"

#include <stdlib.h>
#include <unistd.h>

bool has_huge_job(const struct input *input)
{
	static const char *const keys[] = { "\"size\":", "\"rank\":" };

	for (size_t word = 0; word < input->count; word++)
		for (size_t i = 0; i < COUNT_OF(keys); i++)
			for (const char *at = input->words[word]; (at = strstr(at, keys[i]));)
				if (strtod(at += strlen(keys[i]), NULL) > 1000)
					return true;
	return false;
}

static void check_alone(const char *text)
{
	struct error err = { .text = "" };
	struct record record;
	bool is_part;

	record_init(&record);
	if (read_saved(&record, text, strlen(text), 1, &is_part, &err) < 0)
		REQUIRE(*err.text);
	else if (!is_part)
		require_sound_outputs(&record);
	record_free(&record);
}

/* Each word is a record, and they are all of one job. */
void fuzz_record(struct input *input)
{
	struct record job;
	struct error err;

	if (has_huge_job(input))
		return;
	record_init(&job);
	for (size_t i = 0; i < input->count; i++) {
		check_alone(input->words[i]);
		read_part(&job, input->words[i], strlen(input->words[i]), &err);
	}
	if (job.ranks.count > 0) {
		job_conclude(&job, JOB_WROTE_NOTHING);
		require_sound_outputs(&job);
	}
	record_free(&job);
}

/* A file of many records, in any encoding. */
void fuzz_stream(struct input *input)
{
	struct splitter splitter = { .stream.fd = sandbox_file(input->bytes, input->size) };
	size_t objects = 0, line = 1;
	struct object_text object;
	struct error err;

	for (int found; (found = splitter_next(&splitter, &object, &err)) != 0;
	     line = object.line) {
		REQUIRE(++objects <= input->size + 1 && object.line >= line &&
			object.line <= input->size + 1);
		REQUIRE(found < 0 ? *err.text
				  : object.text[0] == '{' && object.text[object.len - 1] != '\n');
	}
	close(splitter.stream.fd);
	splitter_free(&splitter);
}
