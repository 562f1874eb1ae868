/* All that is known of a job's running processes, and the policy on how closely to look. */
#ifndef TIMEM_TREE_SURVEY_H
#define TIMEM_TREE_SURVEY_H

#include "run/allowance.h"
#include "run/job.h"
#include "tree/ledger.h"
#include "tree/memory.h"

struct survey {
	struct tree tree;
	struct memory memory;
	struct ledger ledger;

	uint64_t processes, threads; /* running at the last scan */
	bool saw_running;            /* some scan came before the job's end */
	bool several;                /* there has been more than one process */
	bool stirred;                /* the last sample found a notable change */
	uint64_t peak, virtual_peak;
	uint64_t upper_bound; /* the most that the tree may have held while a recount was wanting */

	uint64_t ceiling; /* the highest plain sum */
	/* The most that processes may have touched between two samples, and the level with that. */
	uint64_t unseen_bytes, unseen_bound;

	struct allowance recounts;
	int64_t recount_cost, recount_ended;
	int64_t spent_on_recounts;
};

void survey_init(struct survey *survey, struct job *job);
/* Starts from the command. With --pid, what its tree has used so far is left out from here on. */
void survey_begin(struct survey *survey, struct job *job);

/* One scan, with its bookkeeping. Returns true if it was quick enough to be a snapshot. */
bool survey_scan(struct survey *survey, struct job *job);

/* Scans as often as it takes. Returns the tree's highest known memory since the last sample. */
uint64_t survey_sample(struct survey *survey, struct job *job);

/* Adds a process that will not be seen again to the record's lists. */
void survey_retire(const struct job *job, const struct process *process);

/* True if two sizes are far enough apart to matter. */
bool survey_differs(uint64_t a, uint64_t b);

#endif
