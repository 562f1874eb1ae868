/* From the functions that the patterns choose to the patches that are safe. */
#include "config.h"

#include "programs/planner/planner.h"
#include "programs/planner/relocate.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

/* Unless it loops or calls, a function below this size takes less time than measuring it would. */
#define TRIVIAL_SIZE 256
/* It is patched unasked, to end the calls that an exception has left. */
#define BEGIN_CATCH "__cxa_begin_catch"

struct choice {
	uint64_t address;
	const struct symbol *symbol;
	const char *refusal; /* if it is known already */
	bool is_unasked;
};

struct planning {
	const struct patch_job *job;
	struct code code;
	bool is_code_open;
	const struct symbol *symbol; /* that is being considered */
	struct choice *choices;
	size_t choice_count;
};

/* Most files have no match, and then their code is not looked at. */
static struct code *code_of(struct planning *planning)
{
	if (!planning->is_code_open && !code_open(&planning->code, planning->job->file))
		planning->code.failed = true;
	planning->is_code_open = true;
	return &planning->code;
}

static bool is_trivial(void *opaque)
{
	struct planning *planning = opaque;
	const struct code_part *part = code_part_at(code_of(planning), planning->symbol->address);

	return !part ||
	       (planning->symbol->size < TRIVIAL_SIZE && !part->has_loop && !part->has_call);
}

static bool is_any_of(const char *symbol, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (fnmatch(*patterns, symbol, 0) == 0)
			return true;
	return false;
}

static void add_choice(struct planning *planning, struct choice choice)
{
	choice.symbol = planning->symbol;
	code_of(planning)->failed |= !APPEND(planning->choices, planning->choice_count, choice);
}

/* An indirect function's resolver picks one of the functions whose addresses it holds. */
static void add_implementations(struct planning *planning)
{
	static const char *const in_vdso[] = { "time", "time@*", "*gettimeofday*", NULL };
	const struct symbol *symbol = planning->symbol;
	struct code *code = code_of(planning);
	const struct code_part *resolver = code_part_at(code, symbol->address);
	size_t before = planning->choice_count;
	struct instruction instruction;

	for (uint64_t at = symbol->address;
	     resolver && !is_any_of(symbol->name, in_vdso) && at < resolver->end &&
	     code_decode(code, at, &instruction);
	     at = instruction.next) {
		const ZydisDecodedInstruction *is = &instruction.is;
		uint64_t address =
			is->mnemonic == ZYDIS_MNEMONIC_LEA && instruction.is_rip_relative
				? instruction.target
			: is->mnemonic == ZYDIS_MNEMONIC_MOV && code->file->header.e_type == ET_EXEC
				? is->raw.imm[0].value.u
				: 0;
		const struct code_part *part = address ? code_part_at(code, address) : NULL;
		if (part && part->start == address)
			add_choice(planning, (struct choice){ .address = address });
	}
	if (planning->choice_count == before)
		add_choice(
			planning,
			(struct choice){
				.address = symbol->address,
				.refusal = "its code is chosen at run time, from another file" });
}

static bool is_begin_catch(const struct symbol *symbol)
{
	const char *rest = after_prefix(symbol->name, BEGIN_CATCH);

	return rest && (*rest == '\0' || *rest == '@');
}

static void choose(struct planning *planning)
{
	static const char *const cold_parts[] = { "*.cold", "*.cold.*", NULL };
	/* The return of one of these would end the region that it has begun. */
	static const char *const marks[] = { "timem_*",           "timemory_*_region",
					     "timemory_*_record", "_ZN5timem6region*",
					     "_ZL*timem_*",       NULL };
	size_t count;
	const struct symbol *symbols = elf_file_functions(planning->job->file, &count);

	for (size_t i = 0; i < count; i++) {
		const struct symbol *symbol = planning->symbol = &symbols[i];
		if ((strchr(symbol->name, '.') && is_any_of(symbol->name, cold_parts)) ||
		    (strstr(symbol->name, "timem") && is_any_of(symbol->name, marks)))
			continue;
		bool is_asked = patterns_choose(planning->job->patterns, symbol->name, is_trivial,
						planning);
		if (is_asked && symbol->is_indirect)
			add_implementations(planning);
		else if (is_asked || is_begin_catch(symbol))
			add_choice(planning, (struct choice){ .address = symbol->address,
							      .is_unasked = !is_asked });
	}
}

/* An indirect function's name is better known than that of its implementation. */
static int by_address(const void *left, const void *right)
{
	const struct choice *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (a->symbol->is_indirect != b->symbol->is_indirect)
		return a->symbol->is_indirect ? -1 : 1;
	return (a->symbol > b->symbol) - (a->symbol < b->symbol);
}

static void drop_aliases(struct planning *planning)
{
	size_t kept = 0;

	qsort(planning->choices, planning->choice_count, sizeof(*planning->choices), by_address);
	for (size_t i = 0; i < planning->choice_count; i++)
		if (kept == 0 ||
		    planning->choices[i].address != planning->choices[kept - 1].address)
			planning->choices[kept++] = planning->choices[i];
	planning->choice_count = kept;
}

static void find_branches(struct planning *planning)
{
	uint64_t *patches = calloc(planning->choice_count, sizeof(*patches));

	planning->code.failed |= !patches;
	for (size_t i = 0; patches && i < planning->choice_count; i++)
		patches[i] = code_skip_endbr(&planning->code, planning->choices[i].address);
	if (patches)
		code_find_branches_into(&planning->code, patches, planning->choice_count);
	free(patches);
}

/* Returns NULL, or why there can be no patch. */
static const char *make_patch(struct code *code, const struct choice *choice,
			      struct plan_patch *patch)
{
	static const char *const of_compilers[] = { "__x86_*thunk*",
						    "__llvm_retpoline*",
						    "__morestack*",
						    "mcount",
						    "_mcount",
						    "mcount@*",
						    "_mcount@*",
						    "__fentry__*",
						    "__restore_rt",
						    "__start_context",
						    NULL };
	struct code_part *part = code_part_at(code, choice->address);

	if (choice->refusal)
		return choice->refusal;
	if (!part)
		return "its code is not in the file";
	if (choice->address == code->file->header.e_entry ||
	    !code_may_be_called(code, choice->address) ||
	    is_any_of(choice->symbol->name, of_compilers))
		return "it is not entered by an ordinary call";
	if (part->jumps_to_own_start)
		return "it loops back to its first instruction";
	patch->function.address = code_skip_endbr(code, choice->address);
	patch->catches = is_begin_catch(choice->symbol);
	patch->measures = choice->is_unasked ? PATCH_NOTHING
			  : name_needs_return_address(choice->symbol->name) ||
					  code_needs_return_address(code, part)
				  ? PATCH_CALLS
				  : PATCH_TIME;
	return code->failed ? "the planner ran out of memory" : relocate(code, patch);
}

/* These runtimes look up each return address on their stacks in tables of their own. */
static const char *runtime_of(struct elf_file *file)
{
	size_t count, names;
	const struct symbol *symbols = elf_file_functions(file, &count);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; elf_getshdrstrndx(file->elf, &names) == 0 &&
				      (section = elf_nextscn(file->elf, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(file->elf, names, header.sh_name)
					   : NULL;
		if (name && (after_prefix(name, ".go.") || has_suffix(name, ".gopclntab") ||
			     after_prefix(name, ".note.go.")))
			return "Go";
	}
	for (size_t i = 0; i < count; i++)
		if (same(symbols[i].name, "caml_start_program"))
			return "OCaml";
		else if (same(symbols[i].name, "StgRun"))
			return "Haskell";
	return NULL;
}

static void add_patches(struct planning *planning, struct plan_writer *writer)
{
	const struct patch_job *job = planning->job;

	for (size_t i = 0; i < planning->choice_count; i++) {
		const struct choice *choice = &planning->choices[i];
		struct plan_patch patch = { 0 };
		const char *refusal =
			job->refusal ? job->refusal : make_patch(&planning->code, choice, &patch);
		char *readable = region_name(choice->symbol->name);
		const char *name = readable ? readable : choice->symbol->name;
		if (refusal && !choice->is_unasked)
			findings_refuse(job->findings, job->name, name, refusal, false);
		else if (patch.measures == PATCH_CALLS)
			findings_refuse(job->findings, job->name, name,
					"it depends on its return address", true);
		if (!refusal)
			plan_add(writer, &patch, sizeof(patch), name);
		job->findings->matched += !choice->is_unasked;
		job->findings->timed += !refusal && patch.measures == PATCH_TIME;
		free(readable);
	}
}

void plan_patches(const struct patch_job *job, struct plan_writer *writer)
{
	struct planning planning = { .job = job };
	const char *runtime = runtime_of(job->file);
	char text[2 * PLAN_NAME_SIZE];

	if (runtime) {
		snprintf(text, sizeof(text),
			 "%s is written in %s, which patches would crash; use --profile", job->name,
			 runtime);
		findings_warn(job->findings, REASON_NOT_PATCHED, text);
		return;
	}
	choose(&planning);
	if (planning.choice_count > 0) {
		drop_aliases(&planning);
		find_branches(&planning);
		add_patches(&planning, writer);
	}
	if (planning.is_code_open)
		code_close(&planning.code);
	free(planning.choices);
}
