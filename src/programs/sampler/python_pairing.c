#include "config.h"

#include "programs/sampler/python_pairing.h"

#include <stdlib.h>
#include <time.h>

/* The thread may since have entered or left so many calls of the evaluator. */
#define MOST_DRIFT 12L
#define PROVEN_SCORE 8
/* These bound the cost of innermost_code. */
#define MOST_LOOKS 16
#define SAMPLES_FOR_A_LOOK 2

/* The frames of a stack that one call of the evaluator runs. */
struct run {
	const struct python_frame *frames;
	size_t count;
};

struct reading {
	struct python_stack stack;
	bool is_earlier; /* the thread could not be read, so the sample before stands in */
	size_t lasting;  /* so many of the outer frames were there in the sample before, too */
	struct run runs[PYTHON_MOST_FRAMES];
	size_t run_count;
};

static void read_frames(struct python_process *process, struct python_thread *thread,
			uint64_t stack_pointer, struct reading *now)
{
	struct python_stack *stack = &now->stack;

	python_thread_read(process, thread, stack_pointer, stack);
	now->is_earlier = stack->count == 0 && thread->earlier;
	if (now->is_earlier) {
		stack->count = thread->earlier_count;
		memcpy(stack->frames, thread->earlier, stack->count * sizeof(*stack->frames));
	}
	for (now->lasting = 0; now->lasting < MIN(stack->count, thread->earlier_count);
	     now->lasting++)
		if (stack->frames[stack->count - 1 - now->lasting].code !=
		    thread->earlier[thread->earlier_count - 1 - now->lasting].code)
			break;
	if (!thread->earlier)
		now->lasting = excess(stack->count, 1);
	now->run_count = 0;
	for (size_t first = 0, i = 0; i < stack->count; i++) {
		if (stack->frames[i].is_entry || i + 1 == stack->count) {
			now->runs[now->run_count++] =
				(struct run){ &stack->frames[first], i + 1 - first };
			first = i + 1;
		}
	}
}

static struct run run_at(const struct reading *now, long index)
{
	return index >= 0 && (size_t)index < now->run_count ? now->runs[index] : (struct run){ 0 };
}

/* The part of a run from the innermost frame of some code outward; it is empty if there is none. */
static struct run run_from(struct run run, const struct python_code *code)
{
	while (run.count > 0 && run.frames->code != code)
		run = (struct run){ run.frames + 1, run.count - 1 };
	return run;
}

/*
 * Which word holds the pointer is up to the compiler, and others keep stale ones. The right word is
 * the one that most often agrees with the present stack, or moves from function to function.
 */
static void score_words(struct word_scores *scores, struct python_process *process,
			const struct evaluator_call *call, const struct python_stack *present)
{
	bool is_new = scores->best < PROVEN_SCORE;

	scores->samples++;
	for (size_t i = 0; i < EVALUATOR_WORDS; i++) {
		const struct python_code *code =
			python_code_holding(&process->codes, call->words[i]);

		if (!code && is_new && python_code_is_near(&process->codes, call->words[i]))
			code = python_code_search(&process->codes, &process->memory,
						  call->words[i]);
		if (!code)
			continue;
		scores->score[i] += (present->count > 0 && code == present->frames[0].code) +
				    (code->address != scores->last_code[i]);
		scores->last_code[i] = code->address;
		scores->best = MAX(scores->best, scores->score[i]);
	}
}

/* NULL if the sample does not tell. */
static struct python_code *running_code(struct python_process *process,
					const struct word_scores *scores,
					const struct evaluator_call *call)
{
	/* A stray word is not followed, since it may lead to a mapped file or device. */
	bool may_search = scores->best >= PROVEN_SCORE;

	for (size_t i = 0; i < EVALUATOR_WORDS; i++) {
		if (!call->words[i] || scores->score[i] < scores->best - scores->best / 8)
			continue;

		struct python_code *code = python_code_holding(&process->codes, call->words[i]);

		if (code) {
			/* Other code may have taken its place. */
			python_code_at(&process->codes, &process->memory, code->address);
			code = python_code_holding(&process->codes, call->words[i]);
		}
		if (code)
			return code;
		if (may_search &&
		    (code = python_code_search(&process->codes, &process->memory, call->words[i])))
			return code;
		may_search = false;
	}
	return NULL;
}

static bool has_been_seen(const struct python_code *code)
{
	return code && (code->caller || code->is_entry);
}

/*
 * Samples that had to wait are handled in a burst, and all find the thread at one place. So if the
 * sampled function has never been seen running, the thread is looked at some more.
 */
static struct python_code *innermost_code(struct python_process *process,
					  struct python_thread *thread, struct word_scores *scores,
					  const struct python_sample *sample)
{
	static struct python_stack stack;
	struct python_code *code = running_code(process, scores, &sample->calls[0]);

	/* Only a thread's own copy of bytecode is not found by the search. */
	if (!sample->has_copy || (!code && process->memory.layout.frame_copy == NO))
		return code;
	for (int look = 0; look < MOST_LOOKS && !has_been_seen(code) &&
			   scores->looks < PYTHON_FREE_LOOKS + scores->samples / SAMPLES_FOR_A_LOOK;
	     look++) {
		scores->looks++;
		/* It may be waiting for this core. */
		nanosleep(&(struct timespec){ .tv_nsec = 1 }, NULL);
		python_thread_read(process, thread, sample->stack_pointer, &stack);
		if (stack.count == 0)
			break;
		code = running_code(process, scores, &sample->calls[0]);
	}
	return code;
}

/* The run of the present stack that goes with the innermost call. It is below 0 if that has
 * returned. */
static long align_runs(const struct reading *now, const struct python_sample *sample,
		       struct python_code *const *running)
{
	long expected = sample->is_whole ? (long)now->run_count - (long)sample->call_count : 0,
	     best = expected;
	size_t most_matches = 0;

	for (long step = 0; step <= 2 * MOST_DRIFT && most_matches < sample->call_count; step++) {
		long shift = expected + (step % 2 ? (step + 1) / 2 : -step / 2);
		size_t matches = 0;

		for (size_t i = 0; i < sample->call_count; i++)
			matches += run_from(run_at(now, (long)i + shift), running[i]).count > 0;
		if (matches > most_matches) {
			most_matches = matches;
			best = shift;
		}
	}
	return best;
}

static void add_frame(struct python_stack *stack, struct python_frame frame)
{
	if (stack->count < PYTHON_MOST_FRAMES)
		stack->frames[stack->count++] = frame;
}

static void add_run(struct python_stack *stack, struct run run)
{
	for (size_t i = 0; i < run.count; i++)
		add_frame(stack, run.frames[i]);
}

/* Adds the frames of one call of the evaluator, which was running `code`, and now has `run`. */
static void add_call(struct python_stack *stack, const struct reading *now, struct run run,
		     struct python_code *code)
{
	size_t first = stack->count;

	while (code && run_from(run, code).count == 0) {
		/* Callers that were seen at different times can form a ring. */
		bool is_ring =
			run_from((struct run){ &stack->frames[first], stack->count - first }, code)
				.count > 0;

		if (is_ring)
			break;
		add_frame(stack, (struct python_frame){ code, false });
		if (code->is_entry || stack->count == PYTHON_MOST_FRAMES)
			return;
		code = code->caller;
	}
	if (code && run_from(run, code).count > 0) {
		run = run_from(run, code);
	} else if (stack->count > first) {
		/* Its callers are not known, but those that were there before and after are among
		 * them. */
		const struct python_frame *lasting =
			&now->stack.frames[now->stack.count - now->lasting];

		while (run.count > 1 && run.frames < lasting)
			run = (struct run){ run.frames + 1, run.count - 1 };
	}
	add_run(stack, run);
}

static void remember(struct python_thread *thread, const struct python_stack *stack)
{
	size_t size = stack->count * sizeof(*stack->frames);
	struct python_frame *kept = size > 0 ? realloc(thread->earlier, size) : NULL;

	if (kept) {
		thread->earlier = memcpy(kept, stack->frames, size);
		thread->earlier_count = stack->count;
	}
}

void python_pair(struct python_process *process, struct python_thread *thread,
		 struct word_scores *scores, const struct python_sample *sample,
		 struct paired_stack *paired)
{
	static struct reading now;
	struct python_code *running[EVALUATOR_CALLS];

	process->codes.clock++;
	read_frames(process, thread, sample->stack_pointer, &now);
	if (sample->has_copy)
		score_words(scores, process, &sample->calls[0], &now.stack);
	running[0] = innermost_code(process, thread, scores, sample);
	paired->stack.count = 0;
	paired->depends_on_delay = !has_been_seen(running[0]);
	/* It may have gone on to a function that was never read. */
	if (now.is_earlier && sample->has_copy && !running[0]) {
		memset(paired->ends, 0, sample->call_count * sizeof(*paired->ends));
		return;
	}
	for (size_t i = 1; i < sample->call_count; i++)
		running[i] = running_code(process, scores, &sample->calls[i]);

	long shift = align_runs(&now, sample, running);

	for (size_t i = 0; i < sample->call_count; i++) {
		add_call(&paired->stack, &now, run_at(&now, (long)i + shift), running[i]);
		if ((paired->ends[i] = paired->stack.count) > 0)
			paired->stack.frames[paired->ends[i] - 1].is_entry = true;
	}
	for (long i = (long)sample->call_count + shift;
	     !sample->is_whole && i < (long)now.run_count; i++)
		add_run(&paired->stack, run_at(&now, i));
	for (size_t i = 0; i < paired->stack.count; i++)
		paired->depends_on_delay |= paired->stack.frames[i].code->has_other_callers;
	remember(thread, &paired->stack);
}
