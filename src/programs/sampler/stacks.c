#include "config.h"

#include "programs/sampler/stacks.h"

#include "abi/function_plan.h"
#include "base/clock.h"
#include "base/file.h"
#include "programs/sampler/channel.h"
#include "programs/sampler/jit.h"
#include "programs/sampler/python.h"

#include <stdio.h>

struct call_tree all_stacks = { .schema = &profile_node_schema };

/* The last step that was taken at each depth. Most stacks start like the one before. */
static struct step {
	uint64_t function;
	uint32_t parent, node;
} last_steps[UNWIND_FRAMES_MOST];

static uint32_t child(uint32_t parent, struct frame frame)
{
	return profile_add(&all_stacks, parent, &frame, 0, 0);
}

static uint32_t native_child(uint32_t parent, const struct function *function, struct step *last)
{
	if (last->function != function->serial || last->parent != parent || !last->node)
		*last = (struct step){ function->serial, parent, child(parent, function->frame) };
	return last->node;
}

static uint32_t row_node(uint32_t parent, const char *name)
{
	return child(parent, (struct frame){ .name = (char *)name, .kind = FRAME_OTHER });
}

static uint32_t program_node(struct process *process)
{
	struct proc_stat stat;

	if (!*process->name)
		snprintf(process->name, sizeof(process->name), "%s",
			 proc_read_stat_once(process->pid, &stat) && *stat.name ? stat.name
										: "[unknown]");
	return child(0, (struct frame){ .name = process->name, .kind = FRAME_PROGRAM });
}

/* Leaves room for the next stack, and for timem's own rows. */
static void keep_within_limit(void)
{
	static bool has_pruned;

	if (all_stacks.count < PROFILE_NODES_MOST - 2 * PROFILE_DEPTH_MOST ||
	    !profile_prune(&all_stacks, PROFILE_NODES_MOST * 3 / 4))
		return;
	for (struct thread *thread = all_threads; thread; thread = thread->next)
		thread->wait_node = 0;
	memset(last_steps, 0, sizeof(last_steps));
	if (!has_pruned)
		channel_note(REASON_OVER_LIMIT,
			     "the rarest stacks were folded into " PROFILE_OTHER_STACKS);
	has_pruned = true;
}

/* --functions puts one between each timed function and its caller. */
static bool is_stub(const struct native_frame *frame)
{
	return frame && frame->site && frame->site->row.is_signal_frame &&
	       same(frame->binary->name, PATCH_MODULE_NAME);
}

uint32_t stacks_node(const struct stack *stack, const char *row)
{
	struct process *process = stack->thread->process;

	keep_within_limit();
	uint32_t node = program_node(process);
	struct mixed_stack mixed = python_mix(stack);
	if (!mixed.is_whole && (mixed.depth > 0 || !row))
		node = row_node(node, PROFILE_TRUNCATED);
	for (size_t i = mixed.depth; node && i-- > 0;) {
		const struct native_frame *frame = mixed.frames[i].native;
		if (is_stub(frame))
			continue;
		if (frame && frame->site)
			node = native_child(node, frame->site->function,
					    &last_steps[mixed.depth - 1 - i]);
		else
			node = child(node, frame ? jit_frame(process, frame->pc)
						 : mixed.frames[i].python);
	}
	return node && row ? row_node(node, row) : node;
}

void stacks_add_time(uint32_t node, int64_t cpu_ns, int64_t wait_ns)
{
	if (!node)
		return;
	profile_node(&all_stacks, node)->self_s += to_seconds(cpu_ns);
	profile_node(&all_stacks, node)->self_wait_s += to_seconds(wait_ns);
}
