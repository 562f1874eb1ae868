/* What the parts of timem-planner share. */
#ifndef TIMEM_PROGRAMS_PLANNER_PLANNER_H
#define TIMEM_PROGRAMS_PLANNER_PLANNER_H

#include "abi/function_plan.h"
#include "base/error.h"
#include "programs/planner/patterns.h"
#include "symbols/elf_file.h"

/* A plan in the making. Starts zeroed. */
struct plan_writer {
	struct buf entries, names;
	uint32_t count;
};

/* `entry` starts with a struct plan_function, and has the same size at each call. */
void plan_add(struct plan_writer *writer, const void *entry, size_t size, const char *name);
/* Frees the writer. Leaves `plan` empty if there is no entry, or no memory. */
void plan_finish(struct plan_writer *writer, const struct elf_file *file, struct buf *plan);

/* The name of a region for the symbol; to be freed. NULL if memory runs out. */
char *region_name(const char *symbol);

/* What is told to timem at the end. Starts zeroed. */
struct findings {
	struct buf messages; /* of struct planner_message */
	uint32_t matched, timed, refusal_count;
};

void findings_warn(struct findings *findings, enum reason reason, const char *text);
void findings_refuse(struct findings *findings, const char *file, const char *function,
		     const char *reason, bool is_counted);

/* Visits a dynamically linked program, and the libraries that it would start with. */
typedef void library_visitor(void *context, const char *path);
void visit_first_files(const char *program, library_visitor *visit, void *context);

void plan_names(struct elf_file *file, struct plan_writer *writer);

struct patch_job {
	struct elf_file *file;
	const char *name;
	const char *refusal; /* of every match; or NULL */
	struct patterns *patterns;
	struct findings *findings;
};

void plan_patches(const struct patch_job *job, struct plan_writer *writer);

#endif
