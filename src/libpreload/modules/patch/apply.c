#include "config.h"

#include "libpreload/modules/patch/apply.h"

#include "libpreload/modules/patch/stubs.h"

#include <sys/mman.h>

#define PAGE 4096
#define JUMP_OPCODE 0xe9
#define FARTHEST (2 * GIB - MIB)

struct __attribute__((packed)) trampoline {
	uint8_t push[2]; /* push patch(%rip) */
	int32_t to_patch;
	uint8_t jump[2]; /* jmp *entry(%rip); the address is stored after the last trampoline */
	int32_t to_entry;
	uint8_t code[PATCH_CODE_SIZE];
	struct plan_patch *patch;
};

const ElfW(Phdr) * segment_holding(const struct dl_phdr_info *object, uint64_t address, size_t size,
				   unsigned flags)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		uint64_t within = address - segment->p_vaddr;
		if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags &&
		    within < segment->p_memsz && size <= segment->p_memsz - within)
			return segment;
	}
	return NULL;
}

static uint8_t *loaded_at(const struct dl_phdr_info *object, uint64_t address)
{
	return (uint8_t *)(object->dlpi_addr + address); /* NOLINT(performance-no-int-to-ptr) */
}

static bool has_bytes(const struct dl_phdr_info *object, uint64_t address, const uint8_t *bytes,
		      size_t size, unsigned flags)
{
	return segment_holding(object, address, size, flags) &&
	       memcmp(loaded_at(object, address), bytes, size) == 0;
}

/* Clears the size of each patch whose bytes differ, as at a breakpoint. Returns how many do. */
static size_t drop_changed(struct plan_patch *patches, size_t count,
			   const struct dl_phdr_info *object)
{
	size_t changed = 0;

	for (struct plan_patch *patch = patches; patch < patches + count; patch++) {
		if (has_bytes(object, patch->function.address, patch->displaced,
			      patch->function.size, PF_R | PF_X))
			continue;
		patch->function.size = 0;
		changed++;
	}
	return changed;
}

static void *try_mapping(uintptr_t hint, size_t size, uintptr_t low, uintptr_t high)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	void *start = mmap((void *)hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);

	if (start == MAP_FAILED)
		return NULL;
	if (MAX(high, (uintptr_t)start + size) - MIN(low, (uintptr_t)start) < FARTHEST)
		return start;
	munmap(start, size);
	return NULL;
}

/* Within reach of all of the object. Below it if possible, since a program's heap grows above. */
static void *map_near(const struct dl_phdr_info *object, size_t size)
{
	uintptr_t low = UINTPTR_MAX, high = 0;
	void *start = NULL;

	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		if (segment->p_type != PT_LOAD)
			continue;
		low = MIN(low, (object->dlpi_addr + segment->p_vaddr) / PAGE * PAGE);
		/* Data beyond the reach of 32 bits is not reached in that way. */
		high = MAX(high, object->dlpi_addr + segment->p_vaddr + MIN(segment->p_memsz, GIB));
	}
	for (uintptr_t gap = size; !start && gap < MIN(low, FARTHEST); gap *= 2)
		start = try_mapping(low - gap, size, low, high);
	for (uintptr_t gap = GIB; !start && gap >= PAGE; gap /= 2)
		start = try_mapping((high + gap) / PAGE * PAGE, size, low, high);
	return start;
}

/* False if something that the code refers to is out of reach. */
static bool fill(struct trampoline *trampoline, struct plan_patch *patch, const uint8_t *function,
		 const void *entry)
{
	*trampoline = (struct trampoline){
		.push = { 0xff, 0x35 },
		.to_patch = offsetof(struct trampoline, patch) - offsetof(struct trampoline, jump),
		.jump = { 0xff, 0x25 },
		.to_entry = (int32_t)((const uint8_t *)entry - trampoline->code),
		.patch = patch,
	};
	memcpy(trampoline->code, patch->code, sizeof(patch->code));
	patch->resume = (uintptr_t)trampoline->code;
	for (size_t at = 0; at + sizeof(int32_t) <= sizeof(patch->code); at++) {
		int32_t displacement;
		if (!(patch->relative >> at & 1))
			continue;
		memcpy(&displacement, &patch->code[at], sizeof(displacement));
		if (__builtin_add_overflow(displacement,
					   (intptr_t)function - (intptr_t)trampoline->code,
					   &displacement))
			return false;
		memcpy(&trampoline->code[at], &displacement, sizeof(displacement));
	}
	return true;
}

static bool protect(const struct dl_phdr_info *object, const ElfW(Phdr) * segment, bool writable)
{
	size_t before = segment->p_vaddr % PAGE;

	return mprotect(loaded_at(object, segment->p_vaddr - before), before + segment->p_memsz,
			PROT_READ | PROT_EXEC |
				(writable || segment->p_flags & PF_W ? PROT_WRITE : 0)) == 0;
}

/* Without memcpy, which may be the function that is half patched. */
static void write_jump(volatile uint8_t *function, const struct trampoline *trampoline)
{
	uint32_t displacement = (uintptr_t)trampoline - ((uintptr_t)function + PATCH_SIZE);

	function[0] = JUMP_OPCODE;
	for (int i = 1; i < PATCH_SIZE; i++, displacement >>= 8)
		function[i] = (uint8_t)displacement;
}

/* The code stays executable meanwhile, since it may be libc's. */
static bool write_jumps(const struct plan_patch *patches, size_t count,
			const struct dl_phdr_info *object, const struct trampoline *trampolines)
{
	for (size_t i = 0; i < count;) {
		const ElfW(Phdr) *segment =
			segment_holding(object, patches[i].function.address, PATCH_SIZE, PF_X);
		if (!segment) {
			i++;
			continue;
		}
		if (!protect(object, segment, true))
			return false;
		for (;
		     i < count && patches[i].function.address < segment->p_vaddr + segment->p_memsz;
		     i++)
			if (patches[i].function.size > 0)
				write_jump(loaded_at(object, patches[i].function.address),
					   &trampolines[i]);
		protect(object, segment, false);
	}
	return true;
}

const char *apply_plan(struct function_plan *plan, const struct dl_phdr_info *object,
		       struct trampolines *made)
{
	struct plan_patch *patches = (struct plan_patch *)(plan + 1);
	size_t changed = drop_changed(patches, plan->count, object), too_far = 0;

	if (plan->build_id_size > 0 ? !has_bytes(object, plan->build_id_address, plan->build_id,
						 plan->build_id_size, PF_R)
				    : changed > 0)
		return "nothing was patched, since what is loaded differs from its file";

	size_t size =
		(plan->count * sizeof(struct trampoline) + sizeof(void *) + PAGE - 1) / PAGE * PAGE;
	struct trampoline *trampolines = map_near(object, size);
	if (!trampolines)
		return "nothing was patched, since no memory is free near it";
	*made = (struct trampolines){ trampolines, size };
	const void *entry = stubs_entry;
	memcpy(&trampolines[plan->count], &entry, sizeof(entry));
	for (size_t i = 0; i < plan->count; i++) {
		if (fill(&trampolines[i], &patches[i],
			 loaded_at(object, patches[i].function.address), &trampolines[plan->count]))
			continue;
		patches[i].function.size = 0;
		too_far++;
	}
	if (mprotect(trampolines, size, PROT_READ | PROT_EXEC) < 0 ||
	    !write_jumps(patches, plan->count, object, trampolines))
		return "it cannot be patched, since this process may not change code; use "
		       "--profile";
	return changed > 0   ? "some functions were not patched, since their code had been changed"
	       : too_far > 0 ? "some functions were not patched, since their data is too far away"
			     : NULL;
}
