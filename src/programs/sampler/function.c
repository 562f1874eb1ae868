#include "config.h"

#include "programs/sampler/function.h"

#include "base/buf.h"
#include "base/clock.h"
#include "programs/sampler/channel.h"
#include "programs/sampler/python.h"
#include "symbols/demangle.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <search.h>
#include <stdlib.h>

#define WORTH_PACKAGED_DWARF SECOND
#define WORTH_A_WARNING (100 * MILLISECOND)

/* The line of such a function's frame is its place here: -1 for the first. */
static struct deferred_line {
	struct binary *binary; /* held to the end */
	uint64_t address;
	char *file;
	int line;
} * deferred;
static size_t deferred_count;

static int by_start(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static void free_function(void *item)
{
	struct function *function = item;

	if (function) {
		free(function->frame.name);
		free(function->frame.file);
	}
	free(function);
}

void functions_free(struct binary *binary)
{
	tdestroy(binary->functions, free_function);
}

static void read_line(struct deferred_line *entry)
{
	if (entry->binary->self_ns >= WORTH_PACKAGED_DWARF)
		elf_file_source_line(entry->binary->file, entry->address, &entry->file,
				     &entry->line);
}

void functions_add_time(struct binary *binary, const struct site *site, int64_t cpu_ns)
{
	static bool has_warned;

	if (!site->address && (binary->unread_ns += cpu_ns) >= WORTH_A_WARNING && !has_warned) {
		channel_warn(
			REASON_REMARK,
			"%s could not be read as it was loaded, so its functions have no names",
			binary->path);
		has_warned = true;
	}
	if (binary->self_ns >= WORTH_PACKAGED_DWARF ||
	    (binary->self_ns += cpu_ns) < WORTH_PACKAGED_DWARF)
		return;
	for (size_t i = 0; i < deferred_count; i++)
		if (deferred[i].binary == binary)
			read_line(&deferred[i]);
}

struct frame function_final_frame(const struct frame *frame)
{
	struct frame final = *frame;

	if (frame->kind == FRAME_NATIVE_CODE && frame->line < 0) {
		final.file = deferred[-1 - frame->line].file;
		final.line = deferred[-1 - frame->line].line;
	}
	return final;
}

static void find_line(struct binary *binary, uint64_t address, struct frame *frame)
{
	struct deferred_line *entry;

	if (!elf_file_has_packaged_dwarf(binary->file)) {
		elf_file_source_line(binary->file, address, &frame->file, &frame->line);
		frame->line = MAX(frame->line, 0);
	} else if ((entry = APPEND(deferred, deferred_count,
				   (struct deferred_line){ binary, address, NULL, 0 }))) {
		frame->line = -(int)deferred_count;
		binary_hold(binary);
		read_line(entry);
	}
}

/* The compiler puts a function's unlikely paths elsewhere, as "name.cold". */
static const struct symbol *whole_function(struct elf_file *file, const struct symbol *part)
{
	const char *cold = strstr(part->name, ".cold");
	size_t count = 0, len = cold ? (size_t)(cold - part->name) : 0;
	const struct symbol *all = cold ? elf_file_functions(file, &count) : NULL;

	for (size_t i = 0; i < count; i++)
		if (strncmp(all[i].name, part->name, len) == 0 && all[i].name[len] == '\0')
			return &all[i];
	return part;
}

/*
 * glibc chooses among versions of memcpy, sin and the like as a program starts, and exports none of
 * them. Where the job has the sampler's own library, the loader has made the same choice here.
 */
static const struct symbol *chosen_version(struct binary *binary, uint64_t start)
{
	bool is_glibc = same(binary->name, "libc.so.6") || same(binary->name, "libm.so.6");
	void *library = is_glibc ? dlopen(binary->name, RTLD_LAZY) : NULL;
	const struct link_map *own;
	struct stat status;
	size_t count;

	if (!library || dlinfo(library, RTLD_DI_LINKMAP, &own) != 0 ||
	    stat(own->l_name, &status) < 0 || status.st_ino != binary->status.st_ino)
		return NULL;
	const struct symbol *all = elf_file_functions(binary->file, &count);
	for (size_t i = 0; i < count; i++)
		if (all[i].is_indirect && *all[i].name != '_' &&
		    (uintptr_t)dlsym(library, all[i].name) == own->l_addr + start)
			return &all[i];
	return NULL;
}

static struct frame name_function(struct binary *binary, const struct site *site,
				  const struct symbol *symbol, uint64_t start)
{
	struct frame frame = { .kind = FRAME_NATIVE_CODE, .module = (char *)binary->name };
	struct buf name = { 0 };

	if (site->row.frame && site->row.is_signal_frame) {
		frame.name = strdup("[signal]");
	} else if (symbol && *symbol->name) {
		symbol = whole_function(binary->file, symbol);
		frame.name = demangle(symbol->name, false);
		/* These are seldom shown, and while their lines were read, Python would run on. */
		if (!python_is_interpreter(binary))
			find_line(binary, symbol->address, &frame);
	} else if (start && (symbol = chosen_version(binary, start))) {
		frame.name = strdup(symbol->name);
	} else {
		buf_printf(&name, start ? "%s+0x%" PRIx64 : "%s+?", binary->name, start);
		frame.name = name.data;
	}
	return frame;
}

const struct function *function_at(struct binary *binary, const struct site *site)
{
	static uint64_t count;
	const struct symbol *symbol =
		site->address ? elf_file_function_at(binary->file, site->address) : NULL;
	struct function key = { .start = symbol ? symbol->address : 0 };

	if (!symbol && site->row.frame)
		key.start = elf_file_unwind_start(binary->file, site->address);
	struct function **found = tfind(&key, &binary->functions, by_start);
	if (found)
		return *found;
	struct function *function = malloc(sizeof(*function));
	if (function)
		*function = (struct function){ key.start, ++count,
					       name_function(binary, site, symbol, key.start) };
	if (function && function->frame.name && tsearch(function, &binary->functions, by_start))
		return function;
	free_function(function);
	return NULL;
}
