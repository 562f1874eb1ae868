/*
 * --functions: has the program and each library patched before any of their code runs.
 *
 * The start-up code of every library calls __gmon_start__ if that is defined, after relocation and
 * before the constructors, with the loader's lock held. A wrapper of dlopen would miss the
 * constructors, and change whose RUNPATH is searched.
 */
#include "config.h"

#include "libpreload/modules/address_map.h"
#include "libpreload/modules/pages.h"
#include "libpreload/modules/patch/apply.h"
#include "libpreload/modules/patch/stubs.h"
#include "libpreload/modules/planner.h"

#include <sys/auxv.h>

/* A library that was loaded later, and may be unloaded. */
struct patched_library {
	struct patched_library *next;
	const void *headers;
	bool is_loaded;
	struct function_plan *plan;
	struct trampolines trampolines;
};

struct walk {
	size_t index;
	uintptr_t caller; /* an address in the library that has just been loaded */
	bool has_unwinder;
};

/* The objects that the program started with come first in the loader's list, and stay. */
static size_t first_count;
static struct patched_library *libraries;
/* The program headers of the later ones that were seen in time. */
static struct address_map announced;

static bool holds(const struct dl_phdr_info *object, uintptr_t address)
{
	return segment_holding(object, address - object->dlpi_addr, 1, 0) != NULL;
}

/* Not the loader, the kernel's vDSO, or timem's own libraries. */
static bool may_be_patched(const struct dl_phdr_info *object)
{
	const char *name = base_name(object->dlpi_name);

	return !holds(object, _r_debug.r_brk) && !holds(object, getauxval(AT_SYSINFO_EHDR)) &&
	       !after_prefix(name, "libtimem-") && !after_prefix(name, "timem-");
}

static const char *name_of(const struct dl_phdr_info *object)
{
	return *object->dlpi_name ? base_name(object->dlpi_name) : program_invocation_short_name;
}

static struct function_plan *ask(enum plan_kind kind, const struct dl_phdr_info *object)
{
	const char *path = object->dlpi_name;

	if (!may_be_patched(object))
		return NULL;
	/* Where the loader was run as the program, that link leads to the loader. */
	if (!*path)
		path = getauxval(AT_BASE) ? "/proc/self/exe" : program_invocation_name;
	return planner_ask(kind, path, name_of(object));
}

static struct patched_library patch(const struct dl_phdr_info *object)
{
	struct patched_library patched = { .headers = object->dlpi_phdr,
					   .is_loaded = true,
					   .plan = ask(PLAN_PATCHES, object) };
	const char *problem =
		patched.plan ? apply_plan(patched.plan, object, &patched.trampolines) : NULL;

	if (problem)
		planner_note(name_of(object), problem);
	return patched;
}

/* This libunwind takes a stub for a real signal frame. It unwinds if it comes before libgcc. */
static void check_unwinder(struct walk *walk, const struct dl_phdr_info *object)
{
	const char *name = base_name(object->dlpi_name);

	if (!walk->has_unwinder && after_prefix(name, "libunwind.so.8")) {
		stubs_are_unsafe = true;
		planner_note(
			name,
			"calls were counted but not timed, since exceptions would crash in it");
	}
	walk->has_unwinder |= after_prefix(name, "libgcc_s.so") != NULL;
}

static int patch_first(struct dl_phdr_info *object, size_t size UNUSED, void *walk)
{
	first_count++;
	check_unwinder(walk, object);
	patch(object);
	return 0;
}

static void remember(const struct patched_library *patched)
{
	struct patched_library *entry = patched->plan ? pages_new(sizeof(*entry)) : NULL;

	if (!address_map_get(&announced, patched->headers))
		address_map_put(&announced, patched->headers, true);
	if (!entry)
		return;
	*entry = *patched;
	entry->next = libraries;
	libraries = entry;
}

static int patch_caller(struct dl_phdr_info *object, size_t size UNUSED, void *opaque)
{
	struct walk *walk = opaque;

	check_unwinder(walk, object);
	if (walk->index++ < first_count)
		return 0;
	if (holds(object, walk->caller)) {
		struct patched_library patched = patch(object);
		remember(&patched);
		return 0;
	}
	for (struct patched_library *library = libraries; library; library = library->next)
		library->is_loaded |= library->headers == object->dlpi_phdr;
	return 0;
}

/* A program that loads and unloads in a loop would otherwise run out of mappings. */
static void free_unloaded(void)
{
	for (struct patched_library **link = &libraries, *library; (library = *link);) {
		if (library->is_loaded) {
			library->is_loaded = false;
			link = &library->next;
			continue;
		}
		*link = library->next;
		if (library->trampolines.start)
			munmap(library->trampolines.start, library->trampolines.size);
		planner_free(library->plan);
		munmap(library, sizeof(*library));
	}
}

static bool is_wanted(void)
{
	const struct shm_planner *planner = timem_helper_api.planner();

	return planner && planner->has_patterns && !timem_helper_api.refuses();
}

static void patch_new_objects(void *caller)
{
	struct walk walk = { .caller = (uintptr_t)caller };

	if (!is_wanted())
		return;
	dl_iterate_phdr(first_count == 0 ? patch_first : patch_caller, &walk);
	free_unloaded();
}

HOOK void __gmon_start__(void);

void __gmon_start__(void)
{
	timem_helper_api.run_unseen(patch_new_objects, __builtin_return_address(0));
}

/* A program that was built with -pg defines that function itself. */
__attribute__((constructor)) static void patch_at_the_latest(void)
{
	timem_helper_api.run_unseen(patch_new_objects, NULL);
}

static int report_if_missed(struct dl_phdr_info *object, size_t size UNUSED, void *opaque)
{
	struct walk *walk = opaque;

	if (walk->index++ >= first_count && !address_map_get(&announced, object->dlpi_phdr))
		ask(PLAN_TOO_LATE, object);
	return 0;
}

static void report_missed(void *unused UNUSED)
{
	if (is_wanted())
		dl_iterate_phdr(report_if_missed, &(struct walk){ 0 });
}

__attribute__((destructor)) static void process_ends(void)
{
	timem_helper_api.run_unseen(report_missed, NULL);
}
