#include "config.h"

#include "sources/preload/unloaded.h"

#define MOST_NAMES 3

/* 0 for a fork that hides its stack, which cannot be told from its parent. */
static uint64_t key_of(const struct process *process, pid_t command)
{
	/* timem goes on from vfork just before the command lets go of timem's memory. */
	if (!process_has_memory(process) || (process->pid == command && process->stat.forked_only))
		return 0;
	if (process->stat.stack_address)
		return process->stat.stack_address;
	return process->stat.is_hidden && !process->stat.forked_only ? (uint64_t)process->pid : 0;
}

static void add(struct unloaded *unloaded, uint64_t key, const char *name)
{
	for (size_t i = 0; i < unloaded->count; i++)
		if (unloaded->list[i].key == key)
			return;
	if (unloaded->count == UNLOADED_MOST)
		return;
	struct unloaded_program *program = &unloaded->list[unloaded->count++];
	program->key = key;
	memcpy(program->name, name, sizeof(program->name));
}

void unloaded_update(struct unloaded *unloaded, const struct preload_shm *shm,
		     const struct tree *tree, pid_t command)
{
	const struct process *process;
	size_t kept = 0;

	for (size_t i = 0; i < unloaded->count; i++)
		if (!shm_is_marked(shm, unloaded->list[i].key))
			unloaded->list[kept++] = unloaded->list[i];
	unloaded->count = kept;
	tree_for_each(tree, process) {
		uint64_t key = key_of(process, command);
		if (key && !shm_is_marked(shm, key))
			add(unloaded, key, process->stat.name);
	}
}

static bool is_first_of_its_name(const struct unloaded *unloaded, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (same(unloaded->list[i].name, unloaded->list[index].name))
			return false;
	return true;
}

void unloaded_note(const struct unloaded *unloaded, struct record *record)
{
	struct buf names = { 0 };
	size_t named = 0;

	for (size_t i = 0; i < unloaded->count && named <= MOST_NAMES; i++)
		if (is_first_of_its_name(unloaded, i))
			buf_printf(&names, "%s%s", names.len ? ", " : "",
				   named++ < MOST_NAMES ? unloaded->list[i].name : "...");
	if (unloaded->count > 0)
		record_warn(record, "helper", REASON_HELPER_NOT_LOADED,
			    "has no figures of %s: static, privileged or sandboxed, or started "
			    "with another environment, user or IPC namespace%s",
			    buf_text(&names),
			    record->preload.patches.asked ? "; --profile needs no helper" : "");
	buf_free(&names);
}
