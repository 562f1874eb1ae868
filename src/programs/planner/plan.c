/* Writing plans, and collecting what timem is to be told. */
#include "config.h"

#include "programs/planner/planner.h"

#include "symbols/demangle.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_REFUSALS 2000

void plan_add(struct plan_writer *writer, const void *entry, size_t size, const char *name)
{
	buf_add(&writer->entries, entry, size);
	buf_add(&writer->names, name, strlen(name) + 1);
	writer->count++;
}

static void set_build_id(struct function_plan *header, const struct elf_file *file)
{
	const unsigned char *bytes;
	GElf_Addr address = 0;
	int len = dwfl_module_build_id(file->module, &bytes, &address);
	size_t size = MIN((size_t)MAX(len, 0), sizeof(header->build_id));
	/* A tool that edits the file may have left it outside what is loaded. */
	const unsigned char *loaded = elf_file_bytes(file, address - file->bias, size);

	if (size == 0 || !loaded || memcmp(loaded, bytes, size) != 0)
		return;
	header->build_id_address = address - file->bias;
	header->build_id_size = size;
	memcpy(header->build_id, bytes, size);
}

void plan_finish(struct plan_writer *writer, const struct elf_file *file, struct buf *plan)
{
	struct function_plan header = {
		.size = sizeof(header) + writer->entries.len + writer->names.len,
		.count = writer->count,
	};

	if (writer->count > 0 && !writer->entries.failed && !writer->names.failed &&
	    header.size <= UINT32_MAX && buf_reserve(plan, header.size)) {
		size_t size = writer->entries.len / writer->count, name = 0;
		for (size_t at = 0; at < writer->entries.len; at += size) {
			((struct plan_function *)(writer->entries.data + at))->name =
				writer->entries.len - at + name;
			name += strlen(writer->names.data + name) + 1;
		}
		set_build_id(&header, file);
		buf_add(plan, &header, sizeof(header));
		buf_add(plan, writer->entries.data, writer->entries.len);
		buf_add(plan, writer->names.data, writer->names.len);
	}
	buf_free(&writer->entries);
	buf_free(&writer->names);
}

char *region_name(const char *symbol)
{
	char *name = demangle(symbol, true), *whole;

	/* The compiler has split this off the function, which calls it: that is not another call.
	 */
	if (!name || !strstr(symbol, ".part."))
		return name;
	if (asprintf(&whole, "%s.part", name) < 0)
		whole = NULL;
	free(name);
	return whole;
}

void plan_names(struct elf_file *file, struct plan_writer *writer)
{
	size_t count;
	const struct symbol *symbols = elf_file_functions(file, &count);

	for (size_t i = 0; i < count; i++) {
		struct plan_function function = { symbols[i].address, (uint32_t)symbols[i].size,
						  0 };
		if (i > 0 && symbols[i].address == symbols[i - 1].address)
			continue;
		char *name = demangle(symbols[i].name, true);
		if (name)
			plan_add(writer, &function, sizeof(function), name);
		free(name);
	}
}

void findings_warn(struct findings *findings, enum reason reason, const char *text)
{
	struct planner_message message = { .kind = PLANNER_WARNS, .number = reason };

	snprintf(message.text, sizeof(message.text), "%s", text);
	buf_add(&findings->messages, &message, sizeof(message));
}

void findings_refuse(struct findings *findings, const char *file, const char *function,
		     const char *reason, bool is_counted)
{
	struct planner_message message = { .kind = PLANNER_REFUSES, .number = is_counted };

	if (findings->refusal_count++ >= MOST_REFUSALS)
		return;
	snprintf(message.file, sizeof(message.file), "%s", file);
	snprintf(message.function, sizeof(message.function), "%s", function);
	snprintf(message.text, sizeof(message.text), "%s", reason);
	buf_add(&findings->messages, &message, sizeof(message));
}
