/*
 * What --profile adds to a record: where the job's threads ran, and where they waited.
 *
 * The nodes at the top of the tree are programs. Below them come frames, from the outermost to the
 * innermost. A function is one frame, so a frame's line is where the function starts. Time that no
 * stack accounts for has nodes of kind FRAME_OTHER, such as "[system time]", at any level, so that
 * the nodes' CPU times add up to the job's.
 */
#ifndef TIMEM_RECORD_PROFILE_H
#define TIMEM_RECORD_PROFILE_H

#include "record/call_tree.h"

#define PROFILE_NODES_MOST 200000
/* The levels below a program. */
#define PROFILE_DEPTH_MOST 512
#define PROFILE_DEFAULT_HZ 199

/* Names of frames of kind FRAME_OTHER. */
#define PROFILE_SYSTEM_TIME "[system time]"
#define PROFILE_TOO_BRIEF "[too brief to sample]"
#define PROFILE_LOST_SAMPLES "[lost samples]"
#define PROFILE_UNSEEN_WAITS "[unseen waits]"
#define PROFILE_TRUNCATED "[truncated stack]"
#define PROFILE_OTHER_STACKS "[other stacks]"

enum profile_method {
	PROFILE_NONE, /* the record has no profile */
	PROFILE_PERF,
	PROFILE_TIMER,
	PROFILE_METHODS
};

extern const char *const profile_method_names[PROFILE_METHODS];
extern const struct schema profile_schema, profile_node_schema, function_spread_schema;

/* The times of this very stack, without those of the nodes below it, summed over threads. */
struct profile_node {
	struct call_node node;
	double self_s, self_wait_s;
};

/* One function over the ranks of a job. Read it by profile_spread. */
struct function_spread {
	struct call_node node;
	double ranks; /* in which it was seen */
	double min_self_s, max_self_s, max_self_rank;
	double min_total_s, max_total_s, max_total_rank;
};

struct profile {
	enum profile_method method;
	double rate_hz, samples, whole_stacks_percent;
	struct call_tree tree; /* of struct profile_node */
	/* Only under timem-mpi. */
	double ranks;             /* that gave a profile */
	struct call_tree spreads; /* of struct function_spread, all at the top */
};

static inline struct profile_node *profile_node(const struct call_tree *tree, uint32_t id)
{
	return call_tree_node(tree, id);
}

/* Times are saved in whole microseconds. */
static inline int64_t profile_microseconds(double seconds)
{
	return (int64_t)(MIN(seconds, 1e12) * 1e6 + 0.5);
}

/* A sum that is rounded so does not depend on the order of its terms. */
static inline double profile_round(double seconds)
{
	return (double)profile_microseconds(seconds) / 1e6;
}

/*
 * Adds times to the child of `parent` that has this frame, which is made if need be. Returns the
 * child; 0 if memory runs out. Below PROFILE_DEPTH_MOST the parent stands in for it.
 */
uint32_t profile_add(struct call_tree *tree, uint32_t parent, const struct frame *frame,
		     double self_s, double self_wait_s);

/*
 * Leaves at most `most` nodes, and at least one. The lightest subtrees are folded into a child
 * PROFILE_OTHER_STACKS of their parent, so the nodes that stay keep their totals. Nodes and frames
 * get new numbers. False, with nothing changed, if memory runs out.
 */
bool profile_prune(struct call_tree *tree, size_t most);

struct profile_total {
	double cpu_s, wait_s;
};

struct profile_total profile_whole(const struct call_tree *tree);

/* Of each node with all below it, by its number; [0] is the whole. To be freed; or NULL. */
struct profile_total *profile_totals(const struct call_tree *tree);

struct profile_function {
	const struct frame *frame;
	double self_s, self_wait_s;
	double total_s, wait_s; /* with what it called; recursion counts once */
};

/*
 * The frames that have nodes, by self time and then by total. Programs are left out, unless they
 * have time of their own. The list is to be freed; NULL if memory runs out.
 */
struct profile_function *profile_functions(const struct call_tree *tree, size_t *count);

#endif
